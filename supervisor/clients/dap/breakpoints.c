#include "supervisor/clients/dap/breakpoints.h"

#include "supervisor/clients/ltrctl/timeline/passes.h"

typedef struct {
    int id;
    char *path;
    int line;
    char *condition; /* Or NULL. */
    GError *fault;   /* Of its condition. */
    GArray *steps;   /* int64_t, rising: where passes of its line begin. */
} Breakpoint;

static void breakpoint_free(void *data)
{
    Breakpoint *breakpoint = data;
    g_free(breakpoint->path);
    g_free(breakpoint->condition);
    g_clear_error(&breakpoint->fault);
    g_array_unref(breakpoint->steps);
    g_free(breakpoint);
}

GPtrArray *breakpoints_new(void)
{
    return g_ptr_array_new_with_free_func(breakpoint_free);
}

/* For the breakpoints from `first` on, in one walk. */
static void find_steps(const LtrAdapter *adapter, guint first)
{
    const GPtrArray *all = adapter->breakpoints;
    LtrStep step;
    for (int64_t i = 0; first < all->len && recording_step(adapter->recording, i, &step); i++) {
        for (guint at = first; at < all->len && step.kind == LTR_STEP_STATEMENT; at++) {
            Breakpoint *breakpoint = all->pdata[at];
            if (breakpoint->line == step.line && breakpoint->fault == NULL &&
                g_str_equal(breakpoint->path, step.path) &&
                passes_begins(adapter->recording, i, &step))
                g_array_append_val(breakpoint->steps, i);
        }
    }
}

static json_object *describe(const LtrAdapter *adapter, const Breakpoint *breakpoint)
{
    bool verified = breakpoint->steps->len > 0;
    bool pending = adapter->recording == NULL && breakpoint->fault == NULL;
    const char *message = pending ? "The test is not recorded yet."
                                  : "No statement that starts on this line ran in the recording.";
    if (breakpoint->fault != NULL)
        message = breakpoint->fault->message;
    return RPC_OBJECT({"id", json_object_new_int(breakpoint->id)},
                      {"verified", json_object_new_boolean(verified)},
                      {"line", adapter_line(adapter, breakpoint->line)},
                      {"message", verified ? NULL : rpc_string(message)},
                      {"reason", verified ? NULL : rpc_string(pending ? "pending" : "failed")});
}

static void add_breakpoint(LtrAdapter *adapter, const char *path, json_object *wanted)
{
    Breakpoint *breakpoint = g_new(Breakpoint, 1);
    int line = CLAMP(adapter_number(wanted, "line", 0), 0, G_MAXINT - 1);
    *breakpoint = (Breakpoint){.id = ++adapter->last_breakpoint_id,
                               .path = g_strdup(path),
                               .line = line + 1 - adapter->first_line,
                               .steps = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    const char *condition = json_member_string(wanted, "condition");
    if (condition != NULL && *condition != '\0' &&
        recording_can_look_up(condition, &breakpoint->fault))
        breakpoint->condition = g_strdup(condition);
    g_ptr_array_add(adapter->breakpoints, breakpoint);
}

json_object *breakpoints_set(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    g_autofree char *path =
        adapter_path(adapter, json_member(arguments, "source", json_type_object));
    if (path == NULL) {
        error_set(error, LTR_ERROR_USAGE, "breakpoints need a source with a path");
        return NULL;
    }
    GPtrArray *all = adapter->breakpoints;
    for (guint i = all->len; i-- > 0;)
        if (g_str_equal(((Breakpoint *)all->pdata[i])->path, path))
            g_ptr_array_remove_index(all, i);
    guint first = all->len;
    json_object *wanted = json_member(arguments, "breakpoints", json_type_array);
    for (size_t i = 0; wanted != NULL && i < json_object_array_length(wanted); i++)
        add_breakpoint(adapter, path, json_object_array_get_idx(wanted, i));
    if (adapter->recording != NULL)
        find_steps(adapter, first);
    json_object *list = json_object_new_array();
    for (guint i = first; i < all->len; i++)
        json_object_array_add(list, describe(adapter, all->pdata[i]));
    return RPC_OBJECT({"breakpoints", list});
}

void breakpoints_verify(LtrAdapter *adapter)
{
    find_steps(adapter, 0);
    EACH (const Breakpoint, breakpoint, adapter->breakpoints)
        adapter_defer_event(adapter, "breakpoint",
                            RPC_OBJECT({"reason", rpc_string("changed")},
                                       {"breakpoint", describe(adapter, breakpoint)}));
}

json_object *breakpoints_exception_filters(void)
{
    json_object *filters = json_object_new_array();
    json_object_array_add(filters, RPC_OBJECT({"filter", rpc_string("failure")},
                                              {"label", rpc_string("The test's failure")},
                                              {"default", json_object_new_boolean(true)}));
    json_object_array_add(filters, RPC_OBJECT({"filter", rpc_string("thrown")},
                                              {"label", rpc_string("Functions that throw")}));
    return filters;
}

json_object *breakpoints_set_exceptions(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    json_object *filters = json_member(arguments, "filters", json_type_array);
    adapter->stop_at_failure = adapter->stop_at_throws = false;
    for (size_t i = 0; filters != NULL && i < json_object_array_length(filters); i++) {
        const char *filter = json_object_get_string(json_object_array_get_idx(filters, i));
        adapter->stop_at_failure |= g_strcmp0(filter, "failure") == 0;
        adapter->stop_at_throws |= g_strcmp0(filter, "thrown") == 0;
    }
    return NULL;
}

static bool is_on_the_way(int64_t step, int64_t from, int64_t to)
{
    return from < to ? from < step && step <= to : to <= step && step < from;
}

static int64_t first_hit(const LtrAdapter *adapter, const Breakpoint *breakpoint, int64_t from,
                         int64_t to)
{
    const GArray *steps = breakpoint->steps;
    for (guint i = 0; i < steps->len; i++) {
        int64_t step = g_array_index(steps, int64_t, from < to ? i : steps->len - 1 - i);
        if (is_on_the_way(step, from, to) &&
            (breakpoint->condition == NULL ||
             recording_condition_holds(adapter->recording, step, breakpoint->condition)))
            return step;
    }
    return LTR_NO_STEP;
}

static int64_t first_throw(const LtrAdapter *adapter, int64_t from, int64_t to)
{
    LtrStep step;
    while (from != to && recording_step(adapter->recording, from += from < to ? 1 : -1, &step))
        if (step.kind == LTR_STEP_THROW)
            return from;
    return LTR_NO_STEP;
}

LtrDapStop breakpoints_first_stop(const LtrAdapter *adapter, int64_t from, int64_t to)
{
    LtrDapStop stop = {.step = to};
    EACH (const Breakpoint, breakpoint, adapter->breakpoints) {
        int64_t hit = first_hit(adapter, breakpoint, from, stop.step);
        if (hit != LTR_NO_STEP)
            stop = (LtrDapStop){hit, "breakpoint", breakpoint->id};
    }
    int64_t failure = adapter->failure_step;
    if (adapter->stop_at_failure && is_on_the_way(failure, from, stop.step))
        stop = (LtrDapStop){.step = failure, .reason = "exception"};
    int64_t thrown = adapter->stop_at_throws ? first_throw(adapter, from, stop.step) : LTR_NO_STEP;
    return thrown != LTR_NO_STEP ? (LtrDapStop){.step = thrown, .reason = "exception"} : stop;
}
