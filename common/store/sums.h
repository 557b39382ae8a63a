/* The counts over a workspace's verdicts, kept up to date from the files that were stirred. */
#pragma once

#include "common/store/ledger.h"

/* `part` is as in part.h. Afterwards the ledger's `failing` is up to date too. */
LtrSums sums_of(LtrLedger *ledger, const char *part);
