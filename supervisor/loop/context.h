/* What all parts of the supervisor share.
 *
 * Handlers of events only note what happened and call context_wake. One function, woken so, then
 * looks at the state and takes the next steps. So no handler frees what another is using. */
#pragma once

#include "common/store/disk.h"
#include "common/store/fresh.h"
#include "supervisor/loop/threads.h"

typedef struct LtrJournal LtrJournal;
typedef struct LtrWatcher LtrWatcher;
typedef struct LtrServer LtrServer;
typedef struct LtrMeasuring LtrMeasuring;
typedef struct LtrOutlineCache LtrOutlineCache;
typedef struct LtrSteppedCache LtrSteppedCache;
typedef struct LtrOverlay LtrOverlay;
typedef struct LtrUnseen LtrUnseen;

typedef struct {
    const char *root;
    const char *scratch; /* For temporary files. Each child may make a folder here, by its pid. */
    LtrConfig *config;
    struct event_base *base;
    struct event *wake;
    LtrThreads *threads;
    LtrStore *store;
    LtrTree *tree;
    LtrDisk *disk;
    LtrLedger *ledger;
    LtrJournal *journal;
    LtrWatcher *watcher;
    LtrServer *server;
    LtrOutlineCache *outlines;
    LtrSteppedCache *stepped;
    LtrMeasuring *measuring;
    LtrUnseen *unseen;
    LtrOverlay *overlay;  /* Only in a guest for unsaved text. */
    GHashTable *children; /* Pid -> LtrChild */
    GHashTable *held;     /* The path of a test file that must not run -> the LtrClient. */
    bool serving;         /* It keeps the results up to date, so it pays to get ready for a save. */
} LtrContext;

static inline void context_wake(const LtrContext *context)
{
    event_active(context->wake, 0, 0);
}

/* A debugger runs this test file, which may touch the outside. */
static inline bool context_is_held(const LtrContext *context, const char *path)
{
    return g_hash_table_contains(context->held, path);
}

static inline double clock_ms(void)
{
    return (double)g_get_monotonic_time() / 1000;
}

static inline void timer_start(struct event *timer, double after_ms)
{
    int64_t us = (int64_t)(MAX(after_ms, 0) * 1000);
    evtimer_add(timer, (&(struct timeval){us / G_USEC_PER_SEC, us % G_USEC_PER_SEC}));
}
