/* The test files whose verdicts may have changed, so that what follows a save need not look at the
 * others. A file is stirred when it loses its judgement, and all are when the list is made anew.
 * A mark is a value of the ledger's `stirs`; 0 lies before everything. */
#pragma once

#include "common/store/ledger.h"

void stirred_note(LtrTestFile *file);

/* For a file that is about to be freed. */
void stirred_forget(LtrTestFile *file);

/* The listed files that were stirred after the mark, or are not known to be fresh. By path. */
GPtrArray *stirred_since(const LtrLedger *ledger, int64_t mark);

/* The listed files of a set of them, by path. */
GPtrArray *stirred_in_order(const LtrLedger *ledger, GHashTable *files);
