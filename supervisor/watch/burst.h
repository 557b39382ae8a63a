/* For watcher.c, which finds the changes: enters each in the journal, and decides when a burst of
 * them is over. */
#pragma once

#include "supervisor/watch/journal.h"
#include "supervisor/watch/scanner.h"
#include "supervisor/watch/watcher.h"

struct LtrWatcher {
    LtrContext *context;
    int fd;
    struct event *readable;
    struct event *quiet;
    struct event *news_due;
    GHashTable *folders; /* Watch descriptor -> path. Those outside the tree have none. */
    GHashTable *closed;  /* The paths of the folders that we may not read, and so cannot watch. */
    GHashTable *open_files; /* Written to and not yet closed, of those that matter. */
    bool due[LTR_REACH_COUNT];
    LtrScanner *scanner; /* Once events cannot be relied on. */
    struct event *scan_due;
    char *scan_cause;
    const char *scan_remedy;
    bool in_burst;
    bool matters;
    bool has_news;
    bool holds_back;
    double burst_start_ms;
    double renewed_ms; /* When a file of this burst was last made or deleted, as git writes them. */
    LtrDigest names;   /* The tree's, before the burst. */
};

void burst_note(LtrWatcher *watcher, LtrChange change);
void burst_extend(LtrWatcher *watcher);

/* Looks anew at the inputs that are due. True if any of them changed. */
bool burst_end(LtrWatcher *watcher);

/* The callbacks of the timers `quiet` and `news_due`. */
void burst_on_quiet(evutil_socket_t fd, short what, void *data);
void burst_on_news_due(evutil_socket_t fd, short what, void *data);
