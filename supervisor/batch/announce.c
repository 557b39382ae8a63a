/* announce.c: tells clients what a batch will run, and which changes no test depends on. */
#include "supervisor/batch/batch.h"

#include "common/store/touched.h"
#include "supervisor/server/server.h"

static bool is_matched(const LtrRound *batch, const char *path)
{
    const LtrLedger *ledger = batch->context->ledger;
    if (touched_is_input(ledger, path) || tree_kind(batch->context->tree, path) != LTR_ENTRY_FILE)
        return true;
    g_autoptr(GPtrArray) files = ledger_files_at(ledger, path);
    return files->len > 0;
}

GPtrArray *batch_unmatched(const LtrRound *batch)
{
    GPtrArray *unmatched = g_ptr_array_new_with_free_func(g_free);
    EACH (const char, path, batch->scope != NULL ? scope_sources(batch->scope) : batch->changed)
        if (!is_matched(batch, path))
            g_ptr_array_add(unmatched, g_strdup(path));
    return unmatched;
}

static void count_first_transform(LtrRound *batch)
{
    double *transform_ms = &batch->timing->time->transform_ms;
    EACH (const LtrCrew, crew, batch->doubted_ms > 0 ? batch->roster->crews : NULL)
        if (crew->host != NULL)
            *transform_ms = MAX(*transform_ms, crew->host->answered_ms - batch->doubted_ms);
}

void batch_announce(LtrRound *batch, const GPtrArray *waiting)
{
    g_autoptr(GPtrArray) plan = g_ptr_array_new();
    EACH (LtrTask, task, waiting) {
        if (!task->announced)
            g_ptr_array_add(plan, task->plan.file);
        task->announced = true;
    }
    LtrServer *server = batch->context->server;
    if (!batch->announced) {
        count_first_transform(batch);
        g_autoptr(GPtrArray) unmatched = batch_unmatched(batch);
        server_emit(server,
                    LTR_BATCH_STARTED(.batch = batch->id, .plan = plan, .unmatched = unmatched,
                                      .concurrency = batch->concurrency));
    } else if (plan->len > 0) {
        server_emit(server, LTR_BATCH_PLANNED(.batch = batch->id, .plan = plan));
    }
    batch->announced = true;
}
