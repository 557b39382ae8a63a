/* Tells which results read a file or ran a module. It remembers the traces that results share, so
 * it must not outlive a change of the workspace. */
#pragma once

#include "common/store/ledger.h"

typedef struct LtrUsage LtrUsage;

LtrUsage *usage_new(LtrLedger *ledger);
void usage_free(LtrUsage *usage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrUsage, usage_free)

/* True if the result used the path, or may have. */
bool usage_has(LtrUsage *usage, const LtrResult *result, const char *path);

/* The same, asked once. */
bool usage_of_result(LtrLedger *ledger, const LtrResult *result, const char *path);
