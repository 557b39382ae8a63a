/* A pass is one run of a line: a step, and those that carry on within its line right after it. */
#pragma once

#include "common/recording/recording.h"

/* False for a step that carries on the pass of the step before it. */
bool passes_begins(const LtrRecording *recording, int64_t index, const LtrStep *step);

/* The last step of the pass that `index` lies in. */
int64_t passes_end(const LtrRecording *recording, int64_t index);

/* Of LtrVariable: what the pass left in the variables that it names, and what it returned. */
GArray *passes_values(LtrRecording *recording, int64_t index);

/* "sum = 6, price = 3 → 6", with each value cut to about `width`. Empty if there is none. */
char *passes_describe(const LtrRecording *recording, const GArray *values, int width);
