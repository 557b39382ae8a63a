/* Text files that users write. */
#pragma once

#include <glib.h>

/* The file's text, without a byte-order mark. One of many megabytes is refused. */
char *text_file_read(const char *path, GError **error);
