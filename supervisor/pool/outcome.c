#include "supervisor/pool/outcome.h"

#include "common/paths.h"
#include "common/store/view.h"
#include "supervisor/pool/failures.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/scanner.h"

static LtrFailure *describe_abrupt_end(const LtrWork *job)
{
    const char *path = job->file->path;
    const char *when = job->result->tests->len == 0 ? "while it was loading"
                       : job->current != NULL       ? "in this test"
                                                    : "outside its tests";
    int64_t limit_ms = job_hang_limit_ms(job);
    if (job->end == LTR_JOB_HUNG)
        return failure_new("%s hangs %s: it was stopped after %g s without progress. Look for an "
                           "endless loop%s",
                           path, when, (double)limit_ms / 1000,
                           limit_ms < job->crew->context->config->hang_limit_ms
                               ? ""
                               : ", or raise hangLimitMs in " LTR_CONFIG_NAME);
    g_autofree char *end = child_describe_end(job->worker->child);
    return failure_new("%s crashed %s: its worker %s", path, when, end);
}

static void add_errors(LtrWork *job)
{
    LtrChild *child = job->worker->child;
    if (job->end != LTR_JOB_DONE) {
        if (job->current != NULL)
            job->current->status = LTR_TEST_STATUS_FAILED;
        g_ptr_array_add(job->current != NULL ? job->current->errors : job->result->errors,
                        describe_abrupt_end(job));
        return;
    }
    EACH (LtrFailure, failure, job->done->errors) {
        failure_relativize(job->crew->context->root, failure);
        g_ptr_array_add(job->result->errors, wire_ref(failure));
    }
    wire_set(&job->result->snapshots, wire_ref(job->done->snapshots));
    wire_set(&job->result->late, wire_ref(job->done->late));
    child_read_output(child);
    if (child->output->len > 0)
        g_ptr_array_add(job->result->output, wire_copy(LTR_OUTPUT(.level = LTR_OUTPUT_LEVEL_STDERR,
                                                                  .text = child->output->str)));
    g_string_truncate(child->output, 0);
}

static void complete_result(LtrWork *job, LtrTotals *totals)
{
    LtrFileResult *result = job->result;
    double now = clock_ms();
    LtrTiming *timing = job->timing;
    timing->total_ms = result->duration_ms = now - job->started_ms;
    if (job->first_test_ms == 0)
        timing->start_ms = timing->total_ms - timing->transform_ms;
    timing->tests_ms = MAX(timing->total_ms - timing->start_ms - timing->transform_ms, 0);
    if (job->cancelled)
        return;

    add_errors(job);
    for (int64_t i = 0; job->options.tape != NULL && i < result->tests->len; i++)
        if (!g_hash_table_contains(job->left_out, result->tests->pdata[i]))
            g_array_append_val(job->options.tape->index->tests, i);
    for (guint i = result->tests->len; i-- > 0;)
        if (g_hash_table_contains(job->left_out, result->tests->pdata[i]))
            g_ptr_array_remove_index(result->tests, i);
    view_count(result, totals);
    result->batch = g_strdup(job->options.batch);
    result->status = result->errors->len > 0 || totals->failed > 0 ? LTR_FILE_STATUS_FAILED
                     : totals->passed > 0                          ? LTR_FILE_STATUS_PASSED
                                                                   : LTR_FILE_STATUS_SKIPPED;
    if (job->done != NULL && job->done->errored)
        result->status = LTR_FILE_STATUS_ERRORED;
    if (view_is_red(result) && job->first_failure_ms == 0)
        job->first_failure_ms = now;
}

static void merge_probes(GHashTable *probes, const LtrDone *done)
{
    EACH (const LtrTestHits, test, done->hits) {
        EACH (LtrHits, hits, test->hits) {
            gsize size = 0;
            const uint8_t *bits = g_bytes_get_data(hits->probes, &size);
            GByteArray *merged = g_hash_table_lookup(probes, &hits->module);
            if (merged == NULL) {
                merged = g_byte_array_new();
                g_hash_table_insert(probes, g_memdup2(&hits->module, sizeof hits->module), merged);
            }
            guint shared = MIN(merged->len, (guint)size);
            for (guint i = 0; i < shared; i++)
                merged->data[i] |= bits[i];
            g_byte_array_append(merged, bits + shared, (guint)size - shared);
        }
    }
}

/* A stack names lines, which any edit of those files may move. */
static void witness_frames(LtrWitness *witness, const GPtrArray *errors, LtrWrites *writes)
{
    EACH (const LtrFailure, failure, errors)
        EACH (const LtrFrame, frame, failure->frames)
            if (!writes_own(writes, frame->path))
                witness_add(witness, LTR_INPUT_KIND_FILE, frame->path);
}

/* For the packages that only a child has loaded. An install need not change a lockfile. */
static void witness_installs(LtrWitness *witness, const char *folder)
{
    g_autofree char *packages = path_join(folder, "node_modules");
    for (const char *const *name = scanner_install_marks(); *name != NULL; name++) {
        g_autofree char *mark = path_join(packages, *name);
        witness_add(witness, LTR_INPUT_KIND_FILE, mark);
    }
}

static void seal_shared(LtrWork *job)
{
    witness_void_changed(job->shared, writes_own, job->writes);
    g_autoptr(LtrWitness) copy = witness_branch(job->shared);
    witness_inherit(copy, job->shared);
    job->stands_on[G_N_ELEMENTS(job->stands_on) - 1] = witness_trace(copy, NULL, 0);
    job->shares_more = false;
}

static LtrDigest trace_of(LtrWork *job)
{
    witness_frames(job->witness, job->result->errors, job->writes);
    EACH (const LtrTestResult, test, job->result->tests)
        witness_frames(job->witness, test->errors, job->writes);
    if (job->opaque != NULL) {
        if (job->within != NULL)
            witness_add(job->witness, LTR_INPUT_KIND_CONTENTS, job->within);
        else
            witness_add(job->witness, LTR_INPUT_KIND_WORKSPACE, "");
        witness_add(job->witness, LTR_INPUT_KIND_ENV, "*");
        witness_installs(job->witness, ".");
        witness_installs(job->witness, job->crew->launch->root);
    }
    witness_void_changed(job->witness, writes_own, job->writes);
    if (job->shares_more)
        seal_shared(job);
    return witness_trace(job->witness, job->stands_on, G_N_ELEMENTS(job->stands_on));
}

static void store_result(LtrWork *job, const GPtrArray *outputs)
{
    LtrLedger *ledger = job->crew->context->ledger;
    if (job->done != NULL)
        merge_probes(job->probes, job->done);
    g_autoptr(LtrResult) result = ltr_result_new();
    wire_set(&result->file, wire_ref(job->result));
    wire_set(&result->timing, wire_ref(job->timing));
    result->setup = job->setup;
    result->trace = job->trace = trace_of(job);
    result->uses = job_pack_uses(job, job->done != NULL ? job->probes : NULL);
    EACH (const char, reason, job->options.reasons)
        g_ptr_array_add(result->reasons, g_strdup(reason));
    EACH (const LtrWrittenFile, output, outputs)
        g_ptr_array_add(result->outputs, wire_ref(output));
    EACH (const char, step, job->steps)
        g_ptr_array_add(result->start, g_strdup(step));
    result->effects = job->effects;
    result->opaque = g_strdup(job->opaque);
    result->within = g_strdup(job->within);

    g_autoptr(LtrResultHits) hits = ltr_result_hits_new();
    EACH (const LtrTestHits, test, job->done != NULL ? job->done->hits : NULL)
        g_ptr_array_add(hits->tests, wire_ref(test));
    record_result(ledger, job->file, result, hits);
    LtrNursery *nursery = g_hash_table_lookup(job->crew->nurseries, job->file->group);
    if (nursery != NULL)
        nursery_learn(nursery, result->trace);
}

bool outcome_settle(LtrWork *job)
{
    g_autoptr(LtrTotals) totals = ltr_totals_new();
    complete_result(job, totals);
    const LtrFileResult *result = job->result;
    bool provisional = job_is_provisional(job, view_is_red(result));
    job_emit(job, LTR_RUN_FINISHED(.batch = job->options.batch, .path = result->path,
                                   .project = result->project, .provisional = provisional,
                                   .status = result->status, .totals = totals,
                                   .duration_ms = result->duration_ms, .errors = result->errors,
                                   .output = result->output));

    const LtrResult *last = ledger_result(job->crew->context->ledger, job->file, 0);
    g_autoptr(GPtrArray) outputs = wire_list_new();
    if (job->opaque != NULL)
        writes_claim_unseen(job->writes, last != NULL ? last->outputs : NULL, outputs);
    else if (job->end != LTR_JOB_DONE)
        job->opaque = g_strdup("it ended before it could report what it had read");
    /* A run that rewrote snapshots passed only because it did. */
    bool whole = !provisional && g_hash_table_size(job->left_out) == 0 &&
                 result->snapshots->written == 0 && !job->follows_partial &&
                 job->options.tape == NULL;
    if (!job->cancelled && whole)
        store_result(job, outputs);
    return !job->cancelled && whole;
}
