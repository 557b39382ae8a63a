/* job_report.c: what a worker says of its tests, into the job's result and out to the clients. */
#include "supervisor/pool/job.h"

#include "common/paths.h"
#include "common/syntax/outline.h"
#include "supervisor/pool/failures.h"
#include "supervisor/pool/patch.h"
#include "supervisor/pool/start.h"
#include "supervisor/server/server.h"
#include "supervisor/store/outlines.h"

int64_t job_hang_limit_ms(const LtrWork *job)
{
    const LtrTape *tape = job->options.tape;
    return tape != NULL ? tape->hang_limit_ms : job->crew->context->config->hang_limit_ms;
}

void job_emit(const LtrWork *job, void *event)
{
    if (job->options.tape == NULL)
        server_emit(job->crew->context->server, event);
}

static LtrTestResult *test_at(const LtrWork *job, int64_t index)
{
    const GPtrArray *tests = job->result->tests;
    return index >= 0 && index < tests->len ? tests->pdata[index] : NULL;
}

static bool is_wanted(const LtrWork *job, const LtrTestResult *test)
{
    if (job->options.only != NULL)
        return g_hash_table_contains(job->options.only, test->id);
    return job->options.selection == NULL ||
           selection_has_test(job->options.selection, job->file->path, test);
}

/* The wanted tests of the file's last run. One that a test defines runs only with that test. */
static GPtrArray *wanted_before(const LtrWork *job)
{
    GPtrArray *wanted = g_ptr_array_new();
    const LtrResult *last = ledger_result(job->crew->context->ledger, job->file, 0);
    bool filters = job->options.only != NULL || job->options.selection != NULL;
    EACH (LtrTestResult, test, filters && last != NULL ? last->file->tests : NULL)
        if (test->titles->len > 1 && is_wanted(job, test))
            g_ptr_array_add(wanted, test);
    return wanted;
}

static bool has_defined_any(const LtrTestResult *test, const GPtrArray *others)
{
    EACH (const LtrTestResult, other, others)
        if (other->titles->len > test->titles->len &&
            start_begins_with(other->titles, test->titles))
            return true;
    return false;
}

void job_select_tests(LtrWork *job)
{
    job->awaits_select = false;
    g_autoptr(LtrSelect) select = ltr_select_new();
    g_autoptr(GPtrArray) earlier = NULL;
    for (; job->offered < job->result->tests->len; job->offered++) {
        int64_t i = job->offered;
        const LtrTestResult *test = test_at(job, i);
        bool wanted = g_hash_table_contains(job->nested, test) || is_wanted(job, test);
        if (!wanted && earlier == NULL)
            earlier = wanted_before(job);
        if (wanted || has_defined_any(test, earlier))
            g_array_append_val(select->tests, i);
        else
            g_hash_table_add(job->left_out, test_at(job, i));
    }
    EACH (const LtrPatch, patch, patch_list(job))
        g_ptr_array_add(select->patches, wire_ref(patch));
    peer_send(job->worker->child->peer, select);
}

static void take_collected(LtrWork *job, const LtrCollected *collected)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    bool has_lines = true;
    EACH (LtrCollectedTest, found, collected->tests) {
        LtrTestResult *test = ltr_test_result_new();
        g_ptr_array_extend_and_steal(test->titles, g_steal_pointer(&found->titles));
        test->id = test_ids_next(job->ids, test->titles);
        test->line = found->line;
        test->status = LTR_TEST_STATUS_SKIPPED;
        g_ptr_array_add(job->result->tests, test);
        g_ptr_array_add(added, test);
        has_lines &= test->line != 0;
        if (found->nested)
            g_hash_table_add(job->nested, test);
    }
    if (!has_lines) {
        g_autoptr(LtrOutline) outline = outlines_get(job->crew->context->outlines, job->file->path);
        outline_locate(outline, added);
    }
    job->awaits_select = job->filtered;
    if (job->options.barrier != NULL)
        job_hold(job);
    else if (job->filtered)
        job_select_tests(job);
}

static void take_began(LtrWork *job, const LtrTestBegan *began)
{
    job->current = test_at(job, began->test);
    if (job->first_test_ms > 0)
        return;
    job->first_test_ms = clock_ms();
    job->timing->start_ms = job->first_test_ms - job->started_ms - job->timing->transform_ms;
}

static void take_ended(LtrWork *job, const LtrTestEnded *ended)
{
    const LtrContext *context = job->crew->context;
    LtrTestResult *test = test_at(job, ended->test);
    if (test == NULL)
        return;
    if (job->current == test)
        job->current = NULL;
    test->status = ended->status;
    test->duration_ms = ended->duration_ms;
    EACH (LtrFailure, failure, ended->errors) {
        failure_relativize(context->root, failure);
        patch_place_frames(job, failure);
        g_ptr_array_add(test->errors, wire_ref(failure));
    }
    if (job->cancelled || g_hash_table_contains(job->left_out, test))
        return;
    if (test->status == LTR_TEST_STATUS_FAILED && job->first_failure_ms == 0)
        job->first_failure_ms = clock_ms();
    job_emit(job, LTR_TEST_FINISHED(.batch = job->options.batch, .path = job->file->path,
                                    .id = test->id, .titles = test->titles, .line = test->line,
                                    .status = test->status, .duration_ms = test->duration_ms,
                                    .provisional = job_is_provisional(
                                        job, test->status == LTR_TEST_STATUS_FAILED),
                                    .errors = test->errors, .output = test->output));
}

/* The result does not depend on that line, so it says which text of the file the line is in. */
static void place_output(const LtrWork *job, LtrOutput *output)
{
    const LtrContext *context = job->crew->context;
    g_autofree char *path = path_relative(context->root, output->at->path);
    if (path_is_outside(path) || job->patching != NULL) {
        wire_set(&output->at, NULL);
        return;
    }
    wire_set_string(&output->at->path, path);
    LtrFact *file = ledger_fact(context->ledger, LTR_INPUT_KIND_FILE, path);
    output->content = (int64_t)ledger_digest(context->ledger, file).high;
}

void job_take_report(LtrWork *job, void *message)
{
    switch (wire_tag(message)) {
    case LTR_TAG_COLLECTED:
        take_collected(job, message);
        break;
    case LTR_TAG_TEST_BEGAN:
        take_began(job, message);
        break;
    case LTR_TAG_TEST_ENDED:
        take_ended(job, message);
        break;
    default: {
        const LtrPrinted *printed = message;
        LtrTestResult *test = test_at(job, printed->test);
        if (printed->output->at != NULL)
            place_output(job, printed->output);
        g_ptr_array_add(test != NULL ? test->output : job->result->output,
                        wire_ref(printed->output));
        if (job->options.tape != NULL)
            tape_take_output(job->options.tape, printed);
    }
    }
}
