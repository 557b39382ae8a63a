#include "supervisor/batch/decision.h"

#include "common/error.h"
#include "supervisor/batch/rebase.h"
#include "supervisor/batch/taping.h"
#include "supervisor/drafts/overlay.h"
#include "supervisor/plan/reasons.h"
#include "supervisor/server/server.h"
#include "supervisor/watch/journal.h"

enum { RUNS_BEFORE_REBASE = 2, MOST_RUNS = 6, MOST_CANCELLATIONS = 50 };

static void give_up(LtrRound *batch, LtrTask *task, const LtrVerdict *verdict)
{
    task->given_up = true;
    g_autofree char *reason = reason_for_verdict(verdict);
    server_warn(batch->context->server, task->file->project, "it stays stale until the next save",
                "%s is out of date again after each of its runs: %s. If it writes a file that "
                "differs every time, name that under `ignore` in " LTR_CONFIG_NAME,
                task->file->path, reason);
    EACH_CHANGE (change, batch->context->journal, task->started_tick)
        change->taken_in = true;
}

static LtrDecision decide_when_stale(LtrRound *batch, LtrTask *task, const LtrVerdict *verdict)
{
    const char *edited = reason_edited_path(verdict);
    task->left_stale = batch->request == NULL && task->plan.file == NULL && edited != NULL &&
                       !chains_within(batch->chains, verdict->result, edited,
                                      config_depth(batch->context->config, edited));
    if (task->left_stale)
        return LTR_DECISION_NONE;
    if (task->runs >= RUNS_BEFORE_REBASE &&
        rebase_result(batch->context, task->file, batch->first_tick, task->started_tick)) {
        context_wake(batch->context);
        return LTR_DECISION_WAIT;
    }
    if (task->runs < MOST_RUNS && task->cancellations < MOST_CANCELLATIONS)
        return LTR_DECISION_RUN;
    give_up(batch, task, verdict);
    return LTR_DECISION_NONE;
}

static LtrDecision decide_when_held(const LtrRound *batch, LtrTask *task)
{
    task->left_stale = batch->request == NULL;
    if (!task->left_stale && !task->awaits_debugger)
        server_warn(batch->context->server, task->file->project, NULL,
                    LTR_NOTE_PREFIX "%s is being debugged, and runs once that has ended",
                    task->file->path);
    task->awaits_debugger = true;
    return task->left_stale ? LTR_DECISION_NONE : LTR_DECISION_WAIT;
}

static LtrDecision decide_when_taping(LtrRound *batch, LtrTask *task)
{
    task->left_stale = task->runs == 0 && !taping_wants(batch, task);
    if (task->left_stale || task->runs > 0 || task->cancellations >= MOST_CANCELLATIONS)
        return LTR_DECISION_NONE;
    if (context_is_held(batch->context, task->file->path))
        return decide_when_held(batch, task);
    if (task->plan.file == NULL)
        task->plan = plan_file(batch->context->ledger, task->file, "it is recorded");
    return LTR_DECISION_RUN;
}

LtrDecision decision_for(LtrRound *batch, LtrTask *task)
{
    LtrLedger *ledger = batch->context->ledger;
    LtrCrew *crew = roster_crew(batch->roster, task->file->project);
    task->left_stale |= crew->stopped && batch->request == NULL;
    if (!overlay_admits(batch->context->overlay, crew, task->file))
        return LTR_DECISION_NONE;
    if (task->job != NULL || task->given_up || task->left_stale || task->partial != NULL ||
        crew->errored || crew_setup_failed(crew))
        return LTR_DECISION_NONE;
    if (!crew_list(crew, batch->since_tick))
        return LTR_DECISION_WAIT;
    const LtrVerdict *verdict = fresh_verdict(ledger, task->file);
    bool unasked =
        plan_leaves_out(batch->context->config, batch->request, task->selected, task->file);
    if (batch->taping != NULL && (verdict->freshness != LTR_IN_DOUBT || task->runs > 0) && !unasked)
        return decide_when_taping(batch, task);
    const char *demand =
        batch->request != NULL && batch->taping == NULL && task->runs == 0 && !unasked
            ? plan_demand(batch->request, task->selected, verdict)
            : NULL;
    if (demand == NULL && verdict->freshness == LTR_FRESH)
        return LTR_DECISION_NONE;
    if (demand == NULL && verdict->freshness == LTR_IN_DOUBT) {
        if (batch->doubted_ms == 0)
            batch->doubted_ms = clock_ms();
        crew_ask_in_turn(crew, verdict->query, batch->since_tick);
        return LTR_DECISION_WAIT;
    }
    task->left_stale = unasked;
    if (unasked)
        return LTR_DECISION_NONE;
    if (context_is_held(batch->context, task->file->path))
        return decide_when_held(batch, task);
    LtrDecision decision =
        demand != NULL ? LTR_DECISION_RUN : decide_when_stale(batch, task, verdict);
    if (decision == LTR_DECISION_RUN && task->plan.file == NULL)
        task->plan = plan_file(ledger, task->file, demand);
    return decision;
}
