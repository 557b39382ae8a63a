/* What a job that is recorded has beside any other: modules with step probes, and the file to which
 * its worker writes the steps. Such a job stores no result and sends no event. */
#pragma once

#include "supervisor/loop/context.h"

/* An expression, from steps_code_of, and where to evaluate it. */
typedef struct {
    char *path;
    int64_t line;
    char *code;
} LtrInspectedLine;

typedef struct {
    const LtrContext *context;
    const LtrInspectedLine *inspected; /* Borrowed. If set, the steps are its values. */
    LtrRecordingOrder *order;
    LtrRecordingIndex *index;
    int64_t hang_limit_ms;
    bool placed;  /* A module has code on the inspected line. */
    bool loaded;  /* The inspected file was. */
    bool is_kept; /* Otherwise its file goes with it. */
} LtrTape;

LtrTape *tape_new(const LtrContext *context, const LtrInspectedLine *inspected, GError **error);

/* It has no file, and its job takes it over. The stem's forks inherit the modules that it got. */
LtrTape *tape_new_for_stem(const LtrContext *context);
void tape_inherit(LtrTape *tape, const LtrTape *stem);

void tape_free(LtrTape *tape);

/* Starts on the modules that the result used, side by side. */
void tape_prepare(LtrTape *tape, const LtrResult *result);

/* Gives the reply the module that this job needs. False until that is ready, which wakes the
 * service. The reply borrows it. */
bool tape_serve(LtrTape *tape, const char *path, LtrReply *reply);

void tape_take_output(LtrTape *tape, const LtrPrinted *printed);

G_GNUC_PRINTF(2, 3) void tape_note(GPtrArray *notes, const char *format, ...);

/* Removes the oldest recordings that are over the budget. */
void tape_evict(const LtrContext *context);
