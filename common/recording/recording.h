/* Reads a recording. The file is mapped, and any step is reached in constant time. Every read is
 * checked, so a damaged file gives an error or empty answers. Steps count from 0 among those that
 * were kept. Strings that are not returned as `char *` live as long as the recording. All text is
 * valid UTF-8, and may hold control characters. */
#pragma once

#include "common/wire/wire.h"

enum { LTR_NO_STEP = -1 };

typedef struct LtrRecording LtrRecording;

typedef enum {
    LTR_STEP_STATEMENT, /* It is about to run. Also a loop's condition, and an arrow's expression.
                         */
    LTR_STEP_RESUME,    /* The function goes on after `await` or `yield`. */
    LTR_STEP_RETURN,    /* The function ends. Its scopes hold `(returned)`, unless undefined. */
    LTR_STEP_THROW,     /* An exception leaves the function. Its scopes hold `(thrown)`. */
} LtrStepKind;

typedef struct {
    LtrStepKind kind;
    const char *path; /* Relative to the root. The same pointer for the same file. */
    int line;         /* From 1, on the original source. */
    int column;       /* From 1. */
    const char *function;
    int depth;     /* From 1: how many calls its stack has. */
    uint32_t call; /* The same for all steps of one call of a function, also across `await`. */
    int test;      /* Its index in the summary's `result->tests`, or -1, as in `beforeAll`. */
    bool printed;  /* recording_output has something. */
} LtrStep;

/* One call on a stack. An async function keeps the callers that it started with. */
typedef struct {
    const char *function;
    const char *path;
    int line;
    int column;
    int64_t step; /* The step that it is at, for its scopes. LTR_NO_STEP if that was dropped. */
} LtrStackCall;

/* A value as it was at one step. It is never 0 and fits in 31 bits, so it can be a debugger's
 * reference. Any number is safe to pass. */
typedef uint32_t LtrValue;

typedef struct {
    char *name;
    LtrValue value;
} LtrVariable;

typedef struct {
    const char *name; /* "Local", "Closure", "Module" or "Imports". */
    LtrValue value;   /* Its children are the variables. */
} LtrVariableScope;

LtrRecording *recording_open(const char *file, GError **error);
void recording_free(LtrRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrRecording, recording_free)

const LtrRecordingSummary *recording_summary(const LtrRecording *recording);
int64_t recording_step_count(const LtrRecording *recording);

/* The text of a file that has steps, as it was recorded, or NULL. */
const char *recording_source(const LtrRecording *recording, const char *path);

/* False outside the recording. Cheap enough to scan a million steps with. */
bool recording_step(const LtrRecording *recording, int64_t index, LtrStep *step);

/* The next step of the same call, or LTR_NO_STEP. */
int64_t recording_next_in_call(const LtrRecording *recording, int64_t index);

/* The last step at the place of the first failure, or LTR_NO_STEP if nothing failed. If no step is
 * at that place, as after a timeout, it is the last one of the test. */
int64_t recording_failure_step(const LtrRecording *recording);

/* Of LtrStackCall, innermost first. */
GArray *recording_stack(const LtrRecording *recording, int64_t index);

/* Of LtrVariableScope, innermost first, as they were before the step ran. None is empty. */
GArray *recording_scopes(LtrRecording *recording, int64_t index);

/* Of LtrVariable: what to show beside the step's code. These are the variables that a statement
 * names, but for functions and modules, as they were after it ran; or `(returned)` or `(thrown)`.
 */
GArray *recording_line_values(LtrRecording *recording, int64_t index);

/* Of LtrOutput: what was printed between this step and the next, or by this step's statement
 * after a call that it made had returned. */
GPtrArray *recording_output(const LtrRecording *recording, int64_t index);

/* Follows a path such as `a.b[0]`, `this.items.length` or `map["key"]` from the step's variables,
 * or compares such paths and literals. Returns 0 with a sentence for the user if it is any other
 * code, or was not recorded. */
LtrValue recording_lookup(LtrRecording *recording, int64_t index, const char *expression,
                          GError **error);

/* Whether that is truthy. False also if it cannot be told. */
bool recording_condition_holds(LtrRecording *recording, int64_t index, const char *expression);

/* By its form alone. */
bool recording_can_look_up(const char *expression, GError **error);

/* One line as JavaScript would write it, such as `{ a: 1, b: [2, 3] }`, of about `width`
 * characters at most. */
char *recording_value_text(const LtrRecording *recording, LtrValue value, int width);

/* `number`, `string`, `function`, `Array`, a class's name and so on. */
char *recording_value_type(const LtrRecording *recording, LtrValue value);

bool recording_value_has_children(const LtrRecording *recording, LtrValue value);

/* Of LtrVariable: properties, items or entries. The array frees the names. */
GArray *recording_value_children(const LtrRecording *recording, LtrValue value);
