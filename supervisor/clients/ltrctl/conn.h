/* A connection to a supervisor: messages out, messages in. */
#pragma once

#include "common/wire/wire.h"
#include "supervisor/clients/ltrctl/wait.h"

typedef struct LtrConn LtrConn;

/* Why no message came. Callers act on these; if one reaches `main`, the exit code is 1. */
#define LTR_CONN_ERROR (g_quark_from_static_string("ltr-conn"))
typedef enum { LTR_CONN_CLOSED, LTR_CONN_TIMED_OUT, LTR_CONN_INTERRUPTED } LtrConnError;

static inline bool conn_error_is(const GError *error, LtrConnError code)
{
    return g_error_matches(error, LTR_CONN_ERROR, (int)code);
}

/* Takes over the descriptor. `pid` is the process at its other end. */
LtrConn *conn_new(int fd, int pid);

/* To the workspace's socket. If nothing listens there, the error is LTR_CONN_CLOSED. */
LtrConn *conn_dial(const char *root, GError **error);

void conn_free(LtrConn *conn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrConn, conn_free)

/* As the kernel names it, never a file or a message. */
int conn_pid(const LtrConn *conn);

/* If the other end is gone, the next receive says so, after whatever it had still sent. */
void conn_send(LtrConn *conn, const void *message);

/* The connection then lasts as long as the program that this process becomes. */
void conn_keep_across_exec(LtrConn *conn);

/* Says that nothing more will be sent. The supervisor takes that as leaving. */
void conn_hang_up(LtrConn *conn);

/* Ends it both ways, which also wakes a thread that waits for a message. */
void conn_break(LtrConn *conn);

/* The next message. A `refused` becomes an error with its exit code. */
void *conn_receive(LtrConn *conn, int64_t deadline_us, GError **error);

/* Sends a request and returns its reply, on a connection that has not subscribed. */
void *conn_call(LtrConn *conn, const void *request, const LtrType *reply, int64_t deadline_us,
                GError **error);

/* Discards whatever comes until the other end closes. */
bool conn_await_end(LtrConn *conn, int64_t deadline_us, GError **error);
