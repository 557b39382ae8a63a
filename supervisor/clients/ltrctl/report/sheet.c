#include "supervisor/clients/ltrctl/report/sheet.h"

#include "common/store/view.h"
#include "supervisor/clients/ltrctl/view/text.h"

enum { MOST_SLOWEST = 10 };

static void add_error(LtrFileResult *file, const char *message)
{
    g_ptr_array_add(file->errors, wire_copy(LTR_FAILURE(.message = message)));
}

static LtrFileResult *without_result(const LtrFileResult *file)
{
    LtrFileResult *missing = wire_copy(
        LTR_FILE_RESULT(.path = file->path, .project = file->project, .group = file->group));
    add_error(missing, "This file has no result for these sources.");
    return missing;
}

static LtrFileResult *reported_file(const LtrFileResult *file)
{
    if (!file->fresh)
        return without_result(file);
    LtrFileResult *copy = view_with_tests(file, file->tests);
    g_autoptr(GPtrArray) failures = wire_list_new();
    view_failures(file, failures);
    /* What fails a plain run though the file is green, such as an obsolete snapshot. */
    if (!view_is_red(file) && failures->len > 0) {
        add_error(copy, ((LtrFailureSummary *)failures->pdata[0])->message);
        copy->status = LTR_FILE_STATUS_FAILED;
    }
    return copy;
}

static void add_problem(LtrSheet *sheet, const LtrFailureSummary *problem)
{
    LtrFileResult *file = wire_copy(
        LTR_FILE_RESULT(.path = problem->path, .status = LTR_FILE_STATUS_FAILED, .fresh = true));
    add_error(file, problem->message);
    g_ptr_array_add(sheet->files, file);
}

static int compare_slowest(gconstpointer a, gconstpointer b)
{
    double first = (*(LtrTimed *const *)a)->test->duration_ms;
    double second = (*(LtrTimed *const *)b)->test->duration_ms;
    return (first < second) - (first > second);
}

static void find_slowest(LtrSheet *sheet)
{
    EACH (const LtrFileResult, file, sheet->files)
        EACH (const LtrTestResult, test, file->tests)
            if (test->status < LTR_TEST_STATUS_SKIPPED)
                g_ptr_array_add(sheet->slowest,
                                g_memdup2(&(LtrTimed){file->path, test}, sizeof(LtrTimed)));
    g_ptr_array_sort(sheet->slowest, compare_slowest);
    g_ptr_array_set_size(sheet->slowest, (gint)MIN(sheet->slowest->len, MOST_SLOWEST));
}

static void find_failures(LtrSheet *sheet)
{
    EACH (const LtrFileResult, file, sheet->files)
        if (file->fresh)
            failure_collect(file, sheet->failures);
    bool red = sheet->failures->len > 0;
    EACH (const LtrFileResult, file, sheet->files)
        if (!file->fresh)
            failure_collect(file, sheet->failures);
    sheet->status = red                        ? LTR_WORKSPACE_STATUS_FAILED
                    : sheet->totals->stale > 0 ? LTR_WORKSPACE_STATUS_STALE
                    : sheet->totals->files > 0 ? LTR_WORKSPACE_STATUS_PASSED
                                               : LTR_WORKSPACE_STATUS_EMPTY;
}

LtrSheet *sheet_new(const char *root, const LtrReport *report)
{
    LtrSheet *sheet = g_new(LtrSheet, 1);
    *sheet = (LtrSheet){.root = root,
                        .coverage = report->coverage,
                        .files = wire_list_new(),
                        .failures = g_ptr_array_new_with_free_func(g_free),
                        .slowest = g_ptr_array_new_with_free_func(g_free),
                        .totals = ltr_totals_new()};
    EACH (const LtrFailureSummary, problem, report->results->problems)
        add_problem(sheet, problem);
    EACH (const LtrFileResult, stored, report->results->files) {
        LtrFileResult *file = reported_file(stored);
        g_ptr_array_add(sheet->files, file);
        view_count(file, sheet->totals);
        sheet->totals->stale += !file->fresh;
        sheet->duration_ms += file->duration_ms;
    }
    find_failures(sheet);
    find_slowest(sheet);
    return sheet;
}

void sheet_free(LtrSheet *sheet)
{
    g_ptr_array_unref(sheet->failures);
    g_ptr_array_unref(sheet->slowest);
    g_ptr_array_unref(sheet->files);
    wire_unref(sheet->totals);
    g_free(sheet);
}

char *sheet_headline(const LtrSheet *sheet)
{
    const LtrTotals *totals = sheet->totals;
    int64_t errors = sheet->failures->len - totals->failed - totals->stale;
    GString *line = g_string_new(NULL);
    if (totals->failed > 0)
        g_string_append_printf(line, "%d failed, ", (int)totals->failed);
    g_string_append_printf(line, "%d passed", (int)totals->passed);
    if (totals->skipped > 0)
        g_string_append_printf(line, ", %d skipped", (int)totals->skipped);
    if (errors > 0)
        g_string_append_printf(line, ", %s outside tests", text_count(errors, "error").text);
    if (totals->stale > 0)
        g_string_append_printf(line, ", %s without a result",
                               text_count(totals->stale, "file").text);
    return g_string_free(line, FALSE);
}

char *sheet_details(const LtrSheet *sheet, const LtrFailed *failed, LtrColoring coloring)
{
    g_autoptr(LtrScreen) screen = screen_new_text(coloring);
    failure_show_details(screen, sheet->root, failed);
    g_autofree char *text = screen_take_text(screen);
    g_autoptr(GRegex) indent = g_regex_new("^(<span[^>]*>)?   ", G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace(indent, text, -1, 0, "\\1", 0, NULL);
}
