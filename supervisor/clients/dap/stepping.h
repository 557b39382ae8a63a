/* Where a debugger's moves lead in a recording. Each takes a step that exists, and gives one. */
#pragma once

#include "common/recording/recording.h"

typedef struct LtrStepping LtrStepping;

/* Reads all steps once. The recording must outlive the result. */
LtrStepping *stepping_new(const LtrRecording *recording);
void stepping_free(LtrStepping *stepping);

typedef int64_t LtrStepMove(const LtrStepping *stepping, int64_t from);

/* Over, out and back stay with their call across an `await`, whatever else runs meanwhile. */
LtrStepMove stepping_in, stepping_over, stepping_out, stepping_back, stepping_to_end,
    stepping_to_start;

/* The first step of the call, or the first that was kept. */
LtrStepMove stepping_to_entry;

/* LTR_NO_STEP at the call's first step. */
int64_t stepping_previous_in_call(const LtrStepping *stepping, int64_t from);
