#include "supervisor/clients/dap/stepping.h"

struct LtrStepping {
    const LtrRecording *recording;
    int64_t last;
    int32_t *previous; /* For each step, its neighbours in its call. */
    int32_t *next;
};

LtrStepping *stepping_new(const LtrRecording *recording)
{
    int64_t count = recording_step_count(recording);
    LtrStepping *stepping = g_new(LtrStepping, 1);
    *stepping = (LtrStepping){recording, count - 1, g_new(int32_t, count), g_new(int32_t, count)};
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL); /* Open call -> its step + 1. */
    LtrStep step;
    for (int32_t i = 0; recording_step(recording, i, &step); i++) {
        void *call = GUINT_TO_POINTER(step.call);
        int32_t before = GPOINTER_TO_INT(g_hash_table_lookup(latest, call)) - 1;
        stepping->previous[i] = before;
        stepping->next[i] = LTR_NO_STEP;
        if (before != LTR_NO_STEP)
            stepping->next[before] = i;
        if (step.kind == LTR_STEP_RETURN || step.kind == LTR_STEP_THROW)
            g_hash_table_remove(latest, call);
        else
            g_hash_table_insert(latest, call, GINT_TO_POINTER(i + 1));
    }
    return stepping;
}

void stepping_free(LtrStepping *stepping)
{
    g_free(stepping->previous);
    g_free(stepping->next);
    g_free(stepping);
}

int64_t stepping_previous_in_call(const LtrStepping *stepping, int64_t from)
{
    return stepping->previous[from];
}

int64_t stepping_in(const LtrStepping *stepping, int64_t from)
{
    return MIN(from + 1, stepping->last);
}

int64_t stepping_over(const LtrStepping *stepping, int64_t from)
{
    int64_t next = stepping->next[from];
    return next != LTR_NO_STEP ? next : stepping_in(stepping, from);
}

/* The step that the caller was at when it made this step's call. */
static int64_t calling_step(const LtrStepping *stepping, int64_t from)
{
    g_autoptr(GArray) stack = recording_stack(stepping->recording, from);
    return stack->len > 1 ? g_array_index(stack, LtrStackCall, 1).step : LTR_NO_STEP;
}

static int64_t first_in_call_after(const LtrStepping *stepping, int64_t step, int64_t after)
{
    while (step != LTR_NO_STEP && step <= after)
        step = stepping->next[step];
    return step;
}

int64_t stepping_out(const LtrStepping *stepping, int64_t from)
{
    int64_t end = from;
    while (stepping->next[end] != LTR_NO_STEP)
        end = stepping->next[end];
    int64_t caller = first_in_call_after(stepping, calling_step(stepping, from), end);
    return caller != LTR_NO_STEP ? caller : stepping_in(stepping, end);
}

int64_t stepping_back(const LtrStepping *stepping, int64_t from)
{
    if (stepping->previous[from] != LTR_NO_STEP)
        return stepping->previous[from];
    int64_t caller = calling_step(stepping, from);
    return caller != LTR_NO_STEP ? caller : MAX(from - 1, 0);
}

int64_t stepping_to_end(const LtrStepping *stepping, int64_t from)
{
    return stepping->last;
}

int64_t stepping_to_start(const LtrStepping *stepping, int64_t from)
{
    return 0;
}

int64_t stepping_to_entry(const LtrStepping *stepping, int64_t from)
{
    while (stepping->previous[from] != LTR_NO_STEP)
        from = stepping->previous[from];
    return from;
}
