/* Finds where the store and a plain run differ, and judges from reruns whose fault that is. */
#pragma once

#include "common/wire/wire.h"

/* What a bare `run` left, and the verdicts of a plain run. */
typedef struct {
    const LtrResults *results;
    const char *batch; /* Results of any other batch were reused. */
    GHashTable *plain;
    const GPtrArray
        *partial; /* The folders of the projects of which we leave tests out; or NULL. */
} LtrSides;

/* The differences are ordered by path and titles. Each is `wrong` or `unchecked` so far. */
LtrVerification *compare_new(const LtrSides *sides);

/* The files that have a difference for which we are still to blame. It borrows the paths. */
GPtrArray *compare_suspects(const LtrVerification *verification);

/* Takes in one more run of the suspects on each side. */
void compare_add_rerun(LtrVerification *verification, const LtrSides *first, GHashTable *ours,
                       GHashTable *plain);

/* NULL if the store does not know it. */
const LtrFileResult *compare_stored_file(const LtrSides *sides, const char *path);
