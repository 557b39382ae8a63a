#include "supervisor/clients/ltrctl/conn.h"

#include "common/error.h"
#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10 };

struct LtrConn {
    int fd;
    int pid;
    GByteArray *input;
    guint consumed; /* The bytes of `input` that were handed out as messages. */
};

static bool fail(GError **error, LtrConnError code)
{
    static const char *const MESSAGES[] = {
        [LTR_CONN_CLOSED] =
            "the supervisor went away; " LTR_STATE_FOLDER "/service.log may say why",
        [LTR_CONN_TIMED_OUT] = "the supervisor did not answer in time",
        [LTR_CONN_INTERRUPTED] = "interrupted",
    };
    g_set_error_literal(error, LTR_CONN_ERROR, (int)code, MESSAGES[code]);
    return false;
}

LtrConn *conn_new(int fd, int pid)
{
    LtrConn *conn = g_new(LtrConn, 1);
    *conn = (LtrConn){.fd = fd, .pid = pid, .input = g_byte_array_new()};
    return conn;
}

static bool connect_to(LtrConn *conn, const char *path, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (conn->fd < 0 || connect(conn->fd, (struct sockaddr *)&address, sizeof address) != 0) {
        return errno == ENOENT || errno == ECONNREFUSED
                   ? fail(error, LTR_CONN_CLOSED)
                   : error_errno(error, "cannot connect to %s", path);
    }
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(conn->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return error_errno(error, "cannot tell who listens on %s", path);
    if (peer.uid != geteuid())
        return error_set(error, LTR_ERROR_FAILED, "another user listens on %s", path);
    conn->pid = peer.pid;
    return true;
}

LtrConn *conn_dial(const char *root, GError **error)
{
    g_autofree char *path = path_socket(root, error);
    if (path == NULL)
        return NULL;
    g_autoptr(LtrConn) conn = conn_new(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), 0);
    return connect_to(conn, path, error) ? g_steal_pointer(&conn) : NULL;
}

void conn_free(LtrConn *conn)
{
    if (conn->fd >= 0)
        close(conn->fd);
    g_byte_array_unref(conn->input);
    g_free(conn);
}

int conn_pid(const LtrConn *conn)
{
    return conn->pid;
}

void conn_send(LtrConn *conn, const void *message)
{
    g_autoptr(GByteArray) frame = g_byte_array_new();
    wire_pack_frame(message, frame);
    for (size_t sent = 0; sent < frame->len;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(send(conn->fd, frame->data + sent, frame->len - sent, MSG_NOSIGNAL));
        if (count < 0)
            return;
        sent += (size_t)count;
    }
}

void conn_keep_across_exec(LtrConn *conn)
{
    (void)fcntl(conn->fd, F_SETFD, 0);
}

void conn_hang_up(LtrConn *conn)
{
    (void)shutdown(conn->fd, SHUT_WR);
}

void conn_break(LtrConn *conn)
{
    (void)shutdown(conn->fd, SHUT_RDWR);
}

/* Reads until `size` bytes lie unconsumed. */
static bool fill(LtrConn *conn, size_t size, int64_t deadline_us, GError **error)
{
    while (conn->input->len - conn->consumed < size) {
        LtrWait wait = wait_readable(conn->fd, deadline_us);
        if (wait != LTR_WAIT_READY)
            return fail(error,
                        wait == LTR_WAIT_TIMED_OUT ? LTR_CONN_TIMED_OUT : LTR_CONN_INTERRUPTED);
        uint8_t chunk[READ_SIZE];
        ssize_t count = TEMP_FAILURE_RETRY(read(conn->fd, chunk, sizeof chunk));
        if (count <= 0)
            return fail(error, LTR_CONN_CLOSED);
        if (conn->consumed > 0)
            g_byte_array_remove_range(conn->input, 0, conn->consumed);
        conn->consumed = 0;
        g_byte_array_append(conn->input, chunk, (guint)count);
    }
    return true;
}

void *conn_receive(LtrConn *conn, int64_t deadline_us, GError **error)
{
    size_t size = 0;
    if (!fill(conn, LTR_FRAME_HEADER_SIZE, deadline_us, error) ||
        !wire_frame_size(conn->input->data + conn->consumed, &size, error) ||
        !fill(conn, LTR_FRAME_HEADER_SIZE + size, deadline_us, error))
        return NULL;
    const uint8_t *body = conn->input->data + conn->consumed + LTR_FRAME_HEADER_SIZE;
    conn->consumed += (guint)(LTR_FRAME_HEADER_SIZE + size);
    void *message = wire_unpack_message(ltr_from_service, body, size, error);
    if (message == NULL || wire_tag(message) != LTR_TAG_REFUSED)
        return message;
    g_autoptr(LtrRefused) refused = message;
    error_set(error, (LtrErrorCode)refused->code, "%s", refused->message);
    return NULL;
}

void *conn_call(LtrConn *conn, const void *request, const LtrType *reply, int64_t deadline_us,
                GError **error)
{
    conn_send(conn, request);
    g_autoptr(LtrRecord) message = conn_receive(conn, deadline_us, error);
    if (message != NULL && wire_tag(message) == LTR_TAG_RUN_ACCEPTED)
        wire_set(&message, conn_receive(conn, deadline_us, error));
    if (message == NULL || message->type == reply)
        return g_steal_pointer(&message);
    error_set(error, LTR_ERROR_INTERNAL, "the supervisor sent \"%s\" in place of \"%s\"",
              message->type->tag_name, reply->tag_name);
    return NULL;
}

bool conn_await_end(LtrConn *conn, int64_t deadline_us, GError **error)
{
    g_autoptr(GError) cause = NULL;
    do
        conn->consumed = conn->input->len;
    while (fill(conn, 1, deadline_us, &cause));
    if (conn_error_is(cause, LTR_CONN_CLOSED))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}
