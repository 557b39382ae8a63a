#include "supervisor/pool/host.h"

#include "common/log.h"
#include "common/paths.h"
#include "supervisor/drafts/overlay.h"
#include "supervisor/pool/answers.h"
#include "supervisor/pool/failures.h"
#include "supervisor/server/server.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

/* Added to the hang limit, which is set for tests and may be short. */
enum { LOADING_ALLOWANCE_MS = 30000 };

void host_tell_changes(LtrHost *host)
{
    const LtrContext *context = host->context;
    g_autoptr(LtrChanged) changed = ltr_changed_new();
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_CHANGE (change, context->journal, host->told_tick)
        if (g_hash_table_add(told, (char *)change->path))
            g_ptr_array_add(changed->paths, path_absolute(context->root, change->path));
    host->told_tick = journal_tick(context->journal);
    if (changed->paths->len > 0)
        peer_send(host->process->child->peer, changed);
}

static void on_silence(evutil_socket_t fd, short what, void *data)
{
    LtrHost *host = data;
    host->hung = true;
    child_kill(host->process->child);
}

static void await_reply(LtrHost *host)
{
    if (host->outstanding > 0)
        timer_start(host->silence,
                    (double)host->context->config->hang_limit_ms + LOADING_ALLOWANCE_MS);
    else
        evtimer_del(host->silence);
}

void host_request(LtrHost *host, const void *message)
{
    if (host->outstanding++ == 0) {
        await_reply(host);
        if (g_hash_table_size(host->process->witness->seen) == 0)
            witness_restart(host->process->witness);
    }
    host_tell_changes(host);
    peer_send(host->process->child->peer, message);
}

static LtrProject *project_of(const LtrHost *host)
{
    if (host->detached != NULL)
        return host->detached;
    record_workspace(host->context->ledger);
    return ledger_project(host->context->ledger, host->launch->name);
}

static void take_loaded(LtrHost *host, LtrLoaded *loaded)
{
    host->loaded = wire_ref(loaded);
    secrets_add_changes(log_secrets(), loaded->env);
    host->base = node_seal(host->process);
    LtrProject *project = project_of(host);
    wire_set_string(&project->version, loaded->version[0] != '\0' ? loaded->version : NULL);
    wire_set_string(&project->node, loaded->node[0] != '\0' ? loaded->node : NULL);
    project->enforces_coverage =
        loaded->coverage_command->len > 0 || host->launch->coverage_script != NULL;
    EACH (const char, warning, loaded->warnings)
        server_note(host->context->server, project->name, warning);
}

static bool cannot_be_a_test(void *unused, const char *path)
{
    return !path_is_code(path) && !g_str_has_suffix(path, ".py");
}

/* A list may run the user's code, and one that made a file each time would never hold. So when the
 * next list after a void one is no different, data files that changed meanwhile count as its own.
 */
static void void_list(LtrHost *host, LtrWitness *witness, const LtrListed *listed)
{
    bool repeats = host->list_was_void && host->listed != NULL &&
                   digest_equal(wire_digest(LTR_LISTED(.groups = host->listed->groups)),
                                wire_digest(LTR_LISTED(.groups = listed->groups)));
    host->list_was_void = witness_void_changed(witness, repeats ? cannot_be_a_test : NULL, NULL);
}

static void take_listed(LtrHost *host, LtrListed *listed)
{
    const LtrContext *context = host->context;
    g_autoptr(LtrWitness) witness = g_steal_pointer(&host->listing);
    watcher_catch_up(context->watcher);
    witness_add(witness, LTR_INPUT_KIND_TREE, host->launch->root);
    /* Patterns match absolute paths, and a shim may lead to another Node, so each copy lists. */
    witness_add(witness, LTR_INPUT_KIND_PLACE, "copy");
    witness_add_inputs(witness, listed->inputs);
    void_list(host, witness, listed);
    LtrDigest held = node_seal(host->process);
    host->listed_trace = listed->same ? host->known_trace : witness_trace(witness, &held, 1);
    host->listed_tick = witness->since_tick;
    wire_set(&host->listed, wire_ref(listed));
    if (listed->error != NULL)
        return;

    LtrProject *project = project_of(host);
    /* Files went and came back meanwhile, so the list before this one is the true one. */
    if (project->error == NULL && !fresh_trace_holds(context->ledger, host->listed_trace) &&
        fresh_trace_holds(context->ledger, project->trace))
        return;
    project->trace = host->listed_trace;
    wire_set(&project->error, NULL);
    wire_set(&project->strays, wire_ref(listed->failure));
    if (!listed->same)
        g_ptr_array_set_size(project->left_out, 0);
    EACH (const char, sentence, listed->left_out) {
        g_ptr_array_add(project->left_out, g_strdup(sentence));
        server_note(context->server, project->name, sentence);
    }
    g_ptr_array_set_size(project->groups, 0);
    EACH (const LtrGroup, group, listed->groups) {
        LtrStoredGroup *stored = ltr_stored_group_new();
        stored->name = g_strdup(group->name);
        stored->setup = digest_chain(place_text_digest(context->disk->world.place, group->setup),
                                     digest_string(host->loaded->node));
        EACH (const char, path, group->files)
            g_ptr_array_add(stored->files, path_relative(context->root, path));
        g_ptr_array_add(project->groups, stored);
    }
    ledger_list_files(context->ledger);
}

static void relativize_all(const char *root, GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *absolute = paths->pdata[i];
        paths->pdata[i] = path_relative(root, absolute);
    }
}

static void take_covered(LtrHost *host, LtrCovered *covered)
{
    const LtrContext *context = host->context;
    g_autoptr(LtrWitness) witness = g_steal_pointer(&host->covering);
    LtrProject *project = project_of(host);
    if (covered->error != NULL)
        server_warn(context->server, project->name, "none of its files is counted",
                    "cannot read the coverage settings of %s: %s", project->name,
                    covered->error->message);
    relativize_all(context->root, covered->rules->files);
    EACH (LtrThreshold, threshold, covered->rules->thresholds)
        relativize_all(context->root, threshold->files);
    EACH (LtrCoverageQuestion, asked, covered->rules->questions) {
        g_autofree char *relative = path_relative(context->root, asked->path);
        wire_set_string(&asked->path, relative);
        LtrQuery *query =
            ledger_query(context->ledger, project->name, asked->group, asked->question);
        wire_set_string(&asked->question, query->history->question);
        asked->id = query->id;
    }
    covered->rules->counts_otherwise |= host->launch->coverage_script != NULL;
    wire_set(&project->coverage, wire_ref(covered->rules));
    LtrDigest held = node_seal(host->process);
    project->coverage_trace = witness_trace(witness, &held, 1);
}

/* Its children may have made any change meanwhile. Those must not start a batch, which would run it
 * again; the batch that is under way takes them in. */
static void claim_setup_writes(LtrHost *host, const GPtrArray *writes, int64_t since_tick)
{
    (host->loaded->without_setup ? watcher_catch_up : watcher_scan)(host->context->watcher);
    EACH (const char, path, writes)
        writes_declare(host->setup_writes, path);
    writes_claim(host->setup_writes);
    if (!host->loaded->without_setup)
        EACH_CHANGE (change, host->context->journal, since_tick)
            change->taken_in = true;
}

/* For a setup that starts a process, which may well write data files, such as a log. */
static bool is_data(void *data, const char *path)
{
    return !path_is_code(path) || writes_own(data, path);
}

static void take_setup(LtrHost *host, const GPtrArray *inputs, const GPtrArray *writes,
                       LtrFailure *error)
{
    g_autoptr(LtrWitness) witness = g_steal_pointer(&host->setup_witness);
    claim_setup_writes(host, writes, witness->since_tick);
    witness_add_inputs(witness, inputs);
    witness_void_changed(witness,
                         witness_has(witness, LTR_INPUT_KIND_WORKSPACE, "") ? is_data : writes_own,
                         host->setup_writes);
    node_seal(host->process);
    LtrProject *project = project_of(host);
    project->setup_trace = witness_trace(witness, &host->base, 1);
    wire_set(&project->failure, wire_ref(error));
    if (error == NULL)
        return;
    failure_relativize(host->context->root, error);
    server_warn(host->context->server, project->name, NULL, "the global %s of %s failed: %s",
                host->setup == LTR_SETUP_BEGINNING ? "setup" : "teardown", project->name,
                error->message);
}

static void take_begun(LtrHost *host, LtrBegun *begun)
{
    wire_set(&host->begun, wire_ref(begun));
    secrets_add_changes(log_secrets(), begun->env);
    if (place_is_in(host->context->disk->world.place, begun->context, strlen(begun->context)))
        witness_add(host->setup_witness, LTR_INPUT_KIND_PLACE, "");
    take_setup(host, begun->inputs, begun->writes, begun->error);
    host->setup_trace = project_of(host)->setup_trace;
    host->setup = begun->error != NULL ? LTR_SETUP_FAILED : LTR_SETUP_UP;
    if (begun->error != NULL || host->loaded->without_setup)
        return;
    /* The teardown may fail, so the project is stale until that has ended. */
    g_autoptr(LtrWitness) unended = witness_new(host->context, host->process->caller_env);
    witness_void_path(unended, LTR_INPUT_KIND_TREE, host->launch->root);
    project_of(host)->setup_trace = witness_trace(unended, NULL, 0);
}

static void take_ended(LtrHost *host, LtrEnded *ended)
{
    take_setup(host, ended->inputs, ended->writes, ended->error);
    host->setup = LTR_SETUP_DOWN;
}

void host_take_exit_as_teardown(LtrHost *host)
{
    const LtrChild *child = host->process->child;
    g_autofree char *end = child_describe_end(child);
    g_autoptr(LtrEnded) ended = ltr_ended_new();
    if (child->status != 0)
        ended->error = failure_new("its process %s", end);
    /* It could not say what it had read. */
    g_ptr_array_add(ended->inputs,
                    wire_copy(LTR_INPUT(.kind = LTR_INPUT_KIND_WORKSPACE, .key = "")));
    take_ended(host, ended);
}

static void on_message(void *data, void *message)
{
    LtrHost *host = data;
    int tag = wire_tag(message);
    if (tag == LTR_TAG_HOST_HOLDS) {
        /* What a child of the global setup read is not in the host's memory. What a config makes of
         * its folder shows in the setups and the answers. */
        EACH (const LtrInput, input, ((LtrHostHolds *)message)->inputs)
            if (input->kind != LTR_INPUT_KIND_WORKSPACE && input->kind != LTR_INPUT_KIND_PLACE)
                node_hold(host->process, input);
        return;
    }
    if (tag == LTR_TAG_LOADED && host->loaded == NULL)
        take_loaded(host, message);
    else if (tag == LTR_TAG_LISTED && host->listing != NULL)
        take_listed(host, message);
    else if (tag == LTR_TAG_COVERED && host->covering != NULL)
        take_covered(host, message);
    else if (tag == LTR_TAG_ANSWERED)
        answers_take(host, message);
    else if (tag == LTR_TAG_BEGUN && host->setup == LTR_SETUP_BEGINNING)
        take_begun(host, message);
    else if (tag == LTR_TAG_ENDED && host->setup == LTR_SETUP_ENDING)
        take_ended(host, message);
    host->outstanding--;
    await_reply(host);
    context_wake(host->context);
}

LtrHost *host_start(LtrContext *context, const LtrLaunch *launch, GError **error)
{
    LtrNodeOptions options = {.role = "host", .channel = ltr_from_host, .extra_fd = -1};
    LtrNodeProcess *process = node_start(context, launch, options, error);
    if (process == NULL)
        return NULL;
    LtrHost *host = g_new(LtrHost, 1);
    *host = (LtrHost){
        .context = context,
        .launch = launch,
        .process = process,
        .silence = evtimer_new(context->base, on_silence, host),
        .started_ms = clock_ms(),
        .told_tick = journal_tick(context->journal),
        .questions = g_hash_table_new(NULL, NULL),
    };
    process->child->on_message = on_message;
    process->child->data = host;
    g_autofree char *cache = node_cache_folder(context, launch);
    host_request(host,
                 LTR_LOAD(.root = context->root, .args = launch->args, .starter = launch->starter,
                          .project = launch->name, .settings = launch->settings, .cache_dir = cache,
                          .overlay = overlay_prefix(context->overlay)));
    return host;
}

void host_free(LtrHost *host)
{
    event_free(host->silence);
    answers_abandon(host);
    g_hash_table_unref(host->questions);
    g_clear_pointer(&host->listing, witness_free);
    g_clear_pointer(&host->covering, witness_free);
    g_clear_pointer(&host->setup_witness, witness_free);
    wire_unref(host->loaded);
    wire_unref(host->listed);
    wire_unref(host->begun);
    wire_unref(host->detached);
    g_clear_pointer(&host->setup_writes, writes_free);
    node_free(host->process);
    g_free(host);
}

const LtrFailure *host_error(const LtrHost *host)
{
    if (host->loaded != NULL && host->loaded->error != NULL)
        return host->loaded->error;
    return host->listed != NULL ? host->listed->error : NULL;
}

const LtrGroup *host_group(const LtrHost *host, const char *name)
{
    const LtrListed *listed = host != NULL ? host->listed : NULL;
    EACH (const LtrGroup, group, listed != NULL ? listed->groups : NULL)
        if (g_str_equal(group->name, name))
            return group;
    return NULL;
}

bool host_shares_workers(const LtrHost *host, const char *name)
{
    const LtrGroup *group = host_group(host, name);
    return group != NULL && group->sequences->len > 0;
}

bool host_runs_jointly(const LtrHost *host, const char *name)
{
    const LtrGroup *group = host_group(host, name);
    return group != NULL && group->joint;
}

static void ask_for_list(LtrHost *host)
{
    const LtrContext *context = host->context;
    host->listing = witness_new(host->context, host->process->caller_env);
    g_autoptr(LtrList) list = ltr_list_new();
    if (host->launch->test_globs->len > 0) {
        g_autofree char *globs = globs_join(host->launch->test_globs);
        witness_add(host->listing, LTR_INPUT_KIND_NAMES, globs);
        g_autoptr(GPtrArray) matches = tree_matching(context->tree, globs);
        EACH (const char, path, matches)
            g_ptr_array_add(list->matches, path_absolute(context->root, path));
    }
    const LtrProject *project = ledger_project(context->ledger, host->launch->name);
    host->known_trace = project != NULL ? project->trace : (LtrDigest){0};
    if (project != NULL && project->error == NULL &&
        fresh_trace_holds(context->ledger, project->trace))
        EACH (const LtrStoredGroup, group, project->groups)
            EACH (const char, path, group->files)
                g_ptr_array_add(list->known, path_absolute(context->root, path));
    host_request(host, list);
}

bool host_has_listed_since(const LtrHost *host, int64_t tick)
{
    return host->listed != NULL && host->listed_tick >= tick && host_error(host) == NULL;
}

bool host_is_listed(LtrHost *host, int64_t since_tick)
{
    if (host->loaded == NULL || host_error(host) != NULL)
        return false;
    if (host_has_listed_since(host, since_tick) ||
        (host->listed != NULL && fresh_trace_holds(host->context->ledger, host->listed_trace)))
        return true;
    if (host->listing == NULL)
        ask_for_list(host);
    return false;
}

void host_cover(LtrHost *host)
{
    const LtrContext *context = host->context;
    if (host->covering != NULL)
        return;
    host->covering = witness_new(host->context, host->process->caller_env);
    witness_add(host->covering, LTR_INPUT_KIND_TREE, host->launch->root);
    g_autoptr(LtrCover) cover = ltr_cover_new();
    g_autoptr(GPtrArray) files = tree_files(context->tree, NULL);
    EACH (const char, path, files)
        if (path_is_within(host->launch->root, path) && path_is_code(path))
            g_ptr_array_add(cover->paths, path_absolute(context->root, path));
    host_request(host, cover);
}

void host_begin(LtrHost *host)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH (const LtrGroup, group, host->listed->groups)
        if (group->files->len > 0)
            g_ptr_array_add(names, (char *)group->name);
    host->setup = LTR_SETUP_BEGINNING;
    host->setup_witness = witness_new(host->context, host->process->caller_env);
    host->begun_tick = host->setup_witness->since_tick;
    g_clear_pointer(&host->setup_writes, writes_free);
    host->setup_writes = writes_new(host->context, host->begun_tick);
    host_request(host, LTR_BEGIN(.groups = names));
}

bool host_setup_is_outdated(const LtrHost *host)
{
    const LtrContext *context = host->context;
    if (host->setup != LTR_SETUP_UP || fresh_trace_holds(context->ledger, host->setup_trace))
        return false;
    g_autoptr(GPtrArray) changes =
        journal_net_changes(context->journal, context->tree, host->begun_tick, true);
    return changes->len > 0;
}

void host_end(LtrHost *host)
{
    host->setup = LTR_SETUP_ENDING;
    host->setup_witness = witness_new(host->context, host->process->caller_env);
    host_request(host, LTR_END());
}
