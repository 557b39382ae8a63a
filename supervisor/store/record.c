#include "supervisor/store/record.h"

#include "common/paths.h"

enum { HISTORY_LENGTH = 6 };

static int compare_observations(gconstpointer a, gconstpointer b)
{
    const LtrObservation *first = *(LtrObservation *const *)a;
    const LtrObservation *second = *(LtrObservation *const *)b;
    int order = strcmp(first->key, second->key);
    return order != 0 ? order : (int)first->kind - (int)second->kind;
}

static int compare_parts(gconstpointer a, gconstpointer b)
{
    return memcmp(&(*(LtrTraceRef *const *)a)->trace, &(*(LtrTraceRef *const *)b)->trace,
                  sizeof(LtrDigest));
}

static LtrDigest put_trace(LtrLedger *ledger, LtrTrace *trace)
{
    g_ptr_array_sort(trace->observations, compare_observations);
    g_ptr_array_sort(trace->parts, compare_parts);
    LtrDigest id = wire_digest(trace);
    ledger_put_trace(ledger, id, trace);
    return id;
}

static void add_part(LtrTrace *trace, LtrDigest id)
{
    LtrTraceRef *part = ltr_trace_ref_new();
    part->trace = id;
    g_ptr_array_add(trace->parts, part);
}

/* The length of the start of a key that names its package, or else its folder. */
static size_t home_length(const char *key)
{
    const char *inside = g_strrstr(key, "node_modules/");
    if (inside == NULL)
        return (size_t)(path_name(key) - key);
    inside += strlen("node_modules/");
    if (inside[0] == '@')
        inside = strchrnul(inside, '/');
    return (size_t)((inside[0] != '\0' ? strchrnul(inside + 1, '/') : inside) - key);
}

/* Test files load a package or a folder in much the same way, so its part is stored once for all.
 */
static LtrTrace *part_for(GHashTable *homes, const LtrObservation *observation)
{
    const char *key = observation->key;
    g_autofree char *home = input_is_path(observation->kind)
                                ? g_strndup(key, home_length(key))
                                : g_strdup_printf("\n%d", observation->kind);
    LtrTrace *part = g_hash_table_lookup(homes, home);
    if (part == NULL) {
        part = ltr_trace_new();
        g_hash_table_insert(homes, g_steal_pointer(&home), part);
    }
    return part;
}

static LtrObservation *observation_of(const LtrSeen *seen)
{
    LtrObservation *observation = ltr_observation_new();
    *observation = *LTR_OBSERVATION(.kind = seen->fact->kind, .key = g_strdup(seen->fact->key),
                                    .digest = seen->digest);
    return observation;
}

LtrDigest record_trace(LtrLedger *ledger, const GArray *seen, const LtrDigest *parts,
                       size_t part_count)
{
    enum { SPLIT_FROM = 32 };
    g_autoptr(LtrTrace) whole = ltr_trace_new();
    g_autoptr(GHashTable) homes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, wire_unref);
    for (guint i = 0; i < seen->len; i++) {
        LtrObservation *observation = observation_of(&g_array_index(seen, LtrSeen, i));
        LtrTrace *trace = seen->len >= SPLIT_FROM ? part_for(homes, observation) : whole;
        g_ptr_array_add(trace->observations, observation);
    }
    EACH_VALUE (LtrTrace, part, homes)
        add_part(whole, put_trace(ledger, part));
    for (size_t i = 0; i < part_count; i++)
        if (!digest_is_none(parts[i]))
            add_part(whole, parts[i]);
    return put_trace(ledger, whole);
}

void record_answer(LtrLedger *ledger, LtrQuery *query, const LtrAnswer *answer)
{
    GPtrArray *answers = query->history->answers;
    store_put(ledger->store, LTR_TABLE_ANSWERS, query->id, query->history);
    /* The same as was said in another folder, so no judgement changes. */
    LtrAnswer *holding = query->node.judged ? (LtrAnswer *)query->answer : NULL;
    if (holding != NULL && !digest_is_none(answer->place) &&
        digest_equal(holding->said, answer->said) &&
        digest_equal(holding->module, answer->module)) {
        wire_set_string(&holding->data, answer->data);
        holding->place = answer->place;
        return;
    }
    g_ptr_array_insert(answers, 0, wire_copy(answer));
    g_ptr_array_set_size(answers, (gint)MIN(answers->len, HISTORY_LENGTH));
    node_invalidate(&query->node);
}

static void drop_result(LtrLedger *ledger, LtrTestFile *file, guint number)
{
    LtrDigest key = store_serial_key(g_array_index(file->history->serials, int64_t, number));
    g_ptr_array_remove(file->loaded, ledger_result(ledger, file, number));
    g_array_remove_index(file->history->serials, number);
    store_put(ledger->store, LTR_TABLE_RESULTS, key, NULL);
    store_put(ledger->store, LTR_TABLE_HITS, key, NULL);
}

bool record_has_same_inputs(const LtrResult *a, const LtrResult *b)
{
    return digest_equal(a->trace, b->trace) && digest_equal(a->setup, b->setup) &&
           g_bytes_equal(a->uses, b->uses);
}

void record_result(LtrLedger *ledger, LtrTestFile *file, LtrResult *result,
                   const LtrResultHits *hits)
{
    GArray *serials = file->history->serials;
    for (guint i = serials->len; i-- > 0;) {
        const LtrResult *older = ledger_result(ledger, file, i);
        if (older == NULL || record_has_same_inputs(older, result))
            drop_result(ledger, file, i);
    }
    if (serials->len == HISTORY_LENGTH)
        drop_result(ledger, file, serials->len - 1);
    result->serial = ++ledger->workspace->results;
    g_array_prepend_val(serials, result->serial);
    g_ptr_array_add(file->loaded, wire_ref(result));
    node_invalidate(&file->node);
    record_history(ledger, file);
    store_put(ledger->store, LTR_TABLE_RESULTS, store_serial_key(result->serial), result);
    store_put(ledger->store, LTR_TABLE_HITS, store_serial_key(result->serial), hits);
    record_workspace(ledger);
}

static void put_trace_again(LtrLedger *ledger, const LtrEvidence *evidence)
{
    g_autoptr(LtrTrace) trace = ltr_trace_new();
    for (guint i = 0; i < evidence->seen->len; i++)
        g_ptr_array_add(trace->observations,
                        observation_of(&g_array_index(evidence->seen, LtrSeen, i)));
    EACH (const LtrEvidence, part, evidence->parts)
        add_part(trace, part->id);
    store_put(ledger->store, LTR_TABLE_TRACES, wire_digest(trace), trace);
}

void record_start_over(LtrLedger *ledger)
{
    static const LtrTable DROPPED[] = {LTR_TABLE_HISTORIES, LTR_TABLE_RESULTS, LTR_TABLE_HITS};
    for (size_t i = 0; i < G_N_ELEMENTS(DROPPED); i++) {
        g_hash_table_remove_all(ledger->store->pending[DROPPED[i]]);
        g_autoptr(GArray) keys = store_keys(ledger->store, DROPPED[i]);
        for (guint k = 0; k < keys->len; k++)
            store_put(ledger->store, DROPPED[i], g_array_index(keys, LtrDigest, k), NULL);
    }
    EACH_VALUE (LtrTestFile, file, ledger->all_files) {
        g_array_set_size(file->history->serials, 0);
        g_ptr_array_set_size(file->loaded, 0);
        file->history->vouched = 0;
        file->verdict = (LtrVerdict){.freshness = LTR_STALE};
        node_invalidate(&file->node);
    }
    EACH_VALUE (const LtrEvidence, evidence, ledger->traces)
        put_trace_again(ledger, evidence);
    EACH_VALUE (const LtrQuery, query, ledger->queries)
        store_put(ledger->store, LTR_TABLE_ANSWERS, query->id, query->history);
    g_hash_table_remove_all(ledger->shapes);
    record_workspace(ledger);
}

void record_promote(LtrLedger *ledger, LtrTestFile *file, const LtrResult *result)
{
    GArray *serials = file->history->serials;
    for (guint i = 1; i < serials->len; i++) {
        if (g_array_index(serials, int64_t, i) != result->serial)
            continue;
        g_array_prepend_val(g_array_remove_index(serials, i), result->serial);
        record_history(ledger, file);
    }
}

void record_vouch(LtrLedger *ledger, LtrTestFile *file, const LtrResult *result)
{
    int64_t serial = result != NULL ? result->serial : 0;
    if (file->history->vouched != serial)
        record_history(ledger, file);
    file->history->vouched = serial;
}

void record_history(LtrLedger *ledger, const LtrTestFile *file)
{
    store_put(ledger->store, LTR_TABLE_HISTORIES, file->id, file->history);
}

char *record_next_batch(LtrLedger *ledger)
{
    record_workspace(ledger);
    return g_strdup_printf("batch-%" G_GINT64_FORMAT, ++ledger->workspace->batches);
}

void record_workspace(LtrLedger *ledger)
{
    store_put(ledger->store, LTR_TABLE_WORKSPACE, (LtrDigest){0}, ledger->workspace);
}
