/* One end of a socket that carries framed messages. Nothing here blocks: what cannot be written at
 * once waits in memory. The callbacks may free the peer. */
#pragma once

#include "common/wire/wire.h"

#include <event2/event.h>

typedef struct LtrPeer LtrPeer;

typedef struct {
    const LtrType *const *channel; /* The messages that may come. */
    void (*on_message)(void *data, void *message);
    /* Called once, and last; it may send a last word. `error` is NULL when the other side just
     * left. */
    void (*on_close)(void *data, const GError *error);
    void *data;
} LtrPeerHandler;

/* Takes over the descriptor. */
LtrPeer *peer_new(struct event_base *base, int fd, LtrPeerHandler handler);
void peer_free(LtrPeer *peer);

void peer_set_channel(LtrPeer *peer, const LtrType *const *channel);
void peer_limit_first_message(LtrPeer *peer, size_t bytes);

/* Nothing more is sent or handled. The end of the connection shows later. */
void peer_cut_off(LtrPeer *peer);

/* A failed write shows later, as the end of the connection. */
void peer_send(LtrPeer *peer, const void *message);
void peer_send_frame(LtrPeer *peer, const GByteArray *frame);

/* It goes out with the next flush, or before the next frame that is sent. */
void peer_queue_frame(LtrPeer *peer, const GByteArray *frame);
void peer_flush(LtrPeer *peer);
size_t peer_backlog(const LtrPeer *peer);

/* Handles all that has arrived, and then ends the connection as if the other side had. */
void peer_hang_up(LtrPeer *peer);
