/* Leaves no process behind. The supervisor runs as the child of a keeper, which does nothing until
 * the supervisor is gone, however that came about, and then ends all that it left. Both are
 * subreapers, so that even a process which a test detached stays their descendant. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns in the child alone. The keeper closes `fd`, and removes `leftovers` if the child fails.
 * It removes the folder `scratch` once nothing is left that could write there. */
bool keeper_fork(int fd, const char *const *leftovers, const char *scratch, GError **error);

/* Returns when this process has no descendant left, and `scratch` is gone. */
void keeper_end_descendants(const char *scratch);
