/* Holds coverage against a project's thresholds, as its runner would. */
#pragma once

#include "common/coverage/measure.h"

/* Adds to `shortfalls` a sentence for each figure that is missed, and sets `too_close`. The
 * measures and `loads` must come from this project's tests alone. */
void shortfalls_find(const LtrProject *project, GHashTable *loads, const GPtrArray *measures,
                     LtrCoverage *coverage);
