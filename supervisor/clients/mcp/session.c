#include "supervisor/clients/mcp/session.h"

#include "common/store/view.h"

#include <sys/wait.h>

enum { MARK_LENGTH = 8 };

GPtrArray *session_failures_of(const LtrResults *results)
{
    GPtrArray *failures = wire_list_new();
    EACH (const LtrFailureSummary, problem, results->problems)
        g_ptr_array_add(failures, wire_copy(problem));
    EACH (const LtrFileResult, file, results->files)
        view_failures(file, failures);
    return failures;
}

/* An outdated failure may have been mended since, so it must not excuse a later one. */
static GPtrArray *current_failures(const LtrCli *cli)
{
    g_autoptr(LtrScope) everything = wire_copy(LTR_SCOPE(.cwd = cli->root));
    g_autoptr(LtrResults) results = service_results(cli, everything, NULL);
    /* What keeps them from being read will also fail the first call, which can say so. */
    if (results == NULL)
        return wire_list_new();
    for (guint i = results->files->len; i-- > 0;)
        if (!((LtrFileResult *)results->files->pdata[i])->fresh)
            g_ptr_array_remove_index(results->files, i);
    return session_failures_of(results);
}

LtrSession *session_new(const LtrCli *cli)
{
    LtrSession *session = g_new(LtrSession, 1);
    *session = (LtrSession){
        .cli = cli,
        .rpc = {.framing = &rpc_lines, .in = stdin, .out = stdout, .dialect = LTR_RPC_MCP},
        .at_start = current_failures(cli),
        .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify)g_ptr_array_unref),
    };
    g_mutex_init(&session->lock);
    return session;
}

static void release_service(LtrSession *session)
{
    if (session->owned == NULL)
        return;
    /* Like a private supervisor, it ends as we hang up unless others use it, and we wait for that.
     */
    session->owned->serving = false;
    service_leave(session->cli, session->owned);
    (void)waitpid(conn_pid(session->owned->conn), NULL, WNOHANG);
    g_clear_pointer(&session->owned, service_free);
}

void session_free(LtrSession *session)
{
    release_service(session);
    g_ptr_array_unref(session->at_start);
    g_hash_table_unref(session->marks);
    g_mutex_clear(&session->lock);
    g_free(session);
}

LtrService *session_connect(LtrSession *session, GError **error)
{
    const LtrCli *cli = session->cli;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&session->lock);
    g_autoptr(LtrService) service = cli_check_config(cli, error) ? service_open(cli, error) : NULL;
    if (service == NULL || service->serving)
        return g_steal_pointer(&service);
    g_autoptr(LtrStatus) status = service_serve(cli, service, LTR_LIVES_WHILE_USED, error);
    if (status == NULL)
        return NULL;
    release_service(session);
    session->owned = g_steal_pointer(&service);
    return service_find(cli, error);
}

char *session_mark(LtrSession *session, GPtrArray *failures)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    EACH (const LtrFailureSummary, failure, failures)
        g_string_append_printf(keys, "%s\n", view_failure_key(failure));
    char hex[LTR_DIGEST_HEX_SIZE];
    digest_to_hex(digest_string(keys->str), hex);
    hex[MARK_LENGTH] = '\0';
    g_mutex_lock(&session->lock);
    if (!g_hash_table_contains(session->marks, hex))
        g_hash_table_insert(session->marks, g_strdup(hex), g_ptr_array_ref(failures));
    g_mutex_unlock(&session->lock);
    return g_strdup(hex);
}

const GPtrArray *session_recall(LtrSession *session, const char *mark, GError **error)
{
    g_mutex_lock(&session->lock);
    const GPtrArray *failures =
        mark ? g_hash_table_lookup(session->marks, mark) : session->at_start;
    g_mutex_unlock(&session->lock);
    if (failures == NULL)
        error_set(error, LTR_ERROR_USAGE,
                  "`since` is no mark that this server gave; leave it out to get a new one");
    return failures;
}
