#include "supervisor/batch/batch.h"

#include "common/error.h"
#include "common/store/stirred.h"
#include "common/store/view.h"
#include "supervisor/batch/agenda.h"
#include "supervisor/batch/ahead.h"
#include "supervisor/batch/decision.h"
#include "supervisor/batch/rebase.h"
#include "supervisor/batch/taping.h"
#include "supervisor/batch/thresholds.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/journal.h"

enum { MOST_CLOSINGS = 3, MOST_EXTENSIONS = 2 };

static void task_free(void *data)
{
    LtrTask *task = data;
    plan_clear(&task->plan);
    g_clear_pointer(&task->provisional_ids, g_hash_table_unref);
    wire_unref(task->partial);
    g_clear_pointer(&task->tape, tape_free);
    g_free(task);
}

LtrTask *batch_task(LtrRound *batch, LtrTestFile *file)
{
    LtrTask *task = g_hash_table_lookup(batch->tasks, file);
    if (task == NULL) {
        task = g_new(LtrTask, 1);
        *task = (LtrTask){.file = file, .selected = LTR_SELECTED_DEPENDENT};
        g_hash_table_insert(batch->tasks, file, task);
    }
    return task;
}

/* A `run` repeats what has failed, and with `--all` everything. */
static void forget_steps(LtrProject *project, bool all)
{
    if (all)
        project->prepared_inputs = (LtrDigest){0};
    if (!digest_is_none(project->audited_inputs) && (all || project->audit_failure != NULL))
        project->audited_inputs = project->shortfall_trace = (LtrDigest){0};
}

LtrRound *batch_new(LtrRoster *roster, LtrParking *parking, LtrRun *request, double started_ms)
{
    LtrContext *context = roster->context;
    int64_t asked = request != NULL ? request->overrides->concurrency : 0;
    LtrRound *batch = g_new(LtrRound, 1);
    *batch = (LtrRound){
        .context = context,
        .roster = roster,
        .parking = parking,
        .id = record_next_batch(context->ledger),
        .request = wire_ref(request),
        .concurrency = (int)CLAMP(asked > 0 ? asked : context->config->concurrency, 1, G_MAXINT16),
        .first_tick = journal_tick(context->journal),
        .since_tick = journal_tick(context->journal),
        .changed = g_ptr_array_new_with_free_func(g_free),
        .tasks = g_hash_table_new_full(NULL, NULL, NULL, task_free),
        .agenda = agenda_new(),
        .jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free),
        .set_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .audits = audits_new(context),
        .chains = chains_new(context->ledger, context->root),
        .started_ms = started_ms,
        .timing = ltr_batch_timing_new(),
    };
    if (request != NULL && request->scope->targets->len == 0)
        EACH (LtrProject, project, context->ledger->workspace->projects)
            forget_steps(project, request->all);
    EACH (LtrCrew, crew, roster->crews)
        crew_retry(crew, request != NULL);
    return batch;
}

void batch_free(LtrRound *batch)
{
    g_ptr_array_unref(batch->jobs);
    agenda_free(batch->agenda);
    g_hash_table_unref(batch->tasks);
    g_clear_pointer(&batch->taping, taping_free);
    g_hash_table_unref(batch->set_up);
    audits_free(batch->audits);
    g_ptr_array_unref(batch->changed);
    g_clear_pointer(&batch->scope, scope_free);
    chains_free(batch->chains);
    g_clear_error(&batch->refusal);
    wire_unref(batch->request);
    wire_unref(batch->timing);
    g_free(batch->id);
    g_free(batch);
}

void batch_adopt(LtrRound *batch, LtrRound *cancelled)
{
    while (cancelled->jobs->len > 0) {
        LtrWork *job = g_ptr_array_steal_index(cancelled->jobs, 0);
        LtrTask *before = batch_task(cancelled, job->file);
        LtrTask *task = batch_task(batch, job->file);
        job->options.batch = batch->id;
        if (job->options.only != NULL) {
            task->provisional_job = job;
            task->provisional_ids = g_steal_pointer(&before->provisional_ids);
        } else {
            task->job = job;
        }
        g_ptr_array_add(batch->jobs, job);
    }
}

static bool select_files(LtrRound *batch)
{
    const LtrRun *request = batch->request;
    batch->scope = scope_new(batch->context, request->scope, request->overrides, &batch->refusal);
    if (batch->scope == NULL)
        return false;
    EACH (LtrTestFile, file, batch->context->ledger->files) {
        LtrSelected selected = scope_select(batch->scope, file);
        if (selected != LTR_SELECTED_NOT)
            batch_task(batch, file)->selected = selected;
    }
    if (batch->taping != NULL)
        taping_choose(batch);
    return true;
}

static bool names_no_tests(const LtrRound *batch)
{
    const LtrScope *scope = batch->request != NULL ? batch->request->scope : NULL;
    return scope == NULL || (scope->targets->len == 0 && scope->name == NULL && !scope->failed &&
                             scope->project == NULL);
}

static bool takes_everything(const LtrRound *batch)
{
    const LtrScope *scope = batch->request != NULL ? batch->request->scope : NULL;
    return names_no_tests(batch) &&
           (scope == NULL || (scope->changes == NULL && scope->shard == NULL));
}

static LtrTask *task_in_scope(LtrRound *batch, LtrTestFile *file)
{
    if (batch->request != NULL && takes_everything(batch))
        return batch_task(batch, file);
    LtrTask *task = g_hash_table_lookup(batch->tasks, file);
    if (task != NULL || batch->request != NULL)
        return task;
    bool fresh = fresh_verdict(batch->context->ledger, file)->freshness == LTR_FRESH;
    return fresh ? NULL : batch_task(batch, file);
}

/* A setup or teardown is the project's own test. It reruns like one, even if no file does. */
static bool recheck_setup(LtrRound *batch, LtrCrew *crew)
{
    LtrLedger *ledger = batch->context->ledger;
    const LtrProject *project = ledger_project(ledger, crew->launch->name);
    bool due =
        (project->failure != NULL && batch->request != NULL) ||
        (!digest_is_none(project->setup_trace) && !fresh_trace_holds(ledger, project->setup_trace));
    if (crew->lost_setup)
        g_hash_table_remove(batch->set_up, project->name);
    crew->lost_setup = false;
    if (!due || !names_no_tests(batch) || crew->errored || crew_setup_failed(crew) ||
        g_hash_table_contains(batch->set_up, project->name))
        return true;
    if (!crew_set_up(crew, batch->since_tick))
        return false;
    g_hash_table_add(batch->set_up, g_strdup(project->name));
    return true;
}

bool batch_list(const LtrRound *batch)
{
    return roster_list(batch->roster, batch->request != NULL ? batch->request->scope : NULL,
                       batch->since_tick);
}

bool batch_involves(const LtrRound *batch, const LtrCrew *crew)
{
    if (batch->request == NULL)
        return !crew->stopped;
    const LtrScope *scope = batch->request->scope;
    if ((scope->project == NULL && scope->targets->len == 0) ||
        g_strcmp0(scope->project, crew->launch->name) == 0)
        return true;
    /* One that cannot even list its files may well depend on a named source. */
    if (scope->project == NULL && selection_sources(batch->scope->selection)->len > 0)
        return true;
    EACH_VALUE (const LtrTask, task, batch->tasks)
        if (g_str_equal(task->file->project, crew->launch->name))
            return true;
    return false;
}

/* One at a time and before any test, since one project may use what another's command makes. */
static bool prepare_projects(const LtrRound *batch)
{
    const char *named = batch->request != NULL ? batch->request->scope->project : NULL;
    const LtrCrew *only = named != NULL ? roster_crew(batch->roster, named) : NULL;
    EACH (LtrCrew, crew, batch->roster->crews)
        if (preparation_is_running(crew->preparation) && !crew_prepare(crew))
            return false;
    EACH (LtrCrew, crew, batch->roster->crews) {
        bool wanted = batch->request != NULL ? only == NULL || crew == only : !crew->stopped;
        if (wanted && !crew_prepare(crew))
            return false;
    }
    return true;
}

/* An export needs the rules of coverage, and a host that is there already gives them at once. */
static bool get_coverage_rules(const LtrRound *batch, LtrCrew *crew)
{
    const LtrRun *request = batch->request;
    const LtrProject *project = ledger_project(batch->context->ledger, crew->launch->name);
    bool wanted = request != NULL && !batch->context->serving &&
                  (request->ci || request->scope->shard != NULL || project->coverage != NULL);
    return !wanted || crew->host == NULL || crew_cover(crew, batch->since_tick);
}

/* They are stale at once, while the files that the save is about still wait for its transform. */
static void hold_back_opaque(GPtrArray *waiting)
{
    for (guint i = waiting->len; i-- > 0;)
        if (((const LtrTask *)waiting->pdata[i])->plan.urgency == LTR_URGENCY_OPAQUE)
            g_ptr_array_remove_index(waiting, i);
}

/* An audit runs the global setup itself, so it waits for our teardowns, after which the batch plans
 * again. A run of some tests is not held up by a run of all. */
static bool check_thresholds(const LtrRound *batch, LtrCrew *crew)
{
    const LtrScope *scope = batch->request != NULL ? batch->request->scope : NULL;
    bool may_audit =
        scope == NULL || (scope->targets->len == 0 && scope->name == NULL && !scope->failed);
    EACH (const LtrCrew, other, batch->roster->crews)
        may_audit &= !crew_awaits_teardown(other);
    if (!audits_tend(batch->audits) ||
        !thresholds_check(crew, batch->since_tick, may_audit ? batch->audits : NULL))
        return false;
    bool is_first_shard = scope != NULL && scope->shard != NULL && scope->shard->index == 1;
    return !may_audit || !is_first_shard ||
           thresholds_check_for_shard(crew, batch->since_tick, batch->audits);
}

static bool plan_and_start(LtrRound *batch)
{
    /* Unsaved text is for test files alone: it must start no command, and no global setup. */
    bool tests_only = batch->context->overlay != NULL;
    if (!audits_tend(batch->audits) || (!tests_only && !prepare_projects(batch)))
        return false;
    bool listed = batch_list(batch);
    /* For everything, each project can run as soon as it is listed, while its host is still there.
     */
    if (batch->request != NULL && batch->scope == NULL &&
        !((listed || takes_everything(batch)) && select_files(batch)))
        return batch->refusal != NULL;

    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) undecided = g_ptr_array_new();
    g_autoptr(GPtrArray) files = agenda_files(batch, listed);
    EACH (LtrTestFile, file, files) {
        LtrTask *task = task_in_scope(batch, file);
        LtrDecision decision = task != NULL ? decision_for(batch, task) : LTR_DECISION_NONE;
        if (decision == LTR_DECISION_RUN && !listed && roster_awaits_owner(batch->roster, file))
            decision = LTR_DECISION_WAIT;
        if (decision == LTR_DECISION_WAIT)
            g_ptr_array_add(undecided, task);
        if (decision == LTR_DECISION_RUN)
            g_ptr_array_add(waiting, task);
        else if (task != NULL)
            plan_clear(&task->plan);
    }
    batch_sort_tasks(batch, waiting);
    if (!agenda_note(batch, waiting, undecided))
        return false;
    bool settled = listed && undecided->len == 0;
    bool done = settled && waiting->len == 0 && agenda_is_review(batch->agenda);
    if (batch->request == NULL && !settled)
        hold_back_opaque(waiting);
    if (batch->taping == NULL && (settled || waiting->len > 0))
        batch_announce(batch, waiting);
    batch_start_jobs(batch, waiting);
    ahead_prepare(batch, waiting);
    if (done && batch->taping == NULL && !tests_only)
        EACH (LtrCrew, crew, batch->roster->crews)
            if (batch_involves(batch, crew))
                done &= get_coverage_rules(batch, crew) && recheck_setup(batch, crew) &&
                        (batch->jobs->len > 0 || check_thresholds(batch, crew));
    return done;
}

/* What a teardown removes must not outdate the results that it came after. */
static void finish_closing(LtrRound *batch)
{
    LtrLedger *ledger = batch->context->ledger;
    g_autoptr(GPtrArray) unsettled = stirred_since(ledger, ledger->stirs);
    EACH (LtrTestFile, file, unsettled) {
        const LtrTask *task = g_hash_table_lookup(batch->tasks, file);
        bool was_fresh = task == NULL
                             ? batch->request == NULL
                             : !task->given_up && !task->left_stale && task->partial == NULL;
        if (was_fresh && fresh_verdict(batch->context->ledger, file)->freshness == LTR_STALE)
            rebase_result(batch->context, file, batch->first_tick, batch->closing_tick);
    }
    batch->closing = false;
    context_wake(batch->context);
}

bool batch_advance(LtrRound *batch)
{
    bool plans = !batch->cancelled && !batch->bailed && batch->closings <= MOST_CLOSINGS;
    if ((plans && !batch->closing && !plan_and_start(batch)) || batch->jobs->len > 0)
        return false;
    bool down = true;
    EACH (LtrCrew, crew, batch->roster->crews) {
        preparation_cancel(crew->preparation);
        down &= crew_tear_down(crew);
    }
    if (!down && !batch->closing) {
        batch->closing = true;
        batch->closings++;
        batch->closing_tick = journal_tick(batch->context->journal);
    }
    if (!down || !batch->closing || !plans)
        return down;
    finish_closing(batch);
    return false;
}

bool batch_spares_nothing(const LtrRound *batch)
{
    bool spares = batch->request != NULL || batch->cancelled || batch->context->overlay != NULL ||
                  batch->closings > MOST_CLOSINGS || batch->bailed;
    EACH (const LtrCrew, crew, batch->roster->crews)
        spares |= crew->stopped || crew->errored || crew_setup_failed(crew);
    EACH_VALUE (const LtrTask, task, batch->tasks)
        spares |= task->left_stale || task->given_up || task->partial != NULL;
    return !spares;
}

bool batch_take_in_rest(LtrRound *batch)
{
    const LtrJournal *journal = batch->context->journal;
    bool left = false;
    EACH_CHANGE (change, journal, batch->since_tick)
        left |= change->quiet && change->matters;
    if (!left || batch->cancelled || batch->extensions++ == MOST_EXTENSIONS)
        return false;
    batch->since_tick = journal_tick(journal);
    context_wake(batch->context);
    return true;
}
