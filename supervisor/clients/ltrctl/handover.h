/* Puts another program in this process's place, so that it has our terminal, signals and exit code.
 */
#pragma once

#include "supervisor/clients/ltrctl/service.h"

/* Waits until the test file runs nowhere else. The service then keeps off it for as long as this
 * process lives, whatever program it becomes. `path` is absolute, or relative to the root. */
bool handover_hold(LtrService *service, const char *path, GError **error);

/* Returns only if it fails. `argv` ends with NULL, and its first word is sought on our PATH. */
bool handover_exec(const LtrCli *cli, char **argv, GError **error);
