#include "supervisor/clients/dap/server.h"

#include "supervisor/clients/dap/breakpoints.h"
#include "supervisor/clients/dap/frames.h"
#include "supervisor/clients/dap/overview.h"
#include "supervisor/clients/dap/travel.h"
#include "supervisor/clients/ltrctl/timeline/take.h"

static json_object *initialize(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    adapter->first_line = adapter_flag(arguments, "linesStartAt1", true);
    adapter->first_column = adapter_flag(arguments, "columnsStartAt1", true);
    adapter->wants_uris = g_strcmp0(json_member_string(arguments, "pathFormat"), "uri") == 0;
    adapter->wants_progress = adapter_flag(arguments, "supportsProgressReporting", false);
    adapter->wants_types = adapter_flag(arguments, "supportsVariableType", false);
    adapter_defer_event(adapter, "initialized", NULL);
    static const char *const SUPPORTED[] = {
        "supportsConfigurationDoneRequest", "supportsStepBack",
        "supportsEvaluateForHovers",        "supportsConditionalBreakpoints",
        "supportsExceptionInfoRequest",     "supportsRestartFrame",
        "supportsDelayedStackTraceLoading", "supportsClipboardContext",
        "supportsTerminateRequest",         "supportsCancelRequest",
    };
    json_object *capabilities =
        RPC_OBJECT({"exceptionBreakpointFilters", breakpoints_exception_filters()});
    for (size_t i = 0; i < G_N_ELEMENTS(SUPPORTED); i++)
        json_object_object_add(capabilities, SUPPORTED[i], json_object_new_boolean(true));
    return capabilities;
}

static void begin_when_ready(LtrAdapter *adapter)
{
    if (adapter->configured && adapter->recording != NULL && adapter->at == LTR_NO_STEP)
        travel_begin(adapter);
}

static void tell_progress(LtrAdapter *adapter, bool begins)
{
    if (adapter->wants_progress)
        adapter_send_event(
            adapter, begins ? "progressStart" : "progressEnd",
            RPC_OBJECT({"progressId", rpc_string(adapter->request->progress_id)},
                       {"title", begins ? rpc_string("Recording the test") : NULL},
                       {"cancellable", begins ? json_object_new_boolean(true) : NULL}));
}

static bool record(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    if (adapter->recording != NULL)
        return error_set(error, LTR_ERROR_USAGE, "one session replays one recording");
    g_autoptr(LtrScope) scope = cli_scope(adapter->cli);
    rpc_collect_strings(json_object_object_get(arguments, "test"), scope->targets);
    if (scope->targets->len == 0)
        return error_set(error, LTR_ERROR_USAGE,
                         "the launch configuration needs `test`: a test file, FILE:LINE or an id");
    wire_set_string(&scope->name, json_member_string(arguments, "testName"));
    tell_progress(adapter, true);
    adapter->recording = take_recording(adapter->cli, scope, &adapter->request->cancel, error);
    tell_progress(adapter, false);
    if (adapter->recording == NULL || recording_step_count(adapter->recording) > 0)
        return adapter->recording != NULL;
    const LtrFailure *failure = travel_failure(adapter);
    error_set(error, LTR_ERROR_FAILED, "no step of the test ran%s%s", failure ? ": " : "",
              failure ? failure->message : "; is it skipped?");
    g_clear_pointer(&adapter->recording, recording_free);
    return false;
}

static json_object *launch(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    if (!record(adapter, arguments, error))
        return NULL;
    adapter->stepping = stepping_new(adapter->recording);
    adapter->failure_step = recording_failure_step(adapter->recording);
    adapter->stop_on_entry = adapter_flag(arguments, "stopOnEntry", false);
    EACH (const char, note, recording_summary(adapter->recording)->notes) {
        g_autofree char *line = g_strconcat(note, "\n", NULL);
        adapter_defer_event(adapter, "output", RPC_OBJECT({"output", rpc_string(line)}));
    }
    breakpoints_verify(adapter);
    begin_when_ready(adapter);
    return NULL;
}

static json_object *finish_configuration(LtrAdapter *adapter, json_object *arguments,
                                         GError **error)
{
    adapter->configured = true;
    begin_when_ready(adapter);
    return NULL;
}

/* The intake has done what it asks for. */
static json_object *acknowledge(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    return NULL;
}

static json_object *terminate(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    adapter_defer_event(adapter, "terminated", NULL);
    return NULL;
}

static json_object *list_threads(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    g_autofree char *title = adapter->recording != NULL ? overview_title(adapter) : NULL;
    json_object *threads = json_object_new_array();
    json_object_array_add(threads, RPC_OBJECT({"id", json_object_new_int(LTR_DAP_THREAD)},
                                              {"name", rpc_string(title ? title : "Test")}));
    return RPC_OBJECT({"threads", threads});
}

static json_object *give_source(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    const char *path = adapter_referred_path(adapter, arguments);
    if (path != NULL)
        return RPC_OBJECT({"content", rpc_string(recording_source(adapter->recording, path))});
    error_set(error, LTR_ERROR_USAGE, "the recording holds no such source");
    return NULL;
}

typedef struct {
    const char *command;
    LtrDapHandler *handler;
    bool needs_stop;
} Request;

static const Request REQUESTS[] = {
    {"initialize", initialize, false},
    {"launch", launch, false},
    {"configurationDone", finish_configuration, false},
    {"terminate", terminate, false},
    {"disconnect", acknowledge, false},
    {"cancel", acknowledge, false},
    {"setBreakpoints", breakpoints_set, false},
    {"setExceptionBreakpoints", breakpoints_set_exceptions, false},
    {"threads", list_threads, false},
    {"continue", travel_continue, true},
    {"reverseContinue", travel_reverse, true},
    {"next", travel_over, true},
    {"stepIn", travel_in, true},
    {"stepOut", travel_out, true},
    {"stepBack", travel_back, true},
    {"restartFrame", travel_restart_frame, true},
    {"pause", travel_pause, true},
    {"exceptionInfo", travel_exception_info, true},
    {"stackTrace", frames_stack, true},
    {"scopes", frames_scopes, true},
    {"variables", frames_variables, true},
    {"evaluate", frames_evaluate, true},
    {"source", give_source, true},
    {"livetest/seek", travel_seek, true},
    {"livetest/timeline", overview_timeline, true},
    {"livetest/position", overview_position, true},
    {"livetest/lineValues", overview_line_values, true},
};

static json_object *answer(LtrAdapter *adapter, json_object *message, GError **error)
{
    const char *command = json_member_string(message, "command");
    for (const Request *request = REQUESTS; request < REQUESTS + G_N_ELEMENTS(REQUESTS);
         request++) {
        if (g_strcmp0(request->command, command) != 0)
            continue;
        if (!request->needs_stop || adapter->at != LTR_NO_STEP)
            return request->handler(adapter, json_member(message, "arguments", json_type_object),
                                    error);
        error_set(error, LTR_ERROR_USAGE, "%s must follow launch and configurationDone", command);
        return NULL;
    }
    error_set(error, LTR_ERROR_USAGE, "a recording cannot answer \"%s\"", command ? command : "");
    return NULL;
}

void dap_serve(const LtrCli *cli)
{
    g_autoptr(GPtrArray) breakpoints = breakpoints_new();
    g_autoptr(GPtrArray) handles = frames_new_handles();
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) deferred = g_ptr_array_new();
    LtrAdapter adapter = {.cli = cli,
                          .first_line = 1,
                          .first_column = 1,
                          .stop_at_failure = true,
                          .at = LTR_NO_STEP,
                          .breakpoints = breakpoints,
                          .handles = handles,
                          .sources = sources,
                          .deferred = deferred};
    g_autoptr(LtrIntake) intake = intake_new();
    while ((adapter.request = intake_next(intake)) != NULL) {
        g_autoptr(GError) error = NULL;
        json_object *body = answer(&adapter, adapter.request->message, &error);
        adapter_respond(&adapter, body, error);
    }
    g_clear_pointer(&adapter.stepping, stepping_free);
    g_clear_pointer(&adapter.recording, recording_free);
}
