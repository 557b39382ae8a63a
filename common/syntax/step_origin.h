/* Which code of a transformed module takes steps, and where the user wrote it. */
#pragma once

#include "common/syntax/scopes.h"

/* A function, and its lines in the original source. */
typedef struct {
    uint32_t start;
    int32_t line;
    int32_t last_line;
} LtrStepFunction;

/* Whether a step comes before a statement of this kind. */
bool step_origin_precedes(const LtrSyntaxTree *tree, const LtrNode *node);

/* Both fail for what a transformer made up. The first leaves out the statements inside the node.
 * `head` is where the code before the body came from, or zero. */
bool step_origin_of_statement(const LtrScopes *scopes, const LtrNode *node, LtrPosition *first,
                              LtrPosition *last);
bool step_origin_of_function(const LtrScopes *scopes, const LtrNode *node,
                             LtrStepFunction *function, LtrPosition *head);
