#include "supervisor/batch/leftovers.h"

#include "supervisor/store/record.h"

/* A file that has not run may see anything. */
static bool can_see(LtrLedger *ledger, const LtrResult *result, const GPtrArray *leaves)
{
    EACH (const char, place, leaves)
        if (result == NULL || place[0] == '\0' ||
            ledger_has_seen(ledger_evidence(ledger, result->trace),
                            ledger_fact(ledger, LTR_INPUT_KIND_FILE, place)))
            return true;
    return false;
}

/* NULL for none, and for a file that must not run now. */
static const GPtrArray *left_by(const LtrRound *batch, const LtrTestFile *file)
{
    const LtrContext *context = batch->context;
    const LtrResult *result = ledger_result(context->ledger, file, 0);
    if (result == NULL || result->leaves->len == 0 ||
        config_is_manual(context->config, file->path) || context_is_held(context, file->path))
        return NULL;
    return result->leaves;
}

GPtrArray *leftovers_with_their_sources(const LtrRound *batch, const GPtrArray *all,
                                        const GPtrArray *due)
{
    LtrLedger *ledger = batch->context->ledger;
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    EACH (LtrTestFile, file, all)
        if (left_by(batch, file) != NULL)
            g_ptr_array_add(sources, file);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    EACH (LtrTestFile, file, due)
        if (g_hash_table_add(taken, file))
            g_ptr_array_add(queue, file);
    for (guint i = 0; i < queue->len; i++)
        EACH (LtrTestFile, source, sources)
            if (!g_hash_table_contains(taken, source) &&
                can_see(ledger, ledger_result(ledger, queue->pdata[i], 0),
                        left_by(batch, source))) {
                g_hash_table_add(taken, source);
                g_ptr_array_add(queue, source);
            }
    GPtrArray *files = g_ptr_array_new();
    EACH (LtrTestFile, file, all)
        if (g_hash_table_contains(taken, file))
            g_ptr_array_add(files, file);
    return files;
}

static void store_again(LtrLedger *ledger, LtrTestFile *file, const LtrResult *result)
{
    node_invalidate(&file->node);
    store_put(ledger->store, LTR_TABLE_RESULTS, store_serial_key(result->serial), result);
}

/* It is still shown, but never fresh again. */
static void outdate(LtrLedger *ledger, LtrTestFile *file, LtrResult *result)
{
    result->setup = (LtrDigest){0};
    store_again(ledger, file, result);
}

static GPtrArray *lacking(const GPtrArray *names, GPtrArray *others)
{
    GPtrArray *rest = g_ptr_array_new();
    EACH (char, name, names)
        if (others == NULL || !g_ptr_array_find_with_equal_func(others, name, g_str_equal, NULL))
            g_ptr_array_add(rest, name);
    return rest;
}

/* Of a file's results, from the one of that number on, those that can see `leaves`. */
static void outdate_seeing(LtrLedger *ledger, LtrTestFile *file, guint first,
                           const GPtrArray *leaves)
{
    for (guint i = first; i < file->history->serials->len; i++) {
        LtrResult *result = ledger_result(ledger, file, i);
        if (result != NULL && (leaves == NULL || can_see(ledger, result, leaves)))
            outdate(ledger, file, result);
    }
}

void leftovers_settle(LtrRound *batch, const LtrWork *job, const LtrResult *before)
{
    LtrLedger *ledger = batch->context->ledger;
    LtrResult *result = ledger_result(ledger, job->file, 0);
    EACH (const char, place, job->leaves)
        g_ptr_array_add(result->leaves, g_strdup(place));
    store_again(ledger, job->file, result);
    g_autoptr(GPtrArray) added = lacking(result->leaves, before != NULL ? before->leaves : NULL);
    /* An undo must not bring back a result that left something else, unknown to the other files. */
    if (added->len > 0 || (before != NULL && before->leaves->len != result->leaves->len))
        outdate_seeing(ledger, job->file, 1, NULL);

    const LtrTask *task = batch_task(batch, job->file);
    g_autoptr(GPtrArray) files = crew_files(job->crew, job->file->group);
    EACH (LtrTestFile, file, files) {
        const GPtrArray *leaves = left_by(batch, file);
        if (file == job->file || (leaves == NULL && added->len == 0))
            continue;
        const LtrTask *other = g_hash_table_lookup(batch->tasks, file);
        bool is_with_it =
            other != NULL && task->joint_run != 0 && other->joint_run == task->joint_run;
        bool ran_with_it = is_with_it && !g_ptr_array_find(job->options.followers, file, NULL);
        if (added->len > 0)
            outdate_seeing(ledger, file, ran_with_it ? 1 : 0, added);
        /* After a crash each file runs alone, and could not do otherwise. */
        if (!is_with_it && !task->runs_alone && can_see(ledger, result, leaves))
            outdate(ledger, job->file, result);
    }
}
