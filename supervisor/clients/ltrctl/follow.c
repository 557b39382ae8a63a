#include "supervisor/clients/ltrctl/follow.h"

#include "supervisor/clients/ltrctl/exports.h"
#include "supervisor/clients/ltrctl/process.h"
#include "supervisor/clients/ltrctl/view/reporter.h"
#include "supervisor/clients/ltrctl/view/status.h"

#include <unistd.h>

struct LtrFollower {
    const LtrCli *cli;
    LtrService *service; /* Its connection keeps the supervisor alive while `events` is cut off. */
    LtrConn *events;
    const char *project;
    LtrReporter *reporter;
    bool as_events;
    bool stopped; /* The supervisor said so. */
};

static LtrVerbosity verbosity(const LtrOptions *options)
{
    if (options->json)
        return LTR_VERBOSITY_ERRORS;
    return options->quiet ? LTR_VERBOSITY_VERDICT : LTR_VERBOSITY_ALL;
}

LtrFollower *follower_new(const LtrCli *cli, LtrService *service, const char *project,
                          GError **error)
{
    LtrConn *events = service_subscribe(cli, service, project, error);
    if (events == NULL)
        return NULL;
    wait_catch_signals();
    LtrFollower *follower = g_new(LtrFollower, 1);
    *follower = (LtrFollower){
        .cli = cli,
        .service = service,
        .events = events,
        .project = project,
        .reporter = reporter_new(cli->out, cli->err, cli->root, verbosity(cli->options)),
        .as_events = cli->options->json,
    };
    return follower;
}

void follower_free(LtrFollower *follower)
{
    reporter_free(follower->reporter);
    conn_free(follower->events);
    g_free(follower);
}

static bool resubscribe(LtrFollower *follower)
{
    LtrConn *events = service_subscribe(follower->cli, follower->service, follower->project, NULL);
    if (events == NULL)
        return false;
    conn_free(follower->events);
    follower->events = events;
    return true;
}

/* The next message, with the progress bar kept moving meanwhile. */
static LtrRecord *next_message(LtrFollower *follower, GError **error)
{
    for (;;) {
        int64_t redraw_us = reporter_draw(follower->reporter, g_get_monotonic_time());
        g_autoptr(GError) cause = NULL;
        LtrRecord *message = conn_receive(follower->events, redraw_us, &cause);
        if (message != NULL) {
            follower->stopped |= wire_tag(message) == LTR_TAG_DAEMON_STOPPED;
            return message;
        }
        bool resumed =
            conn_error_is(cause, LTR_CONN_CLOSED) && !follower->stopped && resubscribe(follower);
        if (!resumed && !conn_error_is(cause, LTR_CONN_TIMED_OUT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
}

static void show(LtrFollower *follower, const LtrRecord *message)
{
    if (!follower->as_events)
        reporter_event(follower->reporter, message, g_get_monotonic_time());
    else if (message->type->event)
        screen_json(follower->cli->out, message);
}

/* The state that the events start from. */
static void show_snapshot(const LtrCli *cli, const LtrSnapshot *snapshot)
{
    if (verbosity(cli->options) != LTR_VERBOSITY_ALL)
        return;
    status_show(cli->out,
                LTR_STATUS(.source = snapshot->source, .pid = snapshot->pid, .root = snapshot->root,
                           .state = snapshot->state, .status = snapshot->status,
                           .totals = snapshot->totals, .failures = snapshot->failures,
                           .projects = snapshot->projects, .last_batch = snapshot->last_batch,
                           .unwritten_snapshots = snapshot->unwritten_snapshots));
}

bool follower_watch(LtrFollower *follower, bool owner, GError **error)
{
    LtrConn *control = follower->service->conn;
    if (!owner) /* It would keep a service that editors started from leaving with them. */
        conn_hang_up(control);
    for (bool first = true;; first = false) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(LtrRecord) message = next_message(follower, &cause);
        if (message != NULL) {
            /* An owner's first snapshot is from before the service began. */
            if (wire_tag(message) == LTR_TAG_SNAPSHOT && !(first && owner))
                show_snapshot(follower->cli, (const LtrSnapshot *)message);
            show(follower, message);
        } else if (conn_error_is(cause, LTR_CONN_INTERRUPTED)) {
            if (!owner)
                return true;
            conn_send(control, LTR_STOP());
        } else if (!conn_error_is(cause, LTR_CONN_CLOSED)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        } else if (follower->stopped || wait_caught_signal() != 0) {
            return !owner ||
                   process_end(control, LTR_END_ASK, wait_deadline(LTR_STOP_TIMEOUT_MS), error);
        } else {
            return error_set(error, LTR_ERROR_NO_SERVICE, "%s", cause->message);
        }
    }
}

static LtrRan *await_ran(LtrFollower *follower, bool all, GError **error)
{
    g_autoptr(LtrRun) request = cli_run_request(follower->cli, all);
    bool accepted = false;
    for (;;) {
        g_autoptr(LtrRecord) message = next_message(follower, error);
        if (message == NULL)
            return NULL;
        int tag = wire_tag(message);
        if (tag == LTR_TAG_RAN)
            return (LtrRan *)g_steal_pointer(&message);
        /* Every subscription opens with a snapshot, and a request ends with its connection. */
        if (tag == LTR_TAG_SNAPSHOT) {
            conn_send(follower->events, request);
            reporter_expect_batch(follower->reporter, g_get_monotonic_time());
            accepted = false;
        }
        accepted |= tag == LTR_TAG_RUN_ACCEPTED;
        /* Earlier batches are not ours, and `ran` says more than `batch.finished`. */
        if (follower->as_events || tag == LTR_TAG_ERROR_EVENT ||
            (accepted && tag != LTR_TAG_BATCH_FINISHED))
            show(follower, message);
    }
}

static bool run_on(LtrCli *cli, LtrService *service, bool all, bool as_events, GError **error)
{
    g_autoptr(LtrFollower) follower = follower_new(cli, service, NULL, error);
    if (follower == NULL)
        return false;
    follower->as_events &= as_events;
    g_autoptr(LtrRan) ran = await_ran(follower, all, error);
    if (ran == NULL && follower->stopped) {
        g_clear_error(error);
        error_set(error, LTR_ERROR_FAILED, "the supervisor was stopped before the run ended");
    }
    if (ran == NULL)
        return false;
    if (cli->options->json && !as_events)
        screen_json(cli->out, ran->result);
    reporter_ran(follower->reporter, ran);
    LtrBatchStatus status = ran->result->status;
    cli->red = status != LTR_BATCH_STATUS_PASSED && status != LTR_BATCH_STATUS_SKIPPED;
    return true;
}

/* Shards in one workspace do not queue. All but the first get a guest: a supervisor that only reads
 * the store, and whose results are merged into it afterwards. */
static bool run_as_guest(LtrCli *cli, bool all, bool as_events, GError **error)
{
    g_autofree char *name = g_strdup_printf("%s for %d", cli->root, (int)getpid());
    LtrCli guest = *cli;
    guest.guest = name;
    g_autoptr(LtrService) service = service_open(&guest, error);
    if (service == NULL)
        return false;
    bool done = run_on(&guest, service, all, as_events, error);
    wait_die_of_signal();
    cli->red = guest.red;
    g_autoptr(LtrHandedOver) reply = done ? conn_call(service->conn, LTR_HAND_OVER(),
                                                      &ltr_handed_over_type, LTR_NO_DEADLINE, error)
                                          : NULL;
    service_leave(&guest, service);
    return reply != NULL && exports_import_one(cli, reply->contents, true, error);
}

/* Two `prepare` commands at once would write the same files. */
static bool may_be_guest(const LtrOptions *options, const LtrConfig *config)
{
    return options->shard != NULL && !config_prepares(config);
}

bool follow_run(LtrCli *cli, bool all, bool as_events, GError **error)
{
    g_autoptr(LtrConfig) config = cli_load_config(cli, error);
    if (config == NULL)
        return false;
    bool beside = may_be_guest(cli->options, config);
    g_autoptr(GError) cause = NULL;
    g_autoptr(LtrService) service =
        beside ? service_open_if_free(cli, &cause) : service_open(cli, &cause);
    if (beside && g_error_matches(cause, LTR_ERROR, LTR_ERROR_NO_SERVICE))
        return run_as_guest(cli, all, as_events, error);
    if (service == NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    bool done = run_on(cli, service, all, as_events, error);
    wait_die_of_signal();
    service_leave(cli, service);
    return done;
}
