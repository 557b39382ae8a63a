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

static void clear_variable(void *variable)
{
    g_free(((LtrVariable *)variable)->name);
}

static void take_values(GArray *values, LtrRecording *recording, int64_t index)
{
    g_autoptr(GArray) later = recording_line_values(recording, index);
    for (guint i = 0; i < later->len; i++) {
        const LtrVariable *variable = &g_array_index(later, LtrVariable, i);
        guint at = 0;
        while (at < values->len &&
               !g_str_equal(g_array_index(values, LtrVariable, at).name, variable->name))
            at++;
        if (at == values->len)
            g_array_append_vals(values, &(LtrVariable){.name = g_strdup(variable->name)}, 1);
        g_array_index(values, LtrVariable, at).value = variable->value;
    }
}

GArray *passes_values(LtrRecording *recording, int64_t index)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(LtrVariable));
    g_array_set_clear_func(values, clear_variable);
    int64_t end = passes_end(recording, index);
    for (int64_t at = index; at <= end; at++)
        take_values(values, recording, at);
    /* In `return f(x)`, the steps of f lie between. */
    int64_t next = recording_next_in_call(recording, end);
    LtrStep step;
    if (recording_step(recording, next, &step) && step.kind == LTR_STEP_RETURN)
        take_values(values, recording, next);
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
