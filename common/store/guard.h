/* LMDB trusts its file, so a damaged or shortened one can make it fault. A guard turns that into an
 * error. That is sound for reading, which writes nowhere; supervisor/store/commit.h keeps the
 * writer away from such a file. */
#pragma once

#include <lmdb.h>

/* Takes over the signals of faults. Those outside a guard go on to their earlier handlers. */
void guard_arm(void);

/* What `work` returns, or MDB_CORRUPTED if it faults. It must own nothing that this would leak. */
int guard_call(int (*work)(void *data), void *data);

/* For mdb_env_set_assert. */
void guard_on_assertion(MDB_env *env, const char *message);
