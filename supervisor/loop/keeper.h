/* Leaves no process behind. The supervisor runs as the child of a keeper, which does nothing until
 * the supervisor is gone, however that came about, and then ends all that it left. Both are
 * subreapers, so that even a process which a test detached stays their descendant. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns in the child alone. The keeper closes `fd`, and removes `leftovers` if the child fails.
 */
bool keeper_fork(int fd, const char *const *leftovers, GError **error);

/* Returns when this process has no descendant left. */
void keeper_end_descendants(void);
