#include "supervisor/loop/keeper.h"

#include "common/error.h"
#include "common/remove.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_child(const char *pid)
{
    g_autofree char *path = g_strconcat("/proc/", pid, "/stat", NULL);
    g_autofree char *line = NULL;
    if (!g_ascii_isdigit(pid[0]) || !g_file_get_contents(path, &line, NULL, NULL))
        return false;
    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *name_end = strrchr(line, ')');
    return name_end != NULL && strtol(name_end + strlen(") S "), NULL, 10) == getpid();
}

static void kill_children(void)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *pid; processes != NULL && (pid = g_dir_read_name(processes)) != NULL;)
        if (is_child(pid))
            kill((pid_t)strtol(pid, NULL, 10), SIGKILL);
}

void keeper_end_descendants(const char *scratch)
{
    /* The children of each that dies become ours, for the next round. */
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped == 0) {
            kill_children();
            waitpid(-1, NULL, 0);
        }
    }
    (void)remove_all(scratch, NULL);
}

G_NORETURN static void keep(pid_t supervisor, const char *const *leftovers, const char *scratch)
{
    prctl(PR_SET_NAME, "ltr-keeper");
    int status = 0;
    while (waitpid(supervisor, &status, 0) < 0 && errno == EINTR)
        continue;
    for (const char *const *path = leftovers; status != 0 && *path != NULL; path++)
        unlink(*path);
    keeper_end_descendants(scratch);
    _exit(0);
}

bool keeper_fork(int fd, const char *const *leftovers, const char *scratch, GError **error)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t supervisor = fork();
    if (supervisor < 0)
        return error_errno(error, "cannot start the supervisor");
    if (supervisor > 0) {
        close(fd);
        keep(supervisor, leftovers, scratch);
    }
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    return true;
}
