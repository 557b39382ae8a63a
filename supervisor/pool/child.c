#include "supervisor/pool/child.h"

#include "common/error.h"
#include "common/log.h"
#include "common/remove.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_KEPT = 16 << 10, OUTPUT_LOGGED = 1 << 20, SHELL_SIGNAL_BASE = 128 };

void child_read_output(LtrChild *child)
{
    char chunk[64 << 10];
    ssize_t count = read(event_get_fd(child->output_readable), chunk, sizeof chunk);
    if (count == 0)
        event_del(child->output_readable);
    if (count <= 0)
        return;
    if (child->output_bytes < OUTPUT_LOGGED) {
        g_autofree char *text = g_strdup_printf(LTR_LOG_OUTPUT "%.*s", (int)count, chunk);
        log_relay(LTR_LOG_DEBUG, child->name, child->pid, text);
    }
    child->output_bytes += count;
    g_string_append_len(child->output, chunk, count);
    if (child->output->len > OUTPUT_KEPT)
        g_string_erase(child->output, 0, (gssize)(child->output->len - OUTPUT_KEPT));
}

static void on_output(evutil_socket_t fd, short what, void *data)
{
    child_read_output(data);
}

static void on_message(void *data, void *message)
{
    const LtrChild *child = data;
    int tag = wire_tag(message);
    const LtrLogLine *line = message;
    LtrLogLevel level = LTR_LOG_WARN;
    if (tag == LTR_TAG_HOST_LOG || tag == LTR_TAG_ZYGOTE_LOG || tag == LTR_TAG_WORKER_LOG) {
        log_parse_level(line->level, &level);
        log_relay(level, child->name, child->pid, line->text);
    } else if (child->on_message != NULL)
        child->on_message(child->data, message);
}

static void on_close(void *data, const GError *error)
{
    LtrChild *child = data;
    if (error != NULL)
        child->fault = g_strdup(error->message);
    /* Without its channel it is of no use. One that is exiting keeps its own status. */
    child_kill(child);
}

LtrChild *child_new(LtrContext *context, const LtrType *const *channel, LtrChildEnds *ends,
                    GError **error)
{
    int sockets[2];
    int pipe_ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        error_errno(error, "cannot make a socket");
        return NULL;
    }
    if (pipe2(pipe_ends, O_CLOEXEC) != 0) {
        error_errno(error, "cannot make a pipe");
        close(sockets[0]);
        close(sockets[1]);
        return NULL;
    }
    *ends = (LtrChildEnds){sockets[1], pipe_ends[1]};
    evutil_make_socket_nonblocking(pipe_ends[0]);
    LtrChild *child = g_new(LtrChild, 1);
    *child = (LtrChild){
        .context = context,
        .name = g_strdup("worker"),
        .made_ms = clock_ms(),
        .peer = peer_new(context->base, sockets[0],
                         (LtrPeerHandler){channel, on_message, on_close, child}),
        .output = g_string_new(""),
        .output_readable =
            event_new(context->base, pipe_ends[0], EV_READ | EV_PERSIST, on_output, child),
    };
    event_add(child->output_readable, NULL);
    return child;
}

void child_set_pid(LtrChild *child, pid_t pid)
{
    child->pid = pid;
    g_hash_table_insert(child->context->children, GINT_TO_POINTER(pid), child);
}

void child_set_name(LtrChild *child, const char *role, const char *project)
{
    g_free(child->name);
    child->name = g_strconcat(role, " ", project, NULL);
    log_relay(LTR_LOG_INFO, child->name, child->pid, "started");
}

static void set_up_process(gpointer data)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

LtrChild *child_spawn(LtrContext *context, const LtrType *const *channel, const char *folder,
                      const GPtrArray *argv, char **env, int extra_fd, GError **error)
{
    LtrChildEnds ends;
    LtrChild *child = child_new(context, channel, &ends, error);
    if (child == NULL)
        return NULL;
    log_hide_values(env);
    g_autofree const char **arguments = g_new0(const char *, argv->len + 1);
    memcpy(arguments, argv->pdata, argv->len * sizeof *arguments);
    const int sources[] = {ends.channel, extra_fd};
    const int targets[] = {3, 4};
    GPid pid = 0;
    bool started = g_spawn_async_with_pipes_and_fds(
        folder, arguments, (const char *const *)env, G_SPAWN_DO_NOT_REAP_CHILD, set_up_process,
        NULL, -1, ends.output, ends.output, sources, targets, extra_fd >= 0 ? 2 : 1, &pid, NULL,
        NULL, NULL, error);
    close(ends.channel);
    close(ends.output);
    if (!started) {
        child_free(child);
        return NULL;
    }
    child_set_pid(child, pid);
    return child;
}

LtrChild *child_spawn_shell(LtrContext *context, const char *folder, const char *script, char **env,
                            GError **error)
{
    /* The outer shell keeps descriptor 3, whose closing would be taken for the command's end. */
    const char *words[] = {"/bin/sh", "-c", "/bin/sh -c \"$1\" 3>&-; exit $?", "sh", script};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(argv, (char *)words[i]);
    LtrChild *child = child_spawn(context, ltr_from_host, folder, argv, env, -1, error);
    if (child != NULL)
        child->is_shell = true;
    return child;
}

void child_kill(const LtrChild *child)
{
    if (child->pid > 0 && !child->gone)
        kill(-child->pid, SIGKILL);
}

void child_free(LtrChild *child)
{
    child_kill(child);
    g_autofree char *scratch = g_strdup_printf("%s/%d", child->context->scratch, child->pid);
    (void)remove_all(scratch, NULL);
    if (child->pid > 0 && !child->gone)
        g_hash_table_remove(child->context->children, GINT_TO_POINTER(child->pid));
    peer_free(child->peer);
    int output_fd = event_get_fd(child->output_readable);
    event_free(child->output_readable);
    close(output_fd);
    g_string_free(child->output, TRUE);
    g_free(child->fault);
    g_free(child->name);
    g_free(child);
}

static gboolean is_fork_of(gpointer pid, gpointer child, gpointer parent)
{
    return ((const LtrChild *)child)->parent == GPOINTER_TO_INT(parent);
}

void child_exited(LtrContext *context, pid_t pid, int status)
{
    LtrChild *child = g_hash_table_lookup(context->children, GINT_TO_POINTER(pid));
    if (child == NULL)
        return;
    g_hash_table_remove(context->children, GINT_TO_POINTER(pid));
    child_kill(child);
    child->status = status;
    child->gone = true;
    child_read_output(child);
    peer_hang_up(child->peer);
    /* They cannot outlive it, and it may have reaped one without living to say so. */
    for (const LtrChild *fork;
         (fork = g_hash_table_find(context->children, is_fork_of, GINT_TO_POINTER(pid))) != NULL;)
        child_exited(context, fork->pid, W_EXITCODE(0, SIGKILL));
    context_wake(context);
}

void child_reap_all(LtrContext *context)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        child_exited(context, pid, status);
}

bool child_was_killed(const LtrChild *child)
{
    int signal = WIFSIGNALED(child->status) ? WTERMSIG(child->status)
                 : child->is_shell          ? WEXITSTATUS(child->status) - SHELL_SIGNAL_BASE
                                            : 0;
    return child->fault == NULL && (signal == SIGKILL || signal == SIGTERM);
}

char *child_describe_end(const LtrChild *child)
{
    GString *text = g_string_new("");
    if (child->fault != NULL)
        g_string_printf(text, "broke its channel to the service (%s)", child->fault);
    else if (WIFSIGNALED(child->status))
        g_string_printf(text, "was killed by signal %d (%s)", WTERMSIG(child->status),
                        g_strsignal(WTERMSIG(child->status)));
    else
        g_string_printf(text, "exited with code %d", WEXITSTATUS(child->status));
    if (child->output->len > 0)
        g_string_append_printf(text, LTR_LAST_OUTPUT "\n%s", child->output->str);
    return g_strchomp(g_string_free(text, FALSE));
}
