#include "supervisor/watch/watcher.h"

#include "common/paths.h"
#include "common/store/touched.h"
#include "supervisor/watch/burst.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/scanner.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#define EVENTS                                                                                     \
    (IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR |       \
     IN_EXCL_UNLINK | IN_MASK_ADD)

/* Scans take a twentieth of the time at most. */
enum { LEAST_SCAN_PAUSE_MS = 250, SCAN_PAUSE_FACTOR = 20 };

static void on_written(void *data, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    burst_note(data, (LtrChange){.path = path_is_in_package(path) ? folder : path});
}

/* Takes over the cause. */
static void begin_scanning(LtrWatcher *watcher, char *cause, const char *remedy)
{
    watcher->scanner = scanner_new(watcher->context, on_written, watcher);
    watcher->scan_cause = cause;
    watcher->scan_remedy = remedy;
    timer_start(watcher->scan_due, LEAST_SCAN_PAUSE_MS);
}

/* A folder has one watch whatever its names, so a node_modules may be a link to one of sources. */
static void name_watch(LtrWatcher *watcher, int watch, const char *folder)
{
    const char *known = g_hash_table_lookup(watcher->folders, GINT_TO_POINTER(watch));
    bool is_of_sources =
        known != NULL && tree_kind(watcher->context->tree, known) == LTR_ENTRY_FOLDER;
    if (!is_of_sources || !path_is_in_package(folder))
        g_hash_table_insert(watcher->folders, GINT_TO_POINTER(watch), g_strdup(folder));
}

/* `folder` is NULL for one whose events only say that it is time to look at the loose inputs. */
static void add_watch(LtrWatcher *watcher, const char *absolute, const char *folder)
{
    int watch = inotify_add_watch(watcher->fd, absolute, EVENTS);
    if (watch >= 0 && folder != NULL)
        name_watch(watcher, watch, folder);
    else if (folder != NULL && errno == EACCES)
        g_hash_table_add(watcher->closed, g_strdup(folder));
    else if (watch < 0 && (errno == ENOSPC || errno == ENOMEM) && watcher->scanner == NULL)
        begin_scanning(
            watcher, g_strdup("the system has no inotify watch left"),
            "Run `sudo sysctl fs.inotify.max_user_watches=524288`, then `ltrctl restart`.");
}

/* Only its top, where an install leaves its mark. */
static void watch_packages(LtrWatcher *watcher, const char *packages)
{
    g_autofree char *absolute = path_absolute(watcher->context->root, packages);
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

static void on_difference(void *data, const char *path, LtrEntryKind was, LtrEntryKind is)
{
    LtrWatcher *watcher = data;
    /* Paths that were absent may now lead through the link. */
    watcher->due[LTR_REACH_WATCHED] |= is == LTR_ENTRY_LINK;
    burst_note(watcher, (LtrChange){.path = path,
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
        burst_extend(watcher);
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
    burst_note(watcher, (LtrChange){.path = ".", .anything = true});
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
        burst_extend(watcher);
}

static gboolean is_within(void *path, void *value, void *folder)
{
    return path_is_within(folder, path);
}

/* No event has told of what went on in a folder while it was closed to us. */
static void take_folder_rights(LtrWatcher *watcher, const char *path)
{
    g_autofree char *absolute = path_absolute(watcher->context->root, path);
    bool was_closed = g_hash_table_foreach_remove(watcher->closed, is_within, (char *)path) > 0;
    bool is_closed = access(absolute, R_OK | X_OK) != 0 && errno == EACCES;
    if (is_closed)
        g_hash_table_add(watcher->closed, g_strdup(path));
    if (!was_closed && !is_closed)
        return;
    watcher->due[LTR_REACH_WATCHED] = true;
    refresh_tree(watcher, path);
    burst_extend(watcher);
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
        burst_note(watcher, (LtrChange){.path = path,
                                        .appeared = comes && after == LTR_ENTRY_ABSENT,
                                        .vanished = !comes && after != LTR_ENTRY_ABSENT});
    } else if (before != LTR_ENTRY_FOLDER || touched_is_input(watcher->context->ledger, path)) {
        burst_note(watcher, (LtrChange){.path = path, .unfinished = (mask & IN_MODIFY) != 0});
    } else if ((mask & IN_ATTRIB) != 0) {
        take_folder_rights(watcher, path);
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
            burst_note(watcher, (LtrChange){.path = folder});
    } else if (folder == NULL || tree_kind(tree, folder) != LTR_ENTRY_FOLDER) {
        if ((event->mask & IN_MODIFY) == 0)
            burst_extend(watcher); /* Its end looks at all loose inputs. */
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
    return burst_end(watcher);
}

const char *watcher_why_scanning(const LtrWatcher *watcher, const char **remedy)
{
    *remedy = watcher->scan_remedy;
    return watcher->scan_cause;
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
        .quiet = evtimer_new(context->base, burst_on_quiet, watcher),
        .news_due = evtimer_new(context->base, burst_on_news_due, watcher),
        .scan_due = evtimer_new(context->base, on_scan_due, watcher),
        .folders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .closed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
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
    g_hash_table_unref(watcher->closed);
    g_hash_table_unref(watcher->open_files);
    g_free(watcher);
}
