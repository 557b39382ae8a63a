/* Modules with the probes of a recording. A helper thread writes them, and they stay in memory for
 * the next recording. */
#pragma once

#include "common/syntax/steps.h"
#include "supervisor/loop/context.h"

typedef struct {
    LtrReply *reply; /* Without `data`. */
    LtrRecordedSource *source;
    bool placed; /* As steps_instrument says. */
} LtrStepped;

LtrSteppedCache *stepped_new(const LtrContext *context);

/* The helper threads must be gone first. */
void stepped_free(LtrSteppedCache *cache);

/* NULL until it is ready, which wakes the service. It reads the order's `original` itself. */
const LtrStepped *stepped_get(LtrSteppedCache *cache, LtrStepOrder order);

/* Forgets them all, if they are over the budget. */
void stepped_trim(LtrSteppedCache *cache);
