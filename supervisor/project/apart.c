/* apart.c: finds the projects of the runners that no test script need name. */
#include "supervisor/project/search.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"

#include <string.h>

static bool is_started_at(const LtrSearch *search, const LtrRunner *runner, const char *folder,
                          bool or_above)
{
    EACH (const LtrCandidate, candidate, search->candidates)
        EACH (const LtrLaunch, launch, candidate->launches)
            if (launch->runner == runner && (or_above ? path_is_within(launch->root, folder)
                                                      : g_str_equal(launch->root, folder)))
                return true;
    return false;
}

/* A package that is no member of the one above has to have an install of its own. */
static bool is_installed_for(LtrSearch *search, const LtrCandidate *candidate, const char *package)
{
    g_autofree char *module = g_strconcat("node_modules/", package, NULL);
    return looked_exists(search->inputs, candidate->package->folder, module) ||
           looked_exists(search->inputs, candidate->package->npmrc_folder, module);
}

static void find_by_config(LtrSearch *search, const LtrRunner *runner)
{
    EACH (LtrCandidate, candidate, search->candidates)
        if (package_has_any(candidate->package, runner->configs, search->inputs) &&
            !is_started_at(search, runner, candidate->package->path, false) &&
            is_installed_for(search, candidate, runner->package))
            search_follow(search, candidate, runner->script);
}

/* Such as a virtual environment, or the copies that tox makes. */
static bool is_hidden(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return (folder[0] == '.' && folder[1] != '\0') || strstr(folder, "/.") != NULL;
}

/* As pytest.ini does, and a pyproject.toml with a section for it. */
static bool configures(const LtrSearch *search, const LtrRunner *runner, const char *path)
{
    g_autofree char *absolute = path_absolute(search->root, path);
    g_autofree char *text = looked_text(search->inputs, absolute);
    g_autofree char *section = g_strdup_printf("^\\s*\\[(tool[.:])?%s[].]", runner->name);
    return strstr(path_name(path), runner->name) != NULL ||
           (text != NULL &&
            g_regex_match_simple(section, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0));
}

static char *nearest_home(GHashTable *homes, const char *path)
{
    char *folder = g_path_get_dirname(path);
    while (!g_hash_table_contains(homes, folder) && !g_str_equal(folder, ".")) {
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
    }
    return folder;
}

/* A script of that name among the sources of a JavaScript project need not be a test. */
static bool lies_in_other_project(const LtrSearch *search, const char *path)
{
    EACH (const LtrCandidate, candidate, search->candidates)
        if (candidate_has_unit_tests(candidate) && path_is_within(candidate->package->path, path))
            return true;
    return false;
}

/* Adds to `tested` the home of each test file, or the root for one that has none. */
static void find_tested(const LtrSearch *search, const LtrRunner *runner, GHashTable *homes,
                        GHashTable *tested)
{
    g_autoptr(LtrGlobs) tests =
        globs_new(runner->tests, g_strv_length((char **)runner->tests), LTR_GLOB_EXACT);
    EACH (const char, path, search->files) {
        bool is_hint = runner_lists(runner->hints, path_name(path));
        if (is_hidden(path) || (!is_hint && !globs_match(tests, path)))
            continue;
        g_autofree char *home = nearest_home(homes, path);
        if (is_hint || g_hash_table_contains(homes, home) || !lies_in_other_project(search, path))
            g_hash_table_add(tested, g_steal_pointer(&home));
    }
}

/* A home is a project if it configures the runner, or has tests that no project above it runs. */
static void find_by_homes(LtrSearch *search, const LtrRunner *runner)
{
    g_autoptr(GHashTable) homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) configured = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tested = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const char, path, search->files) {
        if (!runner_lists(runner->homes, path_name(path)) || is_hidden(path))
            continue;
        g_hash_table_add(homes, g_path_get_dirname(path));
        if (configures(search, runner, path))
            g_hash_table_add(configured, g_path_get_dirname(path));
    }
    find_tested(search, runner, homes, tested);
    EACH_VALUE (const char, folder, configured)
        g_hash_table_add(tested, g_strdup(folder));
    g_autoptr(GList) folders =
        g_list_sort(g_hash_table_get_keys(tested), (GCompareFunc)launch_compare_folders);
    for (const GList *folder = folders; folder != NULL; folder = folder->next)
        if (!is_started_at(search, runner, folder->data,
                           !g_hash_table_contains(configured, folder->data)))
            search_follow(search, search_candidate(search, folder->data), runner->script);
}

void search_apart(LtrSearch *search)
{
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++) {
        if (runner->stands_apart && runner->package != NULL)
            find_by_config(search, runner);
        else if (runner->stands_apart && runner->homes != NULL)
            find_by_homes(search, runner);
    }
}
