#include "supervisor/clients/lsp/publisher.h"

#include "common/string_list.h"
#include "supervisor/clients/lsp/consent.h"
#include "supervisor/clients/lsp/diagnostics.h"
#include "supervisor/clients/lsp/link.h"
#include "supervisor/clients/lsp/nodes.h"
#include "supervisor/clients/lsp/progress.h"

#include <string.h>

enum { GATHERING_US = 100 * 1000, LONGEST_TURN_US = 15 * 1000 };

struct LtrPublisher {
    LtrDiagnostics *diagnostics;
    LtrWorkProgress progress;
    GPtrArray *events;  /* To pass on. */
    GPtrArray *answers; /* LtrErrand */
    LtrDigest state;    /* As last told. */
    bool urgent;
    bool has_failed;            /* A test of this batch. */
    char *first_failed;         /* The file of that test, until it is told. */
    bool owes_refresh;          /* What was told may show in the lenses or hints of an open file. */
    bool behind;                /* The last turn left files untold. */
    int64_t gathering_since_us; /* 0 while nothing has happened since the last turn. */
    int64_t rested_us;          /* When the last turn will be as long ago as it took. */
};

LtrPublisher *publisher_new(void)
{
    LtrPublisher publisher = {
        .diagnostics = diagnostics_new(),
        .events = wire_list_new(),
        .urgent = true,
        .answers = g_ptr_array_new_with_free_func((GDestroyNotify)errand_free),
    };
    return g_memdup2(&publisher, sizeof publisher);
}

void publisher_free(LtrPublisher *publisher)
{
    g_ptr_array_unref(publisher->answers);
    g_ptr_array_unref(publisher->events);
    diagnostics_free(publisher->diagnostics);
    g_free(publisher->first_failed);
    g_free(publisher);
}

void publisher_say(const LtrEditor *editor, LtrSaying saying, const char *text)
{
    bool shown = saying != LTR_SAY_LOG && !editor->wishes.own_views;
    g_autofree char *message = g_strconcat(shown ? "Live tests: " : "", text, NULL);
    rpc_notify(&editor->rpc, shown ? "window/showMessage" : "window/logMessage",
               RPC_OBJECT({"type", json_object_new_int(saying)}, {"message", rpc_string(message)}));
}

void publisher_hurry(LtrPublisher *publisher)
{
    publisher->urgent = true;
}

void publisher_take_response(LtrPublisher *publisher, const LtrRpcMessage *response)
{
    if (!work_progress_take_response(&publisher->progress, response))
        return;
    publisher->state = (LtrDigest){0};
    publisher->urgent = true;
}

void publisher_note_opening(LtrPublisher *publisher, const char *path)
{
    diagnostics_repeat(publisher->diagnostics, path);
}

static void say_error(const LtrEditor *editor, const LtrErrorEvent *event)
{
    bool note = g_str_has_prefix(event->message, LTR_NOTE_PREFIX);
    publisher_say(editor, note ? LTR_SAY_LOG : LTR_SAY_WARNING, event->message);
}

/* The test file, if the event tells of a failure. */
static const char *failed_path(const void *event)
{
    const LtrTestFinished *test = event;
    const LtrRunFinished *run = event;
    if (wire_tag(event) == LTR_TAG_TEST_FINISHED)
        return test->status == LTR_TEST_STATUS_FAILED ? test->path : NULL;
    return wire_tag(event) == LTR_TAG_RUN_FINISHED && run->errors->len > 0 ? run->path : NULL;
}

void publisher_take_event(const LtrEditor *editor, void *event)
{
    LtrPublisher *publisher = editor->publisher;
    int tag = wire_tag(event);
    publisher->urgent |= tag == LTR_TAG_BATCH_FINISHED;
    if (!publisher->has_failed && failed_path(event) != NULL) {
        wire_set_string((const char **)&publisher->first_failed, failed_path(event));
        publisher->urgent = publisher->has_failed = true;
    }
    publisher->has_failed &= tag != LTR_TAG_BATCH_STARTED;

    if (tag == LTR_TAG_TEST_FINISHED || tag == LTR_TAG_RUN_STARTED || tag == LTR_TAG_RUN_PARKED)
        return;
    if (editor->wishes.own_views)
        g_ptr_array_add(publisher->events, wire_ref(event));
    else if (tag == LTR_TAG_ERROR_EVENT)
        say_error(editor, event);
}

void publisher_hold_answer(LtrPublisher *publisher, LtrErrand *errand)
{
    publisher->urgent = true;
    g_ptr_array_add(publisher->answers, errand);
}

static bool has_failures(const LtrTracked *file)
{
    const LtrFileResult *result = tracked_shown(file)->result;
    EACH (const LtrTestResult, test, result->tests)
        if (test->errors->len > 0)
            return true;
    return result->errors->len > 0 || result->snapshots->obsolete > 0;
}

/* Those with failures first, as the turn may end before the rest. */
static GPtrArray *changed_paths(const LtrModel *model)
{
    GPtrArray *paths = g_ptr_array_new();
    EACH_VALUE (char, path, model->changed) {
        const LtrTracked *file = g_hash_table_lookup(model->files, path);
        g_ptr_array_insert(paths, file != NULL && has_failures(file) ? 0 : -1, path);
    }
    return paths;
}

static void tell_files(const LtrEditor *editor, const GPtrArray *paths)
{
    LtrPublisher *publisher = editor->publisher;
    const LtrModel *model = editor->model;
    bool draws = editor->wishes.own_views;
    g_autoptr(LtrTreeChange) change = ltr_tree_change_new();
    int64_t deadline_us = g_get_monotonic_time() + LONGEST_TURN_US;
    EACH (char, path, paths) {
        LtrTracked *file = g_hash_table_lookup(model->files, path);
        const LtrTreeFile *tree =
            file != NULL && (draws || has_failures(file)) ? nodes_of_file(model, file) : NULL;
        diagnostics_take_file(publisher->diagnostics, path, tree);
        if (tree != NULL)
            g_ptr_array_add(change->files, wire_ref(tree));
        else
            g_ptr_array_add(change->removed, g_strdup(path));
        g_hash_table_remove(model->changed, path);
        if (g_get_monotonic_time() > deadline_us)
            break;
    }
    publisher->behind = g_hash_table_size(model->changed) > 0;
    if (draws && paths->len > 0)
        rpc_notify(&editor->rpc, "livetest/tree", wire_json(change));
    diagnostics_take_projects(publisher->diagnostics, link_project_failures(editor->link));
    diagnostics_publish(publisher->diagnostics, editor);
}

static bool changes_open_file(const LtrEditor *editor)
{
    EACH_VALUE (const char, path, editor->model->changed) {
        const LtrTracked *file = g_hash_table_lookup(editor->model->files, path);
        EACH_VALUE (const LtrDocument, document, editor->documents->open)
            if (file == NULL || pinned_refers_to(tracked_shown(file), document->path))
                return true;
    }
    return false;
}

/* It waits for no rest, and for no other file: neither here, nor in the editor's queue. */
static void tell_first_failure(LtrEditor *editor)
{
    g_autofree char *path = g_steal_pointer(&editor->publisher->first_failed);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, path);
    editor->publisher->owes_refresh |= changes_open_file(editor);
    tell_files(editor, paths);
}

static LtrEditorState *state_of(const LtrEditor *editor)
{
    const LtrModel *model = editor->model;
    g_autofree char *consent = consent_read(editor->cli->root);
    LtrEditorState *state = wire_copy(
        LTR_EDITOR_STATE(.attachment = link_attachment(editor->link), .started = consent != NULL,
                         .problem = link_problem(editor->link), .status = model->status,
                         .done = model->done, .planned = model->planned));
    wire_set(&state->status->totals, ltr_totals_new());
    model_count(model, NULL, state->status->totals);
    EACH (LtrProjectStatus, project, state->status->projects) {
        LtrProjectTotals *row = wire_copy(LTR_PROJECT_TOTALS(.name = project->name));
        model_count(model, project->name, row->totals);
        if (project->state == LTR_PROJECT_STATE_IDLE && model_is_running(model, project->name))
            project->state = LTR_PROJECT_STATE_RUNNING;
        g_ptr_array_add(state->projects, row);
    }
    EACH_VALUE (const char, path, model->stale)
        g_ptr_array_add(state->stale, g_strdup(path));
    string_list_sort(state->stale);
    return state;
}

/* True if it has changed. */
static bool tell_state(const LtrEditor *editor)
{
    LtrPublisher *publisher = editor->publisher;
    g_autoptr(LtrEditorState) state = state_of(editor);
    LtrDigest digest = wire_digest(state);
    if (digest_equal(digest, publisher->state))
        return false;
    publisher->state = digest;
    if (editor->wishes.own_views)
        rpc_notify(&editor->rpc, "livetest/state", wire_json(state));
    else if (editor->wishes.progress)
        work_progress_tell(&publisher->progress, &editor->rpc, state);
    return true;
}

static void ask_for_refresh(LtrEditor *editor)
{
    if (editor->wishes.refreshes_lenses)
        rpc_request(&editor->rpc, "workspace/codeLens/refresh", NULL);
    if (editor->wishes.refreshes_hints)
        rpc_request(&editor->rpc, "workspace/inlayHint/refresh", NULL);
}

void publisher_give_answers(LtrPublisher *publisher)
{
    EACH (LtrErrand, errand, publisher->answers)
        errand_respond(errand);
    g_ptr_array_set_size(publisher->answers, 0);
}

static void release_held(const LtrEditor *editor)
{
    LtrPublisher *publisher = editor->publisher;
    EACH (const LtrRecord, event, publisher->events)
        rpc_notify(&editor->rpc, "livetest/event", wire_json(event));
    g_ptr_array_set_size(publisher->events, 0);
    publisher_give_answers(publisher);
}

int publisher_publish(LtrEditor *editor)
{
    LtrPublisher *publisher = editor->publisher;
    if (publisher->first_failed != NULL)
        tell_first_failure(editor);
    int64_t now_us = g_get_monotonic_time();
    if (publisher->gathering_since_us == 0)
        publisher->gathering_since_us = now_us;
    int64_t due_us =
        publisher->urgent ? publisher->rested_us : publisher->gathering_since_us + GATHERING_US;
    if (now_us < due_us && !publisher->behind)
        return (int)((due_us - now_us + 999) / 1000);

    publisher->owes_refresh |= changes_open_file(editor);
    g_autoptr(GPtrArray) paths = changed_paths(editor->model);
    tell_files(editor, paths);
    /* At rest, a hint may also have gone with the output that it showed. */
    if ((tell_state(editor) && editor->model->planned == 0) || publisher->owes_refresh)
        ask_for_refresh(editor);
    publisher->owes_refresh = false;
    bool settled = !publisher->behind && link_is_settled(editor->link);
    if (settled)
        release_held(editor);
    publisher->urgent = !settled;
    publisher->gathering_since_us = 0;
    int64_t ended_us = g_get_monotonic_time();
    publisher->rested_us = ended_us + MIN(ended_us - now_us, LONGEST_TURN_US);
    return publisher->behind ? 0 : -1;
}
