#include "supervisor/plan/forecast.h"

#include "common/store/stirred.h"
#include "common/store/view.h"
#include "supervisor/plan/plan.h"

typedef struct {
    LtrTestFile *file;
    int rank;
    double cost_ms;
} Candidate;

static int count_bits(const LtrUse *use)
{
    int count = 0;
    for (size_t i = 0; i < use->probes_size; i++)
        count += __builtin_popcount(use->probes[i]);
    return count;
}

/* How many probes of the module the result set, or -1 if it did not load it. */
static int probes_set(const LtrResult *result, const GPtrArray *queries)
{
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);)
        EACH (const LtrQuery, query, queries)
            if (digest_equal(query->id, use.question))
                return count_bits(&use);
    return -1;
}

static bool was_red_lately(const LtrLedger *ledger, const LtrTestFile *file)
{
    const LtrResult *result = NULL;
    for (guint i = 0; i < 2 && (result = ledger_result(ledger, file, i)) != NULL; i++)
        if (view_is_red(result->file))
            return true;
    return false;
}

static int compare_candidates(gconstpointer a, gconstpointer b)
{
    const Candidate *first = a;
    const Candidate *second = b;
    if (first->rank != second->rank)
        return first->rank - second->rank;
    return (first->cost_ms > second->cost_ms) - (first->cost_ms < second->cost_ms);
}

/* The questions about a module rest on its file, and the fresh test files on those. */
static GPtrArray *find_loaders(LtrLedger *ledger, const char *path, GPtrArray *queries)
{
    g_autoptr(GPtrArray) unsettled = stirred_since(ledger, ledger->stirs);
    EACH (LtrTestFile, file, unsettled)
        fresh_verdict(ledger, file);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    node_list_users(&ledger_fact(ledger, LTR_INPUT_KIND_FILE, path)->node, reached);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    EACH (LtrGraphNode, node, reached) {
        if (!g_hash_table_add(seen, node) ||
            (node->kind == LTR_GRAPH_QUERY &&
             g_strcmp0(((LtrQuery *)node)->history->path, path) != 0))
            continue;
        if (node->kind == LTR_GRAPH_QUERY)
            g_ptr_array_add(queries, node);
        else if (node->kind == LTR_GRAPH_TEST_FILE)
            g_hash_table_add(files, node);
        node_list_users(node, reached);
    }
    return stirred_in_order(ledger, files);
}

void forecast_for_path(LtrLedger *ledger, const char *path, GPtrArray *files)
{
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    g_autoptr(GPtrArray) loaders = find_loaders(ledger, path, queries);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    EACH (LtrTestFile, file, loaders) {
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        int probes = verdict->freshness == LTR_FRESH ? probes_set(verdict->result, queries) : -1;
        if (probes < 0)
            continue;
        /* The more of the module a file runs, the likelier it is to run the next edit. */
        Candidate candidate = {
            .file = file,
            .rank = 2 * !was_red_lately(ledger, file) + !plan_is_named_after(file->path, path),
            .cost_ms = verdict->result->timing->tests_ms / (probes + 1) / (probes + 1),
        };
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++)
        g_ptr_array_add(files, g_array_index(candidates, Candidate, i).file);
}
