/* What the calls of one server share: the service, and the failures that answers have named.
 * Its functions may be called from any thread. */
#pragma once

#include "supervisor/clients/ltrctl/service.h"
#include "supervisor/clients/rpc/rpc.h"

typedef struct {
    const LtrCli *cli;
    LtrRpc rpc;
    GMutex lock;
    LtrService *owned;   /* The service that we started, which this connection keeps alive. */
    GPtrArray *at_start; /* LtrFailureSummary: what was known to fail as the server started. */
    GHashTable *marks;   /* Mark -> such a list. */
} LtrSession;

LtrSession *session_new(const LtrCli *cli);

/* Returns when a service that we started is gone. */
void session_free(LtrSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrSession, session_free)

/* A new connection to the service, which is started if none runs. */
LtrService *session_connect(LtrSession *session, GError **error);

/* Every LtrFailureSummary of these results. */
GPtrArray *session_failures_of(const LtrResults *results);

/* Remembers the failures, and returns a short name for them. Equal sets get equal marks. */
char *session_mark(LtrSession *session, GPtrArray *failures);

/* The failures of a mark, or with NULL those at the start. They live as long as the session. */
const GPtrArray *session_recall(LtrSession *session, const char *mark, GError **error);
