/* What a batch does about one test file, as things stand now. */
#pragma once

#include "supervisor/batch/batch.h"

typedef enum { LTR_DECISION_NONE, LTR_DECISION_WAIT, LTR_DECISION_RUN } LtrDecision;

/* It asks for whatever it waits for. A task that is to run has a plan afterwards. */
LtrDecision decision_for(LtrRound *batch, LtrTask *task);
