#include "supervisor/pool/roster.h"

#include "common/paths.h"
#include "common/store/part.h"
#include "supervisor/server/server.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/journal.h"

LtrRoster *roster_new(LtrContext *context, const char *config_file)
{
    LtrRoster *roster = g_new(LtrRoster, 1);
    *roster =
        (LtrRoster){.context = context,
                    .crews = g_ptr_array_new_with_free_func((GDestroyNotify)crew_free),
                    .config_file = config_file,
                    .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                    .exceptions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .overrides = ltr_overrides_new()};
    return roster;
}

void roster_free(LtrRoster *roster)
{
    g_ptr_array_unref(roster->crews);
    g_hash_table_unref(roster->by_name);
    g_hash_table_unref(roster->exceptions);
    g_free((char *)roster->worked_on);
    wire_unref(roster->overrides);
    g_free(roster);
}

bool roster_is_current(const LtrRoster *roster)
{
    LtrLedger *ledger = roster->context->ledger;
    return roster->detected && fresh_trace_holds(ledger, ledger->workspace->trace);
}

LtrCrew *roster_crew(const LtrRoster *roster, const char *project)
{
    return g_hash_table_lookup(roster->by_name, project);
}

/* True if any crew was started or stopped. */
static bool assign_roles(const LtrRoster *roster)
{
    bool changed = false;
    guint started = 0;
    EACH (LtrCrew, crew, roster->crews) {
        bool excepted = g_hash_table_contains(roster->exceptions, crew->launch->name);
        bool stopped = roster->starts_stopped != excepted;
        changed |= crew->stopped != stopped;
        crew->stopped = stopped;
        started += !stopped;
    }
    EACH (LtrCrew, crew, roster->crews)
        crew->favoured = !crew->stopped &&
                         (started == 1 || g_strcmp0(crew->launch->root, roster->worked_on) == 0);
    return changed;
}

bool roster_set_started(LtrRoster *roster, const char *project, bool started)
{
    if (project == NULL) {
        roster->starts_stopped = !started;
        g_hash_table_remove_all(roster->exceptions);
    } else if (started == roster->starts_stopped) {
        g_hash_table_add(roster->exceptions, g_strdup(project));
    } else {
        g_hash_table_remove(roster->exceptions, project);
    }
    return assign_roles(roster);
}

void roster_favour(LtrRoster *roster, const char *path)
{
    /* Crews are ordered by root, so the nearest comes last. */
    const char *nearest = NULL;
    EACH (const LtrCrew, crew, roster->crews)
        if (!crew->stopped && path_is_within(crew->launch->root, path))
            nearest = crew->launch->root;
    if (nearest != NULL && g_strcmp0(nearest, roster->worked_on) != 0) {
        wire_set_string(&roster->worked_on, nearest);
        assign_roles(roster);
    }
}

static bool lies_within(const LtrCrew *outer, const LtrCrew *inner)
{
    return !g_str_equal(outer->launch->root, inner->launch->root) &&
           path_is_within(outer->launch->root, inner->launch->root);
}

/* A name that no project has may be a group's, which only a list tells. */
static bool bears_on(const LtrRoster *roster, const LtrScope *scope, const LtrCrew *crew)
{
    if (scope == NULL)
        return !crew->stopped;
    const LtrCrew *named = scope->project != NULL ? roster_crew(roster, scope->project) : NULL;
    return named == NULL || crew == named || lies_within(named, crew) ||
           part_has_project(scope->project,
                            ledger_project(roster->context->ledger, crew->launch->name));
}

bool roster_list(const LtrRoster *roster, const LtrScope *scope, int64_t since_tick)
{
    bool listed = true;
    EACH (LtrCrew, crew, roster->crews)
        if (bears_on(roster, scope, crew))
            listed &= crew_list(crew, since_tick);
    return listed;
}

bool roster_awaits_owner(const LtrRoster *roster, const LtrTestFile *file)
{
    const LtrCrew *own = roster_crew(roster, file->project);
    EACH (const LtrCrew, crew, roster->crews)
        if (crew->wanted && path_is_within(crew->launch->root, file->path) &&
            lies_within(own, crew) && !crew_is_listed(crew))
            return true;
    return false;
}

static void reload_config(LtrRoster *roster)
{
    LtrContext *context = roster->context;
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrConfig) config = config_load(context->root, roster->config_file, &error);
    if (config == NULL || !config_override(config, roster->overrides, &error)) {
        server_warn(context->server, NULL, "the last good config", "%s", error->message);
        return;
    }
    /* In place, since the disk points to it. */
    LtrConfig old = *context->config;
    *context->config = *config;
    *config = old;
    journal_verify_reach(context->journal, LTR_REACH_LOOSE);
}

static LtrDigest launch_digest(const LtrLaunch *launch)
{
    const char *texts[] = {
        launch->root,
        launch->node,
        launch->error,
        launch->starter,
        launch->wanted_node,
        launch->coverage_script,
        launch->prepare_command,
        launch->prepare_inputs != NULL ? g_regex_get_pattern(launch->prepare_inputs) : NULL,
        launch->runner != NULL ? launch->runner->name : NULL};
    LtrDigest digest = wire_digest(
        LTR_GROUP(.node_args = launch->node_args, .files = launch->args, .env = launch->env));
    digest = digest_chain(digest, wire_digest(launch->settings));
    digest = digest_chain(digest, wire_digest(LTR_GROUP(.files = launch->test_globs)));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest = digest_chain(digest, digest_string(texts[i] != NULL ? texts[i] : ""));
    EACH (const LtrInput, input, launch->inputs)
        digest = digest_chain(digest, wire_digest(input));
    return digest;
}

static LtrCrew *crew_for(LtrRoster *roster, LtrLaunch *launch)
{
    LtrCrew *crew = roster_crew(roster, launch->name);
    guint index = 0;
    if (crew != NULL && digest_equal(launch_digest(crew->launch), launch_digest(launch)) &&
        g_ptr_array_find(roster->crews, crew, &index)) {
        launch_free(launch);
        return g_ptr_array_steal_index(roster->crews, index);
    }
    EACH (const char, note, launch->notes)
        server_note(roster->context->server, launch->name, note);
    return crew_new(roster->context, launch);
}

static LtrProject *project_for(const LtrLedger *ledger, const LtrLaunch *launch)
{
    const char *runner = launch->runner != NULL ? launch->runner->name : "";
    const LtrProject *known = ledger_project(ledger, launch->name);
    if (known != NULL && g_str_equal(known->root, launch->root) &&
        g_str_equal(known->runner, runner))
        return wire_ref(known);
    return wire_copy(LTR_PROJECT(.name = launch->name, .root = launch->root, .runner = runner,
                                 .on_request = launch->runner && launch->runner->on_request));
}

/* A file may have come between the expansion of a glob and the list that was made from it. */
static void note_arguments(LtrProject *project, const LtrLaunch *launch)
{
    LtrDigest arguments = wire_digest(LTR_GROUP(.files = launch->args));
    if (launch->runner == NULL || !launch->runner->globs_name_tests ||
        digest_equal(arguments, project->arguments))
        return;
    project->arguments = arguments;
    project->trace = (LtrDigest){0};
}

GPtrArray *roster_detect(LtrRoster *roster)
{
    LtrContext *context = roster->context;
    LtrWorkspace *workspace = context->ledger->workspace;
    g_autoptr(LtrWitness) witness = witness_new(context, context->disk->env);
    g_autofree char *globs = detect_globs();
    witness_add(witness, LTR_INPUT_KIND_NAMES, globs);
    /* The first time too: it may have been saved since this process read it. */
    reload_config(roster);

    witness_add(witness, LTR_INPUT_KIND_RUNNERS, "");
    g_autoptr(GPtrArray) files = tree_matching(context->tree, globs);
    g_autoptr(GPtrArray) inputs = wire_list_new();
    g_autoptr(GPtrArray) launches =
        detect_projects(context->root, context->config, files, context->disk->env, inputs);
    witness_add_inputs(witness, inputs);
    GPtrArray *crews = g_ptr_array_new_with_free_func((GDestroyNotify)crew_free);
    GPtrArray *projects = wire_list_new();
    while (launches->len > 0) {
        LtrLaunch *launch = g_ptr_array_steal_index(launches, 0);
        LtrProject *project = project_for(context->ledger, launch);
        note_arguments(project, launch);
        g_ptr_array_add(projects, project);
        g_ptr_array_add(crews, crew_for(roster, launch));
    }
    witness_void_changed(witness, NULL, NULL);
    workspace->trace = witness_trace(witness, NULL, 0);
    g_ptr_array_unref(workspace->projects);
    workspace->projects = projects;
    record_workspace(context->ledger);
    ledger_list_files(context->ledger);

    GPtrArray *replaced = roster->crews;
    EACH (LtrCrew, crew, replaced)
        crew_dismiss(crew);
    roster->crews = crews;
    roster->detected = true;
    g_hash_table_remove_all(roster->by_name);
    EACH (LtrCrew, crew, crews)
        g_hash_table_insert(roster->by_name, crew->launch->name, crew);
    assign_roles(roster);
    return replaced;
}
