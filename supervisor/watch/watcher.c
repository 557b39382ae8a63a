#include "supervisor/watch/watcher.h"

#include "common/paths.h"
#include "supervisor/watch/checkout.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/scanner.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#define EVENTS                                                                                     \
    (IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR |       \
     IN_EXCL_UNLINK | IN_MASK_ADD)

/* Files that come or go tend to come in numbers, and each batch would list the tests anew. */
enum { NAMES_IDLE_MS = 25 };

/* A checkout is one burst, unless it pauses for so long that its lock may be a leftover. */
enum { CHECKOUT_POLL_MS = 3, CHECKOUT_PAUSE_MS = 1000, CHECKOUT_LIMIT_MS = 10000 };

/* Quiet changes may go on for as long as a build does, so they are told of only this often. */
enum { QUIET_NEWS_MS = 1000 };

/* Scans take a twentieth of the time at most. */
enum { LEAST_SCAN_PAUSE_MS = 250, SCAN_PAUSE_FACTOR = 20 };

struct LtrWatcher {
    LtrContext *context;
    int fd;
    struct event *readable;
    struct event *quiet;
    struct event *news_due;
    GHashTable *folders;    /* Watch descriptor -> path. Those outside the tree have none. */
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

static bool names_changed(const LtrWatcher *watcher)
{
    return !digest_equal(watcher->names, tree_digest(watcher->context->tree, "."));
}

static bool end_burst(LtrWatcher *watcher)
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

static void on_quiet(evutil_socket_t fd, short what, void *data)
{
    LtrWatcher *watcher = data;
    double now = clock_ms();
    if (watcher->renewed_ms > 0 && now - watcher->renewed_ms < CHECKOUT_PAUSE_MS &&
        now - watcher->burst_start_ms < CHECKOUT_LIMIT_MS &&
        checkout_may_be_running(watcher->context->root))
        timer_start(watcher->quiet, CHECKOUT_POLL_MS);
    else
        end_burst(watcher);
}

static void extend_burst(LtrWatcher *watcher)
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

static void note(LtrWatcher *watcher, LtrChange change);

static void on_written(void *data, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    note(data, (LtrChange){.path = path_is_in_package(path) ? folder : path});
}

/* Takes over the cause. */
static void begin_scanning(LtrWatcher *watcher, char *cause, const char *remedy)
{
    watcher->scanner = scanner_new(watcher->context, on_written, watcher);
    watcher->scan_cause = cause;
    watcher->scan_remedy = remedy;
    timer_start(watcher->scan_due, LEAST_SCAN_PAUSE_MS);
}

/* `folder` is NULL for one whose events only say that it is time to look at the loose inputs. */
static void add_watch(LtrWatcher *watcher, const char *absolute, const char *folder)
{
    int watch = inotify_add_watch(watcher->fd, absolute, EVENTS);
    if (watch >= 0 && folder != NULL)
        g_hash_table_insert(watcher->folders, GINT_TO_POINTER(watch), g_strdup(folder));
    if (watch < 0 && (errno == ENOSPC || errno == ENOMEM) && watcher->scanner == NULL)
        begin_scanning(
            watcher, g_strdup("the system has no inotify watch left"),
            "Run `sudo sysctl fs.inotify.max_user_watches=524288`, then `ltrctl restart`.");
}

static bool is_link_to_sources(const char *root, const char *absolute)
{
    g_autofree char *real =
        g_file_test(absolute, G_FILE_TEST_IS_SYMLINK) ? path_real(absolute) : NULL;
    g_autofree char *target = real != NULL ? path_relative(root, real) : NULL;
    return target != NULL && !path_is_outside(target) && !path_is_in_package(target) &&
           !tree_excludes(target);
}

/* Only its top, where an install leaves its mark. A folder has one watch whatever its names, and
 * that of a folder of sources must not be taken for this one. */
static void watch_packages(LtrWatcher *watcher, const char *packages)
{
    g_autofree char *absolute = path_absolute(watcher->context->root, packages);
    if (!is_link_to_sources(watcher->context->root, absolute))
        add_watch(watcher, absolute, packages);
}

static void on_enter(void *data, const char *folder)
{
    LtrWatcher *watcher = data;
    g_autofree char *absolute = path_absolute(watcher->context->root, folder);
    const char *shared = watcher->scanner == NULL ? scanner_shared_system(absolute) : NULL;
    if (shared != NULL)
        begin_scanning(watcher,
                       g_strdup_printf("%s is on %s, which tells of no save from its other side",
                                       absolute, shared),
                       "Move the workspace to a local Linux disk.");
    add_watch(watcher, absolute, folder);
    g_autofree char *packages = path_join(folder, "node_modules");
    watch_packages(watcher, packages);
}

/* A linked package, or a fixture outside the root: watch where it really is. */
static void on_loose(void *data, const LtrFact *fact)
{
    LtrWatcher *watcher = data;
    const LtrContext *context = watcher->context;
    if (fact->kind != LTR_INPUT_KIND_FILE)
        return;
    g_autofree char *absolute = path_absolute(context->root, fact->key);
    if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR))
        return;
    g_autofree char *real = path_real(absolute);
    g_autofree char *folder = g_path_get_dirname(real);
    add_watch(watcher, folder, NULL);
}

static void on_news_due(evutil_socket_t fd, short what, void *data)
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
        on_news_due(-1, 0, watcher);
        timer_start(watcher->news_due, QUIET_NEWS_MS);
    }
}

static void note(LtrWatcher *watcher, LtrChange change)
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
        extend_burst(watcher);
}

static void on_difference(void *data, const char *path, LtrEntryKind was, LtrEntryKind is)
{
    LtrWatcher *watcher = data;
    /* Paths that were absent may now lead through the link. */
    watcher->due[LTR_REACH_WATCHED] |= is == LTR_ENTRY_LINK;
    note(watcher, (LtrChange){.path = path,
                              .appeared = is != LTR_ENTRY_ABSENT,
                              .vanished = is == LTR_ENTRY_ABSENT});
}

static void on_first_sight(void *data, const char *path, LtrEntryKind was, LtrEntryKind is)
{
    const LtrWatcher *watcher = data;
    if (watcher->scanner != NULL)
        scanner_take(watcher->scanner, path);
}

static void refresh_tree(LtrWatcher *watcher, const char *path)
{
    tree_refresh(watcher->context->tree, path,
                 &(LtrTreeObserver){on_enter, on_difference, watcher});
}

void watcher_scan(LtrWatcher *watcher)
{
    watcher_catch_up(watcher);
    if (watcher->scanner == NULL)
        return;
    refresh_tree(watcher, ".");
    scanner_check_all(watcher->scanner);
}

static void on_scan_due(evutil_socket_t fd, short what, void *data)
{
    LtrWatcher *watcher = data;
    double began_ms = clock_ms();
    watcher_scan(watcher);
    if (journal_verify_reach(watcher->context->journal, LTR_REACH_LOOSE))
        extend_burst(watcher);
    context_wake(watcher->context); /* No event may tell of the root or the socket either. */
    timer_start(watcher->scan_due,
                MAX((clock_ms() - began_ms) * SCAN_PAUSE_FACTOR, LEAST_SCAN_PAUSE_MS));
}

void watcher_catch_up_on(LtrWatcher *watcher, GHashTable *facts)
{
    watcher_catch_up(watcher);
    g_autoptr(GList) all = watcher->scanner != NULL ? g_hash_table_get_keys(facts) : NULL;
    bool scans = false;
    for (const GList *item = all; item != NULL; item = item->next) {
        LtrFact *fact = item->data;
        bool is_watched = fact->reach == LTR_REACH_WATCHED && input_is_path(fact->kind);
        if (fact->kind == LTR_INPUT_KIND_TREE || fact->kind == LTR_INPUT_KIND_WORKSPACE)
            scans = true;
        else if (is_watched && fact->kind == LTR_INPUT_KIND_FILE)
            scanner_check(watcher->scanner, fact->key);
        else if (is_watched)
            scans |= journal_verify(watcher->context->journal, fact);
    }
    if (scans)
        watcher_scan(watcher);
}

/* Hosts must hear of each path that differs. Whatever else is being read may have changed back. */
static void take_overflow(LtrWatcher *watcher)
{
    refresh_tree(watcher, ".");
    journal_verify_reach(watcher->context->journal, LTR_REACH_WATCHED);
    journal_verify_reach(watcher->context->journal, LTR_REACH_LOOSE);
    journal_verify_reach(watcher->context->journal, LTR_REACH_PACKAGE);
    note(watcher, (LtrChange){.path = ".", .anything = true});
}

static void take_excluded(LtrWatcher *watcher, const char *path, uint32_t mask)
{
    const LtrContext *context = watcher->context;
    if (g_str_equal(path_name(path), "node_modules")) {
        watch_packages(watcher, path);
        watcher->due[LTR_REACH_PACKAGE] = true;
    }
    /* Its name is still part of its folder's listing. */
    g_autofree char *folder = g_path_get_dirname(path);
    LtrFact *listing = ledger_find_fact(context->ledger, LTR_INPUT_KIND_FOLDER, folder);
    bool listed = listing != NULL && (mask & (IN_CREATE | IN_DELETE | IN_MOVE)) != 0 &&
                  journal_verify(context->journal, listing);
    if (listed || watcher->due[LTR_REACH_PACKAGE])
        extend_burst(watcher);
}

static void take_path(LtrWatcher *watcher, const char *path, uint32_t mask)
{
    LtrTree *tree = watcher->context->tree;
    LtrEntryKind before = tree_kind(tree, path);
    if ((mask & (IN_CREATE | IN_DELETE | IN_MOVE)) != 0) {
        refresh_tree(watcher, path);
        LtrEntryKind after = tree_kind(tree, path);
        if (after != before)
            return;
        /* Replaced in one step, or come and gone before we looked. What is below it is new. */
        watcher->due[LTR_REACH_WATCHED] |= after == LTR_ENTRY_FOLDER || after == LTR_ENTRY_LINK;
        bool comes = (mask & (IN_CREATE | IN_MOVED_TO)) != 0;
        note(watcher, (LtrChange){.path = path,
                                  .appeared = comes && after == LTR_ENTRY_ABSENT,
                                  .vanished = !comes && after != LTR_ENTRY_ABSENT});
    } else if (before != LTR_ENTRY_FOLDER) {
        note(watcher, (LtrChange){.path = path, .unfinished = (mask & IN_MODIFY) != 0});
    }
}

static void take_event(LtrWatcher *watcher, const struct inotify_event *event)
{
    const char *folder = g_hash_table_lookup(watcher->folders, GINT_TO_POINTER(event->wd));
    const LtrTree *tree = watcher->context->tree;
    if ((event->mask & IN_Q_OVERFLOW) != 0) {
        take_overflow(watcher);
    } else if ((event->mask & IN_MOVE_SELF) != 0) {
        context_wake(watcher->context);
    } else if ((event->mask & IN_IGNORED) != 0) {
        g_hash_table_remove(watcher->folders, GINT_TO_POINTER(event->wd));
    } else if (folder != NULL && path_is_in_package(folder)) {
        if ((event->mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0 &&
            scanner_ends_install(event->name))
            note(watcher, (LtrChange){.path = folder});
    } else if (folder == NULL || tree_kind(tree, folder) != LTR_ENTRY_FOLDER) {
        if ((event->mask & IN_MODIFY) == 0)
            extend_burst(watcher); /* Its end looks at all loose inputs. */
    } else if (event->len > 0) {
        g_autofree char *path = path_join(folder, event->name);
        (tree_excludes(path) ? take_excluded : take_path)(watcher, path, event->mask);
    }
}

void watcher_catch_up(LtrWatcher *watcher)
{
    _Alignas(struct inotify_event) char buffer[16 << 10];
    for (ssize_t size; (size = read(watcher->fd, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const void *)at;
            take_event(watcher, event);
            at += sizeof *event + event->len;
        }
    }
}

static void on_readable(evutil_socket_t fd, short what, void *data)
{
    watcher_catch_up(data);
}

bool watcher_sync(LtrWatcher *watcher)
{
    watcher_scan(watcher);
    if (!watcher->in_burst)
        watcher->burst_start_ms = clock_ms();
    watcher->due[LTR_REACH_PACKAGE] = true;
    return end_burst(watcher);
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

void watcher_release(LtrWatcher *watcher)
{
    watcher->holds_back = false;
    evtimer_del(watcher->news_due);
}

bool watcher_in_quiet_burst(const LtrWatcher *watcher)
{
    return evtimer_pending(watcher->news_due, NULL);
}

const char *watcher_why_scanning(const LtrWatcher *watcher, const char **remedy)
{
    *remedy = watcher->scan_remedy;
    return watcher->scan_cause;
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

void watcher_wake_on_removal(const LtrWatcher *watcher, const char *file)
{
    inotify_add_watch(watcher->fd, file, IN_ATTRIB);
}

/* A folder that is held open gives no event of its own when it is deleted. */
static void watch_above(const LtrWatcher *watcher, const char *folder, uint32_t events)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    if (g_str_equal(parent, folder))
        return;
    inotify_add_watch(watcher->fd, folder, IN_MOVE_SELF | IN_MASK_ADD);
    inotify_add_watch(watcher->fd, parent, events | IN_MOVE_SELF | IN_MASK_ADD);
    watch_above(watcher, parent, 0);
}

LtrWatcher *watcher_new(LtrContext *context)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int failure = errno;
    LtrWatcher *watcher = g_new(LtrWatcher, 1);
    *watcher = (LtrWatcher){
        .context = context,
        .fd = fd,
        .readable = event_new(context->base, fd, EV_READ | EV_PERSIST, on_readable, watcher),
        .quiet = evtimer_new(context->base, on_quiet, watcher),
        .news_due = evtimer_new(context->base, on_news_due, watcher),
        .scan_due = evtimer_new(context->base, on_scan_due, watcher),
        .folders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .open_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (fd >= 0)
        event_add(watcher->readable, NULL);
    else
        begin_scanning(
            watcher, g_strconcat("inotify cannot be had: ", g_strerror(failure), NULL),
            "Run `sudo sysctl fs.inotify.max_user_instances=1024`, then `ltrctl restart`.");
    watch_above(watcher, context->root, IN_DELETE);
    context->ledger->on_loose = on_loose;
    context->ledger->on_loose_data = watcher;
    tree_refresh(context->tree, ".", &(LtrTreeObserver){on_enter, on_first_sight, watcher});
    watcher->names = tree_digest(context->tree, ".");
    return watcher;
}

void watcher_free(LtrWatcher *watcher)
{
    watcher->context->ledger->on_loose = NULL;
    event_free(watcher->readable);
    event_free(watcher->quiet);
    event_free(watcher->news_due);
    event_free(watcher->scan_due);
    if (watcher->fd >= 0)
        close(watcher->fd);
    g_clear_pointer(&watcher->scanner, scanner_free);
    g_free(watcher->scan_cause);
    g_hash_table_unref(watcher->folders);
    g_hash_table_unref(watcher->open_files);
    g_free(watcher);
}
