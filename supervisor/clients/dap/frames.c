#include "supervisor/clients/dap/frames.h"

enum { LISTED_WIDTH = 120, COPIED_WIDTH = 100000 };

typedef struct {
    LtrValue value;
    int64_t step;
    char *path; /* What a watch reaches it by: empty for a scope, NULL if nothing does. */
} Handle;

static void handle_free(void *data)
{
    g_free(((Handle *)data)->path);
    g_free(data);
}

GPtrArray *frames_new_handles(void)
{
    return g_ptr_array_new_with_free_func(handle_free);
}

void frames_forget(LtrAdapter *adapter)
{
    g_ptr_array_set_size(adapter->handles, 0);
}

static json_object *reference_to(LtrAdapter *adapter, LtrValue value, int64_t step,
                                 const char *path)
{
    if (!recording_value_has_children(adapter->recording, value))
        return json_object_new_int(0);
    Handle handle = {value, step, g_strdup(path)};
    g_ptr_array_add(adapter->handles, g_memdup2(&handle, sizeof handle));
    return json_object_new_int((int)adapter->handles->len);
}

int64_t frames_step(const LtrAdapter *adapter, json_object *arguments, GError **error)
{
    g_autoptr(GArray) stack = recording_stack(adapter->recording, adapter->at);
    guint index = (guint)adapter_number(arguments, "frameId", 1) - 1;
    int64_t step =
        index < stack->len ? g_array_index(stack, LtrStackCall, index).step : LTR_NO_STEP;
    if (step == LTR_NO_STEP)
        error_set(error, LTR_ERROR_USAGE, "%s",
                  index < stack->len ? "this call's step was dropped at the limit of steps"
                                     : "there is no such frame");
    return step;
}

/* The part of a list of `length` items that `start_key` and `count_key` ask for. */
static guint window_of(json_object *arguments, const char *start_key, const char *count_key,
                       guint length, guint *end)
{
    guint start = MIN((guint)MAX(adapter_number(arguments, start_key, 0), 0), length);
    int count = adapter_number(arguments, count_key, 0);
    *end = count > 0 ? MIN(start + (guint)count, length) : length;
    return start;
}

json_object *frames_stack(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    g_autoptr(GArray) stack = recording_stack(adapter->recording, adapter->at);
    json_object *frames = json_object_new_array();
    g_autoptr(json_object) sources = json_object_new_object();
    guint end = 0;
    for (guint i = window_of(arguments, "startFrame", "levels", stack->len, &end); i < end; i++) {
        const LtrStackCall *call = &g_array_index(stack, LtrStackCall, i);
        if (!json_object_object_get_ex(sources, call->path, NULL))
            json_object_object_add(sources, call->path, adapter_source(adapter, call->path));
        json_object_array_add(
            frames,
            RPC_OBJECT({"id", json_object_new_int((int)i + 1)},
                       {"name", rpc_string(*call->function ? call->function : "(anonymous)")},
                       {"source", json_object_get(json_object_object_get(sources, call->path))},
                       {"line", adapter_line(adapter, call->line)},
                       {"column", adapter_column(adapter, call->column)},
                       {"canRestart", json_object_new_boolean(call->step != LTR_NO_STEP)}));
    }
    return RPC_OBJECT({"stackFrames", frames},
                      {"totalFrames", json_object_new_int((int)stack->len)});
}

json_object *frames_scopes(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    int64_t step = frames_step(adapter, arguments, error);
    if (step == LTR_NO_STEP)
        return NULL;
    g_autoptr(GArray) scopes = recording_scopes(adapter->recording, step);
    json_object *list = json_object_new_array();
    for (guint i = 0; i < scopes->len; i++) {
        const LtrVariableScope *scope = &g_array_index(scopes, LtrVariableScope, i);
        bool local = g_str_equal(scope->name, "Local");
        json_object_array_add(
            list, RPC_OBJECT({"name", rpc_string(scope->name)},
                             {"presentationHint", local ? rpc_string("locals") : NULL},
                             {"variablesReference", reference_to(adapter, scope->value, step, "")},
                             {"expensive", json_object_new_boolean(false)}));
    }
    return RPC_OBJECT({"scopes", list});
}

/* NULL where no watch would lead to the child, as to a variable that an inner one hides. */
static char *path_to(const LtrAdapter *adapter, const Handle *parent, const LtrVariable *child)
{
    if (parent->path == NULL)
        return NULL;
    g_autoptr(json_object) quoted = rpc_string(child->name);
    g_autofree char *dotted =
        g_strconcat(parent->path, *parent->path ? "." : "", child->name, NULL);
    g_autofree char *indexed = g_strdup_printf("%s[%s]", parent->path, child->name);
    g_autofree char *keyed =
        g_strdup_printf("%s[%s]", parent->path,
                        json_object_to_json_string_ext(quoted, JSON_C_TO_STRING_NOSLASHESCAPE));
    const char *ways[] = {g_ascii_isdigit(*child->name) ? indexed : dotted, keyed};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (recording_lookup(adapter->recording, parent->step, ways[i], NULL) == child->value)
            return g_strdup(ways[i]);
    return NULL;
}

static json_object *describe(LtrAdapter *adapter, LtrValue value, int64_t step, const char *path,
                             const char *text_key, int width)
{
    g_autofree char *text = recording_value_text(adapter->recording, value, width);
    g_autofree char *type = recording_value_type(adapter->recording, value);
    return RPC_OBJECT({text_key, rpc_string(text)},
                      {"type", adapter->wants_types ? rpc_string(type) : NULL},
                      {"variablesReference", reference_to(adapter, value, step, path)});
}

json_object *frames_variables(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    guint index = (guint)adapter_number(arguments, "variablesReference", 0) - 1;
    /* A client that scrubs may still ask about the stop before. */
    const Handle *parent = index < adapter->handles->len ? adapter->handles->pdata[index] : NULL;
    g_autoptr(GArray) children =
        recording_value_children(adapter->recording, parent != NULL ? parent->value : 0);
    json_object *list = json_object_new_array();
    guint end = 0;
    for (guint i = window_of(arguments, "start", "count", children->len, &end);
         parent != NULL && i < end; i++) {
        const LtrVariable *child = &g_array_index(children, LtrVariable, i);
        g_autofree char *path = path_to(adapter, parent, child);
        json_object *variable =
            describe(adapter, child->value, parent->step, path, "value", LISTED_WIDTH);
        json_object_object_add(variable, "name", rpc_string(child->name));
        if (path != NULL)
            json_object_object_add(variable, "evaluateName", rpc_string(path));
        json_object_array_add(list, variable);
    }
    return RPC_OBJECT({"variables", list});
}

json_object *frames_evaluate(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    const char *expression = json_member_string(arguments, "expression");
    g_autofree char *path = g_strstrip(g_strdup(expression != NULL ? expression : ""));
    int64_t step = frames_step(adapter, arguments, error);
    LtrValue value =
        step != LTR_NO_STEP ? recording_lookup(adapter->recording, step, path, error) : 0;
    if (value == 0)
        return NULL;
    bool copies = g_strcmp0(json_member_string(arguments, "context"), "clipboard") == 0;
    return describe(adapter, value, step, path, "result", copies ? COPIED_WIDTH : LISTED_WIDTH);
}
