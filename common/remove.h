/* Removing a file or a whole folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Links are not followed. That nothing is there is no error. */
bool remove_all(const char *path, GError **error);
