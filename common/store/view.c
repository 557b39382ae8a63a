#include "common/store/view.h"

#include "common/store/fresh.h"
#include "common/store/part.h"
#include "common/store/stirred.h"
#include "common/store/sums.h"

enum { STATUS_FAILURES = 20, SUMMARY_CHARACTERS = 500 };

bool view_is_red(const LtrFileResult *file)
{
    return file->status == LTR_FILE_STATUS_FAILED || file->status == LTR_FILE_STATUS_ERRORED;
}

/* These fail a plain run, and not the file. */
static bool has_side_failure(const LtrFileResult *file)
{
    return file->snapshots->obsolete > 0 || file->late != NULL;
}

bool view_has_failures(const LtrFileResult *file)
{
    return view_is_red(file) || has_side_failure(file);
}

void view_count(const LtrFileResult *file, LtrTotals *totals)
{
    totals->files++;
    totals->tests += file->tests->len;
    EACH (const LtrTestResult, test, file->tests) {
        totals->passed += test->status == LTR_TEST_STATUS_PASSED;
        totals->failed += test->status == LTR_TEST_STATUS_FAILED;
        totals->skipped += test->status >= LTR_TEST_STATUS_SKIPPED;
    }
}

static LtrFailureSummary *summarize(const char *path, const LtrFailure *failure)
{
    LtrFailureSummary *summary = ltr_failure_summary_new();
    summary->path = g_strdup(path);
    g_autofree char *message = g_utf8_make_valid(failure != NULL ? failure->message : "", -1);
    if (g_utf8_strlen(message, -1) > SUMMARY_CHARACTERS) {
        *g_utf8_offset_to_pointer(message, SUMMARY_CHARACTERS) = '\0';
        summary->message = g_strconcat(message, "…", NULL);
    } else {
        summary->message = g_steal_pointer(&message);
    }
    EACH (const LtrFrame, frame, failure != NULL ? failure->frames : NULL)
        if (summary->line == 0 && g_str_equal(frame->path, path))
            summary->line = frame->line;
    return summary;
}

static const LtrFailure *first_of(const GPtrArray *errors)
{
    return errors->len > 0 ? errors->pdata[0] : NULL;
}

void view_failures(const LtrFileResult *file, GPtrArray *failures)
{
    if (!view_is_red(file) && file->snapshots->obsolete > 0) {
        g_autofree char *message = g_strdup_printf(
            "%" G_GINT64_FORMAT
            " obsolete snapshot(s) fail a plain run; `ltrctl run -u %s` removes them",
            file->snapshots->obsolete, file->path);
        g_ptr_array_add(failures, summarize(file->path, LTR_FAILURE(.message = message)));
    }
    if (file->late != NULL && file->errors->len == 0)
        g_ptr_array_add(failures, summarize(file->path, file->late));
    if (!view_is_red(file))
        return;
    if (file->errors->len > 0)
        g_ptr_array_add(failures, summarize(file->path, first_of(file->errors)));
    EACH (const LtrTestResult, test, file->tests) {
        if (test->status != LTR_TEST_STATUS_FAILED)
            continue;
        LtrFailureSummary *summary = summarize(file->path, first_of(test->errors));
        summary->id = g_strdup(test->id);
        EACH (const char, title, test->titles)
            g_ptr_array_add(summary->titles, g_strdup(title));
        if (summary->line == 0)
            summary->line = test->line;
        g_ptr_array_add(failures, summary);
    }
}

static const LtrFailure *project_error(LtrLedger *ledger, const LtrProject *project)
{
    return project->error != NULL && fresh_trace_holds(ledger, project->trace) ? project->error
                                                                               : NULL;
}

static const LtrFailure *project_failure(LtrLedger *ledger, const LtrProject *project)
{
    if (project->strays != NULL && fresh_trace_holds(ledger, project->trace))
        return project->strays;
    if (project->failure != NULL && fresh_trace_holds(ledger, project->setup_trace))
        return project->failure;
    return project->enforces_coverage && fresh_trace_holds(ledger, project->shortfall_trace)
               ? project->shortfall
               : NULL;
}

void view_project_failure(LtrLedger *ledger, const LtrProject *project, GPtrArray *failures)
{
    const LtrFailure *failure = project_error(ledger, project);
    if (failure == NULL)
        failure = project_failure(ledger, project);
    if (failure != NULL)
        g_ptr_array_add(failures, summarize(project->root, failure));
}

const char *view_failure_key(const LtrFailureSummary *failure)
{
    return failure->id != NULL ? failure->id : failure->path;
}

static int compare_newness(gconstpointer a, gconstpointer b)
{
    return (*(LtrFailureSummary *const *)b)->new - (*(LtrFailureSummary *const *)a)->new;
}

void view_sort_failures(GPtrArray *failures)
{
    g_ptr_array_sort(failures, compare_newness);
}

LtrFileResult *view_with_tests(const LtrFileResult *file, const GPtrArray *tests)
{
    LtrFileResult bare = *file;
    bare.tests = NULL;
    LtrFileResult *copy = wire_copy(&bare);
    EACH (const LtrTestResult, test, tests)
        g_ptr_array_add(copy->tests, wire_ref(test));
    return copy;
}

LtrFileResult *view_file(LtrLedger *ledger, LtrTestFile *file)
{
    const LtrVerdict *verdict = fresh_verdict(ledger, file);
    LtrFileResult *shown =
        verdict->result != NULL
            ? view_with_tests(verdict->result->file, verdict->result->file->tests)
            : wire_copy(LTR_FILE_RESULT(.path = file->path, .project = file->project,
                                        .group = file->group[0] != '\0' ? file->group : NULL));
    shown->fresh = verdict->freshness == LTR_FRESH;
    const LtrFailure *error = project_error(ledger, ledger_project(ledger, file->project));
    if (!shown->fresh && error != NULL) {
        shown->status = LTR_FILE_STATUS_ERRORED;
        g_ptr_array_insert(shown->errors, 0, wire_ref(error));
    }
    return shown;
}

bool view_is_aside(LtrLedger *ledger, LtrTestFile *file)
{
    return file->on_request && ledger->has_routine_files &&
           fresh_verdict(ledger, file)->freshness != LTR_FRESH;
}

LtrWorkspaceStatus view_file_status(LtrLedger *ledger, LtrTestFile *file)
{
    const LtrVerdict *verdict = fresh_verdict(ledger, file);
    if (verdict->freshness != LTR_FRESH)
        return view_is_aside(ledger, file) ? LTR_WORKSPACE_STATUS_EMPTY
                                           : LTR_WORKSPACE_STATUS_STALE;
    if (verdict->result->file->status == LTR_FILE_STATUS_ERRORED)
        return LTR_WORKSPACE_STATUS_ERRORED;
    return view_has_failures(verdict->result->file) ? LTR_WORKSPACE_STATUS_FAILED
                                                    : LTR_WORKSPACE_STATUS_PASSED;
}

static LtrWorkspaceStatus project_status(LtrLedger *ledger, const LtrProject *project)
{
    if (project_error(ledger, project) != NULL)
        return LTR_WORKSPACE_STATUS_ERRORED;
    if (project_failure(ledger, project) != NULL)
        return LTR_WORKSPACE_STATUS_FAILED;
    bool settled =
        fresh_trace_holds(ledger, project->trace) &&
        (digest_is_none(project->setup_trace) || fresh_trace_holds(ledger, project->setup_trace)) &&
        (digest_is_none(project->prepare_trace) ||
         (!project->prepare_is_due && fresh_trace_holds(ledger, project->prepare_trace))) &&
        (!project->enforces_coverage || fresh_trace_holds(ledger, project->shortfall_trace));
    return settled ? LTR_WORKSPACE_STATUS_EMPTY : LTR_WORKSPACE_STATUS_STALE;
}

LtrWorkspaceStatus view_workspace_status(LtrLedger *ledger, const char *part)
{
    /* The statuses are declared from the best to the worst. */
    LtrWorkspaceStatus worst = fresh_trace_holds(ledger, ledger->workspace->trace)
                                   ? LTR_WORKSPACE_STATUS_EMPTY
                                   : LTR_WORKSPACE_STATUS_STALE;
    EACH (const LtrProject, project, ledger->workspace->projects) {
        if (!part_has_project(part, project))
            continue;
        LtrWorkspaceStatus status = project_status(ledger, project);
        worst = MAX(worst, status);
    }
    LtrSums sums = sums_of(ledger, part);
    for (size_t status = worst; status < G_N_ELEMENTS(sums.by_status); status++)
        if (sums.by_status[status] > 0)
            worst = (LtrWorkspaceStatus)status;
    return worst;
}

bool view_has_stale(LtrLedger *ledger, const char *part)
{
    EACH (const LtrProject, project, ledger->workspace->projects)
        if (part_has_project(part, project) &&
            project_status(ledger, project) == LTR_WORKSPACE_STATUS_STALE)
            return true;
    g_autoptr(GPtrArray) unsettled = stirred_since(ledger, ledger->stirs);
    EACH (LtrTestFile, file, unsettled)
        if (part_has_file(part, file) &&
            view_file_status(ledger, file) == LTR_WORKSPACE_STATUS_STALE)
            return true;
    return false;
}

static void add_project(LtrLedger *ledger, const LtrProject *project, LtrStatus *status)
{
    const LtrFailure *error = project_error(ledger, project);
    const LtrProjectStatus *row =
        LTR_PROJECT_STATUS(.name = project->name, .root = project->root, .runner = project->runner,
                           .version = project->version, .node = project->node,
                           .state = error != NULL ? LTR_PROJECT_STATE_ERRORED
                                                  : LTR_PROJECT_STATE_STOPPED,
                           .error = error != NULL ? error->message : NULL,
                           .left_out = project->left_out);
    g_ptr_array_add(status->projects, wire_copy(row));
    view_project_failure(ledger, project, status->failures);
}

static void mark_new_failures(const LtrBatch *last, GPtrArray *failures)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const LtrFailureSummary, failure, last->failures)
        if (failure->new)
            g_hash_table_add(keys, (char *)view_failure_key(failure));
    EACH (LtrFailureSummary, failure, failures)
        failure->new = g_hash_table_contains(keys, view_failure_key(failure));
    view_sort_failures(failures);
}

static LtrMapSize *map_size(LtrLedger *ledger)
{
    int64_t files = sums_of(ledger, NULL).with_results;
    return files > 0 ? wire_copy(LTR_MAP_SIZE(.test_files = files,
                                              .bytes = store_size_bytes(ledger->store)))
                     : NULL;
}

static void add_files(LtrLedger *ledger, const char *part, LtrStatus *status)
{
    LtrSums sums = sums_of(ledger, part);
    *status->totals =
        *LTR_TOTALS(.files = sums.files, .stale = sums.by_status[LTR_WORKSPACE_STATUS_STALE],
                    .tests = sums.tests, .passed = sums.passed, .failed = sums.failed,
                    .skipped = sums.skipped);
    status->unwritten_snapshots = sums.unwritten_snapshots;
    g_autoptr(GPtrArray) failing = stirred_in_order(ledger, ledger->failing);
    EACH (LtrTestFile, file, failing)
        if (part_has_file(part, file))
            view_failures(fresh_verdict(ledger, file)->result->file, status->failures);
}

LtrStatus *view_status(LtrLedger *ledger, const char *root, const char *part)
{
    LtrStatus *status = ltr_status_new();
    status->root = g_strdup(root);
    status->map = map_size(ledger);
    status->status = view_workspace_status(ledger, part);
    EACH (const LtrProject, project, ledger->workspace->projects)
        if (part_has_project(part, project))
            add_project(ledger, project, status);
    add_files(ledger, part, status);
    const LtrBatch *last = ledger->workspace->last_batch;
    if (last != NULL) {
        status->last_batch = wire_copy(LTR_LAST_BATCH(.id = last->id, .status = last->status));
        mark_new_failures(last, status->failures);
    }
    g_ptr_array_set_size(status->failures, (gint)MIN(status->failures->len, STATUS_FAILURES));
    return status;
}

bool view_has_passed(const LtrFileResult *file, const LtrFailureSummary *failure)
{
    EACH (const LtrTestResult, test, failure->id != NULL ? file->tests : NULL)
        if (g_str_equal(test->id, failure->id))
            return test->status == LTR_TEST_STATUS_PASSED;
    return failure->id == NULL && file->errors->len == 0 && !has_side_failure(file);
}
