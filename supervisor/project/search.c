#include "supervisor/project/search.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"
#include "supervisor/project/script.h"

void candidate_free(void *item)
{
    LtrCandidate *candidate = item;
    package_free(candidate->package);
    g_ptr_array_unref(candidate->launches);
    g_free(candidate);
}

LtrCandidate *search_candidate(LtrSearch *search, const char *path)
{
    LtrCandidate *parent = NULL;
    EACH (LtrCandidate, known, search->candidates) {
        if (g_str_equal(known->package->path, path))
            return known;
        if (path_is_within(known->package->path, path) &&
            (parent == NULL || path_is_within(parent->package->path, known->package->path)))
            parent = known;
    }
    LtrPackage *package = package_read(search->root, path);
    for (const LtrCandidate *above = parent; above && !package->member; above = above->parent) {
        const LtrMembers *members = above->package->members;
        package->member = members != NULL && members_include(members, package->folder);
        if (package->member)
            package->npmrc_folder = above->package->folder;
    }
    g_autofree char *manifest = path_absolute(package->folder, LTR_MANIFEST_NAME);
    g_autofree char *pnpm = path_absolute(package->folder, LTR_PNPM_WORKSPACE_NAME);
    looked_at(search->inputs, LTR_INPUT_KIND_FILE, manifest);
    looked_at(search->inputs, LTR_INPUT_KIND_FILE, pnpm);

    LtrCandidate *candidate = g_new(LtrCandidate, 1);
    *candidate =
        (LtrCandidate){.package = package, .parent = parent, .launches = launch_list_new()};
    g_ptr_array_add(search->candidates, candidate);
    return candidate;
}

static bool is_configured(LtrSearch *search, const LtrPackage *package, const LtrRunner *runner)
{
    return package_configures(package, runner, search->inputs);
}

static bool is_dependency(LtrSearch *search, const LtrPackage *package, const LtrRunner *runner)
{
    return package_depends_on(package, runner);
}

static bool is_hinted(LtrSearch *search, const LtrPackage *package, const LtrRunner *runner)
{
    return package_has_any(package, runner->hints, search->inputs);
}

/* With no script, the strongest sign that any runner has decides. */
static void follow_implied(LtrSearch *search, LtrCandidate *candidate)
{
    bool (*const signs[])(LtrSearch *, const LtrPackage *,
                          const LtrRunner *) = {is_configured, is_dependency, is_hinted};
    guint before = candidate->launches->len;
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && candidate->launches->len == before; i++)
        for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++)
            if (!runner->stands_apart && runner->script != NULL &&
                signs[i](search, candidate->package, runner))
                search_follow(search, candidate, runner->script);
}

static void follow_own(LtrSearch *search, LtrCandidate *candidate)
{
    const LtrPackage *package = candidate->package;
    const char *script = package_test_script(package);
    if (package->error != NULL) {
        LtrLaunch *broken = launch_new(package->path, NULL);
        g_autofree char *manifest = path_absolute(search->root, package->manifest_path);
        looked_at(broken->inputs, LTR_INPUT_KIND_FILE, manifest);
        broken->error = g_strdup(package->error);
        g_ptr_array_add(candidate->launches, broken);
    } else if (script != NULL) {
        search_follow(search, candidate, script);
    } else {
        follow_implied(search, candidate);
    }
    if (candidate_has_unit_tests(candidate))
        candidate->claim = script != NULL || package->error ? LTR_CLAIM_SCRIPT : LTR_CLAIM_IMPLIED;
}

void search_follow(LtrSearch *search, LtrCandidate *candidate, const char *script)
{
    if (script == NULL)
        follow_own(search, candidate);
    else
        script_launches(search->root, candidate->package, script, search->env, candidate->launches,
                        search->inputs);
}

LtrLaunch *search_find(const LtrSearch *search, const char *name, LtrCandidate **owner)
{
    EACH (LtrCandidate, candidate, search->candidates) {
        EACH (LtrLaunch, launch, candidate->launches) {
            if (g_strcmp0(launch->name, name) != 0)
                continue;
            if (owner != NULL)
                *owner = candidate;
            return launch;
        }
    }
    return NULL;
}

void search_name(const LtrSearch *search, LtrCandidate *candidate, const char *base)
{
    guint counts[2] = {0}; /* By whether they stand apart. */
    EACH (const LtrLaunch, launch, candidate->launches)
        counts[launch_stands_apart(launch)] += launch->name == NULL;
    EACH (LtrLaunch, launch, candidate->launches) {
        if (launch->name != NULL)
            continue;
        /* One that stands apart leaves the plain name to the unit tests. */
        bool alone = launch_stands_apart(launch)
                         ? counts[0] + counts[1] == 1 && search_find(search, base, NULL) == NULL
                         : counts[0] == 1;
        g_autofree char *wanted =
            alone ? g_strdup(base) : g_strconcat(base, ":", launch->runner->name, NULL);
        char *name = g_strdup(wanted);
        for (int number = 2; search_find(search, name, NULL) != NULL; number++) {
            g_free(name);
            name = g_strdup_printf("%s:%d", wanted, number);
        }
        launch->name = name;
    }
}

bool candidate_uses(const LtrCandidate *candidate, const LtrRunner *runner)
{
    EACH (const LtrLaunch, launch, candidate->launches)
        if (launch->runner == runner)
            return true;
    return false;
}

bool candidate_has_unit_tests(const LtrCandidate *candidate)
{
    EACH (const LtrLaunch, launch, candidate->launches)
        if (!launch_stands_apart(launch))
            return true;
    return false;
}
