#include "supervisor/project/detect.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"
#include "supervisor/project/node_choice.h"
#include "supervisor/project/search.h"

#include <string.h>

enum { MOST_PACKAGES_EXPLAINED = 5 };

static int compare_folder_items(const void *a, const void *b)
{
    return launch_compare_folders(*(const char *const *)a, *(const char *const *)b);
}

static int compare_launches(const void *a, const void *b)
{
    return launch_compare_folders((*(LtrLaunch *const *)a)->root, (*(LtrLaunch *const *)b)->root);
}

static void name_detected(const LtrSearch *search, LtrCandidate *candidate)
{
    const LtrPackage *package = candidate->package;
    const char *name = json_member_string(package->manifest, "name");
    if (name == NULL || *name == '\0' || search_find(search, name, NULL) != NULL)
        name = candidate->parent == NULL ? "root" : package->path;
    search_name(search, candidate, name);
    EACH (LtrLaunch, launch, package->error == NULL ? candidate->launches : NULL)
        launch_add_remedy(launch, package->manifest_path, launch->name);
}

/* Whether its runner was installed for it: in its own folder, or above it where no project uses
 * that runner. */
static bool has_own_runner(const LtrSearch *search, const LtrCandidate *candidate)
{
    EACH (const LtrLaunch, launch, candidate->launches) {
        if (launch_stands_apart(launch))
            continue;
        if (launch->runner == NULL || launch->runner->package == NULL)
            return looked_exists(search->inputs, candidate->package->folder, "node_modules");
        g_autofree char *module = g_strconcat("node_modules/", launch->runner->package, NULL);
        for (const LtrCandidate *at = candidate; at != NULL; at = at->parent) {
            if (at != candidate &&
                (candidate_uses(at, launch->runner) || at->package->members != NULL))
                break;
            if (looked_exists(search->inputs, at->package->folder, module))
                return true;
        }
    }
    return false;
}

static bool has_members_with_tests(const LtrSearch *search, const LtrCandidate *workspace)
{
    EACH (const LtrCandidate, candidate, search->candidates) {
        if (candidate->claim >= LTR_CLAIM_SCRIPT && workspace->package->members != NULL &&
            members_include(workspace->package->members, candidate->package->folder))
            return true;
    }
    return false;
}

/* Whether running it would repeat another project's tests, or run a fixture's. */
static bool is_redundant(const LtrSearch *search, const LtrCandidate *candidate)
{
    if (candidate->claim == LTR_CLAIM_CONFIG)
        return false;
    bool below_project = false;
    bool below_workspace = false;
    for (const LtrCandidate *above = candidate->parent; above != NULL; above = above->parent) {
        below_project |= candidate_has_unit_tests(above);
        below_workspace |= above->package->members != NULL;
    }
    if (candidate->claim == LTR_CLAIM_IMPLIED &&
        (below_project || has_members_with_tests(search, candidate)))
        return true;
    return !candidate->package->member && (below_project || below_workspace) &&
           !has_own_runner(search, candidate);
}

static void drop_redundant(const LtrSearch *search, LtrCandidate *candidate)
{
    if (!candidate_has_unit_tests(candidate) || !is_redundant(search, candidate))
        return;
    for (guint i = candidate->launches->len; i-- > 0;)
        if (!launch_stands_apart(candidate->launches->pdata[i]))
            g_ptr_array_remove_index(candidate->launches, i);
}

static bool marks_package(const char *name)
{
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++)
        if (!runner->stands_apart && runner_lists(runner->homes, name))
            return true;
    return g_str_equal(name, LTR_MANIFEST_NAME);
}

/* Each comes after those above it. The root is one also when it has no package.json. */
static void add_packages(LtrSearch *search)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup("."));
    EACH (const char, path, search->files)
        if (marks_package(path_name(path)))
            g_ptr_array_add(folders, g_path_get_dirname(path));
    g_ptr_array_sort(folders, compare_folder_items);
    EACH (const char, folder, folders)
        search_candidate(search, folder);
}

static void add_globs(GString *globs, const char *prefix, const char *const *list)
{
    for (; list != NULL && *list != NULL; list++)
        g_string_append_printf(globs, "\n%s%s", prefix, *list);
}

char *detect_globs(void)
{
    GString *globs = g_string_new("**/" LTR_MANIFEST_NAME);
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++) {
        add_globs(globs, "**/", runner->homes);
        if (runner->stands_apart && runner->homes != NULL) {
            add_globs(globs, "**/", runner->hints);
            add_globs(globs, "", runner->tests);
        }
    }
    return g_string_free(globs, FALSE);
}

static void complete(const LtrSearch *search, LtrLaunch *launch)
{
    if (launch->node == NULL && launch->error == NULL)
        node_choose(launch, search->root, search->env, NULL);
    wire_set_string(&launch->settings->python, search->config->python_path);
    g_autofree char *folder = globs_escape(launch->root);
    const char *const *tests = launch->runner != NULL ? launch->runner->tests : NULL;
    for (; tests != NULL && *tests != NULL; tests++)
        g_ptr_array_add(launch->test_globs, path_join(folder, *tests));
    looked_at_all(search->inputs, launch->inputs);
}

GPtrArray *detect_projects(const char *root, const LtrConfig *config, const GPtrArray *files,
                           char **env, GPtrArray *inputs)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    LtrSearch search = {root, config, files, env, inputs, candidates};
    looked_at(inputs, LTR_INPUT_KIND_FILE, config->path);
    add_packages(&search);
    EACH (LtrCandidate, candidate, candidates)
        search_follow(&search, candidate, NULL);
    search_apart(&search);
    EACH (LtrCandidate, candidate, candidates)
        name_detected(&search, candidate);
    search_apply_entries(&search);
    EACH (LtrCandidate, candidate, candidates)
        drop_redundant(&search, candidate);

    GPtrArray *launches = launch_list_new();
    EACH (LtrCandidate, candidate, candidates) {
        while (candidate->launches->len > 0)
            g_ptr_array_add(launches, g_ptr_array_steal_index(candidate->launches, 0));
    }
    for (guint i = launches->len; i-- > 0;) {
        const LtrRunnerConfig *entry =
            config_runner(config, ((LtrLaunch *)launches->pdata[i])->name);
        if (entry != NULL && !entry->enabled)
            g_ptr_array_remove_index(launches, i);
    }
    EACH (LtrLaunch, launch, launches)
        complete(&search, launch);
    g_ptr_array_sort(launches, compare_launches);
    return launches;
}

char *detect_explain_none(const char *root, const GPtrArray *manifests)
{
    GString *text = g_string_new("nothing here runs a test runner that we know");
    int explained = 0;
    EACH (const char, manifest, manifests) {
        if (explained++ == MOST_PACKAGES_EXPLAINED)
            break;
        g_autofree char *folder = g_path_get_dirname(manifest);
        g_autoptr(LtrPackage) package = package_read(root, folder);
        const char *script = package_test_script(package);
        if (script != NULL)
            g_string_append_printf(text, "; the test script of %s is `%s`", manifest, script);
        else
            g_string_append_printf(text, "; %s has no test script", manifest);
    }
    if (explained == 0)
        g_string_append(text, "; there is no " LTR_MANIFEST_NAME);
    g_string_append(text, ". Install one and name it in the test script, or set "
                          "\"runners.NAME.command\" in " LTR_CONFIG_NAME);
    return g_string_free(text, FALSE);
}
