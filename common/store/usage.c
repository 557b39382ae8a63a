#include "common/store/usage.h"

#include "common/paths.h"
#include "common/store/touched.h"
#include "common/store/uses.h"

struct LtrUsage {
    LtrLedger *ledger;
    GHashTable *by_path; /* To a table: LtrEvidence -> whether it has that path. */
};

typedef struct {
    LtrLedger *ledger;
    const char *path;
    GHashTable *touched;
    GHashTable *known;
} Search;

LtrUsage *usage_new(LtrLedger *ledger)
{
    LtrUsage *usage = g_new(LtrUsage, 1);
    usage->ledger = ledger;
    usage->by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    return usage;
}

void usage_free(LtrUsage *usage)
{
    g_hash_table_unref(usage->by_path);
    g_free(usage);
}

static bool is_about_path(const Search *search, const LtrSeen *item)
{
    LtrFact *fact = item->fact;
    if (fact->kind == LTR_INPUT_KIND_FILE && path_is_within(search->path, fact->key))
        return true;
    /* Many files share a name or a tree, so those count only when they differ. */
    bool loosely = fact->kind == LTR_INPUT_KIND_NAMESAKE || fact->kind == LTR_INPUT_KIND_TREE ||
                   fact->kind == LTR_INPUT_KIND_STEM;
    return g_hash_table_contains(search->touched, fact) &&
           (!loosely || !digest_equal(item->digest, ledger_digest(search->ledger, fact)));
}

static bool has_path(const Search *search, LtrEvidence *evidence)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(search->known, evidence, NULL, &known))
        return known != NULL;
    g_hash_table_insert(search->known, evidence, NULL);
    bool found = false;
    for (guint i = 0; !found && i < evidence->seen->len; i++)
        found = is_about_path(search, &g_array_index(evidence->seen, LtrSeen, i));
    EACH (LtrEvidence, part, evidence->parts)
        found = found || has_path(search, part);
    if (found)
        g_hash_table_insert(search->known, evidence, evidence);
    return found;
}

static GHashTable *known_for(LtrUsage *usage, const char *path)
{
    GHashTable *known = g_hash_table_lookup(usage->by_path, path);
    if (known == NULL) {
        known = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(usage->by_path, g_strdup(path), known);
    }
    return known;
}

bool usage_has(LtrUsage *usage, const LtrResult *result, const char *path)
{
    /* The ledger knows a fact only once a trace with it is loaded. */
    LtrLedger *ledger = usage->ledger;
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, ledger_evidence(ledger, result->trace));
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
        const LtrQuery *query = ledger_find_query(ledger, use.question);
        if (query != NULL && g_strcmp0(query->history->path, path) == 0)
            return true;
        EACH (const LtrAnswer, answer, query != NULL ? query->history->answers : NULL)
            g_ptr_array_add(traces, ledger_evidence(ledger, answer->trace));
    }
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    touched_by_content(ledger, path, true, touched);
    touched_by_name(ledger, path, touched);
    Search search = {ledger, path, touched, known_for(usage, path)};
    EACH (LtrEvidence, trace, traces)
        if (has_path(&search, trace))
            return true;
    return false;
}

bool usage_of_result(LtrLedger *ledger, const LtrResult *result, const char *path)
{
    g_autoptr(LtrUsage) usage = usage_new(ledger);
    return usage_has(usage, result, path);
}
