#include "supervisor/pool/job.h"

#include "common/paths.h"
#include "supervisor/drafts/overlay.h"
#include "supervisor/pool/answers.h"
#include "supervisor/pool/patch.h"
#include "supervisor/pool/start.h"
#include "supervisor/pool/zygote.h"
#include "supervisor/server/server.h"
#include "supervisor/store/outlines.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

enum { CANCEL_GRACE_MS = 5000 };

static void send_to_worker(const LtrWork *job, const void *message)
{
    peer_send(job->worker->child->peer, message);
}

static void on_deadline(evutil_socket_t fd, short what, void *data)
{
    LtrWork *job = data;
    job->end = LTR_JOB_HUNG;
    if (job->options.tape != NULL)
        child_kill(job->worker->child);
    context_wake(job->crew->context);
}

static void extend_deadline(LtrWork *job)
{
    if (!job->cancelled)
        timer_start(job->deadline, (double)job_hang_limit_ms(job));
}

/* False if the host has to be asked first. */
static bool reply(LtrWork *job)
{
    const LtrContext *context = job->crew->context;
    LtrQuery *query = job->asked;
    const LtrAnswer *answer = fresh_answer(context->ledger, query);
    bool has_module = answer != NULL && !digest_is_none(answer->module);
    g_autoptr(LtrSource) source =
        has_module ? store_get(context->store, LTR_TABLE_SOURCES, answer->module) : NULL;
    const LtrShape *shape = has_module ? ledger_shape(context->ledger, answer->module) : NULL;
    if (answer == NULL || (has_module && (source == NULL || shape == NULL)) ||
        !answers_can_serve(context, answer, source)) {
        crew_ask(job->crew, query, job->asked_tick);
        return false;
    }
    g_autoptr(LtrModule) module = has_module ? patch_hook(job, query, source->module) : NULL;
    LtrReply *message = LTR_REPLY(.data = answer->data, .module = module, .digest = answer->module,
                                  .probe_count = has_module ? shape->probe_count : 0);
    if (job->options.tape != NULL && !tape_serve(job->options.tape, query->history->path, message))
        return false;
    send_to_worker(job, message);
    if (!job->asked_aside)
        job_add_use(job,
                    (LtrUse){.question = query->id, .data = query->data, .module = answer->module});
    job->asked = NULL;
    return true;
}

void job_hold(LtrWork *job)
{
    job->holding = LTR_HOLDING_ASKED;
    evtimer_del(job->deadline);
    send_to_worker(job, LTR_HOLD(.touch = job->options.leads));
}

static void take_held(LtrWork *job, const LtrHeld *held)
{
    if (job->holding != LTR_HOLDING_ASKED)
        return;
    witness_void_changed(job->witness, NULL, NULL);
    patch_take_hits(job, held->hits);
    job->holding = LTR_HOLDING;
    server_emit(job->crew->context->server, LTR_RUN_PARKED(.path = job->file->path));
    context_wake(job->crew->context);
}

static void take_branching(LtrWork *job)
{
    witness_void_changed(job->witness, NULL, NULL);
    job->holding = LTR_HOLDING;
    evtimer_del(job->deadline);
    context_wake(job->crew->context);
}

static const LtrWork *stem_of(const LtrWork *job)
{
    return job->worker->zygote != NULL ? job->worker->zygote->stem : NULL;
}

/* Takes over the steps. A worker whose stem took others has exited, and the file runs anew. */
static void learn_start(LtrWork *job, GPtrArray *steps)
{
    g_ptr_array_unref(job->steps);
    job->steps = steps;
    LtrNursery *nursery = g_hash_table_lookup(job->crew->nurseries, job->file->group);
    if (nursery != NULL && job->options.stem == NULL && job->options.tape == NULL)
        nursery_learn_start(nursery, job->file, steps);
    if (stem_of(job) != NULL && !start_begins_with(steps, stem_of(job)->options.stem))
        job_cancel(job);
}

static void take_ask(LtrWork *job, const LtrAsk *ask)
{
    const LtrContext *context = job->crew->context;
    watcher_catch_up(context->watcher);
    if (writes_any(job->writes))
        journal_verify_reach(context->journal, LTR_REACH_LOOSE);
    job->asked = ledger_query(context->ledger, job->file->project, job->file->group, ask->question);
    job->asked_aside = ask->aside;
    job->asked_tick = journal_tick(context->journal);
    job->asked_ms = clock_ms();
    const char *path = job->asked->history->path;
    if (job->options.barrier != NULL && path != NULL &&
        g_hash_table_contains(job->options.barrier, path))
        job_hold(job);
    else if (!reply(job) && !job->cancelled)
        evtimer_del(job->deadline); /* The host has its own. */
}

static void take_saw(LtrWork *job, const LtrSaw *saw)
{
    watcher_catch_up(job->crew->context->watcher);
    /* What the global setup made follows from that setup's own inputs. */
    LtrWrites *by_setup = job->crew->host != NULL ? job->crew->host->setup_writes : NULL;
    EACH (const LtrInput, input, saw->inputs)
        if (by_setup == NULL || !input_is_path(input->kind) || !writes_made(by_setup, input->key))
            witness_add(job->witness, input->kind, input->key);
    if (saw->shared->len > 0 && job->shared == NULL)
        job->shared = witness_branch(job->witness);
    if (saw->shared->len > 0)
        witness_add_inputs(job->shared, saw->shared);
    job->shares_more |= saw->shared->len > 0;
    EACH (const LtrInput, input, saw->spoiled)
        witness_void_path(job->witness, input->kind, input->key);
    if (saw->leaves->len > 0 && job->leaves == NULL)
        job->leaves = g_ptr_array_new_with_free_func(g_free);
    EACH (const char, place, saw->leaves)
        g_ptr_array_add(job->leaves, place[0] != '\0'
                                         ? path_relative(job->crew->context->root, place)
                                         : g_strdup(""));
    EACH (const char, path, saw->writes)
        writes_declare(job->writes, path);
    if (saw->wait)
        send_to_worker(job, LTR_NOTED());
}

static void take_touched(LtrWork *job, const LtrTouched *touched)
{
    learn_start(job, g_ptr_array_new());
    job->effects |= 1 << touched->effect;
    if (touched->effect == LTR_EFFECT_OPAQUE && job->opaque == NULL) {
        job->opaque = g_strdup(touched->detail);
        job->within = g_strdup(touched->within);
    }
    if (job->crew->context->overlay != NULL) {
        overlay_refuse(job->crew->context->overlay, job->file);
        job_cancel(job);
    }
    if (job->options.barrier != NULL)
        context_wake(job->crew->context);
}

static void on_message(void *data, void *message)
{
    LtrWork *job = data;
    if (job->end != LTR_JOB_RUNNING)
        return;
    switch (wire_tag(message)) {
    case LTR_TAG_ASK:
        take_ask(job, message);
        break;
    case LTR_TAG_SAW:
        take_saw(job, message);
        break;
    case LTR_TAG_TOUCHED:
        take_touched(job, message);
        break;
    case LTR_TAG_HELD:
        take_held(job, message);
        break;
    case LTR_TAG_READ_CLOCK:
        job->aged = true;
        break;
    case LTR_TAG_BRANCHING:
        take_branching(job);
        break;
    case LTR_TAG_STARTS:
        if (job->effects == 0)
            learn_start(job, g_ptr_array_ref(((LtrStarts *)message)->steps));
        break;
    case LTR_TAG_DONE:
        job->done = wire_ref(message);
        job->end = LTR_JOB_DONE;
        context_wake(job->crew->context);
        break;
    case LTR_TAG_ALIVE:
        extend_deadline(job);
        break;
    case LTR_TAG_PRINTED:
        job_take_report(job, message);
        break;
    default:
        extend_deadline(job);
        job_take_report(job, message);
    }
}

static void join_batch(LtrWork *job, LtrJobOptions options)
{
    job->options = options;
    job->started_ms = job->asked_ms = clock_ms();
    job->crew->jobs++;
    g_ptr_array_ref(options.reasons);
    job_emit(job,
             LTR_RUN_STARTED(.batch = options.batch, .path = job->file->path,
                             .project = job->file->project, .provisional = options.only != NULL));
}

LtrWork *job_start(LtrCrew *crew, LtrTestFile *file, LtrWorker *worker, LtrJobOptions options)
{
    LtrContext *context = crew->context;
    LtrWork *job = g_new(LtrWork, 1);
    *job = (LtrWork){
        .crew = crew,
        .file = file,
        .options = options,
        .worker = worker,
        .env = g_strdupv(context->disk->env),
        .setup = file->setup,
        .stands_on = {crew->host->base, worker->base, crew->host->setup_trace},
        .uses = g_array_new(FALSE, FALSE, sizeof(LtrUse)),
        .used = digest_table_new(g_free),
        .probes = digest_table_new_full(g_free, (GDestroyNotify)g_byte_array_unref),
        .result = wire_copy(LTR_FILE_RESULT(.path = file->path, .project = file->project,
                                            .group = file->group[0] != '\0' ? file->group : NULL)),
        .ids = test_ids_new(file->path),
        .nested = g_hash_table_new(NULL, NULL),
        .left_out = g_hash_table_new(NULL, NULL),
        .filtered = options.only != NULL || options.selection != NULL || options.barrier != NULL,
        .deadline = evtimer_new(context->base, on_deadline, job),
        .timing = ltr_timing_new(),
        .steps = g_ptr_array_new(),
    };
    job->witness = witness_new(context, job->env);
    job->checked_tick = job->witness->since_tick;
    job->writes = writes_new(context, job->witness->since_tick);
    if (stem_of(job) != NULL)
        start_inherit(job, stem_of(job));
    worker->child->on_message = on_message;
    worker->child->data = job;

    g_autofree char *path = path_absolute(context->root, file->path);
    g_autoptr(GPtrArray) env = job_env_changes(job);
    g_autoptr(GPtrArray) followers = g_ptr_array_new_with_free_func(g_free);
    EACH (const LtrTestFile, later, options.joint && !options.follows ? options.followers : NULL)
        g_ptr_array_add(followers, path_absolute(context->root, later->path));
    send_to_worker(job, LTR_JOB(.path = path, .slot = MAX(options.slot, 1), .env = env,
                                .early = options.barrier != NULL,
                                .recording = options.tape != NULL ? options.tape->order : NULL,
                                .context = crew->host->begun->context, .filtered = job->filtered,
                                .update_snapshots = options.update_snapshots, .stem = options.stem,
                                .followers = followers,
                                .more = options.followers != NULL && options.followers->len > 0));
    if (options.followers != NULL)
        g_ptr_array_ref(options.followers);
    extend_deadline(job);
    if (options.stem != NULL) {
        g_ptr_array_ref(options.stem);
        return job;
    }
    witness_add(job->witness, LTR_INPUT_KIND_FILE, file->path);
    outlines_prepare(context->outlines, file->path);
    if (options.barrier == NULL)
        join_batch(job, options);
    return job;
}

void job_resume(LtrWork *job, LtrJobOptions options)
{
    options.slot = job->options.slot;
    if (job->worker->rung != LTR_RUNG_SPAWN)
        job->worker->rung = job->patching != NULL ? LTR_RUNG_PATCH : LTR_RUNG_PARKED;
    job->timing->transform_ms = 0;
    join_batch(job, options);
    /* While it held, it read nothing, so what changed and changed back meanwhile does not count. */
    if (job->holding == LTR_HOLDING) {
        witness_restart(job->witness);
        job->checked_tick = job->asked_tick = job->witness->since_tick;
        writes_free(job->writes);
        job->writes = writes_new(job->crew->context, job->checked_tick);
    }
    job->holding = LTR_HOLDING_NOT;
    extend_deadline(job);
    if (job->awaits_select)
        job_select_tests(job);
    else if (job->asked != NULL)
        reply(job);
}

void job_free(LtrWork *job)
{
    g_clear_pointer(&job->leaves, g_ptr_array_unref);
    if (job->options.barrier == NULL) {
        job->crew->jobs--;
        g_ptr_array_unref(job->options.reasons);
    }
    if (job->options.stem != NULL)
        g_clear_pointer(&job->options.tape, tape_free);
    g_clear_pointer(&job->options.stem, g_ptr_array_unref);
    g_ptr_array_unref(job->steps);
    g_clear_pointer(&job->patching, patch_free);
    event_free(job->deadline);
    g_clear_pointer(&job->options.followers, g_ptr_array_unref);
    g_clear_pointer(&job->worker, worker_free);
    g_hash_table_unref(job->probes);
    witness_free(job->witness);
    g_clear_pointer(&job->shared, witness_free);
    writes_free(job->writes);
    g_array_unref(job->uses);
    g_hash_table_unref(job->used);
    test_ids_free(job->ids);
    g_hash_table_unref(job->nested);
    g_hash_table_unref(job->left_out);
    wire_unref(job->result);
    wire_unref(job->done);
    wire_unref(job->timing);
    g_strfreev(job->env);
    g_free(job->opaque);
    g_free(job->within);
    g_free(job);
}

void job_cancel(LtrWork *job)
{
    if (job->cancelled)
        return;
    job->cancelled = true;
    if (job->end != LTR_JOB_RUNNING)
        return;
    if (job->effects != 0) {
        send_to_worker(job, LTR_CANCEL());
        timer_start(job->deadline, CANCEL_GRACE_MS);
    } else {
        child_kill(job->worker->child);
        job->end = LTR_JOB_CRASHED;
        context_wake(job->crew->context);
    }
}

bool job_is_provisional(const LtrWork *job, bool failed)
{
    return job->options.only != NULL || (failed && job->aged);
}

bool job_advance(LtrWork *job)
{
    if (job->end == LTR_JOB_RUNNING && job->worker->child->gone)
        job->end = LTR_JOB_CRASHED;
    /* Its writes must be known while it can still claim them. */
    if (job->end != LTR_JOB_RUNNING && job->effects != 0)
        watcher_scan(job->crew->context->watcher);
    writes_claim(job->writes);
    if (job->end == LTR_JOB_RUNNING && !job->cancelled && job->options.barrier == NULL &&
        job_is_outdated(job))
        job_cancel(job);
    if (job->end == LTR_JOB_RUNNING && job->asked != NULL && job->holding == LTR_HOLDING_NOT &&
        reply(job)) {
        job->timing->transform_ms += clock_ms() - job->asked_ms;
        extend_deadline(job);
    }
    /* A worker that hangs may still be writing its recording. */
    if (job->end == LTR_JOB_HUNG && job->options.tape != NULL)
        return job->worker->child->gone;
    return job->end != LTR_JOB_RUNNING;
}
