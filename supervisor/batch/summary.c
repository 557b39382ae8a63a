#include "supervisor/batch/summary.h"

#include "common/store/part.h"
#include "common/store/stirred.h"
#include "common/store/view.h"
#include "supervisor/store/record.h"

struct LtrReported {
    GHashTable *files; /* Test file's id -> Shown */
    int64_t mark; /* Fresh files that were not stirred since then are as shown, and vouched for. */
};

typedef struct {
    LtrDigest file;
    LtrResult *result;
} Shown;

static void shown_free(void *data)
{
    Shown *shown = data;
    wire_unref(shown->result);
    g_free(shown);
}

static void remember(LtrReported *reported, const LtrTestFile *file, const LtrResult *result)
{
    Shown *shown = g_memdup2(&(Shown){file->id, wire_ref(result)}, sizeof *shown);
    g_hash_table_replace(reported->files, &shown->file, shown);
}

LtrReported *reported_new(LtrLedger *ledger)
{
    LtrReported *reported = g_new0(LtrReported, 1);
    reported->files = digest_table_new(shown_free);
    EACH (LtrTestFile, file, ledger->files)
        if (ledger_result(ledger, file, 0) != NULL)
            remember(reported, file, ledger_result(ledger, file, 0));
    return reported;
}

void reported_free(LtrReported *reported)
{
    g_hash_table_unref(reported->files);
    g_free(reported);
}

static GHashTable *keys_of(const GPtrArray *failures)
{
    GHashTable *keys = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const LtrFailureSummary, failure, failures)
        g_hash_table_add(keys, (char *)view_failure_key(failure));
    return keys;
}

static void add_failures(LtrBatch *summary, const LtrFileResult *file, const LtrResult *before)
{
    g_autoptr(GPtrArray) old = wire_list_new();
    if (before != NULL)
        view_failures(before->file, old);
    g_autoptr(GHashTable) old_keys = keys_of(old);
    guint first = summary->failures->len;
    view_failures(file, summary->failures);
    for (guint i = first; i < summary->failures->len; i++) {
        LtrFailureSummary *failure = summary->failures->pdata[i];
        failure->new = !g_hash_table_contains(old_keys, view_failure_key(failure));
    }
    EACH (const LtrFailureSummary, failure, old)
        if (view_has_passed(file, failure))
            g_ptr_array_add(summary->fixed, wire_ref(failure));
}

/* A file that ran only because it might use a named source counts if it turned out to. */
static bool counts_for_request(const LtrRound *batch, const LtrTask *task)
{
    if (task == NULL ||
        (task->partial != NULL && task->partial->tests->len == 0 && !view_is_red(task->partial)))
        return false;
    if (task->selected != LTR_SELECTED_MAYBE || task->partial != NULL)
        return true;
    const LtrVerdict *verdict = fresh_verdict(batch->context->ledger, task->file);
    if (verdict->freshness != LTR_FRESH || verdict->result->file->errors->len > 0)
        return true;
    /* A branch can also change what no trace names, such as the CI job's own Node. */
    if (batch->scope->changes != NULL && batch->request->ci && task->runs > 0)
        return true;
    return scope_concerns(batch->scope, verdict->result);
}

/* Returns false if the file is left without a verdict. Without `failed`, it changes nothing. */
static bool add_file(LtrRound *batch, LtrReported *reported, LtrTestFile *file, LtrBatch *summary,
                     GPtrArray *failed)
{
    const LtrTask *task = g_hash_table_lookup(batch->tasks, file);
    const LtrVerdict *verdict = fresh_verdict(batch->context->ledger, file);
    if (failed != NULL && (batch->scope == NULL || scope_owns(batch->scope, file)))
        record_vouch(batch->context->ledger, file,
                     verdict->freshness == LTR_FRESH ? verdict->result : NULL);
    const Shown *shown = g_hash_table_lookup(reported->files, &file->id);
    const LtrResult *before = shown != NULL ? shown->result : NULL;
    bool ran = task != NULL && task->runs > 0;
    bool partial = task != NULL && task->partial != NULL;
    if (ran && (!partial || counts_for_request(batch, task)))
        g_ptr_array_add(summary->ran, g_strdup(file->path));
    if (batch->request != NULL && !counts_for_request(batch, task))
        return true;
    if (!partial && verdict->freshness != LTR_FRESH) {
        summary->totals->stale += !view_is_aside(batch->context->ledger, file);
        if (!ran || verdict->result == NULL || !view_is_red(verdict->result->file))
            return task != NULL && task->left_stale;
    }
    summary->reused += !ran;
    if (batch->request == NULL && !ran && verdict->result == before)
        return true;

    const LtrFileResult *result = partial ? task->partial : verdict->result->file;
    view_count(result, summary->totals);
    if (result->status == LTR_FILE_STATUS_ERRORED)
        summary->status = LTR_BATCH_STATUS_ERRORED;
    summary->snapshots->unwritten += result->snapshots->unwritten;
    add_failures(summary, result, before);
    if (failed == NULL)
        return true;
    if (view_is_red(result))
        g_ptr_array_add(failed, wire_ref(result));
    if (!partial && !batch->cancelled) {
        remember(reported, file, verdict->result);
        record_promote(batch->context->ledger, file, verdict->result);
    }
    return true;
}

static LtrBatch *summarize(LtrRound *batch, LtrReported *reported, const char *part,
                           GPtrArray *failed)
{
    LtrLedger *ledger = batch->context->ledger;
    LtrBatch *summary = ltr_batch_new();
    summary->id = g_strdup(batch->id);
    bool complete = true;
    bool live = batch->request == NULL && part == NULL;
    g_autoptr(GPtrArray) files = stirred_since(ledger, live ? reported->mark : 0);
    summary->reused = ledger->files->len - files->len;
    EACH (LtrTestFile, file, files)
        if (part_has_file(part, file))
            complete &= add_file(batch, reported, file, summary, failed);
    if (live && !batch->cancelled)
        reported->mark = ledger->stirs;

    bool errored =
        summary->status == LTR_BATCH_STATUS_ERRORED || ledger->workspace->projects->len == 0;
    EACH (const LtrProject, project, ledger->workspace->projects) {
        const LtrCrew *crew = roster_crew(batch->roster, project->name);
        if (!part_has_project(part, project) || !batch_involves(batch, crew))
            continue;
        errored |= crew->errored;
        view_project_failure(ledger, project, summary->failures);
    }
    view_sort_failures(summary->failures);
    bool red = summary->failures->len > 0;
    summary->status = errored                                   ? LTR_BATCH_STATUS_ERRORED
                      : batch->cancelled || (!complete && !red) ? LTR_BATCH_STATUS_CANCELLED
                      : red                                     ? LTR_BATCH_STATUS_FAILED
                      : summary->ran->len > 0                   ? LTR_BATCH_STATUS_PASSED
                                                                : LTR_BATCH_STATUS_SKIPPED;
    summary->workspace = view_workspace_status(ledger, NULL);
    summary->snapshots->written = batch->snapshots_written;
    g_ptr_array_extend_and_steal(summary->unmatched, batch_unmatched(batch));
    summary->duration_ms = batch->timing->time->total_ms = clock_ms() - batch->started_ms;
    wire_set(&summary->timing, wire_ref(batch->timing));
    return summary;
}

LtrBatch *summary_of_batch(LtrRound *batch, LtrReported *reported, GPtrArray *failed)
{
    return summarize(batch, reported, NULL, failed);
}

LtrBatch *summary_of_part(LtrRound *batch, LtrReported *reported, const char *name)
{
    return summarize(batch, reported, name, NULL);
}
