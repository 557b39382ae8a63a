/* Follows the workspace with inotify: keeps the tree current, and enters each change in the
 * journal. Events only say where to look. It decides when a burst of them is over, and no more.
 * Where events cannot be had, or do not tell of all writers, it also scans from time to time. */
#pragma once

#include "supervisor/loop/context.h"

/* Scans the workspace. It wakes the service if the root is moved or deleted. */
LtrWatcher *watcher_new(LtrContext *context);
void watcher_free(LtrWatcher *watcher);

void watcher_wake_on_removal(const LtrWatcher *watcher, const char *file);

/* The kernel queues an event before the call that caused it returns. So after this, the journal has
 * every change that was made before, unless it takes scans to find them. */
void watcher_catch_up(LtrWatcher *watcher);

/* The same even then: for the facts that are the keys of a table, and for the whole workspace. */
void watcher_catch_up_on(LtrWatcher *watcher, GHashTable *facts);
void watcher_scan(LtrWatcher *watcher);

/* Also looks anew at all that no watch covers, and ends the burst. True if any of that changed. */
bool watcher_sync(LtrWatcher *watcher);

/* True from a save's first event until it is over: what is on disk may be half written. */
bool watcher_in_save(const LtrWatcher *watcher);
bool watcher_in_burst(const LtrWatcher *watcher);

/* Quiet changes, which the config lets start no batch, still make results stale. There is news when
 * the first of them does, and again a second later, at the end of its burst. */
bool watcher_take_quiet_news(LtrWatcher *watcher);
bool watcher_in_quiet_burst(const LtrWatcher *watcher);

/* True from a quiet change that matters until it is released, by the batch that takes it in. */
bool watcher_holds_back(const LtrWatcher *watcher);
void watcher_hold_back(LtrWatcher *watcher);
void watcher_release(LtrWatcher *watcher);

/* NULL while events suffice. */
const char *watcher_why_scanning(const LtrWatcher *watcher, const char **remedy);

/* When the latest burst began, on clock_ms. */
double watcher_burst_start_ms(const LtrWatcher *watcher);
