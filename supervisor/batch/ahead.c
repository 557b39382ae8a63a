#include "supervisor/batch/ahead.h"

#include "common/store/stirred.h"
#include "supervisor/batch/agenda.h"
#include "supervisor/pool/answers.h"

static void ask_ahead(const LtrRound *batch, const LtrTestFile *file)
{
    LtrLedger *ledger = batch->context->ledger;
    LtrCrew *crew = roster_crew(batch->roster, file->project);
    const LtrResult *result = ledger_result(ledger, file, 0);
    if (result == NULL || file->history->imported_ms == 0 || crew->host == NULL)
        return;
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
        LtrQuery *query = ledger_find_query(ledger, use.question);
        const LtrAnswer *answer = query != NULL ? fresh_answer(ledger, query) : NULL;
        if (answer != NULL && !answers_can_serve(batch->context, answer, NULL))
            crew_ask_in_turn(crew, query, batch->since_tick);
    }
}

/* While a new host transforms the edited module, which most often leads to a run. */
static void start_zygote(const LtrRound *batch)
{
    const LtrLedger *ledger = batch->context->ledger;
    g_autoptr(GPtrArray) unsettled = stirred_since(ledger, ledger->stirs);
    EACH (LtrTestFile, file, unsettled) {
        if (file->history->imported_ms == 0 || !g_hash_table_contains(batch->tasks, file) ||
            fresh_verdict(batch->context->ledger, file)->freshness != LTR_IN_DOUBT)
            continue;
        LtrCrew *crew = roster_crew(batch->roster, file->project);
        if (crew->host != NULL)
            crew_stock(crew, file->group, 1, batch->since_tick);
        return;
    }
}

void ahead_prepare(LtrRound *batch, const GPtrArray *waiting)
{
    if (batch->request == NULL)
        return;
    EACH (const LtrWork, job, batch->jobs)
        ask_ahead(batch, job->file);
    for (guint i = 0; i < MIN(waiting->len, (guint)batch->concurrency); i++)
        ask_ahead(batch, ((const LtrTask *)waiting->pdata[i])->file);
    if (!batch->has_run && waiting->len == 0 && agenda_is_review(batch->agenda))
        start_zygote(batch);
}
