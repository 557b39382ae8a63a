#include "supervisor/clients/ltrctl/service.h"

#include "common/lock.h"
#include "common/log.h"
#include "common/paths.h"
#include "common/store/stored.h"
#include "supervisor/clients/ltrctl/focus.h"
#include "supervisor/clients/ltrctl/process.h"

#include <unistd.h>

enum {
    ANSWER_TIMEOUT_MS = 30000,
    FIRST_RETRY_MS = 2,
    LONGEST_RETRY_MS = 200,
};

static LtrConn *dial(const LtrCli *cli, GError **error)
{
    return conn_dial(cli->guest != NULL ? cli->guest : cli->root, error);
}

static LtrWelcome *greet(LtrConn *conn, int64_t deadline_us, GError **error)
{
    return conn_call(conn, LTR_HELLO(.version = LTR_PROTOCOL_VERSION), &ltr_welcome_type,
                     deadline_us, error);
}

static bool speaks_our_protocol(const LtrWelcome *welcome)
{
    return g_str_equal(welcome->version, LTR_PROTOCOL_VERSION);
}

static int64_t answer_deadline(const LtrCli *cli)
{
    int64_t timeout_ms = cli->options->timeout_ms;
    return wait_deadline(timeout_ms >= 0 ? timeout_ms : ANSWER_TIMEOUT_MS);
}

static LtrService *service_new(LtrConn *conn, const LtrWelcome *welcome)
{
    LtrService *service = g_new(LtrService, 1);
    *service = (LtrService){.conn = conn, .pid = (int)welcome->pid, .serving = welcome->serving};
    return service;
}

void service_free(LtrService *service)
{
    conn_free(service->conn);
    g_free(service);
}

static void *no_service(const LtrCli *cli, GError **error)
{
    error_set(error, LTR_ERROR_NO_SERVICE, "no service runs in %s; `ltrctl start` starts one",
              cli->root);
    return NULL;
}

/* A socket where nothing listens, and a supervisor that leaves without a word, are no service. */
static void *no_answer(const LtrCli *cli, GError *cause, GError **error)
{
    if (conn_error_is(cause, LTR_CONN_CLOSED))
        return no_service(cli, error);
    g_propagate_error(error, g_error_copy(cause));
    if (conn_error_is(cause, LTR_CONN_TIMED_OUT))
        g_prefix_error(error, "try `ltrctl stop --force`: ");
    return NULL;
}

static LtrStatus *serve(const LtrCli *cli, LtrService *service, LtrLifetime lifetime,
                        const char *project, GError **error);

/* Ends a supervisor of another version. If it was a service, a new one takes its place. */
static LtrService *replace(const LtrCli *cli, LtrConn *conn, const LtrWelcome *welcome,
                           GError **error)
{
    log_write(LTR_LOG_INFO, "replacing supervisor %d, which speaks protocol %s", conn_pid(conn),
              welcome->version);
    if (!process_end(conn, LTR_END_TERMINATE, answer_deadline(cli), error)) {
        g_prefix_error(error, "cannot end a supervisor of another version: ");
        return NULL;
    }
    if (!welcome->serving)
        return no_service(cli, error);
    g_autoptr(LtrService) service = service_open(cli, error);
    g_autoptr(LtrStatus) status =
        service ? serve(cli, service, LTR_LIVES_UNTIL_STOPPED, NULL, error) : NULL;
    return status != NULL ? g_steal_pointer(&service) : NULL;
}

LtrService *service_find(const LtrCli *cli, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(LtrConn) conn = dial(cli, &cause);
    g_autoptr(LtrWelcome) welcome = conn ? greet(conn, answer_deadline(cli), &cause) : NULL;
    if (welcome == NULL)
        return no_answer(cli, cause, error);
    if (!speaks_our_protocol(welcome))
        return replace(cli, conn, welcome, error);
    return service_new(g_steal_pointer(&conn), welcome);
}

LtrService *service_find_serving(const LtrCli *cli, GError **error)
{
    g_autoptr(LtrService) service = service_find(cli, error);
    if (service != NULL && !service->serving)
        return no_service(cli, error);
    return g_steal_pointer(&service);
}

/* LTR_ERROR_NO_SERVICE if the new supervisor found the workspace locked by another. */
static LtrService *launch(const LtrCli *cli, GError **error)
{
    g_autoptr(LtrConn) conn = process_launch(cli, error);
    if (conn == NULL)
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(LtrWelcome) welcome = greet(conn, wait_deadline(ANSWER_TIMEOUT_MS), &cause);
    if (welcome == NULL) {
        bool crashed = conn_error_is(cause, LTR_CONN_CLOSED) && !process_reap(conn, error);
        return crashed ? NULL : no_answer(cli, cause, error);
    }
    if (!speaks_our_protocol(welcome)) {
        error_set(error, LTR_ERROR_INTERNAL,
                  "ltrctl and ltr-supervisor are from different builds; run `npm run build`");
        return NULL;
    }
    return service_new(g_steal_pointer(&conn), welcome);
}

/* The lock's holder may be starting or leaving, and so not listen. Pauses before the next try. */
static bool await_holder(const LtrCli *cli, gulong *pause_ms, int64_t deadline_us, GError **error)
{
    if (g_get_monotonic_time() >= deadline_us)
        return error_set(error, LTR_ERROR_FAILED,
                         "a supervisor holds %s but does not answer; see " LTR_STATE_FOLDER
                         "/service.log",
                         cli->root);
    *pause_ms = CLAMP(2 * *pause_ms, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    g_usleep(*pause_ms * 1000);
    return true;
}

LtrService *service_open(const LtrCli *cli, GError **error)
{
    int64_t deadline_us = wait_deadline(ANSWER_TIMEOUT_MS);
    gulong pause_ms = 0;
    do {
        g_autoptr(GError) cause = NULL;
        LtrService *service = service_find(cli, &cause);
        if (g_error_matches(cause, LTR_ERROR, LTR_ERROR_NO_SERVICE)) {
            g_clear_error(&cause);
            service = launch(cli, &cause);
        }
        if (service != NULL)
            return service;
        if (!g_error_matches(cause, LTR_ERROR, LTR_ERROR_NO_SERVICE)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    } while (await_holder(cli, &pause_ms, deadline_us, error));
    return NULL;
}

LtrService *service_open_if_free(const LtrCli *cli, GError **error)
{
    g_autoptr(GError) cause = NULL;
    LtrService *service = service_find_serving(cli, &cause);
    if (g_error_matches(cause, LTR_ERROR, LTR_ERROR_NO_SERVICE))
        return launch(cli, error);
    if (service == NULL)
        g_propagate_error(error, g_steal_pointer(&cause));
    return service;
}

void service_leave(const LtrCli *cli, LtrService *service)
{
    int64_t deadline_us = wait_deadline(LTR_STOP_TIMEOUT_MS);
    conn_hang_up(service->conn);
    if (!conn_await_end(service->conn, deadline_us, NULL) || service->serving)
        return;
    /* One that has other clients still listens. */
    g_autoptr(LtrConn) probe = dial(cli, NULL);
    if (probe == NULL)
        (void)process_end(service->conn, LTR_END_ASK, deadline_us, NULL);
}

void *service_call(const LtrCli *cli, const void *request, const LtrType *reply, GError **error)
{
    g_autoptr(LtrService) service = service_open(cli, error);
    if (service == NULL)
        return NULL;
    void *answer = conn_call(service->conn, request, reply, LTR_NO_DEADLINE, error);
    service_leave(cli, service);
    return answer;
}

LtrConn *service_subscribe(const LtrCli *cli, const LtrService *service, const char *project,
                           GError **error)
{
    g_autoptr(LtrConn) conn = dial(cli, error);
    const LtrHello *hello =
        LTR_HELLO(.version = LTR_PROTOCOL_VERSION, .subscribe = true, .project = project);
    g_autoptr(LtrWelcome) welcome =
        conn ? conn_call(conn, hello, &ltr_welcome_type, answer_deadline(cli), error) : NULL;
    if (welcome == NULL)
        return NULL;
    if (welcome->pid != service->pid) {
        g_set_error(error, LTR_CONN_ERROR, LTR_CONN_CLOSED, "another supervisor took over");
        return NULL;
    }
    return g_steal_pointer(&conn);
}

LtrStatus *service_ask(LtrService *service, const void *request, int64_t deadline_us,
                       GError **error)
{
    g_autoptr(LtrStatusReply) reply =
        conn_call(service->conn, request, &ltr_status_reply_type, deadline_us, error);
    return reply != NULL ? wire_ref(reply->status) : NULL;
}

static LtrStatus *serve(const LtrCli *cli, LtrService *service, LtrLifetime lifetime,
                        const char *project, GError **error)
{
    g_autoptr(GPtrArray) env = cli_environment();
    service->serving = !cli->options->no_server;
    LtrStatus *status = service_ask(service,
                                    LTR_SERVE(.env = env, .overrides = cli->options->overrides,
                                              .owned = lifetime == LTR_LIVES_WITH_US,
                                              .while_used = lifetime == LTR_LIVES_WHILE_USED,
                                              .publish = service->serving, .project = project),
                                    LTR_NO_DEADLINE, error);
    if (status != NULL)
        focus_send(cli, service->conn);
    return status;
}

LtrStatus *service_serve(const LtrCli *cli, LtrService *service, LtrLifetime lifetime,
                         GError **error)
{
    return serve(cli, service, lifetime, cli->options->project, error);
}

static bool ask_to_stop(LtrConn *conn, int64_t deadline_us, GError **error)
{
    /* No welcome means that it is leaving already or hangs, and the wait below tells which. */
    g_autoptr(LtrWelcome) welcome = greet(conn, deadline_us, NULL);
    bool foreign = welcome != NULL && !speaks_our_protocol(welcome);
    return process_end(conn, foreign ? LTR_END_TERMINATE : LTR_END_ASK, deadline_us, error);
}

static int64_t stop_timeout_ms(const LtrOptions *options)
{
    return options->timeout_ms >= 0 ? options->timeout_ms : LTR_STOP_TIMEOUT_MS;
}

static bool stop_peer(const LtrOptions *options, LtrConn *conn, GError **error)
{
    int64_t timeout_ms = stop_timeout_ms(options);
    if (options->force)
        return process_end(conn, LTR_END_KILL, wait_deadline(timeout_ms), error);
    return ask_to_stop(conn, wait_deadline(timeout_ms), NULL) ||
           error_set(
               error, LTR_ERROR_FAILED,
               "the service (pid %d) did not stop within %d ms; `ltrctl stop --force` kills it",
               conn_pid(conn), (int)timeout_ms);
}

/* Leaves `conn` NULL if the workspace has no supervisor, or once that one has gone by itself. */
static bool reach_holder(const LtrCli *cli, LtrConn **conn, GError **error)
{
    int64_t deadline_us = wait_deadline(stop_timeout_ms(cli->options));
    gulong pause_ms = 0;
    do {
        g_autoptr(GError) cause = NULL;
        *conn = dial(cli, &cause);
        if (*conn == NULL && !conn_error_is(cause, LTR_CONN_CLOSED)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (*conn != NULL || !lock_is_held(cli->root))
            return true;
    } while (await_holder(cli, &pause_ms, deadline_us, error));
    return false;
}

bool service_stop(const LtrCli *cli, int *pid, GError **error)
{
    g_autoptr(LtrConn) conn = NULL;
    if (!reach_holder(cli, &conn, error))
        return false;
    *pid = conn != NULL ? conn_pid(conn) : 0;
    if (conn != NULL && !stop_peer(cli->options, conn, error))
        return false;
    g_autofree char *record = path_state(cli->root, "daemon.json");
    if (unlink(record) == 0 && conn == NULL)
        cli_note(cli, "Removed the record of a service that had died.");
    return true;
}

LtrStatus *service_stored_status(const LtrCli *cli, GError **error)
{
    g_autoptr(LtrConfig) config = cli_load_config(cli, error);
    return config != NULL ? stored_status(cli->root, config, cli->options->project, error) : NULL;
}

LtrResults *service_results(const LtrCli *cli, const LtrScope *scope, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(LtrService) service = service_find(cli, &cause);
    if (g_error_matches(cause, LTR_ERROR, LTR_ERROR_NO_SERVICE)) {
        g_autoptr(LtrConfig) config = cli_load_config(cli, error);
        return config != NULL ? stored_results(cli->root, config, scope, error) : NULL;
    }
    if (service == NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_autoptr(LtrResultsReply) reply =
        conn_call(service->conn, LTR_GET_RESULTS(.scope = (LtrScope *)scope),
                  &ltr_results_reply_type, LTR_NO_DEADLINE, error);
    return reply != NULL ? wire_ref(reply->results) : NULL;
}
