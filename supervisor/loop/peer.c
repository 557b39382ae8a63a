#include "supervisor/loop/peer.h"

#include "common/error.h"

#include <errno.h>
#include <event2/buffer.h>
#include <sys/socket.h>
#include <unistd.h>

/* A bufferevent would read 4 KB at a time, and write only in the loop's next round. */
enum { READ_SIZE = 128 << 10 };

struct LtrPeer {
    int fd;
    LtrPeerHandler handler;
    struct event *readable;
    struct event *writable;
    struct evbuffer *input;
    struct evbuffer *output;
    size_t first_limit; /* 0 once a message has come. */
    bool dispatching;
    bool freed;
    bool closed;
    bool cut_off;
};

void peer_free(LtrPeer *peer)
{
    if (peer->dispatching) {
        peer->freed = true;
        return;
    }
    event_free(peer->readable);
    event_free(peer->writable);
    evbuffer_free(peer->input);
    evbuffer_free(peer->output);
    close(peer->fd);
    g_free(peer);
}

static bool dispatch(LtrPeer *peer, GError **error)
{
    uint8_t header[LTR_FRAME_HEADER_SIZE];
    while (!peer->freed && evbuffer_copyout(peer->input, header, sizeof header) == sizeof header) {
        size_t size = 0;
        if (!wire_frame_size(header, &size, error))
            return false;
        if (peer->first_limit > 0 && size > peer->first_limit)
            return error_set(error, LTR_ERROR_INTERNAL,
                             "a first message of %zu bytes is over the limit of %zu KB", size,
                             peer->first_limit >> 10);
        if (evbuffer_get_length(peer->input) < sizeof header + size)
            break;
        peer->first_limit = 0;
        evbuffer_drain(peer->input, sizeof header);
        const void *data = evbuffer_pullup(peer->input, (ev_ssize_t)size);
        g_autoptr(LtrRecord) message =
            wire_unpack_message(peer->handler.channel, data, size, error);
        evbuffer_drain(peer->input, size);
        if (message == NULL)
            return false;
        if (!peer->cut_off)
            peer->handler.on_message(peer->handler.data, message);
    }
    return true;
}

static void receive(LtrPeer *peer, bool to_the_end)
{
    g_autoptr(GError) error = NULL;
    bool open = true;
    peer->dispatching = true;
    do {
        uint8_t chunk[READ_SIZE];
        ssize_t count = read(peer->fd, chunk, sizeof chunk);
        if (count > 0)
            open = evbuffer_add(peer->input, chunk, (size_t)count) == 0 && dispatch(peer, &error);
        else
            open = count < 0 && (errno == EINTR || (errno == EAGAIN && !to_the_end));
    } while (to_the_end && open && !peer->freed);

    if (!open && !peer->freed) {
        peer->closed = true;
        event_del(peer->readable);
        event_del(peer->writable);
        peer->handler.on_close(peer->handler.data, error);
    }
    peer->dispatching = false;
    if (peer->freed)
        peer_free(peer);
}

static void on_readable(evutil_socket_t fd, short what, void *data)
{
    receive(data, false);
}

void peer_hang_up(LtrPeer *peer)
{
    if (!peer->closed)
        receive(peer, true);
}

static void on_writable(evutil_socket_t fd, short what, void *data)
{
    LtrPeer *peer = data;
    if (evbuffer_write(peer->output, peer->fd) < 0 && errno != EAGAIN && errno != EINTR)
        evbuffer_drain(peer->output, peer_backlog(peer));
    if (peer_backlog(peer) > 0)
        event_add(peer->writable, NULL);
}

LtrPeer *peer_new(struct event_base *base, int fd, LtrPeerHandler handler)
{
    LtrPeer *peer = g_new(LtrPeer, 1);
    *peer = (LtrPeer){
        .fd = fd,
        .handler = handler,
        .readable = event_new(base, fd, EV_READ | EV_PERSIST, on_readable, peer),
        .writable = event_new(base, fd, EV_WRITE, on_writable, peer),
        .input = evbuffer_new(),
        .output = evbuffer_new(),
    };
    evutil_make_socket_nonblocking(fd);
    evutil_make_socket_closeonexec(fd);
    event_add(peer->readable, NULL);
    return peer;
}

void peer_set_channel(LtrPeer *peer, const LtrType *const *channel)
{
    peer->handler.channel = channel;
}

void peer_limit_first_message(LtrPeer *peer, size_t bytes)
{
    peer->first_limit = bytes;
}

void peer_cut_off(LtrPeer *peer)
{
    peer->cut_off = true;
    evbuffer_drain(peer->output, peer_backlog(peer));
    shutdown(peer->fd, SHUT_RDWR);
}

size_t peer_backlog(const LtrPeer *peer)
{
    return evbuffer_get_length(peer->output);
}

void peer_send_frame(LtrPeer *peer, const GByteArray *frame)
{
    if ((peer->closed && !peer->dispatching) || peer->cut_off)
        return;
    ssize_t count = peer_backlog(peer) == 0 ? send(peer->fd, frame->data, frame->len, 0) : 0;
    size_t sent = (size_t)MAX(count, 0);
    if (sent < frame->len) {
        evbuffer_add(peer->output, frame->data + sent, frame->len - sent);
        event_add(peer->writable, NULL);
    }
}

void peer_queue_frame(LtrPeer *peer, const GByteArray *frame)
{
    if (!peer->closed && !peer->cut_off)
        evbuffer_add(peer->output, frame->data, frame->len);
}

void peer_flush(LtrPeer *peer)
{
    if (!peer->closed && peer_backlog(peer) > 0 && !event_pending(peer->writable, EV_WRITE, NULL))
        on_writable(peer->fd, EV_WRITE, peer);
}

void peer_send(LtrPeer *peer, const void *message)
{
    g_autoptr(GByteArray) frame = g_byte_array_new();
    wire_pack_frame(message, frame);
    peer_send_frame(peer, frame);
}
