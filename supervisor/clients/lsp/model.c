#include "supervisor/clients/lsp/model.h"

#include "common/store/view.h"

static void tracked_free(void *data)
{
    LtrTracked *file = data;
    pinned_free(file->saved);
    g_clear_pointer(&file->draft, pinned_free);
    g_hash_table_unref(file->ended);
    wire_unref(file->tree);
    g_free(file->path);
    g_free(file);
}

static GHashTable *set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

LtrModel *model_new(LtrDocuments *documents)
{
    LtrModel model = {
        .documents = documents,
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, tracked_free),
        .changed = set_new(),
        .stale = set_new(),
        .unsure = set_new(),
        .uncounted = g_hash_table_new(NULL, NULL),
        .totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, wire_unref),
        .status = wire_copy(LTR_STATUS(.source = LTR_STATUS_SOURCE_STORE, .root = documents->root,
                                       .state = LTR_SERVICE_STATE_STOPPED)),
        .saves = 1,
    };
    return g_memdup2(&model, sizeof model);
}

void model_free(LtrModel *model)
{
    g_hash_table_unref(model->files);
    g_hash_table_unref(model->changed);
    g_hash_table_unref(model->stale);
    g_hash_table_unref(model->unsure);
    g_hash_table_unref(model->uncounted);
    g_hash_table_unref(model->totals);
    wire_unref(model->status);
    g_free(model);
}

static void add_totals(LtrTotals *sum, const LtrTotals *part, int sign)
{
    sum->files += sign * part->files;
    sum->stale += sign * part->stale;
    sum->tests += sign * part->tests;
    sum->passed += sign * part->passed;
    sum->failed += sign * part->failed;
    sum->skipped += sign * part->skipped;
}

static void count(const LtrModel *model, const LtrTracked *file, int sign)
{
    const LtrFileResult *result = tracked_shown(file)->result;
    LtrTotals *own = LTR_TOTALS(.stale = !result->fresh);
    view_count(result, own);
    if (!g_hash_table_contains(model->totals, result->project))
        g_hash_table_insert(model->totals, g_strdup(result->project), ltr_totals_new());
    add_totals(g_hash_table_lookup(model->totals, result->project), own, sign);
}

void model_count(const LtrModel *model, const char *project, LtrTotals *totals)
{
    EACH_VALUE (const LtrTracked, file, model->uncounted)
        count(model, file, 1);
    g_hash_table_remove_all(model->uncounted);
    if (project == NULL)
        EACH_VALUE (const LtrTotals, part, model->totals)
            add_totals(totals, part, 1);
    else if (g_hash_table_contains(model->totals, project))
        add_totals(totals, g_hash_table_lookup(model->totals, project), 1);
}

bool model_is_running(const LtrModel *model, const char *project)
{
    EACH_VALUE (const char, path, model->unsure) {
        const LtrTracked *file = g_hash_table_lookup(model->files, path);
        if (file->runs > 0 && g_str_equal(tracked_shown(file)->result->project, project))
            return true;
    }
    return false;
}

/* Before any change of the file. */
static void touch(const LtrModel *model, LtrTracked *file)
{
    if (g_hash_table_add(model->uncounted, file))
        count(model, file, -1);
    wire_set(&file->tree, NULL);
    g_hash_table_add(model->changed, g_strdup(file->path));
}

/* Finds or adds a file that is about to change. */
static LtrTracked *track(const LtrModel *model, const char *path, const char *project)
{
    LtrTracked *file = g_hash_table_lookup(model->files, path);
    if (file == NULL) {
        file = g_new(LtrTracked, 1);
        const LtrFileResult *none = LTR_FILE_RESULT(.path = path, .project = project);
        *file = (LtrTracked){g_strdup(path), pinned_new(model->documents, none, false),
                             .ended = set_new()};
        g_hash_table_insert(model->files, file->path, file);
        g_hash_table_add(model->uncounted, file);
    }
    g_hash_table_add(model->unsure, g_strdup(path));
    touch(model, file);
    return file;
}

void model_note_edit(LtrModel *model, const char *path)
{
    EACH_VALUE (LtrTracked, file, model->files)
        if (file->tree != NULL && pinned_refers_to(tracked_shown(file), path))
            touch(model, file);
}

void model_note_save(LtrModel *model, const char *path)
{
    model->saves++;
    documents_forget_saved(model->documents, path);
    g_hash_table_add(model->stale, g_strdup(path));
}

static void take_outline_change(const LtrModel *model, const GPtrArray *paths)
{
    EACH (const char, path, paths)
        if (g_hash_table_contains(model->files, path))
            track(model, path, NULL);
}

static void take_plan(LtrModel *model, const GPtrArray *plan)
{
    model->status->state = LTR_SERVICE_STATE_RUNNING;
    model->planned += plan->len;
    EACH (const LtrPlannedFile, planned, plan)
        track(model, planned->path, planned->project)->queued = true;
}

static void take_run_start(const LtrModel *model, const LtrRunStarted *run)
{
    LtrTracked *file = track(model, run->path, run->project);
    if (file->runs++ == 0)
        g_hash_table_remove_all(file->ended);
    file->queued &= run->provisional;
}

static void note_told(const LtrModel *model, LtrTracked *file, bool doubtful)
{
    file->told_in = model->saves;
    file->doubtful = doubtful;
}

static void take_test(const LtrModel *model, const LtrTestFinished *test)
{
    LtrTracked *file = track(model, test->path, NULL);
    pinned_put_test(file->saved, test);
    g_hash_table_add(file->ended, g_strdup(test->id));
    note_told(model, file, true);
}

static void take_run_end(LtrModel *model, const LtrRunFinished *run)
{
    LtrTracked *file = track(model, run->path, run->project);
    file->runs = MAX(file->runs - 1, 0);
    if (run->status == LTR_FILE_STATUS_PENDING || run->provisional)
        return;
    pinned_put_end(file->saved, run);
    note_told(model, file, false);
    model->done++;
    model->planned = MAX(model->planned, model->done);
}

/* After a cancelled batch the next one may take over its runs. */
static void end_batch(LtrModel *model, bool runs_go_on)
{
    model->done = model->planned = 0;
    EACH_VALUE (const char, path, model->unsure) {
        LtrTracked *file = g_hash_table_lookup(model->files, path);
        if (file->queued || (file->runs > 0 && !runs_go_on))
            touch(model, file);
        file->queued = false;
        file->runs = runs_go_on ? file->runs : 0;
    }
}

static void take_batch_end(LtrModel *model, const LtrBatch *batch)
{
    bool cancelled = batch->status == LTR_BATCH_STATUS_CANCELLED;
    end_batch(model, cancelled);
    if (!cancelled)
        g_hash_table_remove_all(model->stale);
}

void model_take_event(LtrModel *model, const void *event)
{
    switch (wire_tag(event)) {
    case LTR_TAG_WATCH_CHANGE:
        EACH (const char, path, ((const LtrWatchChange *)event)->paths)
            model_note_save(model, path);
        break;
    case LTR_TAG_OUTLINE_CHANGED:
        take_outline_change(model, ((const LtrOutlineChanged *)event)->paths);
        break;
    case LTR_TAG_BATCH_STARTED:
        take_plan(model, ((const LtrBatchStarted *)event)->plan);
        break;
    case LTR_TAG_BATCH_PLANNED:
        take_plan(model, ((const LtrBatchPlanned *)event)->plan);
        break;
    case LTR_TAG_RUN_STARTED:
        take_run_start(model, event);
        break;
    case LTR_TAG_TEST_FINISHED:
        take_test(model, event);
        break;
    case LTR_TAG_RUN_FINISHED:
        take_run_end(model, event);
        break;
    case LTR_TAG_BATCH_FINISHED:
        take_batch_end(model, ((const LtrBatchFinished *)event)->result);
        break;
    default:
        break;
    }
}

static LtrDigest digest_of_runners(const LtrStatus *status)
{
    LtrDigest digest = {0};
    EACH (const LtrProjectStatus, project, status->projects)
        digest = digest_chain(digest, wire_digest(LTR_PROJECT_STATUS(.name = project->name,
                                                                     .runner = project->runner)));
    return digest;
}

void model_take_status(LtrModel *model, const LtrStatus *status)
{
    if (!digest_equal(digest_of_runners(status), digest_of_runners(model->status)))
        EACH_VALUE (LtrTracked, file, model->files)
            touch(model, file);
    wire_set(&model->status, wire_ref(status));
    if (status->state != LTR_SERVICE_STATE_RUNNING)
        end_batch(model, false);
}

static void merge_tests(GPtrArray *tests, const GPtrArray *more)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tests->len; i++)
        g_hash_table_insert(indexes, (char *)((LtrTestResult *)tests->pdata[i])->id,
                            GUINT_TO_POINTER(i + 1));
    EACH (const LtrTestResult, test, more) {
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, test->id));
        if (place == 0)
            g_ptr_array_add(tests, wire_ref(test));
        else if (test->status == LTR_TEST_STATUS_FAILED)
            wire_set(&tests->pdata[place - 1], wire_ref(test));
    }
}

/* Path -> LtrFileResult. Several groups may run one file, and then a failure in any of them shows.
 */
static GHashTable *by_path(const GPtrArray *files)
{
    GHashTable *merged = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, wire_unref);
    EACH (const LtrFileResult, file, files) {
        const LtrFileResult *first = g_hash_table_lookup(merged, file->path);
        LtrFileResult *both = first != NULL ? view_with_tests(first, first->tests) : wire_ref(file);
        if (first != NULL) {
            merge_tests(both->tests, file->tests);
            EACH (const LtrFailure, failure, file->errors)
                g_ptr_array_add(both->errors, wire_ref(failure));
            both->fresh &= file->fresh;
            both->duration_ms += file->duration_ms;
            both->status = view_is_red(file) ? file->status : both->status;
        }
        g_hash_table_replace(merged, (char *)both->path, both);
    }
    return merged;
}

static LtrDigest identify(const LtrFileResult *result)
{
    LtrFileResult brief = *result;
    brief.tests = brief.output = NULL;
    brief.fresh = false;
    return wire_digest(&brief);
}

/* A run of some tests is never stored, so what it told stays until the next save. */
static bool supersedes(const LtrModel *model, const LtrTracked *file, const LtrFileResult *result)
{
    bool differs = !digest_equal(file->stored, identify(result));
    if (file->told_in == 0)
        return differs;
    return result->fresh && file->runs == 0 &&
           (differs || file->doubtful || file->told_in < model->saves);
}

static void take_freshness(const LtrModel *model, LtrTracked *file, bool fresh)
{
    if (file->saved->result->fresh != fresh)
        touch(model, file);
    file->saved->result->fresh = fresh;
}

static void note_agreement(const LtrModel *model, const LtrTracked *file)
{
    if (file->told_in == 0 && !file->queued && file->runs == 0)
        g_hash_table_remove(model->unsure, file->path);
}

static void forget(const LtrModel *model, const char *path)
{
    LtrTracked *file = g_hash_table_lookup(model->files, path);
    g_hash_table_remove(model->unsure, path);
    if (file == NULL)
        return;
    touch(model, file);
    g_hash_table_remove(model->uncounted, file);
    g_hash_table_remove(model->files, path);
}

GPtrArray *model_take_listing(LtrModel *model, const LtrResultsReply *listing)
{
    g_autoptr(GHashTable) listed = by_path(listing->results->files);
    g_autoptr(GList) known = listing->partial ? NULL : g_hash_table_get_keys(model->files);
    for (const GList *item = known; item != NULL; item = item->next)
        if (!g_hash_table_contains(listed, item->data))
            forget(model, item->data);
    EACH (const char, path, listing->gone)
        forget(model, path);
    GPtrArray *wanted = g_ptr_array_new_with_free_func(g_free);
    EACH_VALUE (const LtrFileResult, result, listed) {
        LtrTracked *file = g_hash_table_lookup(model->files, result->path);
        if (file == NULL || supersedes(model, file, result)) {
            g_ptr_array_add(wanted, g_strdup(result->path));
        } else {
            take_freshness(model, file, result->fresh);
            note_agreement(model, file);
        }
    }
    return wanted;
}

GPtrArray *model_unsure_paths(const LtrModel *model)
{
    GPtrArray *paths = g_ptr_array_new();
    EACH_VALUE (char, path, model->unsure)
        g_ptr_array_add(paths, path);
    return paths;
}

void model_take_results(LtrModel *model, const GPtrArray *files)
{
    g_autoptr(GHashTable) results = by_path(files);
    EACH_VALUE (const LtrFileResult, result, results) {
        LtrTracked *file = g_hash_table_lookup(model->files, result->path);
        if (file != NULL && !supersedes(model, file, result))
            continue;
        file = track(model, result->path, result->project);
        pinned_free(file->saved);
        file->saved = pinned_new(model->documents, result, false);
        file->stored = identify(result);
        file->told_in = 0;
        note_agreement(model, file);
    }
}

/* While it runs again, its last verdicts stay in sight. */
static void take_draft(const LtrModel *model, LtrTracked *file, const LtrFileResult *result)
{
    LtrDigest drafted = result != NULL ? wire_digest(result) : (LtrDigest){0};
    if (digest_equal(drafted, file->drafted))
        return;
    touch(model, file);
    file->drafted = drafted;
    file->drafting = result != NULL && result->status == LTR_FILE_STATUS_PENDING;
    if (file->drafting)
        return;
    g_clear_pointer(&file->draft, pinned_free);
    if (result != NULL)
        file->draft = pinned_new(model->documents, result, true);
}

void model_take_drafts(LtrModel *model, const GPtrArray *files)
{
    g_autoptr(GHashTable) results = by_path(files);
    EACH_VALUE (LtrTracked, file, model->files)
        take_draft(model, file, g_hash_table_lookup(results, file->path));
}
