#include "supervisor/server/state_files.h"

#include "common/log.h"
#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { LOG_LIMIT_BYTES = 5 << 20 };

static int open_log(const char *root, const char *name, size_t coming, int making)
{
    g_autofree char *path = path_state(root, name);
    GStatBuf status;
    if (g_stat(path, &status) == 0 && (size_t)status.st_size + coming > LOG_LIMIT_BYTES) {
        g_autofree char *older = g_strconcat(path, ".1", NULL);
        (void)g_rename(path, older);
        making = O_CREAT;
    }
    return open(path, O_WRONLY | making | O_APPEND | O_CLOEXEC, 0600);
}

void state_files_capture_output(const char *root)
{
    int fd = open_log(root, "service.log", 0, O_CREAT);
    if (fd < 0)
        return;
    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
    close(fd);
}

void state_files_append_log(const char *root, const GString *lines)
{
    if (lseek(STDERR_FILENO, 0, SEEK_END) > LOG_LIMIT_BYTES)
        state_files_capture_output(root);
    int fd = open_log(root, "run.log", lines->len, 0);
    if (fd < 0 || write(fd, lines->str, lines->len) < 0)
        log_write(LTR_LOG_WARN, "cannot write run.log: %s", g_strerror(errno));
    if (fd >= 0)
        close(fd);
}

static void replace_file(const char *root, const char *name, const void *record)
{
    g_autofree char *path = path_state(root, name);
    g_autofree char *draft = path_state(root, LTR_STATE_DRAFT);
    g_autofree char *json = wire_to_json(record);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    g_unlink(draft);
    /* GLib's own atomic write would wait for the disk, which a reader does not need. */
    if (!g_file_set_contents_full(draft, line, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
        g_rename(draft, path) != 0) {
        log_write(LTR_LOG_WARN, "cannot write %s: %s", name, g_strerror(errno));
        g_unlink(draft);
    }
}

void state_files_write_daemon(const char *root, const char *socket_path)
{
    replace_file(root, "daemon.json", LTR_DAEMON_FILE(.pid = getpid(), .socket = socket_path));
}

void state_files_write_status(const char *root, const LtrStatus *status)
{
    g_autofree char *path = path_state(root, "status.json");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        replace_file(root, "status.json", status);
}

void state_files_make(const char *root, const LtrStatus *status)
{
    replace_file(root, "status.json", status);
    int fd = open_log(root, "run.log", 0, O_CREAT);
    if (fd >= 0)
        close(fd);
}
