#include "supervisor/batch/inspected.h"

#include "common/recording/recording.h"
#include "supervisor/pool/tape.h"

#include <string.h>

enum { MOST_VALUES = 100, VALUE_WIDTH = 1000 };

static LtrInspectedTest *new_test(const LtrFileResult *result, int index)
{
    const LtrTestResult *test = index >= 0 ? result->tests->pdata[index] : NULL;
    return wire_copy(test == NULL
                         ? LTR_INSPECTED_TEST(.path = result->path)
                         : LTR_INSPECTED_TEST(.path = result->path, .id = test->id,
                                              .titles = test->titles, .status = test->status));
}

static void add_value(LtrRecording *recording, int64_t index, bool threw, LtrInspectedTest *test)
{
    g_autoptr(GArray) outcome = recording_line_values(recording, index);
    LtrInspectedValue *value = ltr_inspected_value_new();
    value->text = recording_value_text(
        recording, outcome->len > 0 ? g_array_index(outcome, LtrVariable, 0).value : 0,
        VALUE_WIDTH);
    value->threw = threw;
    g_ptr_array_add(test->values, value);
}

bool inspected_add(LtrInspection *inspection, const char *file, GError **error)
{
    g_autoptr(LtrRecording) recording = recording_open(file, error);
    if (recording == NULL)
        return false;
    const LtrRecordingSummary *summary = recording_summary(recording);
    const LtrFileResult *result = summary->result;
    g_autofree LtrInspectedTest **tests = g_new0(LtrInspectedTest *, result->tests->len + 1);
    LtrStep step;
    for (int64_t i = 0; recording_step(recording, i, &step); i++) {
        LtrInspectedTest **test = &tests[step.test + 1];
        if (*test == NULL)
            g_ptr_array_add(inspection->tests, *test = new_test(result, step.test));
        if ((*test)->passes++ < MOST_VALUES)
            add_value(recording, i, step.kind == LTR_STEP_THROW, *test);
    }
    EACH (const char, note, summary->notes)
        tape_note(inspection->notes, "%s: %s", result->path, note);
    EACH (const LtrFailure, failure, result->errors)
        tape_note(inspection->notes, "%s failed outside its tests: %.*s", result->path,
                  (int)strcspn(failure->message, "\n"), failure->message);
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(LtrInspectedTest *const *)a)->path, (*(LtrInspectedTest *const *)b)->path);
}

void inspected_sort(LtrInspection *inspection)
{
    g_ptr_array_sort(inspection->tests, compare_paths);
}
