#include "supervisor/service/survey.h"

#include "common/config/members.h"
#include "common/paths.h"
#include "common/store/tree.h"
#include "supervisor/project/detect.h"

#include <unistd.h>

/* For a runner whose row in the table names none. */
static const char *const USUAL_TESTS[] = {"**/*.{test,spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}",
                                          "**/__tests__/**/*.{js,jsx,ts,tsx,mjs,cjs,mts,cts}",
                                          NULL};

/* A file goes to the nearest project above it; within one folder, to the unit tests. */
static bool has_better_claim(const LtrLaunch *launch, const LtrLaunch *owner)
{
    if (owner == NULL)
        return true;
    if (g_str_equal(launch->root, owner->root))
        return owner->runner->stands_apart && !launch->runner->stands_apart;
    return path_is_within(owner->root, launch->root);
}

static void claim_files(const LtrLaunch *launch, const GPtrArray *paths, GHashTable *owners)
{
    const LtrRunner *runner = launch->runner;
    const char *const *tests = runner->tests != NULL ? runner->tests : USUAL_TESTS;
    g_autoptr(LtrGlobs) globs = globs_new(tests, g_strv_length((char **)tests), LTR_GLOB_EXACT);
    EACH (char, path, paths)
        if (path_is_within(launch->root, path) && globs_match(globs, path) &&
            !g_str_has_suffix(path, ".d.ts") && !runner_lists(runner->configs, path_name(path)) &&
            has_better_claim(launch, g_hash_table_lookup(owners, path)))
            g_hash_table_insert(owners, path, (void *)launch);
}

static void add_files(GPtrArray *files, const GPtrArray *launches, const LtrTree *tree)
{
    g_autoptr(GPtrArray) paths = tree_files(tree, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    EACH (const LtrLaunch, launch, launches)
        if (launch->runner != NULL && !launch->runner->any_command)
            claim_files(launch, paths, owners);
    EACH (const char, path, paths) {
        const LtrLaunch *owner = g_hash_table_lookup(owners, path);
        if (owner != NULL)
            g_ptr_array_add(files,
                            wire_copy(LTR_FILE_RESULT(.path = path, .project = owner->name)));
    }
}

LtrSurveyed *survey_take(const char *root, const char *config_file, GError **error)
{
    g_autoptr(LtrConfig) config = config_load(root, config_file, error);
    if (config == NULL)
        return NULL;
    g_autoptr(LtrTree) tree = tree_new(root);
    tree_refresh(tree, ".", NULL);
    g_autoptr(GPtrArray) manifests = tree_files(tree, LTR_MANIFEST_NAME);
    g_autoptr(GPtrArray) inputs = wire_list_new();
    g_autoptr(GPtrArray) launches = detect_projects(root, config, manifests, environ, inputs);

    LtrSurveyed *surveyed = ltr_surveyed_new();
    LtrStatus *status = surveyed->status;
    EACH (const LtrLaunch, launch, launches)
        g_ptr_array_add(
            status->projects,
            wire_copy(
                LTR_PROJECT_STATUS(.name = launch->name, .root = launch->root,
                                   .runner = launch->runner != NULL ? launch->runner->name : NULL,
                                   .state = LTR_PROJECT_STATE_STOPPED)));
    add_files(surveyed->results->files, launches, tree);
    status->source = LTR_STATUS_SOURCE_STORE;
    status->root = g_strdup(root);
    status->state = LTR_SERVICE_STATE_STOPPED;
    status->status =
        surveyed->results->files->len > 0 ? LTR_WORKSPACE_STATUS_STALE : LTR_WORKSPACE_STATUS_EMPTY;
    return surveyed;
}
