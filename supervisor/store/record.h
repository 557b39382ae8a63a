/* Enters traces, answers and results in the ledger, and puts them in the store. */
#pragma once

#include "common/store/ledger.h"

/* `seen` holds LtrSeen items. Parts that are "none" are left out. Returns the trace's digest. */
LtrDigest record_trace(LtrLedger *ledger, const GArray *seen, const LtrDigest *parts,
                       size_t part_count);

/* Each keeps the newest few, so that an undo or a switch back costs nothing. */
void record_answer(LtrLedger *ledger, LtrQuery *query, const LtrAnswer *answer);
void record_result(LtrLedger *ledger, LtrTestFile *file, LtrResult *result,
                   const LtrResultHits *hits);

/* After damage, when any result may lack a part: drops them all, and stores again what processes
 * and later results may stand on. */
void record_start_over(LtrLedger *ledger);

/* Puts a result that is fresh again first, as the one that was last shown and is last dropped. */
void record_promote(LtrLedger *ledger, LtrTestFile *file, const LtrResult *result);

bool record_has_same_inputs(const LtrResult *a, const LtrResult *b);

/* Notes the result that a batch has found fresh, or NULL for none. */
void record_vouch(LtrLedger *ledger, LtrTestFile *file, const LtrResult *result);

/* Call it after changing `file->history`. */
void record_history(LtrLedger *ledger, const LtrTestFile *file);

/* An id that no batch of this store has had. */
char *record_next_batch(LtrLedger *ledger);

/* Call it after changing `ledger->workspace`. */
void record_workspace(LtrLedger *ledger);
