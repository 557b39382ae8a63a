/* The store's write side. Only the supervisor that holds the workspace's lock uses it.
 *
 * A write into a damaged file could corrupt this process. So it writes only a file whose stat is as
 * a supervisor last left it. Any other is renewed first: its records are checked and copied. That
 * also brings back a file that was deleted or replaced, since the old one is still open. */
#pragma once

#include "common/store/store.h"

#define LTR_STORE_DRAFT "store/draft.mdb" /* In .livetest/, during a renewal. */

/* Opens the store, or makes it. After a failure it is still open for reading, if it can be. */
bool commit_attach(LtrStore *store, const char *root, GError **error);

/* False if it has to be renewed first. */
bool commit_is_possible(const LtrStore *store);

/* A damaged file is set aside, and `damaged` stays set until the caller has dealt with that. */
bool commit_renew(LtrStore *store, const char *root, GError **error);

/* Writes all that was put, in one transaction. On failure it all stays in memory. */
bool commit_pending(LtrStore *store, GError **error);

/* After the last commit: spares the next supervisor the renewal. */
void commit_seal(const LtrStore *store);
