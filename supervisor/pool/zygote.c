#include "supervisor/pool/zygote.h"

#include "common/error.h"
#include "supervisor/drafts/overlay.h"

#include <sys/socket.h>
#include <unistd.h>

enum { MOST_FORKS_AT_ONCE = 8 }; /* A datagram socket queues 10 on some kernels. */

static LtrChild *child_of(const LtrZygote *zygote)
{
    return zygote->stem != NULL ? zygote->stem->worker->child : zygote->process->child;
}

void worker_free(LtrWorker *worker)
{
    child_free(worker->child);
    if (worker->fd_socket >= 0)
        close(worker->fd_socket);
    g_clear_pointer(&worker->zygote, zygote_unref);
    g_strfreev(worker->caller_env);
    g_free(worker->fallback);
    g_free(worker);
}

static LtrWorker *worker_new(const LtrZygote *zygote, LtrChild *child, LtrRung rung)
{
    LtrWorker *worker = g_new(LtrWorker, 1);
    char **env = zygote->stem != NULL ? zygote->stem->env : zygote->process->caller_env;
    *worker = (LtrWorker){.child = child,
                          .rung = rung,
                          .base = zygote->base,
                          .caller_env = g_strdupv(env),
                          .fd_socket = -1};
    return worker;
}

static void take_forked(LtrZygote *zygote, const LtrForked *forked)
{
    LtrWorker *worker = g_queue_pop_head(&zygote->forking);
    if (worker == NULL)
        return; /* It was retired. The fork finds its channel closed, and leaves. */
    if (forked->pid <= 0) {
        g_free(zygote->fork_error);
        zygote->fork_error = g_strdup(forked->error != NULL ? forked->error : "no reason given");
        worker_free(worker);
        return;
    }
    worker->child->parent = child_of(zygote)->pid;
    child_set_pid(worker->child, (pid_t)forked->pid);
    g_queue_push_tail(&zygote->forked, worker);
}

static void on_message(void *data, void *message)
{
    LtrZygote *zygote = data;
    LtrContext *context = child_of(zygote)->context;
    switch (wire_tag(message)) {
    case LTR_TAG_ZYGOTE_HOLDS:
        EACH (const LtrInput, input, ((LtrZygoteHolds *)message)->inputs)
            node_hold(zygote->process, input);
        if (zygote->prepared != NULL)
            node_seal(zygote->process);
        return;
    case LTR_TAG_PREPARED:
        wire_set(&zygote->prepared, wire_ref(message));
        zygote->base = node_seal(zygote->process);
        break;
    case LTR_TAG_WARMED:
        zygote->warming = false;
        zygote->warmed = true;
        break;
    case LTR_TAG_FORKED:
        take_forked(zygote, message);
        break;
    default: {
        const LtrReaped *reaped = message;
        child_exited(context, (pid_t)reaped->pid, (int)reaped->status);
        return;
    }
    }
    context_wake(context);
}

static bool make_socket(int ends[2], GError **error)
{
    return socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends) == 0 ||
           error_errno(error, "cannot make a socket");
}

static LtrZygote *zygote_new(LtrZygote fields)
{
    LtrZygote *zygote = g_memdup2(&fields, sizeof fields);
    g_ref_count_init(&zygote->references);
    child_of(zygote)->on_message = on_message;
    child_of(zygote)->data = zygote;
    return zygote;
}

LtrZygote *zygote_of_stem(LtrWork *stem)
{
    LtrWorker *worker = stem->worker;
    peer_set_channel(worker->child->peer, ltr_from_zygote);
    int fd_socket = worker->fd_socket;
    worker->fd_socket = -1;
    return zygote_new((LtrZygote){.stem = stem,
                                  .base = worker->base,
                                  .fd_socket = fd_socket,
                                  .warmed_files = worker->warmed_files});
}

LtrZygote *zygote_start(const LtrHost *host, const LtrGroup *group, bool fork, GError **error)
{
    int sockets[2];
    if (!make_socket(sockets, error))
        return NULL;
    g_autoptr(GPtrArray) env = g_ptr_array_new();
    g_ptr_array_extend(env, host->loaded->env, NULL, NULL);
    g_ptr_array_extend(env, group->env, NULL, NULL);
    LtrNodeOptions options = {.role = "zygote",
                              .channel = ltr_from_zygote,
                              .node_args = group->node_args,
                              .env = env,
                              .extra_fd = sockets[1],
                              .own_flags = group->own_flags};
    LtrNodeProcess *process = node_start(host->context, host->launch, options, error);
    close(sockets[1]);
    if (process == NULL) {
        close(sockets[0]);
        return NULL;
    }
    LtrZygote *zygote = zygote_new((LtrZygote){.process = process, .fd_socket = sockets[0]});
    g_autofree char *cache = node_cache_folder(host->context, host->launch);
    peer_send(process->child->peer, LTR_PREPARE(.root = host->context->root, .cache_dir = cache,
                                                .overlay = overlay_prefix(host->context->overlay),
                                                .setup = group->setup, .fork = fork));
    return zygote;
}

void zygote_unref(LtrZygote *zygote)
{
    if (!g_ref_count_dec(&zygote->references))
        return;
    g_clear_pointer(&zygote->process, node_free);
    g_clear_pointer(&zygote->stem, job_free);
    close(zygote->fd_socket);
    wire_unref(zygote->prepared);
    g_free(zygote->fork_error);
    g_free(zygote);
}

void zygote_drop_workers(LtrZygote *zygote)
{
    g_queue_clear_full(&zygote->forked, (GDestroyNotify)worker_free);
}

void zygote_retire(LtrZygote *zygote)
{
    g_queue_clear_full(&zygote->forking, (GDestroyNotify)worker_free);
    zygote_drop_workers(zygote);
    zygote_unref(zygote);
}

static bool send_ends(int socket, LtrChildEnds ends, int own_socket, GError **error)
{
    const int fds[] = {ends.channel, ends.output, own_socket};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fds)] = {0};
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof fds), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), fds, sizeof fds);
    bool sent = sendmsg(socket, &message, MSG_DONTWAIT) == 1 ||
                error_errno(error, "cannot pass descriptors to the zygote");
    close(ends.channel);
    close(ends.output);
    return sent;
}

static bool request_fork(LtrZygote *zygote, GError **error)
{
    LtrChild *parent = child_of(zygote);
    int sockets[2];
    if (!make_socket(sockets, error))
        return false;
    LtrChildEnds ends;
    LtrChild *child = child_new(parent->context, ltr_from_worker, &ends, error);
    bool sent = child != NULL && send_ends(zygote->fd_socket, ends, sockets[1], error);
    close(sockets[1]);
    if (!sent) {
        g_clear_pointer(&child, child_free);
        close(sockets[0]);
        return false;
    }
    LtrWorker *worker =
        worker_new(zygote, child, zygote->stem != NULL ? LTR_RUNG_SHARED : LTR_RUNG_FORK);
    worker->fd_socket = sockets[0];
    worker->warmed_files = zygote->warmed_files;
    g_ref_count_inc(&zygote->references);
    worker->zygote = zygote;
    g_queue_push_tail(&zygote->forking, worker);
    peer_send(parent->peer, LTR_FORK());
    return true;
}

void zygote_stock(LtrZygote *zygote, guint count)
{
    for (GList *item = zygote->forked.head, *next = NULL; item != NULL; item = next) {
        LtrWorker *worker = item->data;
        next = item->next;
        if (worker->child->gone && ++zygote->idle_deaths >= MOST_FORKS_AT_ONCE &&
            zygote->fork_error == NULL)
            zygote->fork_error = g_strdup("idle workers keep dying");
        if (worker->child->gone || zygote->warmed) {
            g_queue_delete_link(&zygote->forked, item);
            worker_free(worker);
        }
    }
    zygote->warmed = false;
    while (zygote->fork_error == NULL && zygote->forking.length < MOST_FORKS_AT_ONCE &&
           zygote->forking.length + zygote->forked.length < count) {
        g_autoptr(GError) error = NULL;
        if (!request_fork(zygote, &error))
            zygote->fork_error = g_strdup(error->message);
    }
    if (zygote->fork_error != NULL)
        context_wake(child_of(zygote)->context);
}

LtrWorker *zygote_take_worker(LtrZygote *zygote)
{
    zygote_stock(zygote, 0);
    LtrWorker *worker = g_queue_pop_head(&zygote->forked);
    if (worker != NULL)
        zygote->idle_deaths = 0;
    return worker;
}

LtrWorker *zygote_become_worker(LtrZygote *zygote, const char *fallback)
{
    LtrChild *child = g_steal_pointer(&zygote->process->child);
    child->on_message = NULL;
    peer_set_channel(child->peer, ltr_from_worker);
    LtrWorker *worker = worker_new(zygote, child, LTR_RUNG_SPAWN);
    worker->fallback = g_strdup(fallback);
    return worker;
}

void zygote_warm(LtrZygote *zygote, GPtrArray *paths)
{
    if (!zygote->warming && g_hash_table_size(zygote->process->witness->seen) == 0)
        witness_restart(zygote->process->witness);
    zygote->warming = true;
    zygote->warmed_files += paths->len;
    peer_send(zygote->process->child->peer, LTR_WARM(.paths = paths));
}
