/* advance.c: the one place that decides what happens next: which batch begins or ends, and what the
 * service does at rest. */
#include "supervisor/service/service.h"

#include "common/error.h"
#include "common/log.h"
#include "common/paths.h"
#include "common/store/view.h"
#include "supervisor/batch/taping.h"
#include "supervisor/pool/unseen.h"
#include "supervisor/server/state_files.h"
#include "supervisor/store/commit.h"
#include "supervisor/store/record.h"
#include "supervisor/store/sweep.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

#include <malloc.h>

enum {
    COMMIT_INTERVAL_MS = 2000,
    CACHE_LIMIT_BYTES = 256 << 20,
    RESULTS_BETWEEN_TRIMS = 8,
    /* More is a checkout or a build, which says nothing of what is edited next. */
    MOST_FILES_OF_A_SAVE = 4,
};

void service_find_projects(LtrService *service)
{
    if (!service->stopping && !roster_is_current(service->roster) &&
        !watcher_in_save(service->context.watcher)) {
        parking_clear(service->parking);
        g_ptr_array_extend_and_steal(service->leaving, roster_detect(service->roster));
    }
}

static void review_crews(LtrService *service)
{
    service_find_projects(service);
    bool live = service->batch != NULL && service->batch->request == NULL;
    EACH (LtrCrew, crew, service->roster->crews) {
        if (!crew_review(crew) || (live && crew->stopped))
            batch_cancel_jobs(service->batch, crew);
        if (live && crew->stopped)
            preparation_cancel(crew->preparation);
    }
    for (guint i = service->leaving->len; i-- > 0;) {
        LtrCrew *crew = service->leaving->pdata[i];
        if (crew->jobs > 0)
            batch_cancel_jobs(service->batch, crew);
        else if (crew_tear_down(crew))
            g_ptr_array_remove_index(service->leaving, i);
    }
    EACH (LtrCrew, crew, service->roster->crews)
        crew->waits_for_teardown = service->leaving->len > 0;
}

static void write_status(LtrService *service)
{
    g_autoptr(LtrStatus) status = service_status(service, NULL);
    if (!service->guest)
        state_files_write_status(".", status);
    service->status_written = true;
}

static void explain_emptiness(const LtrService *service)
{
    const LtrContext *context = &service->context;
    if (service->roster->crews->len == 0) {
        g_autoptr(GPtrArray) manifests = tree_files(context->tree, "package.json");
        g_autofree char *why = detect_explain_none(context->root, manifests);
        server_warn_once(context->server, NULL, NULL, "%s", why);
    }
    EACH (const LtrProject, project, context->ledger->workspace->projects) {
        bool empty = project->error == NULL && fresh_trace_holds(context->ledger, project->trace);
        EACH (const LtrStoredGroup, group, project->groups)
            empty &= group->files->len == 0;
        if (empty)
            server_warn_once(context->server, project->name, NULL,
                             "no tests: no file of %s matches the patterns in its %s config",
                             project->name, project->runner);
    }
}

/* A request that matched no test is the user's mistake, and no pass. */
static void check_request(LtrRound *batch, LtrBatch *summary)
{
    const LtrRun *request = batch->request;
    if (summary->status != LTR_BATCH_STATUS_SKIPPED || summary->totals->files > 0)
        return;
    bool filters = request->scope->name != NULL;
    EACH (const LtrTestFile, file, batch->context->ledger->files)
        filters |= selection_filters(batch->scope->selection, file->path);
    if (filters && !request->scope->failed && request->scope->shard == NULL)
        error_set(&batch->refusal, LTR_ERROR_USAGE,
                  "no test matches; `ltrctl list` shows the tests");
    else if (request->ci && batch->context->ledger->files->len == 0)
        summary->status = LTR_BATCH_STATUS_FAILED;
}

/* Returns the batch, whose jobs another may adopt. */
static LtrRound *finish_batch(LtrService *service)
{
    const LtrContext *context = &service->context;
    LtrRound *batch = g_steal_pointer(&service->batch);
    LtrClient *client = g_steal_pointer(&service->batch_client);
    g_autoptr(LtrRecord) taped = batch->taping != NULL ? taping_reply(batch) : NULL;
    bool selected = batch->taping == NULL && (batch->request == NULL || batch->scope != NULL);
    if (selected)
        service_narrow_summary(service, batch);
    g_autoptr(GPtrArray) failed = wire_list_new();
    g_autoptr(LtrBatch) summary =
        selected ? summary_of_batch(batch, service->reported, failed) : NULL;
    if (summary != NULL) {
        if (batch->request != NULL)
            check_request(batch, summary);
        batch_announce(batch, NULL);
        explain_emptiness(service);
        wire_set(&context->ledger->workspace->last_batch, wire_ref(summary));
        record_workspace(context->ledger);
        /* The batch that takes over commits for both, and its save is waiting. */
        if (batch->jobs->len == 0) {
            service_commit(service);
            write_status(service);
        }
        server_emit(context->server, LTR_BATCH_FINISHED(.result = summary));
        server_flush_log(context->server);
    }
    if (client != NULL && batch->refusal != NULL)
        server_refuse(client, batch->refusal);
    else if (client != NULL && taped != NULL)
        server_reply(client, taped);
    else if (client != NULL && summary != NULL)
        server_reply(client, LTR_RAN(.result = summary, .failed = failed));
    service->owes_freshness = batch_spares_nothing(batch) && !service->catches_up;
    service->catches_up = false;
    if (batch->request != NULL && context->serving) {
        service_use_env(service, service->env);
        service->due |= view_has_stale(context->ledger, NULL);
    }
    context_wake(context);
    return batch;
}

static bool is_of_everything(const LtrScope *scope)
{
    return scope->targets->len == 0 && scope->name == NULL && !scope->failed &&
           scope->project == NULL && scope->changes == NULL && scope->shard == NULL;
}

static void begin_run(LtrService *service)
{
    LtrRequest *request = g_queue_pop_head(&service->runs);
    g_autoptr(GError) error = NULL;
    LtrTaping *taping = taping_is_wanted(request->message)
                            ? taping_new(&service->context, request->message, &error)
                            : NULL;
    if (error != NULL) {
        server_refuse(request->client, error);
        request_free(request);
        context_wake(&service->context);
        return;
    }
    LtrRun *run = taping != NULL ? taping_run(taping) : request->message;
    double now = clock_ms();
    g_auto(GStrv) env = service_env_of_run(run);
    service_use_env(service, env);
    /* One that was started for this request has looked at nothing before it was made. */
    if (!server_was_started_for(request->client)) {
        watcher_sync(service->context.watcher);
        /* A write through a map or a hard link elsewhere makes no event. */
        journal_verify_reach(service->context.journal, LTR_REACH_WATCHED);
    }
    unseen_review(service->context.unseen);
    if (taping == NULL && is_of_everything(run->scope))
        unseen_renew(service->context.unseen);
    if (taping == NULL)
        server_reply(request->client, LTR_RUN_ACCEPTED());
    service->batch = batch_new(service->roster, service->parking, run, now);
    service->batch->taping = taping;
    service->batch_client = request->client;
    service->status_written = false;
    request_free(request);
}

/* A save cuts a live batch short if it bears on anything. While an opaque job runs, it may be that
 * job's own write, so the batch takes it in instead. */
static bool cuts_short(const LtrRound *batch, const GPtrArray *changes)
{
    bool matters = false;
    EACH (const LtrChange, change, changes)
        matters |= change->matters;
    return matters && batch->request == NULL && !batch->cancelled && !batch_runs_opaque_job(batch);
}

static void begin_live_batch(LtrService *service, const GPtrArray *changes)
{
    const LtrContext *context = &service->context;
    LtrRound *cancelled = NULL;
    if (service->batch != NULL) {
        service->batch->cancelled = true;
        cancelled = finish_batch(service);
        unseen_review(context->unseen);
    }
    bool saved = false;
    EACH (const LtrChange, change, changes)
        saved |= tree_kind(context->tree, change->path) == LTR_ENTRY_FILE;
    if (saved) /* Removals alone may be those of the whole workspace. */
        service_restore_state(service);
    service_use_env(service, service->env);
    if (changes->len <= MOST_FILES_OF_A_SAVE)
        EACH (const LtrChange, change, changes)
            roster_favour(service->roster, change->path);
    double since = changes->len > 0 ? watcher_burst_start_ms(context->watcher) : clock_ms();
    LtrRound *batch = batch_new(service->roster, service->parking, NULL, since);
    if (cancelled != NULL) {
        batch_adopt(batch, cancelled);
        batch_free(cancelled);
    }
    EACH (const LtrChange, change, changes)
        if (tree_kind(context->tree, change->path) != LTR_ENTRY_FOLDER)
            g_ptr_array_add(batch->changed, g_strdup(change->path));
    if (batch->changed->len <= MOST_FILES_OF_A_SAVE)
        EACH (const char, path, batch->changed)
            parking_focus(service->parking, path);
    if (changes->len > 0)
        server_emit(context->server, LTR_WATCH_CHANGE(.paths = batch->changed));
    service->batch = batch;
    service->announced_tick = batch->since_tick;
    service->due = service->status_written = false;
    watcher_release(context->watcher);
}

static GPtrArray *saves_to_announce(const LtrService *service)
{
    const LtrContext *context = &service->context;
    g_autoptr(GPtrArray) changes =
        journal_net_changes(context->journal, context->tree, service->announced_tick, false);
    GPtrArray *saves = g_ptr_array_new();
    EACH (LtrChange, change, changes)
        if (!change->quiet)
            g_ptr_array_add(saves, change);
    return saves;
}

/* What quiet changes have made stale waits for the next save, or for `status --wait`. */
static void take_quiet_news(LtrService *service)
{
    if (watcher_take_quiet_news(service->context.watcher)) {
        service->relisting = true;
        service->status_written = false;
    }
}

/* The change that renews it may be one that starts no batch. */
static void review_unseen(LtrService *service)
{
    if (!unseen_review(service->context.unseen))
        return;
    watcher_hold_back(service->context.watcher);
    service->due |= service->waiters.length > 0;
    service->status_written = false;
    EACH (LtrCrew, crew, service->roster->crews)
        crew->restarts = 0; /* This one is no fault of theirs. */
}

/* Not every input has a path for the journal to name, and a list may be void with no change at all.
 * Once for each save is enough, so that nothing can keep the service running. */
static void catch_up(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (!service->owes_freshness || watcher_holds_back(context->watcher) ||
        !view_has_stale(context->ledger, NULL))
        return;
    log_write(LTR_LOG_INFO, "something went stale with no save");
    service->catches_up = service->due = true;
}

static void begin_batch(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (service->batch == NULL && service->runs.length > 0) {
        begin_run(service);
        return;
    }
    if (watcher_in_burst(context->watcher))
        return;
    if (service->batch == NULL && context->serving)
        review_unseen(service);
    if (service->batch != NULL)
        EACH_CHANGE (change, context->journal, service->batch->since_tick)
            if (!change->quiet)
                service->batch->since_tick = change_tick + 1;
    if (!context->serving || service->paused)
        return;
    g_autoptr(GPtrArray) changes = saves_to_announce(service);
    if (service->batch == NULL && changes->len == 0 && !service->due)
        catch_up(service);
    if (service->batch != NULL ? cuts_short(service->batch, changes)
                               : changes->len > 0 || service->due)
        begin_live_batch(service, changes);
    else if (service->batch == NULL)
        service->announced_tick = journal_tick(context->journal);
}

static void advance_batch(LtrService *service)
{
    LtrRound *batch = service->batch;
    batch->cancelled |= service->stopping;
    if (batch->cancelled)
        batch_cancel_jobs(batch, NULL);
    else if (watcher_in_save(service->context.watcher) || !roster_is_current(service->roster))
        return;
    /* What its own tests wrote starts no batch, so this one must take it in. */
    EACH_CHANGE (change, service->context.journal, batch->since_tick)
        if (change->by_tests || change->taken_in)
            batch->since_tick = change_tick + 1;
    bool done = batch_advance(batch);
    if (batch->announced && !batch->outlined && batch_list(batch)) {
        batch->outlined = true;
        service_announce_outlines(service);
    }
    if (done && !batch_take_in_rest(batch))
        batch_free(finish_batch(service));
    else if (clock_ms() - MAX(service->committed_ms, batch->started_ms) > COMMIT_INTERVAL_MS)
        service_commit(service);
}

static bool crews_are_quiet(const LtrService *service)
{
    EACH (const LtrCrew, crew, service->roster->crews)
        if (!crew_is_quiet(crew))
            return false;
    return service->leaving->len == 0;
}

static void tidy_up(LtrService *service)
{
    const LtrContext *context = &service->context;
    g_autoptr(GArray) traces = g_array_new(FALSE, FALSE, sizeof(LtrDigest));
    EACH (LtrCrew, crew, service->roster->crews) {
        if (crew->host != NULL)
            host_tell_changes(crew->host);
        crew_list_traces(crew, traces);
    }
    journal_trim(context->journal,
                 context->serving ? service->announced_tick : journal_tick(context->journal));
    if (!service->guest && sweep_is_due(context->ledger) && commit_pending(context->store, NULL)) {
        parking_clear(service->parking);
        EACH (LtrCrew, crew, service->roster->crews)
            crew_forget_stems(crew);
        context_wake(context);
        sweep_store(context->ledger, traces);
        service_commit(service);
        g_autofree char *cache = path_state(context->root, LTR_CACHE_FOLDER);
        sweep_folder(cache, CACHE_LIMIT_BYTES);
    }
    /* A large batch leaves much freed memory behind, and many pages of the store. */
    int64_t results = context->ledger->workspace->results;
    if (context->serving && results - service->trimmed_at >= RESULTS_BETWEEN_TRIMS) {
        service->trimmed_at = results;
        store_release_pages(context->store);
        malloc_trim(0);
    }
}

/* Most quiet changes are a build's, after which every result still holds. */
static void relist(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (!service->relisting || watcher_in_quiet_burst(context->watcher) ||
        !roster_is_current(service->roster) ||
        !roster_list(service->roster, NULL, journal_tick(context->journal)))
        return;
    service->relisting = service->status_written = false;
    service_announce_outlines(service);
}

static void rest(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (watcher_in_burst(context->watcher))
        return;
    for (LtrRequest *request; (request = g_queue_pop_head(&service->waiters)) != NULL;) {
        service_reply_status(service, request->client, ((LtrGetStatus *)request->message)->project);
        request_free(request);
    }
    if (context->serving && !service->paused) {
        parking_fill(service->parking);
        /* This ends spare workers, so those who asked for one come first. */
        if (service->inquiries.length == 0)
            residency_stand_by(service->residency);
    } else if (context->serving && roster_is_current(service->roster) &&
               roster_list(service->roster, NULL, journal_tick(context->journal))) {
        service_announce_outlines(service);
    }
    relist(service);
    if (crews_are_quiet(service) && parking_is_quiet(service->parking))
        tidy_up(service);
}

static void settle_residency(LtrService *service)
{
    const LtrContext *context = &service->context;
    const LtrRound *batch = service->batch;
    if (batch != NULL)
        residency_admit(service->residency, batch->jobs, batch->concurrency);
    else
        residency_admit(service->residency, NULL, (int)context->config->concurrency);
    if (batch == NULL && !watcher_in_burst(context->watcher))
        residency_trim(service->residency);
}

void service_advance(LtrService *service)
{
    const LtrContext *context = &service->context;
    watcher_catch_up(context->watcher);
    residency_begin_turn(service->residency);
    if (service->batch != NULL)
        batch_tend_jobs(service->batch);
    service_grant_holds(service);
    parking_tend(service->parking);
    EACH (LtrCrew, crew, service->roster->crews)
        crew_tend_stems(crew);
    take_quiet_news(service);
    if (!service->stopping)
        begin_batch(service);
    service_upkeep(service);
    if (service->batch != NULL || context->serving || service->inquiries.length > 0)
        review_crews(service);

    if (service->batch != NULL)
        advance_batch(service);
    else if (service->stopping)
        event_base_loopbreak(context->base);
    else
        rest(service);
    if (!service->stopping && roster_is_current(service->roster))
        service_answer_inquiries(service);
    if (!service->stopping)
        settle_residency(service);
    service_answer_for_projects(service, &service->waiters);
    service_answer_for_projects(service, &service->switches);
    service_tend_drafts(service);
    if (!service->status_written && (service->batch == NULL || service->batch->jobs->len > 0))
        write_status(service);
    server_flush_log(context->server);
}
