/* Turns what the user typed into test files and tests. */
#pragma once

#include "common/store/ledger.h"

typedef struct LtrSelection LtrSelection;

/* How a test file relates to a selection, from the loosest to the closest. */
typedef enum {
    LTR_SELECTED_NOT,
    LTR_SELECTED_MAYBE,     /* It is stale, so only a run tells whether it uses a named source. */
    LTR_SELECTED_DEPENDENT, /* It uses a named source, or nothing was named. */
    LTR_SELECTED_NAMED,
} LtrSelected;

/* An unknown target or project, or a bad pattern, is an LTR_ERROR_USAGE. */
LtrSelection *selection_new(LtrLedger *ledger, const char *root, const LtrScope *scope,
                            GError **error);
void selection_free(LtrSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrSelection, selection_free)

LtrSelected selection_of_file(const LtrSelection *selection, LtrTestFile *file);

/* True if it may leave out some tests of this file. */
bool selection_filters(const LtrSelection *selection, const char *path);
bool selection_has_test(const LtrSelection *selection, const char *path, const LtrTestResult *test);

/* The named paths that are no test files. Borrowed. */
const GPtrArray *selection_sources(const LtrSelection *selection);

/* The LINE of the last source that was named as PATH:LINE, or 0. */
int64_t selection_source_line(const LtrSelection *selection);

/* The path that the user typed in that folder, relative to the root. `line` is 0 without ":LINE".
 */
char *selection_place(const char *root, const char *cwd, const char *typed, int64_t *line);

/* As in usage.h. */
bool selection_uses(const LtrSelection *selection, const LtrResult *result, const char *path);

/* The stored verdicts of a scope. */
LtrResults *selection_results(LtrLedger *ledger, const char *root, const LtrScope *scope,
                              GError **error);

/* Whether it is opaque, and not only within some files. */
bool selection_reads_anything(const LtrResult *result);
