/* The arguments of a test script that still hold when one test is debugged. */
#pragma once

#include "supervisor/debug/runners.h"

/* Adds the script's flags to `flags`, but for those that the row drops. Its files and patterns are
 * left out. `--` and all after it go to `rest`, if the row takes that. */
void script_args_keep(const LtrDebugRunner *runner, const GPtrArray *args, GPtrArray *flags,
                      GPtrArray *rest);
