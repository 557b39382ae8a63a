/* Finding, starting and stopping the workspace's supervisor. Whoever gets a connection from here
 * speaks the supervisor's protocol: one of another version is replaced first. */
#pragma once

#include "supervisor/clients/ltrctl/cli.h"
#include "supervisor/clients/ltrctl/conn.h"

enum { LTR_STOP_TIMEOUT_MS = 4000 };

typedef struct {
    LtrConn *conn; /* It has said hello, and has not subscribed. */
    int pid;
    bool serving; /* False for a private supervisor. */
} LtrService;

void service_free(LtrService *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrService, service_free)

/* Whichever supervisor runs. Without one, the error is LTR_ERROR_NO_SERVICE. */
LtrService *service_find(const LtrCli *cli, GError **error);

/* The same, but a private supervisor counts as none. */
LtrService *service_find_serving(const LtrCli *cli, GError **error);

/* Whichever supervisor runs, or else a new private one. */
LtrService *service_open(const LtrCli *cli, GError **error);

/* The same, but the error is LTR_ERROR_NO_SERVICE if another command's private one is at work. */
LtrService *service_open_if_free(const LtrCli *cli, GError **error);

/* Hangs up. If that ends a private supervisor, waits until it is gone. */
void service_leave(const LtrCli *cli, LtrService *service);

/* Opens, makes one request and leaves. */
void *service_call(const LtrCli *cli, const void *request, const LtrType *reply, GError **error);

/* A second connection, which gets the events. LTR_CONN_CLOSED once that supervisor is gone. */
LtrConn *service_subscribe(const LtrCli *cli, const LtrService *service, const char *project,
                           GError **error);

/* Sends a request that is answered by `status`. */
LtrStatus *service_ask(LtrService *service, const void *request, int64_t deadline_us,
                       GError **error);

typedef enum { LTR_LIVES_UNTIL_STOPPED, LTR_LIVES_WITH_US, LTR_LIVES_WHILE_USED } LtrLifetime;

/* Has it keep the results up to date, in our environment. */
LtrStatus *service_serve(const LtrCli *cli, LtrService *service, LtrLifetime lifetime,
                         GError **error);

/* Obeys --force and --timeout. `pid` is 0 if nothing ran. Removes an orphaned daemon.json. */
bool service_stop(const LtrCli *cli, int *pid, GError **error);

/* What the store says, for when no service runs. */
LtrStatus *service_stored_status(const LtrCli *cli, GError **error);

/* From whichever supervisor runs, or else from the store. It starts none. */
LtrResults *service_results(const LtrCli *cli, const LtrScope *scope, GError **error);
