/* The coverage of single files: their items, joined with the probes that were set. */
#pragma once

#include "common/coverage/loads.h"
#include "common/coverage/parses.h"
#include "common/syntax/coverage_map.h"

/* The items of one file, with the probes that they have in one version of its module. */
typedef struct {
    const LtrVersion *version; /* NULL if no test has loaded the file as it is now. */
    LtrDigest module;
    GArray *items; /* Borrowed. */
} LtrBinding;

typedef struct {
    const char *path;
    const LtrLoads *loads; /* Or NULL. */
    bool written_else_only;
    int64_t doubtful;     /* How many of its items the runner may well count otherwise. */
    GPtrArray *bindings;  /* Each has the same items, in the same order. */
    LtrFileCoverage *row; /* NULL if it cannot be measured. Always with its detail. */
} LtrMeasure;

/* An LtrMeasure for each file of `counted` (see counted.h) that lies within a path, by path.
 * `loads` is from loads_gather. They are of no use if some of `parses` are then missing. */
GPtrArray *measure_files(LtrLedger *ledger, const char *root, LtrParses *parses, GHashTable *loads,
                         GHashTable *counted, const char *within);

/* False for an item of a component whose compiler has left no code of it, or no map to that code.
 * It counts in no figure. */
bool measure_knows(const LtrMeasure *measure, guint item);

void measure_add(LtrTallies *sum, const LtrFileCoverage *row);
