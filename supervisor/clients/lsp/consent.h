/* The workspaces in which the user has started live tests from an editor. They are noted in the
 * user's own data folder, so that nothing in a checkout can speak for the user. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `project` is the one that was started, or NULL for all. */
bool consent_give(const char *root, const char *project, GError **error);
void consent_withdraw(const char *root);

/* That project, "" for all, or NULL where nothing was started. */
char *consent_read(const char *root);
