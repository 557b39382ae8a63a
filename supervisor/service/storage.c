/* storage.c: keeps the results on disk through whatever happens to .livetest/. While they cannot be
 * written they stay in memory, and a later commit takes them along.
 *
 * It finds the folder from the working directory, which stays with a workspace that is moved, and
 * never leads into another that took its place. */
#include "supervisor/service/service.h"

#include "common/paths.h"
#include "common/state_folder.h"
#include "supervisor/server/state_files.h"
#include "supervisor/store/commit.h"
#include "supervisor/store/record.h"

enum { RETRY_MS = 10000 };

static bool has_state_file(const char *name)
{
    g_autofree char *path = path_state(".", name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void start_over_if_damaged(LtrService *service)
{
    LtrContext *context = &service->context;
    if (!context->store->damaged)
        return;
    context->store->damaged = false;
    record_start_over(context->ledger);
    (void)commit_pending(context->store, NULL);
    service->store_was_damaged = true;
    service->due |= context->serving;
    service->status_written = false;
    context_wake(context);
}

static bool write_store(LtrService *service, GError **error)
{
    LtrStore *store = service->context.store;
    if (commit_is_possible(store))
        return commit_pending(store, error);
    /* Jobs stand on the results, and the folder may be gone because the whole workspace is going.
     */
    if (service->batch != NULL || (!service->lacks_folder && !has_state_file(".gitignore")))
        return true;
    if (!commit_renew(store, ".", error))
        return false;
    start_over_if_damaged(service);
    return commit_pending(store, error);
}

static bool try_to_commit(LtrService *service, GError **error)
{
    bool written = service->guest || write_store(service, error);
    if (written)
        evtimer_del(service->commit_retry);
    else
        timer_start(service->commit_retry, RETRY_MS);
    service->committed_ms = clock_ms();
    return written;
}

void service_commit(LtrService *service)
{
    g_autoptr(GError) error = NULL;
    if (!try_to_commit(service, &error) && service->batch == NULL)
        server_warn(service->context.server, NULL, "results are kept in memory", "%s",
                    error->message);
}

static void on_retry(evutil_socket_t fd, short what, void *data)
{
    try_to_commit(data, NULL);
}

void service_open_store(LtrService *service)
{
    LtrContext *context = &service->context;
    service->commit_retry = evtimer_new(context->base, on_retry, service);
    /* One that a guest cannot read is just being made, or is set aside by its owner. */
    if (service->guest)
        (void)store_attach(context->store, ".", MDB_RDONLY, NULL);
    bool writable = !service->guest && commit_attach(context->store, ".", NULL);
    context->ledger = ledger_new(context->store, &context->disk->world);
    if (writable)
        start_over_if_damaged(service);
}

void service_restore_state(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (service->guest)
        return;
    if (!has_state_file(".gitignore")) {
        service->lacks_folder = !state_folder_prepare(".", NULL);
        state_files_capture_output(".");
    }
    if (!has_state_file(LTR_CACHE_FOLDER))
        EACH (const LtrCrew, crew, service->roster->crews)
            if (crew->host != NULL)
                g_free(node_cache_folder(context, crew->launch));
    if (!has_state_file("status.json") || !has_state_file("run.log")) {
        g_autoptr(LtrStatus) status = service_status(service, NULL);
        state_files_make(".", status);
    }
    if (server_is_public(context->server) && !has_state_file("daemon.json"))
        state_files_write_daemon(".", service->socket_path);
    if (service->batch == NULL && !evtimer_pending(service->commit_retry, NULL) &&
        !commit_is_possible(context->store))
        try_to_commit(service, NULL);
}
