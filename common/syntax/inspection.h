/* Makes one step probe evaluate an expression, for `ltrctl inspect`. */
#pragma once

#include "common/syntax/step_placement.h"

/* At the step of that line which knows most of the code's names: before it, or after it if it
 * declares one of them. False if no step is there. */
bool inspection_place(LtrStepPlacement *placement, const LtrScopes *scopes, int64_t line,
                      const char *code);
