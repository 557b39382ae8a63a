#include "supervisor/service/survey.h"

#include "common/config/members.h"
#include "common/paths.h"
#include "common/store/tree.h"
#include "supervisor/project/detect.h"

#include <unistd.h>

/* The project in the nearest folder above it. */
static const LtrProjectStatus *owner_of(const GPtrArray *projects, const char *path)
{
    const LtrProjectStatus *owner = NULL;
    EACH (const LtrProjectStatus, project, projects)
        if (path_is_within(project->root, path) &&
            (owner == NULL || !path_is_within(project->root, owner->root)))
            owner = project;
    return owner;
}

static void add_files(LtrSurveyed *surveyed, const LtrTree *tree)
{
    g_autoptr(GRegex) like_a_test = g_regex_new(
        "(^|/)(__tests__/.*|[^/]*\\.(test|spec))(?<!\\.d)\\.[cm]?[jt]sx?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) paths = tree_files(tree, NULL);
    EACH (const char, path, paths) {
        const LtrProjectStatus *owner = g_regex_match(like_a_test, path, 0, NULL)
                                            ? owner_of(surveyed->status->projects, path)
                                            : NULL;
        if (owner != NULL)
            g_ptr_array_add(surveyed->results->files,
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
    add_files(surveyed, tree);
    status->source = LTR_STATUS_SOURCE_STORE;
    status->root = g_strdup(root);
    status->state = LTR_SERVICE_STATE_STOPPED;
    status->status =
        surveyed->results->files->len > 0 ? LTR_WORKSPACE_STATUS_STALE : LTR_WORKSPACE_STATUS_EMPTY;
    return surveyed;
}
