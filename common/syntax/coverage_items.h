/* The part of coverage_map.h that only common/syntax needs. It returns LtrItem. */
#pragma once

#include "common/syntax/coverage_map.h"
#include "common/syntax/tree.h"

/* `anchors` are those of anchors.h, placed on this very tree. */
GArray *coverage_map_of_tree(const LtrSyntaxTree *tree, const GArray *anchors);
