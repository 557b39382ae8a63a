/* debugging.c: launch configurations, and the holds that keep a debugged file from running twice at
 * once. */
#include "supervisor/service/service.h"

#include "common/paths.h"
#include "common/store/view.h"
#include "supervisor/debug/debug.h"

void service_answer_debug(const LtrService *service, LtrClient *client, const LtrDebug *request)
{
    g_auto(GStrv) caller = service_env_of(request->env);
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrDebugLaunch) launch = debug_launch(service->roster, request, caller, &error);
    if (launch != NULL)
        server_reply(client, LTR_DEBUG_REPLY(.launch = launch));
    else
        server_refuse(client, error);
}

/* The live loop's job gives way. One that was asked for runs to its end. */
static bool end_jobs_of(const LtrService *service, const char *path)
{
    bool ended = true;
    EACH (LtrWork, job, service->batch != NULL ? service->batch->jobs : NULL) {
        bool follows = false;
        EACH (const LtrTestFile, file, job->options.followers)
            follows |= g_str_equal(file->path, path);
        if (!follows && !g_str_equal(job->file->path, path))
            continue;
        if (service->batch->request == NULL && !job->cancelled)
            job_cancel(job);
        ended = false;
    }
    return ended;
}

static bool grant(LtrService *service, const LtrRequest *request)
{
    GHashTable *held = service->context.held;
    g_autofree char *path =
        path_relative(service->context.root, ((const LtrHoldFile *)request->message)->path);
    const LtrClient *holder = g_hash_table_lookup(held, path);
    if (holder != NULL && holder != request->client)
        return false;
    g_hash_table_insert(held, g_strdup(path), request->client);
    return end_jobs_of(service, path);
}

void service_grant_holds(LtrService *service)
{
    for (GList *item = service->holds.head, *next = NULL; item != NULL; item = next) {
        next = item->next;
        LtrRequest *request = item->data;
        if (grant(service, request)) {
            server_reply(request->client, LTR_FILE_HELD());
            request_free(request);
            g_queue_delete_link(&service->holds, item);
        }
    }
}

static gboolean is_held_by(gpointer path, gpointer holder, gpointer client)
{
    return holder == client;
}

void service_release_holds(LtrService *service, LtrClient *client)
{
    if (g_hash_table_foreach_remove(service->context.held, is_held_by, client) > 0)
        service->due |= service->context.serving && view_has_stale(service->context.ledger, NULL);
}
