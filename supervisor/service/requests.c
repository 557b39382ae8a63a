/* requests.c: what clients ask for. What takes time is queued for advance.c. */
#include "supervisor/service/service.h"

#include "common/error.h"
#include "common/log.h"
#include "common/store/part.h"
#include "common/store/view.h"
#include "supervisor/server/state_files.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/silent_writes.h"
#include "supervisor/watch/watcher.h"

#include <unistd.h>

enum { MOST_QUEUED_REQUESTS = 1000 };

void request_free(LtrRequest *request)
{
    if (request->progress != NULL)
        request->free_progress(request->progress);
    wire_unref(request->message);
    g_free(request);
}

void service_enqueue(const LtrService *service, GQueue *queue, LtrClient *client, void *message)
{
    if (queue->length >= MOST_QUEUED_REQUESTS) {
        g_autoptr(GError) error = NULL;
        error_set(&error, LTR_ERROR_FAILED, "%d such requests are waiting already",
                  MOST_QUEUED_REQUESTS);
        server_refuse(client, error);
        return;
    }
    LtrRequest request = {.client = client,
                          .message = wire_ref(message),
                          .tick = journal_tick(service->context.journal)};
    g_queue_push_tail(queue, g_memdup2(&request, sizeof request));
}

static LtrServiceState state_of(const LtrService *service)
{
    if (service->batch != NULL && !service->batch->cancelled)
        return LTR_SERVICE_STATE_RUNNING;
    if (service->paused)
        return LTR_SERVICE_STATE_PAUSED;
    return service->due ? LTR_SERVICE_STATE_RUNNING : LTR_SERVICE_STATE_IDLE;
}

LtrStatus *service_status(void *data, const char *name)
{
    const LtrService *service = data;
    LtrStatus *status = view_status(service->context.ledger, service->context.root, name);
    status->source = LTR_STATUS_SOURCE_DAEMON;
    status->pid = getpid();
    status->state = state_of(service);
    EACH (LtrProjectStatus, project, status->projects) {
        const LtrCrew *crew = roster_crew(service->roster, project->name);
        if (crew != NULL && crew->stopped && crew->jobs == 0)
            project->state = LTR_PROJECT_STATE_STOPPED;
        else if (project->state != LTR_PROJECT_STATE_ERRORED)
            project->state =
                crew != NULL && crew->jobs > 0 ? LTR_PROJECT_STATE_RUNNING : LTR_PROJECT_STATE_IDLE;
    }
    return status;
}

void service_reply_status(LtrService *service, LtrClient *client, const char *project)
{
    g_autoptr(GError) error = NULL;
    if (!part_check(service->context.ledger, project, &error)) {
        server_refuse(client, error);
        return;
    }
    g_autoptr(LtrStatus) status = service_status(service, project);
    server_reply(client, LTR_STATUS_REPLY(.status = status));
}

char **service_env_of(const GPtrArray *entries)
{
    char **env = g_new0(char *, entries->len + 1);
    for (guint i = 0; i < entries->len; i++)
        env[i] = g_strdup(entries->pdata[i]);
    return env;
}

char **service_env_of_run(const LtrRun *run)
{
    char **env = service_env_of(run->env);
    return run->ci ? g_environ_setenv(env, "CI", "true", FALSE) : env;
}

void service_use_env(LtrService *service, char **env)
{
    const LtrContext *context = &service->context;
    if (g_strv_equal((const char *const *)env, (const char *const *)context->disk->env))
        return;
    log_hide_values(env);
    disk_set_env(context->disk, env);
    journal_verify_reach(context->journal, LTR_REACH_LOOSE);
}

static void serve(LtrService *service, LtrClient *client, LtrServe *request)
{
    LtrContext *context = &service->context;
    g_autoptr(GError) error = NULL;
    if (!context->serving) {
        if (!service_check_project(service, request->project, &error) ||
            !config_override(context->config, request->overrides, &error)) {
            server_refuse(client, error);
            return;
        }
        wire_set(&service->roster->overrides, wire_ref(request->overrides));
        roster_set_started(service->roster, NULL, false);
        roster_set_started(service->roster, request->project, true);
        context->serving = service->due = true;
        service->env = service_env_of(request->env);
        service->owner = request->owned ? client : NULL;
        service->while_used = request->while_used;
        server_emit(context->server, LTR_DAEMON_STARTED(.pid = getpid()));
    }
    service->while_used &= request->while_used || request->owned;
    if (request->publish) {
        server_set_public(context->server, true);
        state_files_write_daemon(context->root, service->socket_path);
    }
    service_reply_status(service, client, NULL);
}

static void set_paused(LtrService *service, bool paused)
{
    if (paused && service->batch != NULL && service->batch->request == NULL)
        service->batch->cancelled = true;
    if (service->paused != paused) {
        service->paused = paused;
        service->due = !paused;
        service->status_written = false;
        server_emit(service->context.server, LTR_DAEMON_STATE(.state = state_of(service)));
    }
}

/* A user's own `pause` or `resume` beats those that last while a client is here. */
static void take_pause(LtrService *service, LtrClient *client, const void *request)
{
    bool pause = wire_tag(request) == LTR_TAG_PAUSE;
    if (!pause || !((const LtrPause *)request)->while_here)
        g_ptr_array_set_size(service->pausers, 0);
    else if (!service->paused || service->pausers->len > 0)
        g_ptr_array_add(service->pausers, client);
    set_paused(service, pause);
    service_reply_status(service, client, NULL);
}

static void take_status(LtrService *service, LtrClient *client, LtrGetStatus *request)
{
    if (!request->wait) {
        service_reply_status(service, client, request->project);
        return;
    }
    service->due |= watcher_sync(service->context.watcher);
    service->due |= silent_writes_find(&service->context);
    if (service->batch == NULL && watcher_holds_back(service->context.watcher))
        service->due |= view_has_stale(service->context.ledger, NULL);
    if (service->waiters.length == 0)
        service_retry_preparations(service, true);
    service_enqueue(service, &service->waiters, client, request);
}

void service_take_request(void *data, LtrClient *client, void *request)
{
    LtrService *service = data;
    watcher_catch_up(service->context.watcher);
    switch (wire_tag(request)) {
    case LTR_TAG_SERVE:
        serve(service, client, request);
        break;
    case LTR_TAG_STOP:
        service_stop(service);
        break;
    case LTR_TAG_PAUSE:
    case LTR_TAG_RESUME:
        take_pause(service, client, request);
        break;
    case LTR_TAG_SET_PROJECT:
        service_set_project(service, client, request);
        break;
    case LTR_TAG_GET_STATUS:
        take_status(service, client, request);
        break;
    case LTR_TAG_GET_RESULTS:
        service_reply_results(service, client, request);
        break;
    case LTR_TAG_DRAFT:
    case LTR_TAG_CONFINE:
        service_take_draft(service, client, request);
        break;
    case LTR_TAG_HOLD_FILE:
        service_enqueue(service, &service->holds, client, request);
        break;
    case LTR_TAG_FOCUS:
        EACH (const char, path, ((LtrFocus *)request)->paths) {
            roster_favour(service->roster, path);
            parking_focus(service->parking, path);
        }
        break;
    case LTR_TAG_RECORD_TEST:
    case LTR_TAG_INSPECT:
        /* The live loop may be caught in the very loop that is to be recorded. */
        if (service->batch != NULL && service->batch->request == NULL)
            service->batch->cancelled = service->due = true;
        service_enqueue(service, &service->runs, client, request);
        break;
    default:
        if (wire_tag(request) == LTR_TAG_RUN && !((LtrRun *)request)->dry_run) {
            service_enqueue(service, &service->runs, client, request);
            break;
        }
        service->due |= watcher_sync(service->context.watcher);
        service_enqueue(service, &service->inquiries, client, request);
    }
    context_wake(&service->context);
}

static void forget_requests(GQueue *queue, const LtrClient *client)
{
    for (GList *item = queue->head, *next = NULL; item != NULL; item = next) {
        next = item->next;
        if (((LtrRequest *)item->data)->client == client) {
            request_free(item->data);
            g_queue_delete_link(queue, item);
        }
    }
}

void service_forget_client(void *data, LtrClient *client)
{
    LtrService *service = data;
    forget_requests(&service->runs, client);
    forget_requests(&service->inquiries, client);
    forget_requests(&service->waiters, client);
    forget_requests(&service->switches, client);
    forget_requests(&service->holds, client);
    service_release_holds(service, client);
    if (service->drafts != NULL)
        drafts_forget_client(service->drafts, client);
    if (client == service->batch_client) {
        service->batch_client = NULL;
        service->batch->cancelled = true;
    }
    while (g_ptr_array_remove(service->pausers, client))
        set_paused(service, service->pausers->len > 0);
    bool last = server_count_clients(service->context.server) == 1;
    bool deserted =
        service->while_used && !server_is_in_use_besides(service->context.server, client);
    if (client == service->owner || deserted || (last && !service->context.serving))
        service_stop(service);
    context_wake(&service->context);
}
