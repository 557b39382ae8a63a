/* Gives a module the probes of a recording, in place of those of probes.h. They are hidden in the
 * same way. Safe on any thread. workers/runtime/recording/calls.ts is the other half. */
#pragma once

#include "common/wire/wire.h"

typedef struct {
    const LtrModule *probed; /* As probes_instrument made it. */
    LtrDigest digest;
    const char *path;     /* Relative to the root. */
    const char *original; /* The text of that file. */
    int64_t line;         /* With `code`, from steps_code_of: where to evaluate it. */
    const char *code;
} LtrStepOrder;

/* The code that a worker evaluates for what the user typed. Fails unless that is one expression. */
char *steps_code_of(const char *expression, GError **error);

/* Fills in the reply's module, its plan and its count of probes. It gets no module if the map is
 * damaged. False if the line that is to be inspected has no code. */
bool steps_instrument(const LtrStepOrder *order, LtrReply *reply);
