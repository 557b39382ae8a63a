#include "supervisor/pool/start.h"

/* Exactly the same, since even a moved line would show in a stack. */
static bool uses_are_same(LtrLedger *ledger, const LtrWork *job)
{
    for (guint i = 0; i < job->uses->len; i++) {
        const LtrUse *use = &g_array_index(job->uses, LtrUse, i);
        LtrQuery *query = ledger_find_query(ledger, use->question);
        const LtrAnswer *answer = query != NULL ? fresh_answer(ledger, query) : NULL;
        if (answer == NULL || !digest_equal(answer->module, use->module) ||
            !digest_equal(query->data, use->data))
            return false;
    }
    return true;
}

bool start_fits(const LtrWork *job)
{
    const LtrHost *host = job->crew->host;
    return host != NULL && digest_equal(host->base, job->stands_on[0]) &&
           g_strv_equal((const char *const *)job->env,
                        (const char *const *)job->crew->context->disk->env);
}

bool start_stands(const LtrWork *job)
{
    const LtrContext *context = job->crew->context;
    return digest_equal(job->setup, job->file->setup) &&
           fresh_trace_holds(context->ledger, job->stands_on[0]) &&
           fresh_trace_holds(context->ledger, job->stands_on[1]) &&
           uses_are_same(context->ledger, job);
}

bool start_has_loaded(const LtrWork *job, GHashTable *barrier, const char *path)
{
    for (guint i = 0; i < job->uses->len; i++) {
        LtrDigest question = g_array_index(job->uses, LtrUse, i).question;
        const LtrQuery *query = ledger_find_query(job->crew->context->ledger, question);
        const char *loaded = query != NULL ? query->history->path : NULL;
        if (loaded != NULL && (g_strcmp0(loaded, path) == 0 ||
                               (barrier != NULL && g_hash_table_contains(barrier, loaded))))
            return true;
    }
    return false;
}

void start_inherit(LtrWork *job, const LtrWork *stem)
{
    witness_inherit(job->witness, stem->witness);
    for (guint i = 0; i < stem->uses->len; i++)
        job_add_use(job, g_array_index(stem->uses, LtrUse, i));
    EACH (const LtrOutput, output, stem->result->output)
        g_ptr_array_add(job->result->output, wire_ref(output));
    if (job->options.tape != NULL)
        tape_inherit(job->options.tape, stem->options.tape);
    job->aged = stem->aged;
}

bool start_begins_with(const GPtrArray *steps, const GPtrArray *first)
{
    bool begins = steps->len >= first->len;
    for (guint i = 0; begins && i < first->len; i++)
        begins = g_str_equal(steps->pdata[i], first->pdata[i]);
    return begins;
}
