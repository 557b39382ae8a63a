/* The lock that makes one supervisor the owner of a workspace. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Until this process and its keeper are gone. False without an error if another has it. */
bool lock_take(const char *root, GError **error);

/* Also by a supervisor that does not listen, since it is starting or leaving. */
bool lock_is_held(const char *root);
