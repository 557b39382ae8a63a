#include "supervisor/pool/crew.h"

#include "common/log.h"
#include "supervisor/pool/answers.h"
#include "supervisor/pool/failures.h"
#include "supervisor/server/server.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/journal.h"

enum {
    FREE_RESTARTS = 2,
    MOST_RESTARTS = 8,
    RESTART_SPACING_MS = 100,
    STUCK_LOADING_MS = 10000,
    STEADY_MS = 10000,
    MOST_QUESTIONS = 4,
};

static void on_rested(evutil_socket_t fd, short what, void *data)
{
    context_wake(data);
}

LtrCrew *crew_new(LtrContext *context, LtrLaunch *launch)
{
    LtrCrew *crew = g_new(LtrCrew, 1);
    *crew = (LtrCrew){
        .context = context,
        .launch = launch,
        .preparation = preparation_new(context, launch),
        .nurseries =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)nursery_free),
        .rest = evtimer_new(context->base, on_rested, context),
    };
    return crew;
}

void crew_free(LtrCrew *crew)
{
    g_hash_table_unref(crew->nurseries);
    g_clear_pointer(&crew->host, host_free);
    event_free(crew->rest);
    preparation_free(crew->preparation);
    launch_free(crew->launch);
    g_free(crew);
}

static LtrProject *project_of(const LtrCrew *crew)
{
    return ledger_project(crew->context->ledger, crew->launch->name);
}

/* The error stands for as long as what led to it is unchanged: the launch, and `held`. */
static void give_up(LtrCrew *crew, const LtrFailure *failure, LtrDigest held)
{
    LtrContext *context = crew->context;
    g_autoptr(LtrWitness) witness = witness_new(context, context->disk->env);
    node_witness_launch(witness, crew->launch);
    LtrProject *project = project_of(crew);
    project->trace =
        witness_trace(witness, &held, fresh_trace_holds(context->ledger, held) ? 1 : 0);
    wire_set(&project->error, wire_copy(failure));
    failure_relativize(context->root, project->error);
    record_workspace(context->ledger);
    server_warn(context->server, project->name, NULL, "%s cannot run: %s", project->name,
                failure->message);
    preparation_cancel(crew->preparation);
    crew->errored = true;
    crew->error_is_traced = false;
    context_wake(context);
}

static void drop_host(LtrCrew *crew)
{
    g_clear_pointer(&crew->host, host_free);
    crew->warmed_up = false;
    if (++crew->restarts > FREE_RESTARTS)
        timer_start(crew->rest, crew->restarts * RESTART_SPACING_MS);
}

void crew_retry(LtrCrew *crew, bool asked)
{
    LtrHost *host = crew->host;
    if (crew->errored && crew->error_is_traced && !asked && !crew->favoured &&
        fresh_trace_holds(crew->context->ledger, project_of(crew)->trace))
        return;
    crew->errored = crew->left_failed = false;
    crew->restarts = 0;
    if (host != NULL && host->setup == LTR_SETUP_FAILED)
        host->setup = LTR_SETUP_DOWN;
    /* It has reported no input yet, so only this lets a save mend a config that never returns. */
    if (host != NULL && host->loaded == NULL && clock_ms() - host->started_ms > STUCK_LOADING_MS)
        drop_host(crew);
}

void crew_dismiss(LtrCrew *crew)
{
    crew->errored = true;
    preparation_cancel(crew->preparation);
    if (crew->host != NULL)
        crew->host->detached = wire_copy(LTR_PROJECT(.name = crew->launch->name));
}

static void note_death(LtrCrew *crew)
{
    LtrHost *host = crew->host;
    if (host->setup == LTR_SETUP_ENDING && !host->hung && !child_was_killed(host->process->child)) {
        host_take_exit_as_teardown(host);
        return;
    }
    crew->lost_setup = true;
    g_autofree char *end = host->hung ? g_strdup("did not answer within the hang limit")
                                      : child_describe_end(host->process->child);
    log_write(LTR_LOG_WARN, "the host of %s %s", crew->launch->name, end);
    /* Deaths at rest must not add up over weeks. */
    if (host->outstanding == 0 && clock_ms() - host->started_ms > STEADY_MS)
        crew->restarts = 0;
    bool may_be_chance = host->loaded != NULL || child_was_killed(host->process->child);
    if (may_be_chance && !host->hung && crew->restarts < FREE_RESTARTS)
        return;
    g_autoptr(LtrFailure) failure =
        failure_new("the process that %s of %s %s",
                    host->loaded == NULL ? "loads the config" : "transforms the code",
                    crew->launch->runner->name, end);
    give_up(crew, failure, crew->host->process->held);
}

bool crew_review(LtrCrew *crew)
{
    LtrHost *host = crew->host;
    if (host == NULL)
        return !crew->errored || crew->jobs == 0;
    bool gone = host->process->child->gone;
    bool current = node_is_current(host->process);
    bool usable = !gone && current && !crew->errored && host_error(host) == NULL;
    if (usable && !host_setup_is_outdated(host))
        return true;
    if (crew->jobs > 0)
        return false;
    if (!crew_tear_down(crew) || usable)
        return true;

    if (crew->errored) {
        g_hash_table_remove_all(crew->nurseries);
    } else if (host_error(host) != NULL && current) {
        give_up(crew, host_error(host), crew->host->process->held);
    } else if (gone) {
        note_death(crew);
    } else if (crew->restarts >= MOST_RESTARTS) {
        const LtrEvidence *held = ledger_evidence(crew->context->ledger, host->process->held);
        g_autoptr(LtrFailure) failure = failure_new(
            "%s keeps changing while the config or a transformer reads it", held->stale->key);
        give_up(crew, failure, crew->host->process->held);
    }
    drop_host(crew);
    return true;
}

bool crew_claim(LtrCrew *crew)
{
    crew->wanted = !crew->errored && !evtimer_pending(crew->rest, NULL);
    return crew->wanted && crew->host != NULL;
}

static bool is_being_asked(const LtrHost *host)
{
    return host->outstanding > 0 || g_hash_table_size(host->questions) > 0;
}

bool crew_is_working(const LtrCrew *crew)
{
    return crew->jobs > 0 || (crew->host != NULL && is_being_asked(crew->host));
}

bool crew_has_processes(const LtrCrew *crew)
{
    return crew->host != NULL || g_hash_table_size(crew->nurseries) > 0;
}

void crew_start_host(LtrCrew *crew)
{
    g_autoptr(GError) error = NULL;
    if (crew->launch->error == NULL)
        crew->host = host_start(crew->context, crew->launch, &error);
    if (crew->host != NULL)
        return;
    g_autoptr(LtrFailure) failure =
        failure_new("%s", error != NULL ? error->message : crew->launch->error);
    give_up(crew, failure, (LtrDigest){0});
    crew->error_is_traced = error == NULL;
}

bool crew_leave(LtrCrew *crew)
{
    if (!crew_tear_down(crew))
        return false;
    crew->left_failed = crew_setup_failed(crew);
    g_hash_table_remove_all(crew->nurseries);
    g_clear_pointer(&crew->host, host_free);
    crew->warmed_up = false;
    return true;
}

/* The host, once it can take requests. */
static LtrHost *listed_host(LtrCrew *crew, int64_t since_tick)
{
    if (!crew_claim(crew))
        return NULL;
    bool usable = !crew->host->process->child->gone && node_is_current(crew->host->process);
    return usable && host_is_listed(crew->host, since_tick) ? crew->host : NULL;
}

bool crew_prepare(LtrCrew *crew)
{
    g_autoptr(LtrFailure) failure = NULL;
    if (crew->errored || preparation_advance(crew->preparation, crew->jobs == 0, &failure))
        return true;
    if (failure != NULL) {
        give_up(crew, failure, project_of(crew)->prepare_trace);
        crew->error_is_traced = true;
    }
    return false;
}

bool crew_is_listed(const LtrCrew *crew)
{
    const LtrProject *project = project_of(crew);
    return project->error == NULL && fresh_trace_holds(crew->context->ledger, project->trace);
}

bool crew_list(LtrCrew *crew, int64_t since_tick)
{
    /* A later change that starts no batch must not keep its host at work, and others waiting. */
    const LtrHost *host = crew->host;
    if (host != NULL && host_has_listed_since(host, since_tick) && node_is_current(host->process))
        return true;
    return crew_is_listed(crew) || listed_host(crew, since_tick) != NULL || crew->errored;
}

void crew_ask(LtrCrew *crew, LtrQuery *query, int64_t since_tick)
{
    LtrHost *host = listed_host(crew, since_tick);
    if (host != NULL)
        answers_ask(host, query);
}

void crew_ask_in_turn(LtrCrew *crew, LtrQuery *query, int64_t since_tick)
{
    if (crew_claim(crew) && g_hash_table_size(crew->host->questions) < MOST_QUESTIONS)
        crew_ask(crew, query, since_tick);
}

bool crew_cover(LtrCrew *crew, int64_t since_tick)
{
    if (fresh_trace_holds(crew->context->ledger, project_of(crew)->coverage_trace))
        return true;
    LtrHost *host = listed_host(crew, since_tick);
    if (host != NULL)
        host_cover(host);
    return crew->errored;
}

bool crew_set_up(LtrCrew *crew, int64_t since_tick)
{
    LtrHost *host = listed_host(crew, since_tick);
    if (host == NULL)
        return false;
    if (host->setup == LTR_SETUP_DOWN && !crew->waits_for_teardown)
        host_begin(host);
    return host->setup == LTR_SETUP_UP && !host_setup_is_outdated(host);
}

bool crew_setup_failed(const LtrCrew *crew)
{
    return crew->host != NULL ? crew->host->setup == LTR_SETUP_FAILED : crew->left_failed;
}

bool crew_awaits_teardown(const LtrCrew *crew)
{
    const LtrHost *host = crew->host;
    if (host == NULL || host->process->child->gone)
        return false;
    return host->setup == LTR_SETUP_UP
               ? !host->loaded->without_setup
               : host->setup == LTR_SETUP_BEGINNING || host->setup == LTR_SETUP_ENDING;
}

bool crew_tear_down(LtrCrew *crew)
{
    if (!crew_awaits_teardown(crew))
        return true;
    if (crew->host->setup == LTR_SETUP_UP)
        host_end(crew->host);
    return false;
}

static bool has_file(const LtrCrew *crew, const char *group, const LtrTestFile *file)
{
    return g_str_equal(file->project, crew->launch->name) &&
           (group == NULL || g_str_equal(file->group, group));
}

GPtrArray *crew_files(const LtrCrew *crew, const char *group)
{
    GPtrArray *files = g_ptr_array_new();
    EACH (LtrTestFile, file, crew->context->ledger->files)
        if (has_file(crew, group, file))
            g_ptr_array_add(files, file);
    return files;
}

void crew_learn_from_store(LtrCrew *crew, const char *group)
{
    LtrNursery *nursery = g_hash_table_lookup(crew->nurseries, group);
    if (!nursery_has_learnt(nursery)) {
        g_autoptr(GPtrArray) files = crew_files(crew, group);
        nursery_learn_files(nursery, files);
    }
}

LtrNursery *crew_stock(LtrCrew *crew, const char *group, guint count, int64_t since_tick)
{
    const LtrHost *host = listed_host(crew, since_tick);
    const LtrGroup *listed = host != NULL ? host_group(crew->host, group) : NULL;
    if (listed == NULL)
        return NULL;
    LtrNursery *nursery = g_hash_table_lookup(crew->nurseries, group);
    if (nursery == NULL) {
        nursery = nursery_new(crew->context, crew->launch, group);
        g_hash_table_insert(crew->nurseries, g_strdup(group), nursery);
    }
    const LtrFailure *failure = nursery_stock(nursery, host, listed, count);
    if (crew->context->serving)
        crew_learn_from_store(crew, group);
    if (failure == NULL)
        return nursery;
    give_up(crew, failure, crew->host->process->held);
    return NULL;
}

/* When every answer came from the store, the transformer would load at the first save. */
static void warm_up(LtrCrew *crew, LtrHost *host, const LtrGroup *group)
{
    LtrLedger *ledger = crew->context->ledger;
    EACH (const LtrTestFile, file, ledger->files) {
        const LtrResult *result =
            has_file(crew, group->name, file) ? ledger_result(ledger, file, 0) : NULL;
        if (result == NULL)
            continue;
        LtrUse use;
        for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
            LtrQuery *query = ledger_find_query(ledger, use.question);
            if (query != NULL && g_strcmp0(query->history->path, file->path) == 0) {
                answers_ask(host, query);
                return;
            }
        }
    }
}

static LtrTestFile *any_file_of(const LtrCrew *crew, const LtrGroup *group)
{
    EACH (LtrTestFile, file, crew->context->ledger->files)
        if (has_file(crew, group->name, file))
            return file;
    return NULL;
}

void crew_forget_stems(LtrCrew *crew)
{
    EACH_VALUE (LtrNursery, nursery, crew->nurseries)
        nursery_forget_stems(nursery);
}

void crew_tend_stems(LtrCrew *crew)
{
    EACH_VALUE (LtrNursery, nursery, crew->nurseries)
        nursery_tend(nursery);
}

bool crew_is_quiet(const LtrCrew *crew)
{
    if (crew->host == NULL)
        return true;
    EACH_VALUE (const LtrNursery, nursery, crew->nurseries)
        if (!nursery_is_quiet(nursery))
            return false;
    return !is_being_asked(crew->host);
}

static void get_ready(LtrCrew *crew, guint workers)
{
    int64_t now = journal_tick(crew->context->journal);
    LtrHost *host = listed_host(crew, now);
    if (host == NULL)
        return;
    if (!crew->warmed_up && host->last_question == 0)
        EACH (const LtrGroup, group, host->listed->groups)
            warm_up(crew, host, group);
    crew->warmed_up = true;
    if (host->loaded->without_setup)
        crew_set_up(crew, now);
    EACH (const LtrGroup, group, host->listed->groups) {
        guint count = MIN(workers, group->files->len);
        LtrNursery *nursery = count > 0 ? crew_stock(crew, group->name, count, now) : NULL;
        LtrTestFile *file = nursery != NULL ? any_file_of(crew, group) : NULL;
        LtrWish wish = {.crew = crew,
                        .file = file,
                        .idle = true,
                        .coming = crew->cramped ? 0 : group->files->len};
        if (file != NULL)
            nursery_get_ready(nursery, &wish, count);
    }
}

void crew_stand_by(LtrCrew *crew, guint workers)
{
    bool wanted = crew->wanted;
    get_ready(crew, workers);
    /* This is no work, and so does not keep it from leaving. */
    if (crew->host != NULL)
        crew->wanted = wanted;
}

int crew_most_jobs(const LtrCrew *crew, const char *group)
{
    const LtrGroup *listed = host_group(crew->host, group);
    return listed != NULL && listed->max_workers > 0 ? (int)MIN(listed->max_workers, G_MAXINT)
                                                     : G_MAXINT;
}

void crew_list_traces(const LtrCrew *crew, GArray *traces)
{
    if (crew->host != NULL) {
        g_array_append_val(traces, crew->host->process->held);
        g_array_append_val(traces, crew->host->listed_trace);
    }
    EACH_VALUE (const LtrNursery, nursery, crew->nurseries)
        nursery_list_traces(nursery, traces);
}
