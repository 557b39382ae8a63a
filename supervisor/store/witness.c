#include "supervisor/store/witness.h"

#include "common/paths.h"
#include "common/store/settings.h"
#include "supervisor/store/record.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

LtrWitness *witness_new(LtrContext *context, char **env)
{
    LtrWitness *witness = g_new(LtrWitness, 1);
    *witness = (LtrWitness){
        .context = context, .env = env, .seen = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    witness_restart(witness);
    return witness;
}

LtrWitness *witness_branch(const LtrWitness *other)
{
    LtrWitness *witness = witness_new(other->context, other->env);
    witness->since_tick = other->since_tick;
    witness->since_time = other->since_time;
    return witness;
}

void witness_free(LtrWitness *witness)
{
    g_hash_table_unref(witness->seen);
    g_free(witness);
}

void witness_restart(LtrWitness *witness)
{
    watcher_catch_up(witness->context->watcher);
    witness->since_tick = journal_tick(witness->context->journal);
    witness->since_time = stamp_clock();
}

static LtrDigest observe(const LtrWitness *witness, LtrFact *fact)
{
    const LtrContext *context = witness->context;
    LtrLedger *ledger = context->ledger;
    if (fact->kind == LTR_INPUT_KIND_ENV)
        return settings_env_digest(context->disk->config, witness->env, fact->key);

    /* No event tells of an edit to a package, so look again, once in each batch. */
    bool known = fact->node.judged;
    bool package_is_checked =
        fact->reach == LTR_REACH_PACKAGE && fact->verified_in == ledger->workspace->batches;
    if (known && (fact->reach == LTR_REACH_WATCHED || package_is_checked))
        return fact->digest;
    bool changed = journal_verify(context->journal, fact);
    fact->verified_in = ledger->workspace->batches;
    if (fact->reach != LTR_REACH_WATCHED && fact->kind == LTR_INPUT_KIND_FILE &&
        (changed || !known) && disk_changed_since(context->disk, fact->key, witness->since_time))
        return (LtrDigest){0};
    return fact->digest;
}

void witness_add(LtrWitness *witness, LtrInputKind kind, const char *key)
{
    const LtrContext *context = witness->context;
    g_autofree char *path = input_is_path(kind) ? path_relative(context->root, key) : NULL;
    if (path != NULL && path_is_within(LTR_STATE_FOLDER, path))
        return;
    LtrFact *fact = ledger_fact(context->ledger, kind, path != NULL ? path : key);
    if (g_hash_table_contains(witness->seen, fact))
        return;
    LtrDigest digest = observe(witness, fact);
    g_hash_table_insert(witness->seen, fact, g_memdup2(&digest, sizeof digest));
}

void witness_add_inputs(LtrWitness *witness, const GPtrArray *inputs)
{
    EACH (const LtrInput, input, inputs)
        witness_add(witness, input->kind, input->key);
}

void witness_void_path(LtrWitness *witness, LtrInputKind kind, const char *path)
{
    g_autofree char *relative = path_relative(witness->context->root, path);
    g_hash_table_insert(witness->seen, ledger_fact(witness->context->ledger, kind, relative),
                        g_new0(LtrDigest, 1));
}

void witness_inherit(LtrWitness *witness, const LtrWitness *other)
{
    GHashTableIter iterator;
    gpointer fact = NULL;
    gpointer digest = NULL;
    g_hash_table_iter_init(&iterator, other->seen);
    while (g_hash_table_iter_next(&iterator, &fact, &digest))
        g_hash_table_insert(witness->seen, fact, g_memdup2(digest, sizeof(LtrDigest)));
}

bool witness_void_changed(LtrWitness *witness, LtrExcuse excused, void *data)
{
    const LtrJournal *journal = witness->context->journal;
    watcher_catch_up_on(witness->context->watcher, witness->seen);
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    EACH_CHANGE (change, journal, witness->since_tick)
        if (excused == NULL || !excused(data, change->path))
            journal_touched(journal, change, touched);

    bool any = false;
    EACH_VALUE (LtrFact, fact, touched) {
        LtrDigest *digest = g_hash_table_lookup(witness->seen, fact);
        if (digest != NULL)
            *digest = (LtrDigest){0};
        any |= digest != NULL;
    }
    return any;
}

bool witness_has(const LtrWitness *witness, LtrInputKind kind, const char *key)
{
    return g_hash_table_contains(witness->seen,
                                 ledger_find_fact(witness->context->ledger, kind, key));
}

bool witness_holds(const LtrWitness *witness)
{
    GHashTableIter iterator;
    gpointer fact = NULL;
    gpointer digest = NULL;
    g_hash_table_iter_init(&iterator, witness->seen);
    while (g_hash_table_iter_next(&iterator, &fact, &digest))
        if (!digest_equal(ledger_digest(witness->context->ledger, fact), *(LtrDigest *)digest))
            return false;
    return true;
}

void witness_renew(LtrWitness *witness, LtrInputKind kind, const char *key)
{
    g_hash_table_remove(witness->seen, ledger_fact(witness->context->ledger, kind, key));
    witness_add(witness, kind, key);
}

LtrDigest witness_trace(LtrWitness *witness, const LtrDigest *parts, size_t part_count)
{
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(LtrSeen));
    GHashTableIter iterator;
    gpointer fact = NULL;
    gpointer digest = NULL;
    g_hash_table_iter_init(&iterator, witness->seen);
    while (g_hash_table_iter_next(&iterator, &fact, &digest)) {
        LtrSeen item = {fact, *(LtrDigest *)digest};
        g_array_append_val(seen, item);
    }
    g_hash_table_remove_all(witness->seen);
    return record_trace(witness->context->ledger, seen, parts, part_count);
}
