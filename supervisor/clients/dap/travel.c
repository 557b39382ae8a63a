#include "supervisor/clients/dap/travel.h"

#include "supervisor/clients/dap/breakpoints.h"
#include "supervisor/clients/dap/frames.h"
#include "supervisor/clients/ltrctl/timeline/story.h"
#include "supervisor/clients/ltrctl/view/failure.h"
#include "supervisor/clients/ltrctl/view/text.h"

enum { MOST_PRINTS_A_MOVE = 100, THROWN_WIDTH = 1000 };

static void print_step(LtrAdapter *adapter, int64_t index, GHashTable *sources)
{
    LtrStep step;
    recording_step(adapter->recording, index, &step);
    if (!g_hash_table_contains(sources, step.path))
        g_hash_table_insert(sources, (char *)step.path, adapter_source(adapter, step.path));
    g_autoptr(GPtrArray) output = recording_output(adapter->recording, index);
    EACH (const LtrOutput, entry, output) {
        LtrOutputLevel level = entry->level;
        bool stream = level == LTR_OUTPUT_LEVEL_STDOUT || level == LTR_OUTPUT_LEVEL_STDERR;
        bool alarming = level == LTR_OUTPUT_LEVEL_STDERR || level == LTR_OUTPUT_LEVEL_ERROR ||
                        level == LTR_OUTPUT_LEVEL_WARN;
        g_autofree char *plain = text_without_colors(entry->text);
        g_autofree char *text =
            g_strconcat(plain, stream || g_str_has_suffix(plain, "\n") ? "" : "\n", NULL);
        adapter_defer_event(
            adapter, "output",
            RPC_OBJECT({"category", rpc_string(alarming ? "stderr" : "stdout")},
                       {"output", rpc_string(text)},
                       {"source", json_object_get(g_hash_table_lookup(sources, step.path))},
                       {"line", adapter_line(adapter, step.line)},
                       {"column", adapter_column(adapter, step.column)},
                       {"data", RPC_OBJECT({"step", json_object_new_int64(index + 1)})}));
    }
}

static void release_source(void *source)
{
    json_object_put(source);
}

/* A console cannot take back what it shows, so a step's output is sent when it is first passed. */
static void print_up_to(LtrAdapter *adapter, int64_t end)
{
    g_autoptr(GArray) printing = g_array_new(FALSE, FALSE, sizeof(int64_t));
    LtrStep step;
    for (; adapter->printed_to < end; adapter->printed_to++)
        if (recording_step(adapter->recording, adapter->printed_to, &step) && step.printed)
            g_array_append_val(printing, adapter->printed_to);
    guint skipped = printing->len - MIN(printing->len, MOST_PRINTS_A_MOVE);
    g_autofree char *note = g_strdup_printf("The output of %u steps is left out here.\n", skipped);
    if (skipped > 0)
        adapter_defer_event(adapter, "output", RPC_OBJECT({"output", rpc_string(note)}));
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, release_source);
    for (guint i = skipped; i < printing->len; i++)
        print_step(adapter, g_array_index(printing, int64_t, i), sources);
}

static void stop_at(LtrAdapter *adapter, LtrDapStop stop)
{
    int64_t count = recording_step_count(adapter->recording);
    adapter->at = stop.step;
    frames_forget(adapter);
    print_up_to(adapter, stop.step + 1 < count ? stop.step : count);
    json_object *hits = stop.breakpoint != 0 ? json_object_new_array() : NULL;
    if (hits != NULL)
        json_object_array_add(hits, json_object_new_int(stop.breakpoint));
    g_autofree char *description = g_strdup_printf("Step %d of %d", (int)stop.step + 1, (int)count);
    adapter_defer_event(adapter, "stopped",
                        RPC_OBJECT({"reason", rpc_string(stop.reason ? stop.reason : "step")},
                                   {"description", rpc_string(description)},
                                   {"threadId", json_object_new_int(LTR_DAP_THREAD)},
                                   {"allThreadsStopped", json_object_new_boolean(true)},
                                   {"hitBreakpointIds", hits}));
}

void travel_begin(LtrAdapter *adapter)
{
    LtrDapStop stop = {0};
    if (!adapter->stop_on_entry)
        stop = breakpoints_first_stop(adapter, LTR_NO_STEP, stepping_to_end(adapter->stepping, 0));
    stop_at(adapter, stop.reason != NULL ? stop : (LtrDapStop){.reason = "entry"});
}

static json_object *travel(LtrAdapter *adapter, LtrStepMove *move)
{
    stop_at(adapter,
            breakpoints_first_stop(adapter, adapter->at, move(adapter->stepping, adapter->at)));
    return NULL;
}

json_object *travel_in(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    return travel(adapter, stepping_in);
}

json_object *travel_over(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    return travel(adapter, stepping_over);
}

json_object *travel_out(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    return travel(adapter, stepping_out);
}

json_object *travel_back(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    return travel(adapter, stepping_back);
}

json_object *travel_reverse(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    return travel(adapter, stepping_to_start);
}

json_object *travel_continue(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    travel(adapter, stepping_to_end);
    return RPC_OBJECT({"allThreadsContinued", json_object_new_boolean(true)});
}

json_object *travel_restart_frame(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    int64_t step = frames_step(adapter, arguments, error);
    if (step != LTR_NO_STEP)
        stop_at(adapter, (LtrDapStop){.step = stepping_to_entry(adapter->stepping, step),
                                      .reason = "restart"});
    return NULL;
}

json_object *travel_seek(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    int count = (int)recording_step_count(adapter->recording);
    int step = adapter_number(arguments, "step", 0);
    if (step < 1 || step > count) {
        error_set(error, LTR_ERROR_USAGE, "`step` must be a whole number from 1 to %d", count);
        return NULL;
    }
    /* The client cannot know that this request ends its last stop. */
    adapter_defer_event(adapter, "continued",
                        RPC_OBJECT({"threadId", json_object_new_int(LTR_DAP_THREAD)},
                                   {"allThreadsContinued", json_object_new_boolean(true)}));
    stop_at(adapter, (LtrDapStop){.step = step - 1});
    return NULL;
}

json_object *travel_pause(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    stop_at(adapter, (LtrDapStop){.step = adapter->at, .reason = "pause"});
    return NULL;
}

const LtrFailure *travel_failure(const LtrAdapter *adapter)
{
    g_autoptr(GPtrArray) failures = story_failures(adapter->recording);
    EACH (const LtrFailed, failed, failures)
        if (failed->errors->len > 0)
            return failed->errors->pdata[0];
    return NULL;
}

json_object *travel_exception_info(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    const LtrFailure *failure = travel_failure(adapter);
    bool failed = failure != NULL && adapter->at == adapter->failure_step;
    g_autoptr(GArray) values = recording_line_values(adapter->recording, adapter->at);
    g_autofree char *description = NULL;
    if (failed)
        description =
            g_strjoin("\n\n- Expected, + Received\n", failure->message, failure->diff, NULL);
    else if (values->len > 0)
        description = recording_value_text(
            adapter->recording, g_array_index(values, LtrVariable, values->len - 1).value,
            THROWN_WIDTH);
    return RPC_OBJECT({"exceptionId", rpc_string(failed ? "the test failed" : "a function threw")},
                      {"description", description != NULL ? rpc_string(description) : NULL},
                      {"breakMode", rpc_string(failed ? "unhandled" : "always")});
}
