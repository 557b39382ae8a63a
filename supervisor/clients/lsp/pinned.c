#include "supervisor/clients/lsp/pinned.h"

#include "common/store/view.h"

static LtrRevision *text_now(const LtrPinned *pinned, const char *path)
{
    return (pinned->unsaved ? documents_shown : documents_saved)(pinned->documents, path);
}

static void pin(const LtrPinned *pinned, const GPtrArray *errors, const GPtrArray *outputs)
{
    EACH (const LtrFailure, failure, errors)
        EACH (const LtrFrame, frame, failure->frames)
            g_hash_table_insert(pinned->texts, wire_ref(frame),
                                revision_ref(text_now(pinned, frame->path)));
    /* An edit that moves a console call need not outdate the result, as it does with a failure. */
    EACH (const LtrOutput, output, outputs) {
        LtrRevision *text = output->at != NULL ? text_now(pinned, output->at->path) : NULL;
        if (text != NULL && (pinned->unsaved || (int64_t)text->content.high == output->content))
            g_hash_table_insert(pinned->texts, wire_ref(output->at), revision_ref(text));
    }
}

static void unpin(const LtrPinned *pinned, const GPtrArray *errors, const GPtrArray *outputs)
{
    EACH (const LtrFailure, failure, errors)
        EACH (const LtrFrame, frame, failure->frames)
            g_hash_table_remove(pinned->texts, frame);
    EACH (const LtrOutput, output, outputs)
        g_hash_table_remove(pinned->texts, output->at);
}

static void pin_test_file(LtrPinned *pinned)
{
    g_clear_pointer(&pinned->text, revision_unref);
    pinned->text = revision_ref(text_now(pinned, pinned->result->path));
}

LtrPinned *pinned_new(LtrDocuments *documents, const LtrFileResult *result, bool unsaved)
{
    LtrPinned *pinned = g_new(LtrPinned, 1);
    *pinned = (LtrPinned){
        .result = view_with_tests(result, result->tests),
        .texts = g_hash_table_new_full(NULL, NULL, wire_unref, (GDestroyNotify)revision_unref),
        .documents = documents,
        .unsaved = unsaved,
    };
    if (pinned->result->tests->len > 0)
        pin_test_file(pinned);
    pin(pinned, pinned->result->errors, pinned->result->output);
    EACH (const LtrTestResult, test, result->tests)
        pin(pinned, test->errors, test->output);
    return pinned;
}

void pinned_free(LtrPinned *pinned)
{
    g_clear_pointer(&pinned->indexes, g_hash_table_unref);
    g_clear_pointer(&pinned->text, revision_unref);
    g_hash_table_unref(pinned->texts);
    wire_unref(pinned->result);
    g_free(pinned);
}

static void index_test(const LtrPinned *pinned, guint index)
{
    const LtrTestResult *test = pinned->result->tests->pdata[index];
    g_hash_table_insert(pinned->indexes, g_strdup(test->id), GUINT_TO_POINTER(index + 1));
}

void pinned_put_test(LtrPinned *pinned, const LtrTestFinished *event)
{
    GPtrArray *tests = pinned->result->tests;
    if (pinned->indexes == NULL) {
        pinned->indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < tests->len; i++)
            index_test(pinned, i);
    }
    LtrTestResult *test =
        wire_copy(LTR_TEST_RESULT(.id = event->id, .titles = event->titles, .line = event->line,
                                  .status = event->status, .duration_ms = event->duration_ms,
                                  .errors = event->errors, .output = event->output));
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(pinned->indexes, test->id));
    if (place > 0) {
        g_autoptr(LtrTestResult) replaced = tests->pdata[place - 1];
        unpin(pinned, replaced->errors, replaced->output);
        tests->pdata[place - 1] = test;
    } else {
        g_ptr_array_add(tests, test);
        index_test(pinned, tests->len - 1);
    }
    pin_test_file(pinned);
    pin(pinned, test->errors, test->output);
}

void pinned_put_end(LtrPinned *pinned, const LtrRunFinished *event)
{
    g_autoptr(LtrFileResult) before = pinned->result;
    LtrFileResult after = *before;
    after.status = event->status;
    after.fresh = true;
    after.duration_ms = event->duration_ms;
    after.errors = event->errors;
    after.output = event->output;
    bool loaded = event->totals->tests > 0 || event->errors->len == 0;
    pinned->result = view_with_tests(&after, loaded ? before->tests : NULL);
    g_clear_pointer(&pinned->indexes, g_hash_table_unref);
    unpin(pinned, before->errors, before->output);
    pin(pinned, pinned->result->errors, pinned->result->output);
}

bool pinned_place(const LtrPinned *pinned, const LtrFrame *frame, LtrPosition *position)
{
    const LtrRevision *then = g_hash_table_lookup(pinned->texts, frame);
    if (then == NULL)
        return false;
    *position = revision_from_code(then, frame->line, frame->column);
    return revision_move(then, documents_shown(pinned->documents, frame->path), position);
}

static gboolean is_in_file(void *frame, void *text, void *path)
{
    return g_str_equal(((const LtrFrame *)frame)->path, path);
}

bool pinned_refers_to(const LtrPinned *pinned, const char *path)
{
    return g_str_equal(pinned->result->path, path) ||
           g_hash_table_find(pinned->texts, is_in_file, (char *)path) != NULL;
}
