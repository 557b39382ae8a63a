#include "supervisor/clients/ltrctl/timeline/passes.h"

bool passes_begins(const LtrRecording *recording, int64_t index, const LtrStep *step)
{
    LtrStep before;
    if (!recording_step(recording, index - 1, &before) || before.call != step->call ||
        before.line != step->line)
        return true;
    return step->kind == LTR_STEP_STATEMENT && step->column <= before.column;
}

int64_t passes_end(const LtrRecording *recording, int64_t index)
{
    LtrStep next;
    while (recording_step(recording, index + 1, &next) &&
           !passes_begins(recording, index + 1, &next))
        index++;
    return index;
}

static guint find_name(const GArray *variables, const char *name)
{
    guint at = 0;
    while (at < variables->len &&
           !g_str_equal(g_array_index(variables, LtrVariable, at).name, name))
        at++;
    return at;
}

static void take_values(GArray *values, LtrRecording *recording, int64_t index)
{
    g_autoptr(GArray) later = recording_line_values(recording, index);
    for (guint i = 0; i < later->len; i++) {
        const LtrVariable *variable = &g_array_index(later, LtrVariable, i);
        guint at = find_name(values, variable->name);
        if (at == values->len)
            g_array_append_vals(values, &(LtrVariable){.name = g_strdup(variable->name)}, 1);
        g_array_index(values, LtrVariable, at).value = variable->value;
    }
}

/* Such as `React` or `screen`, which would crowd out the rest. */
static void drop_imported_objects(GArray *values, LtrRecording *recording, int64_t index)
{
    g_autoptr(GArray) scopes = recording_scopes(recording, index);
    if (scopes->len == 0)
        return;
    const LtrVariableScope *outermost = &g_array_index(scopes, LtrVariableScope, scopes->len - 1);
    if (!g_str_equal(outermost->name, "Imports"))
        return;
    g_autoptr(GArray) imports = recording_value_children(recording, outermost->value);
    for (guint i = values->len; i-- > 0;) {
        const LtrVariable *variable = &g_array_index(values, LtrVariable, i);
        if (find_name(imports, variable->name) < imports->len &&
            recording_value_has_children(recording, variable->value))
            g_array_remove_index(values, i);
    }
}

GArray *passes_values(LtrRecording *recording, int64_t index)
{
    GArray *values = recording_line_values(recording, index);
    int64_t end = passes_end(recording, index);
    for (int64_t at = index + 1; at <= end; at++)
        take_values(values, recording, at);
    /* In `return f(x)`, the steps of f lie between. */
    int64_t next = recording_next_in_call(recording, end);
    LtrStep step;
    if (recording_step(recording, next, &step) && step.kind == LTR_STEP_RETURN)
        take_values(values, recording, next);
    drop_imported_objects(values, recording, index);
    return values;
}

char *passes_describe(const LtrRecording *recording, const GArray *values, int width)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        const LtrVariable *variable = &g_array_index(values, LtrVariable, i);
        g_autofree char *value = recording_value_text(recording, variable->value, width);
        if (g_str_equal(variable->name, "(returned)"))
            g_string_append_printf(text, "%s→ %s", i > 0 ? " " : "", value);
        else if (g_str_equal(variable->name, "(thrown)"))
            g_string_append_printf(text, "%sthrew %s", i > 0 ? ", " : "", value);
        else
            g_string_append_printf(text, "%s%s = %s", i > 0 ? ", " : "", variable->name, value);
    }
    return g_string_free(text, FALSE);
}
