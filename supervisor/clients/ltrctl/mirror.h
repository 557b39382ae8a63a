/* Keeps one folder a copy of another, at the cost of what differs. Files are copied, so that what
 * is written in the mirror stays there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `left_out` is a set of absolute paths in `source`. An absolute link into `source` is pointed into
 * `mirror`. Each side keeps its own .git, .livetest and packages' caches. */
bool mirror_update(const char *source, const char *mirror, GHashTable *left_out, GError **error);
