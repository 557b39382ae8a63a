/* The one freshness predicate. A trace holds while each of its inputs has the recorded digest. An
 * answer holds while its trace does. A result is fresh while its trace holds, and each answer that
 * it used still says the same, in all that the run needed of it.
 *
 * A lost file event, an edit while stopped and a branch switch are all this same question. */
#pragma once

#include "common/store/ledger.h"
#include "common/store/uses.h"

/* NULL while it holds, else an input that differs. */
const LtrFact *fresh_evidence(LtrLedger *ledger, LtrEvidence *evidence);
bool fresh_trace_holds(LtrLedger *ledger, LtrDigest trace);

/* The answer that holds, or NULL if a host must be asked. */
const LtrAnswer *fresh_answer(LtrLedger *ledger, LtrQuery *query);

/* Of some packed uses alone. Uses with unknown probes need all of their module. */
LtrVerdict fresh_uses(LtrLedger *ledger, GBytes *uses, LtrGraphNode *user);

/* The newest fresh result wins. Valid until the ledger changes. */
const LtrVerdict *fresh_verdict(LtrLedger *ledger, LtrTestFile *file);
