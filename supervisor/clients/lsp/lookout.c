#include "supervisor/clients/lsp/lookout.h"

#include "common/error.h"
#include "common/paths.h"

#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { READ_SIZE = 16 << 10 };

static void watch_state_folder(const LtrLookout *lookout)
{
    g_autofree char *folder = path_state(lookout->root, NULL);
    (void)inotify_add_watch(lookout->fd, folder, IN_MOVED_TO | IN_ONLYDIR);
}

bool lookout_open(LtrLookout *lookout, const char *root, GError **error)
{
    *lookout = (LtrLookout){root, inotify_init1(IN_CLOEXEC | IN_NONBLOCK), -1};
    if (lookout->fd >= 0)
        lookout->root_watch = inotify_add_watch(lookout->fd, root, IN_CREATE | IN_MOVED_TO);
    if (lookout->root_watch < 0)
        return error_errno(error, "a service that starts later will go unnoticed: cannot watch %s",
                           root);
    watch_state_folder(lookout);
    return true;
}

void lookout_close(const LtrLookout *lookout)
{
    if (lookout->fd >= 0)
        close(lookout->fd);
}

static bool take_event(const LtrLookout *lookout, const struct inotify_event *event)
{
    const char *name = event->len > 0 ? event->name : "";
    if (event->wd != lookout->root_watch && (event->mask & IN_Q_OVERFLOW) == 0)
        return g_str_equal(name, "daemon.json") || g_str_equal(name, "status.json");
    if (event->wd == lookout->root_watch && !g_str_equal(name, LTR_STATE_FOLDER))
        return false;
    watch_state_folder(lookout);
    return true;
}

bool lookout_read(const LtrLookout *lookout)
{
    alignas(struct inotify_event) char events[READ_SIZE];
    ssize_t size = read(lookout->fd, events, sizeof events);
    bool worth = false;
    for (ssize_t offset = 0; offset < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + offset);
        worth |= take_event(lookout, event);
        offset += (ssize_t)(sizeof *event + event->len);
    }
    return worth;
}
