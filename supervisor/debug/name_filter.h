/* Turns a choice of tests into a runner's filter. Each filter is tried on all tests of the file, as
 * that runner would, so what it selects beyond the choice is known. */
#pragma once

#include "supervisor/debug/choice.h"
#include "supervisor/debug/runners.h"

typedef struct {
    GPtrArray *flags;
    GArray *lines;     /* Of int64_t: only the tests at these lines are to run, if there are any. */
    GPtrArray *others; /* LtrCase, borrowed: not chosen, but the runner cannot leave them out. */
} LtrNameFilter;

/* NULL if nothing is chosen. */
LtrNameFilter *name_filter_new(const LtrDebugRunner *runner, const char *path,
                               const LtrChoice *choice);
void name_filter_free(LtrNameFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrNameFilter, name_filter_free)
