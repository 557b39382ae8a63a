/* dispatch.c: gives a batch's waiting tasks to workers, within one budget of CPUs for all projects,
 * and takes in the jobs that end. */
#include "supervisor/batch/batch.h"

#include "common/store/view.h"
#include "supervisor/batch/leftovers.h"
#include "supervisor/batch/relay.h"
#include "supervisor/batch/taping.h"
#include "supervisor/pool/outcome.h"
#include "supervisor/store/record.h"

/* For fewer, getting the zygote ready takes longer than it saves. */
enum { FILES_WORTH_LEARNING = 8 };

/* The whole file follows at once, so more would only be run twice. */
enum { MOST_PATCHED_TESTS = 3 };

/* One death of a zygote can take two workers of a file. */
enum { EXCUSED_KILLS = 2 };

static gint compare_tasks(gconstpointer a, gconstpointer b, gpointer hurry)
{
    return plan_compare(&(*(LtrTask *const *)a)->plan, &(*(LtrTask *const *)b)->plan,
                        GPOINTER_TO_INT(hurry));
}

void batch_sort_tasks(const LtrRound *batch, GPtrArray *waiting)
{
    bool hurry = batch->timing->first_failure_ms == 0;
    g_ptr_array_sort_with_data(waiting, compare_tasks, GINT_TO_POINTER(hurry));
}

static bool slot_is_taken(const LtrRound *batch, const LtrCrew *crew, int slot)
{
    EACH (const LtrWork, job, batch->jobs)
        if (job->crew == crew && job->options.slot == slot)
            return true;
    return false;
}

/* One that a parked job of this batch has is the last choice. */
static int free_slot(const LtrRound *batch, const LtrCrew *crew, int most)
{
    int chosen = 0;
    for (int slot = most; slot >= 1; slot--) {
        const LtrTestFile *parked = parking_in_slot(batch->parking, crew, slot);
        const LtrTask *task = g_hash_table_lookup(batch->tasks, parked);
        bool wanted = task != NULL && task->plan.file != NULL;
        if (!slot_is_taken(batch, crew, slot) && (chosen == 0 || !wanted))
            chosen = slot;
    }
    return chosen;
}

static bool may_run_provisionally(const LtrRound *batch, const LtrTask *task)
{
    return batch->request == NULL && batch->context->overlay == NULL &&
           !task->file->history->order_matters && task->provisional_ids == NULL &&
           batch->timing->first_failure_ms == 0;
}

static bool wants_provisional_run(const LtrRound *batch, const LtrTask *task)
{
    const LtrCrew *crew = roster_crew(batch->roster, task->file->project);
    return may_run_provisionally(batch, task) &&
           !host_runs_jointly(crew->host, task->file->group) && task->plan.provisional &&
           task->runs == 0 && batch->provisional_runs < MAX(batch->concurrency / 2, 1);
}

static const char *why_no_faster(const LtrRound *batch, const LtrWork *job)
{
    switch (job->worker->rung) {
    case LTR_RUNG_PATCH:
        return NULL;
    case LTR_RUNG_SPAWN:
        return job->worker->fallback;
    case LTR_RUNG_PARKED:
        return "not patched: that takes an edit of bodies alone, in a source whose tests passed";
    default:
        return batch->changed->len > 0 ? parking_why_not(batch->parking, job->file) : NULL;
    }
}

void batch_start_job(LtrRound *batch, LtrTask *task, LtrWork *job, LtrWorker *worker,
                     LtrJobOptions options)
{
    LtrCrew *crew = roster_crew(batch->roster, task->file->project);
    options.batch = batch->id;
    options.reasons = task->plan.file->reasons;
    bool patched = job != NULL && job->patching != NULL;
    if (patched || (options.followers == NULL && wants_provisional_run(batch, task))) {
        batch->provisional_runs++;
        task->provisional_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        EACH (const char, id, task->plan.first_tests)
            if (!patched || g_hash_table_size(task->provisional_ids) < MOST_PATCHED_TESTS)
                g_hash_table_add(task->provisional_ids, g_strdup(id));
        options.only = task->provisional_ids;
    } else if (batch->request != NULL &&
               (options.followers == NULL ||
                scope_select(batch->scope, task->file) != LTR_SELECTED_NOT)) {
        options.update_snapshots = batch->request->update_snapshots && task->runs == 0;
        if (selection_filters(batch->scope->selection, task->file->path))
            options.selection = batch->scope->selection;
    }
    if (batch->taping != NULL && !taping_begin_job(batch, task, &options)) {
        worker_free(worker);
        context_wake(batch->context);
        return;
    }
    if (job != NULL)
        job_resume(job, options);
    else
        job = job_start(crew, task->file, worker, options);
    if (!batch->has_run) {
        batch->timing->rung = job->worker->rung;
        wire_set_string(&batch->timing->fallback, why_no_faster(batch, job));
    }
    batch->has_run = true;
    g_ptr_array_add(batch->jobs, job);
    context_wake(batch->context);

    if (options.only != NULL && batch->taping == NULL) {
        task->provisional_job = job;
        return;
    }
    task->job = job;
    task->started_tick = job->witness->since_tick;
    task->announced = false;
    plan_clear(&task->plan);
}

/* The first jobs of a save keep the CPUs to themselves. */
static bool is_hurried(const LtrRound *batch)
{
    return batch->request == NULL && batch->changed->len > 0 && batch->timing->time->start_ms == 0;
}

static LtrWish wish_for(const LtrRound *batch, const LtrTask *task, guint waiting)
{
    const LtrRun *request = batch->request;
    const LtrVerdict *verdict = fresh_verdict(batch->context->ledger, task->file);
    bool fails_again = verdict->freshness == LTR_FRESH && view_is_red(verdict->result->file);
    bool hurried = is_hurried(batch);
    return (LtrWish){
        .crew = roster_crew(batch->roster, task->file->project),
        .file = task->file,
        .fresh_start = task->needs_fresh_start || fails_again ||
                       (request != NULL && request->update_snapshots),
        .stepped = batch->taping != NULL,
        .hurried = hurried,
        .coming = hurried ? 0 : waiting - MIN(waiting, (guint)batch->concurrency),
    };
}

static void find_worker(LtrRound *batch, LtrTask *task, LtrNursery *nursery, const LtrWish *wish,
                        int most)
{
    bool may_be_parked = batch->request == NULL && !wish->fresh_start;
    int slot = may_be_parked ? parking_slot_of(batch->parking, task->file) : 0;
    LtrWork *parked = slot > 0 && !slot_is_taken(batch, wish->crew, slot)
                          ? parking_take(batch->parking, task->file)
                          : NULL;
    LtrWorker *worker = parked == NULL ? nursery_take(nursery, wish) : NULL;
    LtrJobOptions options = {.slot = free_slot(batch, wish->crew, most)};
    if (worker != NULL && host_shares_workers(wish->crew->host, task->file->group) &&
        !wants_provisional_run(batch, task) && batch->taping == NULL)
        relay_begin(batch, task, worker, options.slot);
    else if (parked != NULL || worker != NULL)
        batch_start_job(batch, task, parked, worker, options);
}

static void start_patched_job(LtrRound *batch)
{
    LtrTask *task = g_hash_table_lookup(batch->tasks, parking_patchable_file(batch->parking));
    if (task == NULL || task->plan.file == NULL || task->plan.file->tests->len == 0 ||
        !may_run_provisionally(batch, task) || batch->jobs->len >= (guint)batch->concurrency)
        return;
    /* It has the first slot's number, without holding that slot. */
    LtrCrew *crew = roster_crew(batch->roster, task->file->project);
    if (crew->jobs > 0 || !crew_set_up(crew, batch->since_tick))
        return;
    LtrWork *job = parking_take_patched(batch->parking);
    if (job != NULL)
        batch_start_job(batch, task, job, NULL, (LtrJobOptions){0});
}

static guint count_alike(const GPtrArray *waiting, guint from, guint most)
{
    const LtrTestFile *first = ((const LtrTask *)waiting->pdata[from])->file;
    guint count = 0;
    for (guint i = from; i < waiting->len && count < most; i++) {
        const LtrTestFile *file = ((const LtrTask *)waiting->pdata[i])->file;
        count +=
            g_str_equal(file->project, first->project) && g_str_equal(file->group, first->group);
    }
    return count;
}

/* An opaque file runs at every save, and its processes would slow the way to the first verdict. */
static bool yields_to_first_jobs(const LtrRound *batch, const LtrTask *task)
{
    return task->plan.urgency == LTR_URGENCY_OPAQUE && is_hurried(batch) && batch->jobs->len > 0 &&
           batch->timing->first_failure_ms == 0;
}

void batch_start_jobs(LtrRound *batch, GPtrArray *waiting)
{
    start_patched_job(batch);
    guint budget = (guint)batch->concurrency;

    /* Those whose project has no room yet let the others pass. */
    g_autoptr(GPtrArray) admitted = g_ptr_array_new();
    EACH (LtrTask, task, waiting)
        if (crew_claim(roster_crew(batch->roster, task->file->project)))
            g_ptr_array_add(admitted, task);
    waiting = admitted;

    /* A task that has to wait for its worker keeps its place, and one more gets a worker ready. */
    guint taken = batch->jobs->len;
    guint unserved = 0;
    for (guint i = 0; i < waiting->len && taken <= budget; i++) {
        LtrTask *task = waiting->pdata[i];
        const LtrTestFile *file = task->file;
        LtrCrew *crew = roster_crew(batch->roster, file->project);
        if (relay_holds_back(batch, crew, file, waiting) || yields_to_first_jobs(batch, task))
            continue;
        int most = MIN(crew_most_jobs(crew, file->group), batch->concurrency);
        bool has_room = taken < budget && crew->jobs < most;
        guint wanted = count_alike(waiting, i, (guint)MAX(most - crew->jobs, 0) + 1);
        LtrNursery *nursery = crew_stock(crew, file->group, wanted, batch->since_tick);
        if (crew->jobs >= most && taken < budget)
            continue;
        taken++;
        if (!crew_set_up(crew, batch->since_tick) || nursery == NULL)
            continue;
        if (waiting->len > FILES_WORTH_LEARNING || rung_is_forced(batch->context, LTR_RUNG_SHARED))
            crew_learn_from_store(crew, file->group);
        LtrWish wish = wish_for(batch, task, waiting->len - i);
        if (has_room) {
            g_hash_table_add(batch->set_up, g_strdup(file->project));
            find_worker(batch, task, nursery, &wish, most);
        }
        if (task->job == NULL)
            nursery_get_ready(nursery, &wish, ++unserved);
    }
}

static void add_timing(LtrRound *batch, const LtrWork *job)
{
    LtrBatchTiming *timing = batch->timing;
    if (job->first_failure_ms > batch->started_ms && timing->first_failure_ms == 0)
        timing->first_failure_ms = job->first_failure_ms - batch->started_ms;
    if (job->end == LTR_JOB_RUNNING)
        return;
    timing->time->transform_ms += job->timing->transform_ms;
    timing->time->start_ms += job->timing->start_ms;
    timing->time->tests_ms += job->timing->tests_ms;
    if (job->worker->rung == LTR_RUNG_SHARED && batch->changed->len == 0)
        timing->rung = timing->rung == LTR_RUNG_FORK ? LTR_RUNG_SHARED : timing->rung;
    if (job->worker->rung == LTR_RUNG_SPAWN) {
        timing->rung = LTR_RUNG_SPAWN;
        wire_set_string(&timing->fallback, job->worker->fallback);
    }
}

/* Only when it keeps happening is that taken for the file's own doing. A worker that was there at
 * the last kill may have died of the same blow, unnoticed until it got the job. */
static void excuse_kill(LtrTask *task, LtrWork *job)
{
    const LtrChild *child = job->worker->child;
    if (job->end != LTR_JOB_CRASHED || job->cancelled || !child_was_killed(child))
        return;
    if (job == task->job && child->made_ms > task->killed_ms) {
        task->killed_ms = clock_ms();
        if (task->kills++ >= EXCUSED_KILLS)
            return;
    }
    job_cancel(job);
}

static void end_job(LtrRound *batch, LtrWork *job)
{
    LtrTask *task = batch_task(batch, job->file);
    excuse_kill(task, job);
    relay_split_if_lost(batch, job);
    g_autoptr(LtrResult) before = wire_ref(ledger_result(batch->context->ledger, job->file, 0));
    bool stored = outcome_settle(job);
    if (stored && job->options.followers != NULL &&
        host_runs_jointly(job->crew->host, job->file->group))
        leftovers_settle(batch, job, before);
    if (job == task->provisional_job) {
        task->provisional_job = NULL;
        task->failed_alone = job->first_failure_ms > 0;
        return;
    }
    task->job = NULL;
    if (task->provisional_job != NULL)
        job_cancel(task->provisional_job);
    if (job->cancelled) {
        task->cancellations++;
        /* A recording does not tell the nursery if its stem was the wrong one. */
        task->needs_fresh_start |= batch->taping != NULL;
        return;
    }
    if (batch->taping != NULL) {
        job->crew->restarts = 0;
        taping_end_job(batch, task, job);
        return;
    }
    task->needs_fresh_start = job_is_provisional(job, view_is_red(job->result));
    if (task->needs_fresh_start)
        return;
    /* Such a file would raise a false alarm at every save. */
    if (stored && task->failed_alone && !view_is_red(job->result)) {
        task->file->history->order_matters = true;
        record_history(batch->context->ledger, task->file);
    }
    task->runs++;
    batch->snapshots_written += job->result->snapshots->written;
    job->crew->restarts = 0;
    bool bails = view_is_red(job->result) && batch->request != NULL && batch->request->bail;
    bool partial =
        !stored && (bails || g_hash_table_size(job->left_out) > 0 || job->follows_partial);
    wire_set(&task->partial, partial ? wire_ref(job->result) : NULL);
    if (bails) {
        batch->bailed = true;
        batch_cancel_jobs(batch, NULL);
    }
}

void batch_tend_jobs(LtrRound *batch)
{
    for (guint i = batch->jobs->len; i-- > 0;) {
        LtrWork *job = batch->jobs->pdata[i];
        bool ended = job_advance(job);
        if (ended)
            end_job(batch, job);
        add_timing(batch, job);
        if (!ended)
            continue;
        relay_go_on(batch, job);
        g_ptr_array_remove_index(batch->jobs, i);
    }
}

void batch_cancel_jobs(LtrRound *batch, const LtrCrew *crew)
{
    EACH (LtrWork, job, batch->jobs)
        if (crew == NULL || job->crew == crew)
            job_cancel(job);
}

bool batch_runs_opaque_job(const LtrRound *batch)
{
    EACH (const LtrWork, job, batch->jobs)
        if (job->opaque != NULL)
            return true;
    EACH (const LtrCrew, crew, batch->roster->crews)
        if (preparation_is_running(crew->preparation))
            return true;
    return audits_go_on(batch->audits);
}
