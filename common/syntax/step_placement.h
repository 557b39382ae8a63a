/* Decides where a module's step probes go, and writes them. workers/runtime/recording/calls.ts has
 * what they call. Each scope that shows a variable has an object, with a function that reads them.
 * A function's body goes into a `try`, so that its end is seen. */
#pragma once

#include "common/syntax/step_origin.h"

/* Where a step is taken. */
typedef struct {
    LtrPlannedSite *planned;
    int index;
    const LtrNode *node;
    const LtrLexicalScope *scope;
    GString *probe;    /* The text of its insertion. */
    GString *sequel;   /* That of the one after it, if it declares something. */
    int32_t from_line; /* Its own, or its function's if it is the first there. */
    int32_t last_line;
} LtrStepSite;

typedef struct {
    GArray *splices;   /* LtrSplice */
    GPtrArray *sites;  /* LtrStepSite, in the order of the plan's. */
    GArray *functions; /* LtrStepFunction */
    LtrStepPlan *plan;
} LtrStepPlacement;

/* The tree must be free of doubts. `id` names the module, as in insertions.h. */
LtrStepPlacement *step_placement_new(LtrScopes *scopes, const char *id);
void step_placement_free(LtrStepPlacement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrStepPlacement, step_placement_free)

/* The number in the name of the scope's object. */
int step_placement_host(const LtrLexicalScope *scope);
