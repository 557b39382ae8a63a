/* fork.c: forks Node, sets the child up as a worker, and reaps it. */
#include "workers/native/fork.h"

#include "workers/native/channel.h"
#include "workers/native/engine.h"
#include "workers/native/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DESCRIPTOR_SOCKET = 4, TRIAL_LIMIT_S = 10, EXIT_BROKEN = 70 };

typedef struct LtrWorker {
    pid_t pid;
    LIST_ENTRY(LtrWorker) link;
} LtrWorker;

static LIST_HEAD(, LtrWorker) workers;
static int child_ended = -1; /* An eventfd that SIGCHLD raises, whichever thread gets the signal. */
static struct sigaction nodes_handler;

bool fork_receive(LtrDescriptors *descriptors)
{
    char byte;
    struct iovec data = {&byte, sizeof byte};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *descriptors)];
    struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    if (recvmsg(DESCRIPTOR_SOCKET, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) < 0)
        return false;
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header == NULL || header->cmsg_len != CMSG_LEN(sizeof *descriptors)) {
        errno = (message.msg_flags & MSG_CTRUNC) != 0 ? EMFILE : EPROTO;
        return false;
    }
    memcpy(descriptors, CMSG_DATA(header), sizeof *descriptors);
    return true;
}

static void on_child_ended(int signal)
{
    int saved = errno;
    eventfd_write(child_ended, 1);
    errno = saved;
}

static bool watch_children(void)
{
    if (child_ended >= 0)
        return true;
    struct sigaction action = {.sa_handler = on_child_ended, .sa_flags = SA_RESTART | SA_NOCLDSTOP};
    child_ended = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return child_ended >= 0 && sigaction(SIGCHLD, &action, &nodes_handler) == 0;
}

/* Node's teardown joins threads that a child lacks, and would hang. */
static void skip_teardown(void *unused)
{
    _exit(EXIT_FAILURE);
}

static bool start_child(napi_env env, pid_t zygote)
{
    static bool hooked; /* A stem's forks inherit it, and Node aborts on a second one. */
    LIST_INIT(&workers);
    hooked = hooked || napi_add_env_cleanup_hook(env, skip_teardown, NULL) == napi_ok;
    if (!hooked || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return false;
    /* That came too late. An exit code would be taken for a crash of its test file. */
    if (getppid() != zygote)
        kill(getpid(), SIGKILL);
    return engine_repair(env);
}

static pid_t fork_node(napi_env env)
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    pid_t zygote = getpid();
    pid_t pid = -EBUSY;
    if (engine_lock()) {
        pages_bequeath();
        pid = fork();
        if (pid < 0)
            pid = -errno;
        if (pid != 0)
            engine_unlock();
        else if (!start_child(env, zygote))
            _exit(EXIT_BROKEN);
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return pid;
}

static bool become_worker(LtrDescriptors descriptors)
{
    close(child_ended);
    child_ended = -1;
    /* The output may have come non-blocking, and Node believes that it has made it blocking. */
    return setpgid(0, 0) == 0 && sigaction(SIGCHLD, &nodes_handler, NULL) == 0 &&
           fcntl(descriptors.output, F_SETFL, 0) == 0 &&
           dup3(descriptors.channel, CHANNEL_FD, O_CLOEXEC) >= 0 &&
           dup3(descriptors.socket, DESCRIPTOR_SOCKET, O_CLOEXEC) >= 0 &&
           dup2(descriptors.output, STDOUT_FILENO) >= 0 &&
           dup2(descriptors.output, STDERR_FILENO) >= 0;
}

pid_t fork_worker(napi_env env, LtrDescriptors descriptors)
{
    LtrWorker *worker = malloc(sizeof *worker);
    pid_t pid = worker != NULL && watch_children() ? fork_node(env) : -errno;
    if (pid == 0 && !become_worker(descriptors))
        _exit(EXIT_BROKEN);
    if (pid <= 0 || worker == NULL) {
        free(worker);
        return pid;
    }
    /* Both sides do this, so that the group exists whichever runs first. */
    setpgid(pid, pid);
    worker->pid = pid;
    LIST_INSERT_HEAD(&workers, worker, link);
    return pid;
}

pid_t fork_trial(napi_env env)
{
    pid_t pid = fork_node(env);
    if (pid == 0)
        alarm(TRIAL_LIMIT_S);
    return pid;
}

void fork_await_event(void)
{
    struct pollfd sources[] = {{.fd = CHANNEL_FD, .events = POLLIN},
                               {.fd = child_ended, .events = POLLIN}};
    eventfd_t count;
    if (poll(sources, 2, -1) > 0 && sources[1].revents != 0)
        eventfd_read(child_ended, &count);
}

pid_t fork_reap(int *status)
{
    for (LtrWorker *worker = LIST_FIRST(&workers); worker != NULL;
         worker = LIST_NEXT(worker, link)) {
        pid_t pid = worker->pid;
        if (waitpid(pid, status, WNOHANG) == pid) {
            LIST_REMOVE(worker, link);
            free(worker);
            return pid;
        }
    }
    return 0;
}

void fork_kill_workers(void)
{
    for (LtrWorker *worker = LIST_FIRST(&workers); worker != NULL; worker = LIST_NEXT(worker, link))
        kill(-worker->pid, SIGKILL);
}
