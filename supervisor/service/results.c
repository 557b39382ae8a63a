/* results.c: answers `results`. An editor asks after each batch, and is told only of the files that
 * may have changed, so that a save costs what it reaches. */
#include "supervisor/service/service.h"

#include "common/store/selection.h"
#include "common/store/stirred.h"
#include "common/store/view.h"

static void add_path(LtrLedger *ledger, const char *path, LtrResultsReply *reply)
{
    g_autoptr(GPtrArray) files = ledger_files_at(ledger, path);
    guint before = reply->results->files->len;
    EACH (LtrTestFile, file, files)
        if (!view_is_aside(ledger, file))
            g_ptr_array_add(reply->results->files, view_file(ledger, file));
    if (reply->results->files->len == before)
        g_ptr_array_add(reply->gone, g_strdup(path));
}

static void add_part(LtrLedger *ledger, const LtrGetResults *request, LtrResultsReply *reply)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) stirred =
        request->since > 0 ? stirred_since(ledger, request->since) : NULL;
    EACH (const LtrTestFile, file, stirred)
        if (g_hash_table_add(paths, file->path))
            add_path(ledger, file->path, reply);
    EACH (char, path, request->paths)
        if (g_hash_table_add(paths, path))
            add_path(ledger, path, reply);
    EACH (const LtrProject, project, ledger->workspace->projects)
        view_project_failure(ledger, project, reply->results->problems);
}

void service_reply_results(LtrService *service, LtrClient *client, const LtrGetResults *request)
{
    LtrLedger *ledger = service->context.ledger;
    g_autoptr(LtrResultsReply) reply = ltr_results_reply_new();
    g_autoptr(GError) error = NULL;
    reply->mark = ledger->stirs;
    /* Which files have left the list is not kept. */
    reply->partial =
        request->since > 0 ? request->since >= ledger->listed_at : request->paths->len > 0;
    if (reply->partial)
        add_part(ledger, request, reply);
    else
        wire_set(&reply->results,
                 selection_results(ledger, service->context.root, request->scope, &error));
    if (reply->results == NULL) {
        server_refuse(client, error);
        return;
    }
    EACH (LtrFileResult, file, request->brief ? reply->results->files : NULL) {
        g_ptr_array_set_size(file->tests, 0);
        g_ptr_array_set_size(file->output, 0);
    }
    server_reply(client, reply);
}
