/* The names that a step is shown with. */
#pragma once

#include "common/syntax/scopes.h"

/* Notes that the site reads or assigns the variable, which `node` mentions. */
void step_names_add(LtrPlannedSite *site, const LtrBinding *binding, const LtrNode *node);

/* Its own, the one that it is assigned to, or one after the call to which it is passed. */
char *step_names_of_function(const LtrSyntaxTree *tree, const LtrNode *function);
