/* job_uses.c: the answers that a job has consumed, and whether a save has outdated it. */
#include "supervisor/pool/job.h"

#include "common/paths.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

void job_add_use(LtrWork *job, LtrUse use)
{
    /* Asked again, it may have had another answer. Then both are kept, and one is stale. */
    LtrDigest key = digest_chain(digest_chain(use.question, use.data), use.module);
    if (g_hash_table_add(job->used, g_memdup2(&key, sizeof key)))
        g_array_append_val(job->uses, use);
}

static bool is_own_module(const LtrWork *job, LtrQuery *query)
{
    const char *path = query->history->path;
    if (path != NULL)
        return writes_own(job->writes, path);
    return fresh_answer(job->crew->context->ledger, query) == NULL && query->stale != NULL &&
           writes_own(job->writes, query->stale->key);
}

GBytes *job_pack_uses(const LtrWork *job, GHashTable *probes)
{
    GByteArray *packed = g_byte_array_new();
    for (guint i = 0; i < job->uses->len; i++) {
        LtrUse use = g_array_index(job->uses, LtrUse, i);
        if (writes_any(job->writes) &&
            is_own_module(job, ledger_find_query(job->crew->context->ledger, use.question)))
            continue;
        if (probes != NULL) {
            const GByteArray *set = g_hash_table_lookup(probes, &use.module);
            use.probes = set != NULL && set->len > 0 ? set->data : (const uint8_t *)"";
            use.probes_size = set != NULL ? set->len : 0;
        }
        uses_append(packed, &use);
    }
    return g_byte_array_free_to_bytes(packed);
}

/* A joint run names a file's inputs only once it has loaded all files, which may be never. */
static bool is_saved_over_while_loading(const LtrWork *job)
{
    if (job->opaque != NULL || job->result->tests->len > 0 || job->options.follows ||
        !host_runs_jointly(job->crew->host, job->file->group))
        return false;
    EACH_CHANGE (change, job->crew->context->journal, job->checked_tick)
        if (change->matters && !change->by_tests && !change->unwatched &&
            path_is_within(job->crew->launch->root, change->path))
            return true;
    return false;
}

bool job_is_outdated(LtrWork *job)
{
    const LtrContext *context = job->crew->context;
    int64_t tick = journal_tick(context->journal);
    if (job->checked_tick == tick || watcher_in_save(context->watcher))
        return false;
    if (!job->file->listed || !fresh_trace_holds(context->ledger, job->stands_on[0]) ||
        witness_void_changed(job->witness, writes_own, job->writes) ||
        (job->shared != NULL && witness_void_changed(job->shared, writes_own, job->writes)) ||
        is_saved_over_while_loading(job))
        return true;
    g_autoptr(GBytes) uses = job_pack_uses(job, NULL);
    LtrVerdict verdict = fresh_uses(context->ledger, uses, NULL);
    if (verdict.freshness == LTR_IN_DOUBT)
        crew_ask(job->crew, verdict.query, tick);
    else
        job->checked_tick = tick;
    return verdict.freshness == LTR_STALE;
}
