/* entries.c: what `runners` in the config makes of the projects that were found. */
#include "supervisor/project/search.h"

#include "supervisor/project/looked.h"
#include "supervisor/project/node_choice.h"
#include "supervisor/project/script.h"

static void copy_strings(GPtrArray *to, const GPtrArray *from)
{
    EACH (const char, text, from)
        g_ptr_array_add(to, g_strdup(text));
}

static void add_error(LtrCandidate *candidate, char *error)
{
    LtrLaunch *launch = launch_new(candidate->package->path, NULL);
    launch->error = error;
    g_ptr_array_add(candidate->launches, launch);
}

static char *describe_unknown(const LtrRunnerConfig *entry)
{
    GString *text = g_string_new("");
    g_string_printf(text, LTR_CONFIG_NAME ": \"runners.%s.adapter\" is \"%s\", and must be one of",
                    entry->name, entry->adapter);
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++)
        g_string_append_printf(text, "%s %s", runner != ltr_runners ? "," : "", runner->name);
    return g_string_free(text, FALSE);
}

/* The command with its `args`, or NULL for the package's own. */
static char *script_of(const LtrRunnerConfig *entry, const LtrRunner *runner)
{
    const char *command =
        entry->command != NULL || runner == NULL ? entry->command : runner->script;
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    g_ptr_array_extend(args, entry->args, NULL, NULL);
    g_ptr_array_add(args, NULL);
    return command != NULL ? script_with_args(command, (char **)args->pdata) : NULL;
}

static void add_command(LtrCandidate *candidate, const LtrRunnerConfig *entry,
                        const LtrRunner *runner)
{
    LtrLaunch *launch = launch_new(candidate->package->path, runner);
    g_ptr_array_add(candidate->launches, launch);
    if (entry->command != NULL)
        g_ptr_array_add(launch->settings->command, g_strdup(entry->command));
    else
        launch->error =
            g_strdup_printf(LTR_CONFIG_NAME ": \"runners.%s\" needs a \"command\"", entry->name);
    copy_strings(launch->args, entry->args);
}

/* Adds at least one launch. */
static void add_launches(LtrSearch *search, LtrCandidate *candidate, const LtrRunnerConfig *entry,
                         const LtrRunner *runner)
{
    guint before = candidate->launches->len;
    g_autofree char *script = script_of(entry, runner);
    if (entry->adapter != NULL && runner == NULL) {
        add_error(candidate, describe_unknown(entry));
    } else if (runner != NULL && runner->any_command) {
        add_command(candidate, entry, runner);
    } else {
        search_follow(search, candidate, script);
        if (candidate->launches->len > before)
            launch_add_remedy(candidate->launches->pdata[before], LTR_CONFIG_NAME, entry->name);
    }
    if (candidate->launches->len == before)
        add_error(candidate,
                  g_strdup_printf(LTR_CONFIG_NAME
                                  ": nothing in %s starts a runner that we know; set "
                                  "\"runners.%s.command\" to a runner's plain command, or "
                                  "\"runners.%s.adapter\" to \"command\" to run any program",
                                  script != NULL ? script : candidate->package->path, entry->name,
                                  entry->name));
    LtrLaunch *first = candidate->launches->pdata[before];
    if (!looked_exists(search->inputs, search->root, first->root)) {
        g_free(first->error);
        first->error = g_strdup_printf("%s: the folder %s of \"runners.%s\" does not exist",
                                       LTR_CONFIG_NAME, first->root, entry->name);
    }
}

static void amend(const LtrSearch *search, LtrLaunch *launch, const LtrRunnerConfig *entry)
{
    launch->is_configured = true;
    EACH (const LtrEnvChange, change, entry->env)
        g_ptr_array_add(launch->env, wire_ref(change));
    node_choose(launch, search->root, search->env, entry->node);
    launch->prepare_command = g_strdup(entry->prepare_command);
    if (entry->prepare_inputs != NULL)
        launch->prepare_inputs = g_regex_ref(entry->prepare_inputs);
    copy_strings(launch->settings->inputs, entry->inputs);
    wire_set_string(&launch->settings->report, entry->report);
    if (launch->runner != NULL && launch->runner->any_command)
        copy_strings(launch->test_globs, entry->test_match);
    launch->settings->has_test_match = launch->test_globs->len > 0;
}

static bool are_rivals(const LtrLaunch *a, const LtrLaunch *b)
{
    return launch_stands_apart(a) || launch_stands_apart(b) ? a->runner == b->runner : true;
}

/* The launches without a name are those of the entry at hand. */
static void remove_replaced(LtrCandidate *candidate)
{
    for (guint i = candidate->launches->len; i-- > 0;) {
        const LtrLaunch *old = candidate->launches->pdata[i];
        bool replaced = false;
        EACH (const LtrLaunch, launch, candidate->launches)
            replaced |= launch->name == NULL && are_rivals(launch, old);
        if (replaced && old->name != NULL && !old->is_configured)
            g_ptr_array_remove_index(candidate->launches, i);
    }
}

/* For an entry that names only an adapter: the project of that runner in its folder, or anywhere
 * if it has no folder and there is only one. */
static LtrLaunch *find_of_runner(const LtrSearch *search, const LtrRunnerConfig *entry,
                                 const LtrRunner *runner, LtrCandidate **owner)
{
    LtrLaunch *found = NULL;
    guint count = 0;
    EACH (LtrCandidate, candidate, search->candidates) {
        EACH (LtrLaunch, launch, candidate->launches) {
            if (launch->runner != runner || launch->is_configured ||
                (entry->root != NULL && !g_str_equal(launch->root, entry->root)))
                continue;
            found = launch;
            *owner = candidate;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* The project that the entry only changes, if any. */
static LtrLaunch *find_amended(LtrSearch *search, const LtrRunnerConfig *entry,
                               const LtrRunner *runner, LtrCandidate **owner)
{
    if (entry->command != NULL)
        return NULL;
    LtrLaunch *named = search_find(search, entry->name, owner);
    if (named != NULL)
        return entry->root == NULL && (entry->adapter == NULL || named->runner == runner) ? named
                                                                                          : NULL;
    return runner != NULL ? find_of_runner(search, entry, runner, owner) : NULL;
}

static void apply_entry(LtrSearch *search, const LtrRunnerConfig *entry)
{
    const LtrRunner *runner = entry->adapter != NULL ? runner_named(entry->adapter) : NULL;
    LtrCandidate *candidate = NULL;
    LtrLaunch *amended = find_amended(search, entry, runner, &candidate);
    if (amended != NULL) {
        g_free(amended->name);
        amended->name = NULL;
        copy_strings(amended->args, entry->args);
    } else {
        LtrLaunch *named = search_find(search, entry->name, &candidate);
        if (named != NULL)
            g_ptr_array_remove(candidate->launches, named);
        if (named == NULL || entry->root != NULL)
            candidate = search_candidate(search, entry->root != NULL ? entry->root : ".");
        add_launches(search, candidate, entry, runner);
        if (named == NULL || entry->root != NULL)
            remove_replaced(candidate);
    }
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    EACH (LtrLaunch, launch, candidate->launches)
        if (launch->name == NULL)
            g_ptr_array_add(own, launch);
    search_name(search, candidate, entry->name);
    EACH (LtrLaunch, launch, own) {
        amend(search, launch, entry);
        if (!launch_stands_apart(launch))
            candidate->claim = LTR_CLAIM_CONFIG;
    }
}

void search_apply_entries(LtrSearch *search)
{
    EACH (const LtrRunnerConfig, entry, search->config->runners)
        if (entry->enabled)
            apply_entry(search, entry);
}
