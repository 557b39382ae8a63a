#include "supervisor/batch/taping.h"

#include "common/error.h"
#include "common/recording/format.h"
#include "common/recording/seal.h"
#include "common/store/view.h"
#include "common/syntax/steps.h"
#include "supervisor/batch/inspected.h"
#include "supervisor/explain/dependence.h"

/* An endless loop is stopped after this, beside so many times what the tests took before. */
enum { PATIENCE_MS = 20000, SLOWDOWN = 10, MOST_FILES_NAMED = 5 };

#define NO_MATCH "no test matches; `ltrctl list` shows the tests"

struct LtrTaping {
    LtrRun *run;
    LtrInspectedLine inspected;
    LtrInspection *inspection; /* For an `inspect`. */
    bool loaded;
    bool placed;
    bool from_load;
    LtrRecordingSummary *summary; /* For a `record`, once it is done. */
};

bool taping_is_wanted(const void *request)
{
    return wire_tag(request) == LTR_TAG_RECORD_TEST || wire_tag(request) == LTR_TAG_INSPECT;
}

static bool read_inspect(LtrTaping *taping, const char *root, const LtrInspect *request,
                         GError **error)
{
    const LtrScope *scope = request->scope;
    LtrInspectedLine *inspected = &taping->inspected;
    if (scope->targets->len == 1)
        inspected->path =
            selection_place(root, scope->cwd, scope->targets->pdata[0], &inspected->line);
    if (inspected->line == 0)
        return error_set(error, LTR_ERROR_USAGE, "name one line, as PATH:LINE");
    inspected->code = steps_code_of(request->expression, error);
    if (inspected->code == NULL)
        return false;
    taping->inspection = wire_copy(LTR_INSPECTION(.path = inspected->path, .line = inspected->line,
                                                  .expression = request->expression));
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, inspected->path);
    taping->run =
        wire_copy(LTR_RUN(.env = request->env,
                          .scope = LTR_SCOPE(.cwd = root, .targets = targets, .name = scope->name,
                                             .failed = scope->failed, .project = scope->project)));
    return true;
}

static bool read_record(LtrTaping *taping, const LtrRecordTest *request, GError **error)
{
    const LtrScope *scope = request->scope;
    if ((scope->targets->len == 0 && scope->name == NULL && !scope->failed) ||
        scope->changes != NULL || scope->shard != NULL)
        return error_set(error, LTR_ERROR_USAGE, "name the test to record");
    taping->run = wire_copy(LTR_RUN(.env = request->env, .scope = request->scope));
    return true;
}

LtrTaping *taping_new(const LtrContext *context, const void *request, GError **error)
{
    LtrTaping *taping = g_new0(LtrTaping, 1);
    if (wire_tag(request) == LTR_TAG_INSPECT ? read_inspect(taping, context->root, request, error)
                                             : read_record(taping, request, error))
        return taping;
    taping_free(taping);
    return NULL;
}

void taping_free(LtrTaping *taping)
{
    wire_unref(taping->run);
    wire_unref(taping->inspection);
    wire_unref(taping->summary);
    g_free(taping->inspected.path);
    g_free(taping->inspected.code);
    g_free(taping);
}

LtrRun *taping_run(const LtrTaping *taping)
{
    return taping->run;
}

/* The ids of the file's stored tests that the request names. */
static GHashTable *named_tests(const LtrRound *batch, LtrTestFile *file)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const LtrResult *result = fresh_verdict(batch->context->ledger, file)->result;
    EACH (const LtrTestResult, test, result != NULL ? result->file->tests : NULL)
        if ((!batch->request->scope->failed || test->status == LTR_TEST_STATUS_FAILED) &&
            selection_has_test(batch->scope->selection, file->path, test))
            g_hash_table_add(ids, g_strdup(test->id));
    return ids;
}

/* One that cannot load lists no test. */
static const LtrProject *broken_project(const LtrRound *batch)
{
    EACH (const LtrCrew, crew, batch->roster->crews) {
        const LtrProject *project = ledger_project(batch->context->ledger, crew->launch->name);
        if (project->error != NULL && batch_involves(batch, crew))
            return project;
    }
    return NULL;
}

static void refuse_no_file(LtrRound *batch)
{
    const GPtrArray *sources = selection_sources(batch->scope->selection);
    const LtrProject *broken = broken_project(batch);
    if (broken != NULL)
        error_set(&batch->refusal, LTR_ERROR_FAILED, "%s cannot run: %s", broken->name,
                  broken->error->message);
    else if (sources->len > 0)
        error_set(&batch->refusal, LTR_ERROR_USAGE,
                  "%s is no test file; `ltrctl why` names the tests that use it",
                  (char *)sources->pdata[0]);
    else
        error_set(&batch->refusal, LTR_ERROR_USAGE, NO_MATCH);
}

static void refuse_files(LtrRound *batch, const GPtrArray *files)
{
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < MIN(files->len, MOST_FILES_NAMED); i++)
        g_string_append_printf(names, "\n  %s", ((const LtrTestFile *)files->pdata[i])->path);
    error_set(&batch->refusal, LTR_ERROR_USAGE,
              "a recording is of one test file, and this names %u:%s%s", files->len, names->str,
              files->len > MOST_FILES_NAMED ? "\n  …" : "");
}

void taping_choose(LtrRound *batch)
{
    if (batch->taping->inspection != NULL)
        return;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    EACH (LtrTestFile, file, batch->context->ledger->files) {
        const LtrTask *task = g_hash_table_lookup(batch->tasks, file);
        bool is_named = task != NULL && (task->selected == LTR_SELECTED_NAMED ||
                                         batch->request->scope->targets->len == 0);
        const LtrTestFile *last = files->len > 0 ? files->pdata[files->len - 1] : NULL;
        if (is_named && (last == NULL || !g_str_equal(last->path, file->path)))
            g_ptr_array_add(files, file);
    }
    for (guint i = files->len > 1 && batch->request->scope->name != NULL ? files->len : 0;
         i-- > 0;) {
        g_autoptr(GHashTable) ids = named_tests(batch, files->pdata[i]);
        if (g_hash_table_size(ids) == 0)
            g_ptr_array_remove_index(files, i);
    }
    g_hash_table_remove_all(batch->tasks);
    if (files->len == 1)
        batch_task(batch, files->pdata[0])->selected = LTR_SELECTED_NAMED;
    else if (files->len == 0)
        refuse_no_file(batch);
    else
        refuse_files(batch, files);
}

bool taping_wants(LtrRound *batch, LtrTask *task)
{
    const LtrInspectedLine *inspected = &batch->taping->inspected;
    LtrLedger *ledger = batch->context->ledger;
    if (batch->refusal != NULL)
        return false;
    if (task->plan.file != NULL)
        return true;
    /* A stem pays only in a service that stays, and has no probe for an expression. */
    task->needs_fresh_start |= !batch->context->serving || inspected->path != NULL;
    const LtrVerdict *verdict = fresh_verdict(ledger, task->file);
    g_clear_pointer(&task->provisional_ids, g_hash_table_unref);
    g_autoptr(GHashTable) ids = named_tests(batch, task->file);
    bool narrows = batch->request->scope->failed && g_hash_table_size(ids) > 0;
    if (inspected->path != NULL && verdict->freshness == LTR_FRESH) {
        g_autoptr(LtrPlannedFile) covering =
            dependence_on_line(ledger, verdict->result, inspected->path, inspected->line);
        if (covering == NULL)
            return false;
        GHashTableIter each;
        g_hash_table_iter_init(&each, ids);
        for (void *id; covering->tests->len > 0 && g_hash_table_iter_next(&each, &id, NULL);)
            if (!g_ptr_array_find_with_equal_func(covering->tests, id, g_str_equal, NULL))
                g_hash_table_iter_remove(&each);
        if (g_hash_table_size(ids) == 0)
            return false;
        narrows = true;
    }
    if (narrows)
        task->provisional_ids = g_steal_pointer(&ids);
    return true;
}

/* A run that hung is opaque, so any other fresh one shows that the tests end. */
static int64_t hang_limit_ms(const LtrConfig *config, const LtrVerdict *verdict)
{
    if (verdict->freshness == LTR_FRESH && verdict->result->opaque == NULL)
        return config->hang_limit_ms;
    double longest_ms = 0;
    EACH (const LtrTestResult, test, verdict->result != NULL ? verdict->result->file->tests : NULL)
        longest_ms = MAX(longest_ms, test->duration_ms);
    return MIN(PATIENCE_MS + (int64_t)(SLOWDOWN * longest_ms), config->hang_limit_ms);
}

bool taping_begin_job(LtrRound *batch, LtrTask *task, LtrJobOptions *options)
{
    const LtrTaping *taping = batch->taping;
    g_clear_pointer(&task->tape, tape_free);
    g_clear_error(&batch->refusal);
    task->tape = tape_new(batch->context, taping->inspection != NULL ? &taping->inspected : NULL,
                          &batch->refusal);
    if (task->tape == NULL)
        return false;
    const LtrVerdict *verdict = fresh_verdict(batch->context->ledger, task->file);
    task->tape->hang_limit_ms = hang_limit_ms(batch->context->config, verdict);
    task->tape->order->from_load = taping->from_load;
    tape_prepare(task->tape, verdict->result);
    options->tape = task->tape;
    options->only = task->provisional_ids;
    return true;
}

static void note_limits(LtrRecordingSummary *summary)
{
    if (summary->end == LTR_RECORDING_END_LIMIT)
        tape_note(summary->notes,
                  "The test did not end, so it was stopped. The recording ends where it was then.");
    if (summary->dropped > 0)
        tape_note(summary->notes,
                  "These are the last %" G_GINT64_FORMAT " steps. The first %" G_GINT64_FORMAT
                  " were over the limit.",
                  summary->steps, summary->dropped);
}

static void note_other_verdicts(const LtrRound *batch, const LtrWork *job, GPtrArray *notes)
{
    const LtrVerdict *verdict = fresh_verdict(batch->context->ledger, job->file);
    EACH (const LtrTestResult, stored,
          verdict->freshness == LTR_FRESH ? verdict->result->file->tests : NULL)
        EACH (const LtrTestResult, test, job->result->tests)
            if (test->status != stored->status && g_strcmp0(test->id, stored->id) == 0)
                tape_note(
                    notes,
                    "\"%s\" %s here, but %s in the run of its whole file. It may depend on the "
                    "other tests, on chance or on its speed.",
                    test->titles->len > 0 ? (char *)test->titles->pdata[test->titles->len - 1] : "",
                    ltr_test_status_names[test->status], ltr_test_status_names[stored->status]);
}

static void take_recording(LtrRound *batch, LtrTape *tape)
{
    LtrRecordingSummary *summary = tape->index->summary;
    if (summary->result->tests->len == 0 && summary->result->errors->len == 0)
        error_set(&batch->refusal, LTR_ERROR_USAGE, NO_MATCH);
    else if (!tape->loaded && summary->result->errors->len == 0)
        error_set(&batch->refusal, LTR_ERROR_FAILED,
                  "%s cannot be recorded: its runner's own command runs it, or it takes no probes",
                  summary->result->path);
    tape->is_kept = batch->refusal == NULL;
    batch->taping->summary = wire_ref(summary);
}

void taping_end_job(LtrRound *batch, LtrTask *task, const LtrWork *job)
{
    LtrTaping *taping = batch->taping;
    LtrTape *tape = task->tape;
    /* If no test began, all that there is to see happened while the file loaded. */
    bool needs_load =
        job->first_test_ms == 0 && job->result->status != LTR_FILE_STATUS_SKIPPED && tape->loaded;
    if (batch->refusal != NULL)
        return;
    if (taping->inspection == NULL && needs_load && !taping->from_load) {
        taping->from_load = task->needs_fresh_start = true;
        return;
    }
    if (job->aged && view_is_red(job->result)) {
        task->needs_fresh_start = true;
        return;
    }
    task->runs++;
    taping->loaded |= tape->loaded;
    taping->placed |= tape->placed;
    LtrRecordingSummary *summary = tape->index->summary;
    wire_set(&summary->result, wire_ref(job->result));
    summary->end = job->end == LTR_JOB_DONE   ? LTR_RECORDING_END_FINISHED
                   : job->end == LTR_JOB_HUNG ? LTR_RECORDING_END_LIMIT
                                              : LTR_RECORDING_END_DIED;
    if (taping->inspection == NULL)
        note_other_verdicts(batch, job, summary->notes);
    if (!seal_recording(tape->index, note_limits, &batch->refusal))
        return;
    if (taping->inspection != NULL)
        inspected_add(taping->inspection, summary->file, &batch->refusal);
    else
        take_recording(batch, tape);
    g_clear_pointer(&task->tape, tape_free);
}

/* Why a file did not run: its project's fault, or saves that kept cancelling it. */
static void refuse_unfinished(LtrRound *batch, const LtrTask *task)
{
    const LtrProject *project = ledger_project(batch->context->ledger, task->file->project);
    const LtrFailure *failure = project == NULL          ? NULL
                                : project->error != NULL ? project->error
                                                         : project->failure;
    error_set(&batch->refusal, LTR_ERROR_FAILED, "cannot run %s: %s", task->file->path,
              failure != NULL ? failure->message : "its run was cancelled");
}

void *taping_reply(LtrRound *batch)
{
    const LtrTaping *taping = batch->taping;
    tape_evict(batch->context);
    EACH_VALUE (const LtrTask, task, batch->tasks)
        if (batch->refusal == NULL && task->runs == 0 && !task->left_stale)
            refuse_unfinished(batch, task);
    if (batch->refusal == NULL && batch->scope == NULL)
        error_set(&batch->refusal, LTR_ERROR_FAILED, "the service has stopped");
    if (batch->refusal == NULL && taping->inspection != NULL && taping->loaded && !taping->placed)
        error_set(&batch->refusal, LTR_ERROR_USAGE,
                  "there is no code on line %" G_GINT64_FORMAT " of %s", taping->inspected.line,
                  taping->inspected.path);
    if (batch->refusal != NULL)
        return NULL;
    if (taping->inspection == NULL)
        return wire_copy(LTR_RECORDED(.summary = taping->summary));
    const LtrProject *broken = broken_project(batch);
    if (broken != NULL)
        tape_note(taping->inspection->notes, "%s cannot run: %s", broken->name,
                  broken->error->message);
    inspected_sort(taping->inspection);
    return wire_copy(LTR_INSPECTED(.inspection = taping->inspection));
}
