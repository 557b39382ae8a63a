/* Where tree-sitter may read JavaScript otherwise than V8 does, or a probe could be noticed. */
#pragma once

#include "common/syntax/tree.h"

/* Why this module must not get probes, or NULL. */
const char *doubts_find(const LtrSyntaxTree *tree);

/* Whether what the parser took for `await` or `yield` may be a variable, as a script can have. */
bool doubts_may_be_name(const LtrSyntaxTree *tree, const LtrNode *pause);
