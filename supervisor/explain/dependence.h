/* How one result depends on one file, test by test. */
#pragma once

#include "supervisor/explain/chain.h"

/* The tests that ran code of the file, or of the function around `line` unless that is 0, with a
 * sentence for each way. NULL if the line is in a function that none of them ran. */
LtrPlannedFile *dependence_on(LtrLedger *ledger, LtrChains *chains, const LtrResult *result,
                              const char *path, int64_t line);

/* The tests that may pass the line: those that entered a function on it or around it. None, if that
 * happened only outside its tests. NULL if nothing of the run can have passed it. */
LtrPlannedFile *dependence_on_line(LtrLedger *ledger, const LtrResult *result, const char *path,
                                   int64_t line);

/* True if the result was carried over an edit of the module, which it did not notice. */
bool dependence_outlived_edit(LtrLedger *ledger, const LtrResult *result, const char *path);

/* Appends a sentence on what the result's trace could not see into, if there is any such thing. */
void dependence_list_untraced(const LtrResult *result, GPtrArray *sentences);

/* Where a test for this source would be found, going by the nearest test that there is. */
char *dependence_suggest(const LtrLedger *ledger, const char *source);
