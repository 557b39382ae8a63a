/* Text files that users write. */
#pragma once

#include <glib.h>

/* The file's text, without a byte-order mark. One of many megabytes is refused. */
GString *text_file_read_exactly(const char *path, GError **error);

/* Likewise, with U+FFFD in place of each NUL, which would cut it short. */
char *text_file_read(const char *path, GError **error);
