/* Tells when a service may have come, or a command may have stored results: each writes a file in
 * .livetest/, which need not exist yet. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *root;
    int fd; /* Readable when there is news; or -1, which `poll` passes over. */
    int root_watch;
} LtrLookout;

/* After a failure it just has no news. */
bool lookout_open(LtrLookout *lookout, const char *root, GError **error);
void lookout_close(const LtrLookout *lookout);

/* Reads the news. True if it is worth a look. */
bool lookout_read(const LtrLookout *lookout);
