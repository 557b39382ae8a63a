/* Which inputs a change of one path can alter. Both add the known facts among them to a set. */
#pragma once

#include "common/store/ledger.h"

/* For a write, which is `finished` once the file is closed. */
void touched_by_content(const LtrLedger *ledger, const char *path, bool finished,
                        GHashTable *facts);

/* Beside those, for a path that comes or goes. */
void touched_by_name(const LtrLedger *ledger, const char *path, GHashTable *facts);

/* Whether some trace has this file's content, other than as part of the whole workspace. */
bool touched_is_input(const LtrLedger *ledger, const char *path);
