/* Writes the probes into the code. Each insertion stands between two comments, by which
 * workers/runtime/probes.ts takes it out again. In each function and class, one starts with a third
 * comment that names the module and the text probe. */
#pragma once

#include "common/digest.h"
#include "common/syntax/placement.h"
#include "common/syntax/source_map.h"

/* The module's own variable, an array with a flag for each probe. */
#define LTR_PROBES_NAME "$ltr"

/* The global through which a module gets it. */
#define LTR_PROBES_BINDER LTR_PROBES_NAME "Flags"

/* An insertion that is written out. */
typedef struct {
    uint32_t offset;
    GString *text;
} LtrSplice;

/* What the comments call a module. */
char *insertions_id(LtrDigest module);

/* Returns the code with its probes, and moves the map's generated columns to match. */
char *insertions_apply(const LtrSyntaxTree *tree, const LtrPlacement *placement, LtrDigest module,
                       LtrSourceMap *map);

/* Likewise for LtrSplice items, in the order of the text. */
char *insertions_splice(const LtrSyntaxTree *tree, const GArray *splices, LtrSourceMap *map);

/* The reverse of both. */
char *insertions_remove(const char *code, LtrSourceMap *map);
