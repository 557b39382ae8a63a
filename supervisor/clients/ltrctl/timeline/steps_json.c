#include "supervisor/clients/ltrctl/timeline/steps_json.h"

#include "supervisor/clients/rpc/rpc.h"

enum { VALUE_WIDTH = 200, STEPS_A_WRITE = 256 };

static const char *const KINDS[] = {
    [LTR_STEP_STATEMENT] = "statement",
    [LTR_STEP_RESUME] = "resume",
    [LTR_STEP_RETURN] = "return",
    [LTR_STEP_THROW] = "throw",
};

static void add_values(json_object *values, const LtrRecording *recording, const GArray *variables)
{
    for (guint i = 0; i < variables->len; i++) {
        const LtrVariable *variable = &g_array_index(variables, LtrVariable, i);
        g_autofree char *text = recording_value_text(recording, variable->value, VALUE_WIDTH);
        json_object_object_add(values, variable->name, rpc_string(text));
    }
}

static json_object *values_of(LtrRecording *recording, int64_t index)
{
    json_object *values = json_object_new_object();
    g_autoptr(GArray) scopes = recording_scopes(recording, index);
    const LtrVariableScope *innermost = (LtrVariableScope *)scopes->data;
    if (scopes->len > 0 && g_str_equal(innermost->name, "Local")) {
        g_autoptr(GArray) locals = recording_value_children(recording, innermost->value);
        add_values(values, recording, locals);
    }
    g_autoptr(GArray) named = recording_line_values(recording, index);
    add_values(values, recording, named);
    return values;
}

static json_object *output_of(const LtrRecording *recording, int64_t index, const LtrStep *step)
{
    json_object *list = json_object_new_array();
    g_autoptr(GPtrArray) output = step->printed ? recording_output(recording, index) : NULL;
    EACH (const LtrOutput, entry, output)
        json_object_array_add(list, wire_json(entry));
    return list;
}

static json_object *step_json(LtrRecording *recording, int64_t index, const LtrStep *step)
{
    return RPC_OBJECT(
        {"step", json_object_new_int64(index + 1)}, {"kind", rpc_string(KINDS[step->kind])},
        {"path", rpc_string(step->path)}, {"line", json_object_new_int(step->line)},
        {"column", json_object_new_int(step->column)}, {"function", rpc_string(step->function)},
        {"depth", json_object_new_int(step->depth)}, {"call", json_object_new_int64(step->call)},
        {"test", step->test >= 0 ? json_object_new_int(step->test) : NULL},
        {"values", values_of(recording, index)}, {"output", output_of(recording, index, step)});
}

static const char *text_of(json_object *object)
{
    return json_object_to_json_string_ext(object,
                                          JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* All but the steps, and without the closing brace. */
static char *head_of(const LtrRecording *recording)
{
    const LtrRecordingSummary *summary = recording_summary(recording);
    int64_t failure = recording_failure_step(recording);
    json_object *notes = json_object_new_array();
    EACH (const char, note, summary->notes)
        json_object_array_add(notes, rpc_string(note));
    g_autoptr(json_object) head = RPC_OBJECT(
        {"result", wire_json(summary->result)},
        {"total", json_object_new_int64(recording_step_count(recording))},
        {"dropped", json_object_new_int64(summary->dropped)},
        {"end", rpc_string(ltr_recording_end_names[summary->end])}, {"notes", notes},
        {"failureStep", failure != LTR_NO_STEP ? json_object_new_int64(failure + 1) : NULL});
    const char *text = text_of(head);
    return g_strndup(text, strlen(text) - 1);
}

void steps_json_print(LtrScreen *screen, LtrRecording *recording, const LtrStepFilter *filter)
{
    g_autofree char *head = head_of(recording);
    screen_json_part(screen, head);
    screen_json_part(screen, ",\"steps\":[");
    guint printed = 0;
    LtrStep step;
    for (int64_t i = filter->first; i <= filter->last && recording_step(recording, i, &step); i++) {
        if (!filter_takes(filter, &step))
            continue;
        g_autoptr(json_object) object = step_json(recording, i, &step);
        screen_json_part(screen, printed > 0 ? "," : "");
        screen_json_part(screen, text_of(object));
        if (++printed % STEPS_A_WRITE == 0)
            screen_flush(screen);
    }
    screen_json_part(screen, "]}");
    screen_end_line(screen);
}
