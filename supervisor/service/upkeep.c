/* upkeep.c: what happens around a service in a long life: its workspace goes, this program is
 * upgraded, a cleaner of /tmp takes its socket. Nothing here polls. */
#include "supervisor/service/service.h"

#include "common/paths.h"
#include "supervisor/watch/watcher.h"

#include <sys/stat.h>

/* The working directory is the root as it was at the start. */
static bool is_at_home(const char *root)
{
    struct stat here;
    struct stat there;
    return stat(".", &here) == 0 && stat(root, &there) == 0 && here.st_dev == there.st_dev &&
           here.st_ino == there.st_ino;
}

/* False, and the service stops, if its workspace has gone. */
static bool check_home(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (is_at_home(context->root))
        return true;
    if (!service->stopping)
        server_warn(context->server, NULL, "the service stops", "%s was moved or deleted",
                    context->root);
    service_stop(service);
    return false;
}

/* An install may well put the same program back. */
static void check_program(LtrService *service)
{
    const LtrContext *context = &service->context;
    g_autofree char *installed = path_installed("ltr-supervisor");
    LtrDigest stamp = disk_stamp(installed);
    if (!context->serving || digest_is_none(stamp) || digest_equal(stamp, service->program_stamp))
        return;
    service->program_stamp = stamp;
    bool replaced = !digest_equal(digest_file(installed), digest_file(LTR_OWN_PROGRAM));
    server_set_outdated(context->server, replaced);
    if (replaced)
        server_warn_once(context->server, NULL, "the next command restarts the service",
                         "another version of %s was installed", installed);
}

bool service_admit_client(void *data)
{
    LtrService *service = data;
    if (!check_home(service))
        return false;
    check_program(service);
    service_restore_state(service);
    return true;
}

void service_retry_preparations(LtrService *service, bool saves_are_over)
{
    EACH (LtrCrew, crew, service->roster->crews) {
        if (!preparation_take_retry(crew->preparation, saves_are_over))
            continue;
        crew->error_is_traced = false;
        service->due |= service->context.serving;
        context_wake(&service->context);
    }
}

static void tell_troubles(LtrService *service)
{
    const LtrContext *context = &service->context;
    check_program(service);
    if (service->store_was_damaged)
        server_warn(context->server, NULL, "every test runs again",
                    "the store was damaged, and is set aside as .livetest/store/damaged.mdb");
    service->store_was_damaged = false;
    const char *remedy = NULL;
    const char *cause = watcher_why_scanning(context->watcher, &remedy);
    if (cause != NULL && context->serving)
        server_warn_once(context->server, NULL, "saves are found by scanning", "%s. %s", cause,
                         remedy);
}

void service_upkeep(LtrService *service)
{
    const LtrContext *context = &service->context;
    if (service->stopping || !check_home(service))
        return;
    if (service->socket_path != NULL && server_keep_listening(context->server))
        watcher_wake_on_removal(context->watcher, service->socket_path);
    service_retry_preparations(service, false);
    if (service->batch != NULL && !service->batch->announced)
        tell_troubles(service);
}
