#include "supervisor/clients/dap/overview.h"

#include "supervisor/clients/dap/frames.h"
#include "supervisor/clients/dap/travel.h"
#include "supervisor/clients/ltrctl/timeline/passes.h"
#include "supervisor/clients/ltrctl/view/text.h"

enum {
    MOST_BARS = 400,
    MOST_PRINTS = 1000,
    PRINT_COLUMNS = 2000,
    VALUE_WIDTH = 60,
    STEPS_LOOKED_BACK = 5000,
};

char *overview_title(const LtrAdapter *adapter)
{
    const LtrFileResult *result = recording_summary(adapter->recording)->result;
    return result->tests->len == 1
               ? text_join(((LtrTestResult *)result->tests->pdata[0])->titles, " › ")
               : g_strdup(result->path);
}

static void add_prints(LtrReplayTimeline *timeline, const LtrRecording *recording, int64_t index)
{
    g_autoptr(GPtrArray) output = recording_output(recording, index);
    EACH (const LtrOutput, entry, output) {
        g_autofree char *plain = g_strchomp(text_without_colors(entry->text));
        g_autofree char *text = text_slice(plain, 0, PRINT_COLUMNS);
        g_ptr_array_add(
            timeline->prints,
            wire_copy(LTR_REPLAY_PRINT(.step = index + 1, .level = entry->level, .text = text)));
    }
}

/* Of too many prints, the first and the last are kept. */
static void survey(LtrReplayTimeline *timeline, const LtrRecording *recording)
{
    g_autoptr(GArray) printing = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t bars = MIN(timeline->steps, MOST_BARS);
    LtrStep step;
    for (int64_t i = 0; recording_step(recording, i, &step); i++) {
        guint bar = (guint)(i * bars / timeline->steps);
        if (bar == timeline->depths->len)
            g_array_append_vals(timeline->depths, &(int64_t){0}, 1);
        int64_t *depth = &g_array_index(timeline->depths, int64_t, bar);
        *depth = MAX(*depth, step.depth);
        if (step.printed)
            g_array_append_val(printing, i);
    }
    for (guint i = 0; i < printing->len; i++) {
        if (i < MOST_PRINTS / 2 || i + MOST_PRINTS / 2 >= printing->len)
            add_prints(timeline, recording, g_array_index(printing, int64_t, i));
        else
            timeline->prints_left_out++;
    }
}

json_object *overview_timeline(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    const LtrRecordingSummary *summary = recording_summary(adapter->recording);
    const LtrFailure *failure = travel_failure(adapter);
    g_autofree char *title = overview_title(adapter);
    g_autoptr(LtrReplayTimeline) timeline =
        wire_copy(LTR_REPLAY_TIMELINE(.title = title, .status = summary->result->status,
                                      .notes = summary->notes,
                                      .steps = recording_step_count(adapter->recording),
                                      .failure_step = adapter->failure_step + 1,
                                      .failure = failure != NULL ? failure->message : NULL));
    survey(timeline, adapter->recording);
    return wire_json(timeline);
}

json_object *overview_position(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    LtrStep step;
    recording_step(adapter->recording, adapter->at, &step);
    return wire_json(LTR_REPLAY_POSITION(.step = adapter->at + 1, .path = step.path,
                                         .line = step.line, .function = step.function));
}

static void add_line(LtrAdapter *adapter, LtrReplayLines *lines, int line, const GArray *values)
{
    g_autofree char *text = passes_describe(adapter->recording, values, VALUE_WIDTH);
    if (*text != '\0')
        g_ptr_array_add(lines->lines, wire_copy(LTR_REPLAY_LINE(.line = line, .text = text)));
}

/* A statement that is yet to run shows its variables as the scopes have them. */
static GArray *present_values(LtrRecording *recording, int64_t index, const LtrStep *step)
{
    GArray *values = recording_line_values(recording, index);
    for (guint i = values->len; step->kind == LTR_STEP_STATEMENT && i-- > 0;) {
        LtrVariable *variable = &g_array_index(values, LtrVariable, i);
        variable->value = recording_lookup(recording, index, variable->name, NULL);
        if (variable->value == 0)
            g_array_remove_index(values, i);
    }
    return values;
}

json_object *overview_line_values(LtrAdapter *adapter, json_object *arguments, GError **error)
{
    int64_t index = frames_step(adapter, arguments, error);
    LtrStep step;
    if (!recording_step(adapter->recording, index, &step))
        return NULL;
    g_autoptr(LtrReplayLines) lines = ltr_replay_lines_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) present = present_values(adapter->recording, index, &step);
    add_line(adapter, lines, step.line, present);
    g_hash_table_add(seen, GINT_TO_POINTER(step.line));
    for (int looked = 0; looked < STEPS_LOOKED_BACK; looked++) {
        index = stepping_previous_in_call(adapter->stepping, index);
        if (!recording_step(adapter->recording, index, &step))
            break;
        if (!passes_begins(adapter->recording, index, &step) ||
            !g_hash_table_add(seen, GINT_TO_POINTER(step.line)))
            continue;
        g_autoptr(GArray) values = passes_values(adapter->recording, index);
        add_line(adapter, lines, step.line, values);
    }
    return wire_json(lines);
}
