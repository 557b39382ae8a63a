/* The socket and its clients. Each subscriber gets a snapshot and then every event, in order. One
 * that stops reading is cut off, and never slows the rest. */
#pragma once

#include "supervisor/loop/context.h"

enum { LTR_CLIENT_BACKLOG_LIMIT = 64 << 20 };

typedef struct LtrClient LtrClient;

typedef struct {
    /* Every message but `hello`. */
    void (*on_request)(void *data, LtrClient *client, void *request);
    void (*on_leave)(void *data, LtrClient *client);
    LtrStatus *(*status)(void *data, const char *project);
    /* Sends a client that follows one project what concerns it of an event. */
    void (*send_narrowed)(void *data, LtrClient *client, const char *project, const void *event);
    bool (*admits)(void *data); /* Asked when a client of this user connects. */
    void *data;
} LtrServerHandler;

LtrServer *server_new(LtrContext *context, LtrServerHandler handler);
void server_free(LtrServer *server);

bool server_listen(LtrServer *server, const char *socket_path, GError **error);
void server_stop_listening(LtrServer *server);

/* While it listens: takes that up again after a failure. True if it had to make a new socket. */
bool server_keep_listening(LtrServer *server);

void server_add_client(LtrServer *server, int fd);
/* True if the client's process started this supervisor, whose only request so far is its own. */
bool server_was_started_for(const LtrClient *client);
guint server_count_clients(const LtrServer *server);

/* By an editor or a command. A client that only follows the events does not count. */
bool server_is_in_use_besides(const LtrServer *server, const LtrClient *leaving);

/* The names, borrowed, that subscribers have narrowed their events to. */
GPtrArray *server_followed_projects(const LtrServer *server);

/* Whether `welcome` says that this is a service. */
void server_set_public(LtrServer *server, bool public);
bool server_is_public(const LtrServer *server);

/* Whether `welcome` names another version than the one that it speaks. */
void server_set_outdated(LtrServer *server, bool outdated);

void server_reply(LtrClient *client, const void *message);
void server_refuse(LtrClient *client, const GError *error);

/* Sets the event's `seq` and `timestamp`, sends it to the subscribers, and logs it. */
void server_emit(LtrServer *server, void *event);

/* Emit an `error` event. The second says each thing once in the life of the service. */
void server_warn(LtrServer *server, const char *project, const char *degraded_to,
                 const char *format, ...) G_GNUC_PRINTF(4, 5);
void server_warn_once(LtrServer *server, const char *project, const char *degraded_to,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);
/* The same, once, for what is worth knowing and is no fault. */
void server_note(LtrServer *server, const char *project, const char *note);

/* Writes out run.log. */
void server_flush_log(LtrServer *server);
