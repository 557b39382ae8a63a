#include "supervisor/clients/ltrctl/process.h"

#include "common/paths.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_flag(GPtrArray *argv, const char *flag, const char *value)
{
    if (value == NULL)
        return;
    g_ptr_array_add(argv, g_strdup(flag));
    g_ptr_array_add(argv, g_strdup(value));
}

static LtrConn *launch(const LtrCli *cli, bool surveys, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, path_installed("ltr-supervisor"));
    add_flag(argv, "--root", cli->root);
    add_flag(argv, "--guest", cli->guest);
    add_flag(argv, "--config", cli->config_file);
    add_flag(argv, "--log-level", cli->options->log_level);
    if (surveys)
        g_ptr_array_add(argv, g_strdup("--survey"));
    g_ptr_array_add(argv, NULL);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_errno(error, "cannot make a socket pair");
        return NULL;
    }
    const int channel_fd = 3;
    GPid pid = 0;
    bool started = g_spawn_async_with_pipes_and_fds(
        cli->root, (const char *const *)argv->pdata, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
        NULL, -1, -1, -1, &ends[1], &channel_fd, 1, &pid, NULL, NULL, NULL, error);
    close(ends[1]);
    g_autoptr(LtrConn) conn = conn_new(ends[0], pid);
    return started ? g_steal_pointer(&conn) : NULL;
}

LtrConn *process_launch(const LtrCli *cli, GError **error)
{
    return launch(cli, false, error);
}

LtrConn *process_launch_survey(const LtrCli *cli, GError **error)
{
    return launch(cli, true, error);
}

bool process_reap(const LtrConn *conn, GError **error)
{
    int status = 0;
    if (waitpid(conn_pid(conn), &status, 0) < 0 || !WIFSIGNALED(status))
        return true;
    return error_set(error, LTR_ERROR_INTERNAL,
                     "the supervisor died as it started (%s); see " LTR_STATE_FOLDER "/service.log",
                     g_strsignal(WTERMSIG(status)));
}

static bool await_exit(int pid, int64_t deadline_us, GError **error)
{
    LtrWait wait = wait_exit(pid, deadline_us);
    (void)waitpid(pid, NULL, WNOHANG);
    return wait == LTR_WAIT_READY ||
           error_set(error, LTR_ERROR_FAILED, "process %d is still there", pid);
}

/* The supervisor's keeper ends whatever the supervisor left, and is the last to go. */
static int last_process(int pid)
{
    g_autofree char *stat_path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *stat = NULL;
    if (!g_file_get_contents(stat_path, &stat, NULL, NULL))
        return pid;
    /* "PID (NAME) STATE PARENT ..." */
    int parent = (int)strtol(strrchr(stat, ')') + strlen(") S "), NULL, 10);
    g_autofree char *name_path = g_strdup_printf("/proc/%d/comm", parent);
    g_autofree char *name = NULL;
    bool kept =
        g_file_get_contents(name_path, &name, NULL, NULL) && g_str_equal(name, "ltr-keeper\n");
    return kept ? parent : pid;
}

bool process_end(LtrConn *conn, LtrEnding ending, int64_t deadline_us, GError **error)
{
    int pid = conn_pid(conn);
    int last = last_process(pid);
    if (ending == LTR_END_ASK) {
        conn_send(conn, LTR_STOP());
    } else if (pid > 0) {
        (void)kill(pid, ending == LTR_END_KILL ? SIGKILL : SIGTERM);
    } else {
        /* The kernel gives 0 for a peer in another namespace, and `kill` would take that for us. */
        return error_set(error, LTR_ERROR_FAILED,
                         "the supervisor runs in another container; stop it from there");
    }
    return conn_await_end(conn, deadline_us, error) && await_exit(last, deadline_us, error);
}
