#include "supervisor/service/service.h"

#include "common/log.h"
#include "supervisor/drafts/overlay.h"
#include "supervisor/pool/stepped.h"
#include "supervisor/pool/unseen.h"
#include "supervisor/server/state_files.h"
#include "supervisor/store/commit.h"
#include "supervisor/store/import.h"
#include "supervisor/store/measuring.h"
#include "supervisor/store/outlines.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

#include <signal.h>
#include <unistd.h>

/* For hooks and teardowns. `ltrctl stop` waits 4 s. */
enum { STOP_GRACE_MS = 3000 };

static void on_wake(evutil_socket_t fd, short what, void *data)
{
    service_advance(data);
}

static void on_signal(evutil_socket_t number, short what, void *data)
{
    LtrService *service = data;
    if (number == SIGCHLD)
        child_reap_all(&service->context);
    else
        service_stop(service);
}

static void on_stop_deadline(evutil_socket_t fd, short what, void *data)
{
    event_base_loopbreak(data);
}

static struct event_base *loop_new(void)
{
    struct event_config *settings = event_config_new();
    /* The default clock is 4 ms coarse, which is longer than the wait after a save. */
    event_config_set_flag(settings, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_base *base = event_base_new_with_config(settings);
    event_config_free(settings);
    return base;
}

static void handle_signals(LtrService *service)
{
    static const int NUMBERS[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    service->signals = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    for (size_t i = 0; i < G_N_ELEMENTS(NUMBERS); i++) {
        struct event *event = evsignal_new(service->context.base, NUMBERS[i], on_signal, service);
        event_add(event, NULL);
        g_ptr_array_add(service->signals, event);
    }
}

LtrService *service_new(const char *root, LtrConfig *config, const char *config_file,
                        const char *socket_path, bool guest, GError **error)
{
    LtrService *service = g_new0(LtrService, 1);
    LtrContext *context = &service->context;
    *context = (LtrContext){.root = root, .config = config, .base = loop_new()};
    context->wake = event_new(context->base, -1, 0, on_wake, service);
    context->children = g_hash_table_new(NULL, NULL);
    context->held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    context->threads = threads_new(context->base);
    context->outlines = outlines_new(context);
    context->stepped = stepped_new(context);
    context->measuring = measuring_new(context);
    context->unseen = unseen_new(context);
    context->tree = tree_new(root);
    context->server = server_new(
        context, (LtrServerHandler){service_take_request, service_forget_client, service_status,
                                    service_send_narrowed, service_admit_client, service});
    service->socket_path = socket_path;
    service->guest = guest;
    service->roster = roster_new(context, config_file);
    service->parking = parking_new(service->roster);
    service->residency = residency_new(service->roster, service->parking);
    service->narrowed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, wire_unref);
    service->leaving = g_ptr_array_new_with_free_func((GDestroyNotify)crew_free);
    service->pausers = g_ptr_array_new();
    service->outlined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    service->stop_deadline = evtimer_new(context->base, on_stop_deadline, context->base);
    handle_signals(service);

    context->store = store_new();
    context->disk = disk_new(root, config, context->store, context->tree, environ);
    service_open_store(service);
    import_restored_store(context->ledger);
    EACH (LtrTestFile, file, guest ? context->ledger->files : NULL)
        record_vouch(context->ledger, file, NULL);
    context->journal = journal_new(context->ledger);
    context->watcher = watcher_new(context);
    if (socket_path != NULL && !server_listen(context->server, socket_path, error)) {
        service_free(service);
        return NULL;
    }
    if (socket_path != NULL)
        watcher_wake_on_removal(context->watcher, socket_path);
    service->reported = reported_new(context->ledger);
    service_restore_state(service);
    service->drafts = guest ? NULL : drafts_new(service->roster);
    return service;
}

void service_stop(LtrService *service)
{
    if (!service->stopping)
        timer_start(service->stop_deadline, STOP_GRACE_MS);
    service->stopping = true;
    server_stop_listening(service->context.server);
    context_wake(&service->context);
}

static const char *batch_under_way(void *data)
{
    const LtrService *service = data;
    return service->batch != NULL ? service->batch->id : NULL;
}

void service_run(LtrService *service)
{
    const LtrContext *context = &service->context;
    log_set_batch_source(batch_under_way, service);
    event_base_dispatch(context->base);
    log_flush();
    log_set_batch_source(NULL, NULL);
    g_clear_pointer(&service->batch, batch_free);
    g_clear_pointer(&service->drafts, drafts_free);
    parking_clear(service->parking);
    service_restore_state(service);
    service_commit(service);
    g_autoptr(LtrStatus) status = service_status(service, NULL);
    status->source = LTR_STATUS_SOURCE_STORE;
    status->state = LTR_SERVICE_STATE_STOPPED;
    status->pid = 0;
    EACH (LtrProjectStatus, project, status->projects)
        if (project->state != LTR_PROJECT_STATE_ERRORED)
            project->state = LTR_PROJECT_STATE_STOPPED;
    if (!service->guest)
        state_files_write_status(".", status);
    if (context->serving)
        server_emit(context->server, LTR_DAEMON_STOPPED());
    server_flush_log(context->server);
    if (!service->guest)
        commit_seal(context->store);
    g_ptr_array_set_size(service->leaving, 0);
    g_ptr_array_set_size(service->roster->crews, 0);
}

void service_free(LtrService *service)
{
    LtrContext *context = &service->context;
    g_queue_clear_full(&service->runs, (GDestroyNotify)request_free);
    g_queue_clear_full(&service->inquiries, (GDestroyNotify)request_free);
    g_queue_clear_full(&service->waiters, (GDestroyNotify)request_free);
    g_queue_clear_full(&service->holds, (GDestroyNotify)request_free);
    g_queue_clear_full(&service->switches, (GDestroyNotify)request_free);
    g_ptr_array_unref(service->leaving);
    g_hash_table_unref(service->narrowed);
    residency_free(service->residency);
    parking_free(service->parking);
    roster_free(service->roster);
    threads_free(context->threads);
    g_clear_pointer(&service->reported, reported_free);
    g_hash_table_unref(service->outlined);
    g_ptr_array_unref(service->pausers);
    g_strfreev(service->env);
    g_ptr_array_unref(service->signals);
    event_free(service->stop_deadline);
    event_free(service->commit_retry);

    g_clear_pointer(&context->overlay, overlay_free);
    stepped_free(context->stepped);
    measuring_free(context->measuring);
    unseen_free(context->unseen);
    outlines_free(context->outlines);
    g_clear_pointer(&context->watcher, watcher_free);
    g_clear_pointer(&context->journal, journal_free);
#ifdef __SANITIZE_ADDRESS__
    /* Else the exit does it, in a fraction of the time, and a client is waiting for that. */
    g_clear_pointer(&context->ledger, ledger_free);
#endif
    g_clear_pointer(&context->disk, disk_free);
    store_free(context->store);
    tree_free(context->tree);
    server_free(context->server);
    g_hash_table_unref(context->held);
    g_hash_table_unref(context->children);
    event_free(context->wake);
    event_base_free(context->base);
    config_free(context->config);
    g_free(service);
}
