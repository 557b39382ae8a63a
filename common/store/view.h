/* The ledger as clients see it, the same from the service and from the store alone. */
#pragma once

#include "common/store/ledger.h"

/* Without `source`, `pid` and the states, which only the caller knows. `part` is as in part.h. */
LtrStatus *view_status(LtrLedger *ledger, const char *root, const char *part);
LtrWorkspaceStatus view_workspace_status(LtrLedger *ledger, const char *part);

bool view_has_stale(LtrLedger *ledger, const char *part);

/* Its fresh result, else its newest, else a pending one. */
LtrFileResult *view_file(LtrLedger *ledger, LtrTestFile *file);

/* A copy with only these of its tests. */
LtrFileResult *view_with_tests(const LtrFileResult *file, const GPtrArray *tests);

/* What the file alone would make of a workspace. */
LtrWorkspaceStatus view_file_status(LtrLedger *ledger, LtrTestFile *file);

/* True if view_failures would find any. */
bool view_has_failures(const LtrFileResult *file);
bool view_is_red(const LtrFileResult *file);
void view_count(const LtrFileResult *file, LtrTotals *totals);

/* Appends an LtrFailureSummary for each failure. */
void view_failures(const LtrFileResult *file, GPtrArray *failures);
void view_project_failure(LtrLedger *ledger, const LtrProject *project, GPtrArray *failures);

/* What tells one failure from another, across runs. */
const char *view_failure_key(const LtrFailureSummary *failure);

/* Sorts the new ones first. */
void view_sort_failures(GPtrArray *failures);

/* True if what failed so in an earlier run of the file has run and passed in this one. */
bool view_has_passed(const LtrFileResult *file, const LtrFailureSummary *failure);

/* Whether the file counts for nothing: its runner runs only when asked, it has no fresh result, and
 * the workspace has other tests. */
bool view_is_aside(LtrLedger *ledger, LtrTestFile *file);
