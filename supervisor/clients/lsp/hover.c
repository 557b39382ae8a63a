/* hover.c: the tests that cover a line, and the branches on it that none of them took. */
#include "supervisor/clients/lsp/errand.h"

#include "common/paths.h"
#include "supervisor/clients/lsp/excerpt.h"
#include "supervisor/clients/ltrctl/view/coverage.h"
#include "supervisor/clients/ltrctl/view/text.h"

#include <string.h>

/* Editors show a hover when all their servers have answered. */
enum { PATIENCE_MS = 3000, MOST_TESTS = 15 };

static void append_text(const LtrEditor *editor, GString *page, const char *text)
{
    g_autofree char *line = excerpt_line(text);
    for (const char *at = line; *at != '\0'; at++) {
        if (editor->wishes.markdown && strchr("\\`*_[]<>&~|$:@!#", *at) != NULL)
            g_string_append_c(page, '\\');
        g_string_append_c(page, *at);
    }
}

static bool has_failed(const LtrEditor *editor, const LtrCoveringTest *covering)
{
    const LtrTracked *file = g_hash_table_lookup(editor->model->files, covering->path);
    EACH (const LtrTestResult, test, file != NULL ? file->saved->result->tests : NULL)
        if (g_strcmp0(test->id, covering->id) == 0)
            return test->status == LTR_TEST_STATUS_FAILED;
    return false;
}

static void append_test(const LtrEditor *editor, GString *page, const LtrCoveringTest *test,
                        bool failed)
{
    g_string_append(page, test->id == NULL ? "\n- " : failed ? "\n- × " : "\n- ✓ ");
    append_text(editor, page, test->path);
    EACH (const char, title, test->titles) {
        g_string_append(page, " › ");
        append_text(editor, page, title);
    }
}

/* Failed ones first. The files that ran it outside their tests show only if no test did. */
static void append_tests(const LtrEditor *editor, GString *page, const GPtrArray *tests)
{
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    guint failed = 0;
    EACH (LtrCoveringTest, test, tests)
        if (test->id != NULL)
            g_ptr_array_insert(ordered, has_failed(editor, test) ? (gint)failed++ : -1, test);
    if (ordered->len > 0) {
        g_string_append_printf(page, "Covered by %s:\n", text_count(ordered->len, "test").text);
    } else {
        g_string_append(page, "Runs outside any test, in:\n");
        g_ptr_array_extend(ordered, (GPtrArray *)tests, NULL, NULL);
    }
    for (guint i = 0; i < MIN(ordered->len, MOST_TESTS); i++)
        append_test(editor, page, ordered->pdata[i], i < failed);
    if (ordered->len > MOST_TESTS)
        g_string_append_printf(page, "\n- and %u more", ordered->len - MOST_TESTS);
}

static void append_missed_arms(const LtrEditor *editor, GString *page, const LtrFileCoverage *file,
                               int64_t line)
{
    const char *heading = "\n\nBranches never taken:\n";
    EACH (const LtrCoveredArm, arm, file->detail != NULL ? file->detail->arms : NULL) {
        if (arm->covered || (arm->line != line && arm->branch_line != line))
            continue;
        g_autoptr(LtrRevision) saved = revision_ref(documents_saved(editor->documents, file->path));
        LtrPosition at = revision_from_code(saved, arm->line, arm->column);
        revision_move(saved, documents_shown(editor->documents, file->path), &at);
        g_string_append_printf(page, "%s\n- ", heading);
        append_text(editor, page, coverage_describe_arm(arm));
        g_string_append_printf(page, ", at line %d, column %d", at.line, at.column + 1);
        heading = "";
    }
}

static bool ask(LtrErrand *errand, GError **error)
{
    /* A file that coverage does not count is refused, and has no hover. */
    errand->reply = errand_ask_service(errand, wait_deadline(PATIENCE_MS), NULL);
    return true;
}

static void describe(LtrEditor *editor, LtrErrand *errand)
{
    const LtrCoverage *coverage =
        errand->reply ? ((LtrCoverageReply *)errand->reply)->coverage : NULL;
    if (coverage == NULL || coverage->line == NULL)
        return;
    g_autoptr(GString) page = g_string_new(NULL);
    if (coverage->line->covered)
        append_tests(editor, page, coverage->line->tests);
    else
        g_string_append(page, "No test covers this line.");
    EACH (const LtrFileCoverage, file, coverage->files) {
        append_missed_arms(editor, page, file, coverage->line->line);
        if (file->stale)
            g_string_append(page,
                            "\n\nSome of this file's tests have not run since the last edit.");
    }
    const char *kind = editor->wishes.markdown ? "markdown" : "plaintext";
    errand->answer = RPC_OBJECT(
        {"contents", RPC_OBJECT({"kind", rpc_string(kind)}, {"value", rpc_string(page->str)})});
}

/* The line on disk that the request is about, or 0 if it is not there. */
static int64_t saved_line(const LtrEditor *editor, const LtrDocument *document,
                          const LtrRpcMessage *request)
{
    LtrPosition at = position_from_json(json_member(request->params, "position", json_type_object));
    LtrRevision *saved = documents_saved(editor->documents, document->path);
    return revision_move(document->revision, saved, &at) ? revision_code_line(saved, at.line) : 0;
}

void hover_answer(LtrEditor *editor, const LtrRpcMessage *request)
{
    static const LtrErrandKind HOVER = {.work = ask, .finish = describe};
    const LtrDocument *document = documents_find(editor->documents, request->params);
    bool is_source = document != NULL && !path_is_in_package(document->path) &&
                     !g_hash_table_contains(editor->model->files, document->path);
    int64_t line = is_source ? saved_line(editor, document, request) : 0;
    if (line == 0) {
        rpc_respond(&editor->rpc, request, NULL);
        return;
    }
    g_autoptr(LtrGetCoverage) question = ltr_get_coverage_new();
    LtrScope *scope = question->query->scope;
    wire_set_string(&scope->cwd, editor->cli->root);
    g_ptr_array_add(scope->targets, g_strdup_printf("%s:%" G_GINT64_FORMAT, document->path, line));
    errand_begin(editor, &HOVER, request, question);
}
