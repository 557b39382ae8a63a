/* listing.c: the tree of test files, suites and tests, for `list` and for those who follow it. */
#include "supervisor/service/service.h"

#include "common/error.h"
#include "common/store/stirred.h"
#include "common/syntax/outline.h"
#include "supervisor/store/outlines.h"

static LtrOutline *outline_of(const LtrContext *context, const LtrTestFile *file)
{
    g_autoptr(LtrOutline) parsed = outlines_get(context->outlines, file->path);
    const LtrVerdict *verdict = &file->verdict;
    /* The cases of a run that saw another text of the file would be on other lines. */
    bool same_text = verdict->result != NULL &&
                     (verdict->fact == NULL || !g_str_equal(verdict->fact->key, file->path));
    LtrOutline *outline =
        same_text ? outline_fill(parsed, verdict->result->file->tests) : wire_copy(parsed);
    wire_set_string(&outline->path, file->path);
    wire_set_string(&outline->project, file->project);
    return outline;
}

static bool refuse_if_errored(const LtrService *service, LtrClient *client)
{
    EACH (const LtrProject, project, service->context.ledger->workspace->projects) {
        if (project->error == NULL)
            continue;
        g_autoptr(GError) error = NULL;
        error_set(&error, LTR_ERROR_FAILED, "cannot list the tests of %s: %s", project->name,
                  project->error->message);
        server_refuse(client, error);
        return true;
    }
    return false;
}

bool service_answer_list(LtrService *service, LtrClient *client, const LtrScope *scope)
{
    const LtrContext *context = &service->context;
    if (context->ledger->files->len == 0 && refuse_if_errored(service, client))
        return true;
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrSelection) selection =
        selection_new(context->ledger, context->root, scope, &error);
    if (selection == NULL) {
        server_refuse(client, error);
        return true;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    bool parsed = true;
    EACH (LtrTestFile, file, context->ledger->files) {
        if (selection_of_file(selection, file) < LTR_SELECTED_DEPENDENT)
            continue;
        parsed &= outlines_prepare(context->outlines, file->path);
        g_ptr_array_add(files, file);
    }
    if (!parsed)
        return false;
    g_autoptr(LtrOutlines) outlines = ltr_outlines_new();
    EACH (const LtrTestFile, file, files)
        g_ptr_array_add(outlines->files, outline_of(context, file));
    server_reply(client, LTR_OUTLINES_REPLY(.outlines = outlines));
    return true;
}

static void drop_unlisted(const LtrService *service, GPtrArray *paths)
{
    GHashTableIter iterator;
    gpointer path = NULL;
    g_hash_table_iter_init(&iterator, service->outlined);
    while (g_hash_table_iter_next(&iterator, &path, NULL)) {
        g_autoptr(GPtrArray) files = ledger_files_at(service->context.ledger, path);
        if (files->len == 0) {
            g_ptr_array_add(paths, g_strdup(path));
            g_hash_table_iter_remove(&iterator);
        }
    }
}

void service_announce_outlines(LtrService *service)
{
    LtrLedger *ledger = service->context.ledger;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = stirred_since(ledger, service->outlined_at);
    EACH (const LtrTestFile, file, files) {
        LtrDigest now = ledger_digest(ledger, ledger_fact(ledger, LTR_INPUT_KIND_FILE, file->path));
        const LtrDigest *then = g_hash_table_lookup(service->outlined, file->path);
        if (then != NULL && digest_equal(*then, now))
            continue;
        g_hash_table_insert(service->outlined, g_strdup(file->path), g_memdup2(&now, sizeof now));
        g_ptr_array_add(paths, g_strdup(file->path));
    }
    if (service->outlined_at < ledger->listed_at)
        drop_unlisted(service, paths);
    service->outlined_at = ledger->stirs;
    if (paths->len > 0)
        server_emit(service->context.server, LTR_OUTLINE_CHANGED(.paths = paths));
}
