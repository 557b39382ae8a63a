#include "supervisor/watch/burst.h"

#include "common/paths.h"
#include "supervisor/watch/checkout.h"

/* Files that come or go tend to come in numbers, and each batch would list the tests anew. */
enum { NAMES_IDLE_MS = 25 };

/* A checkout is one burst, unless it pauses for so long that its lock may be a leftover. */
enum { CHECKOUT_POLL_MS = 3, CHECKOUT_PAUSE_MS = 1000, CHECKOUT_LIMIT_MS = 10000 };

/* Quiet changes may go on for as long as a build does, so they are told of only this often. */
enum { QUIET_NEWS_MS = 1000 };

static bool names_changed(const LtrWatcher *watcher)
{
    return !digest_equal(watcher->names, tree_digest(watcher->context->tree, "."));
}

bool burst_end(LtrWatcher *watcher)
{
    bool changed = false;
    for (int reach = 0; reach < LTR_REACH_COUNT; reach++) {
        if (watcher->due[reach] || reach == LTR_REACH_LOOSE)
            changed |= journal_verify_reach(watcher->context->journal, (LtrReach)reach);
        watcher->due[reach] = false;
    }
    evtimer_del(watcher->quiet);
    g_hash_table_remove_all(watcher->open_files);
    watcher->in_burst = false;
    watcher->renewed_ms = 0;
    watcher->matters = false;
    watcher->names = tree_digest(watcher->context->tree, ".");
    context_wake(watcher->context);
    return changed;
}

void burst_on_quiet(evutil_socket_t fd, short what, void *data)
{
    LtrWatcher *watcher = data;
    double now = clock_ms();
    if (watcher->renewed_ms > 0 && now - watcher->renewed_ms < CHECKOUT_PAUSE_MS &&
        now - watcher->burst_start_ms < CHECKOUT_LIMIT_MS &&
        checkout_may_be_running(watcher->context->root))
        timer_start(watcher->quiet, CHECKOUT_POLL_MS);
    else
        burst_end(watcher);
}

void burst_extend(LtrWatcher *watcher)
{
    const LtrConfig *config = watcher->context->config;
    double now = clock_ms();
    if (!watcher->in_burst)
        watcher->burst_start_ms = now;
    watcher->in_burst = true;
    double idle_ms = (double)MAX(config->idle_ms, names_changed(watcher) ? NAMES_IDLE_MS : 0);
    double left_ms = watcher->burst_start_ms + (double)config->max_window_ms - now;
    timer_start(watcher->quiet,
                g_hash_table_size(watcher->open_files) > 0 ? left_ms : MIN(idle_ms, left_ms));
}

void burst_on_news_due(evutil_socket_t fd, short what, void *data)
{
    LtrWatcher *watcher = data;
    watcher->has_news = true;
    context_wake(watcher->context);
}

/* It starts no burst, which would hold up the saves that do count. */
static void note_quietly(LtrWatcher *watcher, bool matters)
{
    if (!watcher->in_burst)
        watcher->names = tree_digest(watcher->context->tree, ".");
    watcher->holds_back |= matters;
    if (matters && !evtimer_pending(watcher->news_due, NULL)) {
        burst_on_news_due(-1, 0, watcher);
        timer_start(watcher->news_due, QUIET_NEWS_MS);
    }
}

void burst_note(LtrWatcher *watcher, LtrChange change)
{
    bool of_packages =
        path_is_lockfile(change.path) || g_str_equal(path_name(change.path), "node_modules");
    if (watcher->scanner != NULL)
        scanner_take(watcher->scanner, change.path);
    change.quiet = !change.anything && !config_watches(watcher->context->config, change.path);
    bool matters = journal_add(watcher->context->journal, change);
    if (change.quiet)
        note_quietly(watcher, matters);
    if (change.quiet && !of_packages && !watcher->due[LTR_REACH_WATCHED])
        return;
    watcher->matters |= matters;
    if (!change.quiet && (change.appeared || change.vanished))
        watcher->renewed_ms = clock_ms();
    if (!change.unfinished)
        g_hash_table_remove(watcher->open_files, change.path);
    else if (matters)
        g_hash_table_add(watcher->open_files, g_strdup(change.path));
    watcher->due[LTR_REACH_PACKAGE] |= of_packages;
    if (matters || !change.unfinished)
        burst_extend(watcher);
}

bool watcher_take_quiet_news(LtrWatcher *watcher)
{
    bool had = watcher->has_news;
    watcher->has_news = false;
    return had;
}

bool watcher_holds_back(const LtrWatcher *watcher)
{
    return watcher->holds_back;
}

void watcher_hold_back(LtrWatcher *watcher)
{
    watcher->holds_back = true;
}

void watcher_release(LtrWatcher *watcher)
{
    watcher->holds_back = false;
    evtimer_del(watcher->news_due);
}

bool watcher_in_quiet_burst(const LtrWatcher *watcher)
{
    return evtimer_pending(watcher->news_due, NULL);
}

bool watcher_in_burst(const LtrWatcher *watcher)
{
    return watcher->in_burst;
}

bool watcher_in_save(const LtrWatcher *watcher)
{
    return watcher->in_burst && watcher->matters && !names_changed(watcher);
}

double watcher_burst_start_ms(const LtrWatcher *watcher)
{
    return watcher->burst_start_ms;
}
