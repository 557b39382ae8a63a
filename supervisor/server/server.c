#include "supervisor/server/server.h"

#include "common/error.h"
#include "common/log.h"
#include "common/paths.h"
#include "supervisor/loop/peer.h"
#include "supervisor/server/event_log.h"
#include "supervisor/server/state_files.h"

#include <errno.h>
#include <event2/listener.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_CLIENTS = 500, HELLO_LIMIT_BYTES = 64 << 10, HELLO_WAIT_MS = 30000 };

/* With more clients, a write to each for each event would take the CPU from the tests. */
enum { CROWD = 8, CROWD_DELAY_MS = 50 };

struct LtrServer {
    LtrContext *context;
    LtrServerHandler handler;
    struct evconnlistener *listener;
    const char *socket_path;
    GPtrArray *clients;
    struct event *flush_due;
    bool told_of_failure; /* In this batch. */
    GString *log;
    GHashTable *said;
    int64_t seq;
    bool public;
    bool outdated;
    pid_t launcher; /* The process of its first client. */
    int64_t requests;
};

struct LtrClient {
    LtrServer *server;
    LtrPeer *peer;
    struct event *hello_due;
    pid_t pid;
    bool greeted;
    bool subscribed;
    bool editor;
    bool has_asked;
    char *project; /* The one that it follows, or NULL for all. */
};

static void client_free(void *data)
{
    LtrClient *client = data;
    peer_free(client->peer);
    event_free(client->hello_due);
    g_free(client->project);
    g_free(client);
}

static void flush_clients(evutil_socket_t fd, short what, void *data)
{
    LtrServer *server = data;
    evtimer_del(server->flush_due);
    EACH (LtrClient, client, server->clients)
        peer_flush(client->peer);
}

LtrServer *server_new(LtrContext *context, LtrServerHandler handler)
{
    LtrServer *server = g_new(LtrServer, 1);
    *server = (LtrServer){
        .context = context,
        .handler = handler,
        .clients = g_ptr_array_new_with_free_func(client_free),
        .flush_due = evtimer_new(context->base, flush_clients, server),
        .log = g_string_new(""),
        .said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return server;
}

void server_free(LtrServer *server)
{
    server_flush_log(server);
    server_stop_listening(server);
    event_free(server->flush_due);
    g_ptr_array_unref(server->clients);
    g_string_free(server->log, TRUE);
    g_hash_table_unref(server->said);
    g_free(server);
}

static char *timestamp(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *seconds = g_date_time_format(now, "%FT%T");
    return g_strdup_printf("%s.%03dZ", seconds, g_date_time_get_microsecond(now) / 1000);
}

static void send_snapshot(LtrClient *client)
{
    const LtrServerHandler *handler = &client->server->handler;
    g_autoptr(LtrStatus) status = handler->status(handler->data, client->project);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_pack(status, packed);
    g_autoptr(LtrSnapshot) snapshot =
        wire_unpack(&ltr_snapshot_type, packed->data, packed->len, NULL);
    g_autofree char *now = timestamp();
    wire_set_string(&snapshot->timestamp, now);
    server_reply(client, snapshot);
}

static void drop(LtrClient *client)
{
    LtrServer *server = client->server;
    server->handler.on_leave(server->handler.data, client);
    g_ptr_array_remove(server->clients, client);
}

static void greet(LtrClient *client, const LtrHello *hello)
{
    /* Clients replace a service of another version. */
    const char *version =
        client->server->outdated ? LTR_PROTOCOL_VERSION " (replaced)" : LTR_PROTOCOL_VERSION;
    server_reply(client, LTR_WELCOME(.version = version, .pid = getpid(),
                                     .serving = client->server->public));
    if (!g_str_equal(hello->version, version)) {
        drop(client);
        return;
    }
    client->greeted = true;
    evtimer_del(client->hello_due);
    client->subscribed = hello->subscribe;
    client->editor = hello->editor;
    g_free(client->project);
    client->project = g_strdup(hello->project);
    if (hello->subscribe)
        send_snapshot(client);
}

static void on_message(void *data, void *message)
{
    LtrClient *client = data;
    const LtrServerHandler *handler = &client->server->handler;
    if (wire_tag(message) == LTR_TAG_HELLO) {
        greet(client, message);
    } else if (client->greeted) {
        client->has_asked = true;
        client->server->requests++;
        handler->on_request(handler->data, client, message);
    } else {
        drop(client);
    }
}

static void on_close(void *data, const GError *error)
{
    if (error != NULL) {
        log_write(LTR_LOG_WARN, "dropping a client: %s", error->message);
        server_refuse(data, error);
    }
    drop(data);
}

static void on_silence(evutil_socket_t fd, short what, void *data)
{
    drop(data);
}

/* Of nobody, if the kernel cannot tell. */
static struct ucred credentials_of(int fd)
{
    struct ucred peer = {.uid = (uid_t)-1};
    (void)getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

void server_add_client(LtrServer *server, int fd)
{
    LtrClient *client = g_new(LtrClient, 1);
    *client = (LtrClient){.server = server,
                          .hello_due = evtimer_new(server->context->base, on_silence, client)};
    client->peer = peer_new(server->context->base, fd,
                            (LtrPeerHandler){ltr_to_service, on_message, on_close, client});
    client->pid = credentials_of(fd).pid;
    if (server->launcher == 0)
        server->launcher = client->pid;
    timer_start(client->hello_due, HELLO_WAIT_MS);
    peer_limit_first_message(client->peer, HELLO_LIMIT_BYTES);
    g_ptr_array_add(server->clients, client);
    if (server->clients->len > MOST_CLIENTS) {
        g_autoptr(GError) error = NULL;
        error_set(&error, LTR_ERROR_FAILED, "the service has %d clients, and takes no more",
                  MOST_CLIENTS);
        server_refuse(client, error);
        drop(client);
    }
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *address,
                      int length, void *data)
{
    const LtrServerHandler *handler = &((const LtrServer *)data)->handler;
    if (credentials_of(fd).uid == geteuid() && handler->admits(handler->data))
        server_add_client(data, fd);
    else
        close(fd);
}

/* Out of descriptors, it would be called again at once. */
static void on_accept_error(struct evconnlistener *listener, void *data)
{
    log_write(LTR_LOG_WARN, "cannot take a client: %s", g_strerror(errno));
    evconnlistener_disable(listener);
}

bool server_listen(LtrServer *server, const char *socket_path, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, socket_path, sizeof address.sun_path);
    unlink(socket_path);
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->context->base, on_accept, server, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC,
        SOMAXCONN, (struct sockaddr *)&address, sizeof address);
    if (listener == NULL)
        return error_errno(error, "cannot listen on %s", socket_path);
    evconnlistener_set_error_cb(listener, on_accept_error);
    g_clear_pointer(&server->listener, evconnlistener_free);
    server->listener = listener;
    server->socket_path = socket_path;
    return true;
}

void server_stop_listening(LtrServer *server)
{
    if (server->listener != NULL)
        unlink(server->socket_path);
    g_clear_pointer(&server->listener, evconnlistener_free);
}

bool server_keep_listening(LtrServer *server)
{
    evconnlistener_enable(server->listener);
    if (access(server->socket_path, F_OK) == 0)
        return false;
    g_autofree char *in_its_folder = path_socket(server->context->root, NULL);
    return in_its_folder != NULL && server_listen(server, server->socket_path, NULL);
}

bool server_was_started_for(const LtrClient *client)
{
    return client->pid > 0 && client->pid == client->server->launcher &&
           client->server->requests == 1;
}

guint server_count_clients(const LtrServer *server)
{
    return server->clients->len;
}

bool server_is_in_use_besides(const LtrServer *server, const LtrClient *leaving)
{
    EACH (const LtrClient, client, server->clients) {
        bool looks_on = client->subscribed && !client->editor && !client->has_asked;
        if (client->greeted && !looks_on && client != leaving)
            return true;
    }
    return false;
}

GPtrArray *server_followed_projects(const LtrServer *server)
{
    GPtrArray *names = g_ptr_array_new();
    EACH (const LtrClient, client, server->clients)
        if (client->subscribed && client->project != NULL)
            g_ptr_array_add(names, client->project);
    return names;
}

void server_set_public(LtrServer *server, bool public)
{
    server->public = public;
}

bool server_is_public(const LtrServer *server)
{
    return server->public;
}

void server_set_outdated(LtrServer *server, bool outdated)
{
    server->outdated = outdated;
}

static bool keeps_up(LtrClient *client)
{
    if (peer_backlog(client->peer) <= LTR_CLIENT_BACKLOG_LIMIT)
        return true;
    client->subscribed = false;
    peer_cut_off(client->peer);
    return false;
}

void server_reply(LtrClient *client, const void *message)
{
    if (!keeps_up(client))
        return;
    g_autoptr(GByteArray) frame = g_byte_array_new();
    wire_pack_frame(message, frame);
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    if (wire_frame_size(frame->data, &size, NULL)) {
        peer_send_frame(client->peer, frame);
        return;
    }
    error_set(
        &error, LTR_ERROR_FAILED,
        "the answer of %zu MB is over the limit of %d MB; ask `ltrctl results` for fewer files",
        size >> 20, LTR_FRAME_LIMIT >> 20);
    server_refuse(client, error);
}

void server_refuse(LtrClient *client, const GError *error)
{
    server_reply(client, LTR_REFUSED(.code = error_exit_code(error), .message = error->message));
}

/* All but a batch's progress, in which only the first failure is. */
static bool is_urgent(LtrServer *server, const void *event)
{
    switch (wire_tag(event)) {
    case LTR_TAG_TEST_FINISHED: {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it ignores the tag */
        bool failed = ((const LtrTestFinished *)event)->status == LTR_TEST_STATUS_FAILED;
        bool first = failed && !server->told_of_failure;
        server->told_of_failure |= first;
        return first;
    }
    case LTR_TAG_BATCH_STARTED:
        server->told_of_failure = false;
        return false;
    case LTR_TAG_WATCH_CHANGE:
    case LTR_TAG_OUTLINE_CHANGED:
    case LTR_TAG_BATCH_PLANNED:
    case LTR_TAG_RUN_STARTED:
    case LTR_TAG_RUN_FINISHED:
    case LTR_TAG_RUN_PARKED:
        return false;
    default:
        return true;
    }
}

void server_emit(LtrServer *server, void *event)
{
    enum { LOG_BUFFER_SIZE = 64 << 10 };
    g_autofree char *now = timestamp();
    LtrEvent *head = event;
    head->seq = ++server->seq;
    head->timestamp = now;
    g_autoptr(GByteArray) frame = g_byte_array_new();
    wire_pack_frame(event, frame);
    EACH (LtrClient, client, server->clients) {
        if (!client->subscribed || !keeps_up(client))
            continue;
        if (client->project != NULL)
            server->handler.send_narrowed(server->handler.data, client, client->project, event);
        else
            peer_queue_frame(client->peer, frame);
    }
    if (is_urgent(server, event) || server->clients->len <= CROWD)
        flush_clients(-1, 0, server);
    else if (!evtimer_pending(server->flush_due, NULL))
        timer_start(server->flush_due, CROWD_DELAY_MS);
    /* These follow a batch in numbers, and would push its end out of a `tail` of run.log. */
    if (wire_tag(event) != LTR_TAG_RUN_PARKED) {
        g_autofree char *line = wire_to_json(event);
        g_string_append_printf(server->log, "%s\n", line);
    }
    if (server->log->len > LOG_BUFFER_SIZE)
        server_flush_log(server);
    head->timestamp = NULL;
    event_log(event);
}

void server_flush_log(LtrServer *server)
{
    if (server->log->len > 0 && server->context->overlay == NULL)
        state_files_append_log(".", server->log);
    g_string_truncate(server->log, 0);
}

G_GNUC_PRINTF(5, 0)
static void warn(LtrServer *server, bool once, const char *project, const char *degraded_to,
                 const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    if (once && !g_hash_table_add(server->said, g_strdup(message)))
        return;
    log_write(LTR_LOG_WARN, "%s", message);
    server_emit(server, LTR_ERROR_EVENT(.message = message, .project = project,
                                        .degraded_to = degraded_to));
}

void server_warn(LtrServer *server, const char *project, const char *degraded_to,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(server, false, project, degraded_to, format, arguments);
    va_end(arguments);
}

void server_warn_once(LtrServer *server, const char *project, const char *degraded_to,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(server, true, project, degraded_to, format, arguments);
    va_end(arguments);
}

void server_note(LtrServer *server, const char *project, const char *note)
{
    server_warn_once(server, project, NULL, LTR_NOTE_PREFIX "%s", note);
}
