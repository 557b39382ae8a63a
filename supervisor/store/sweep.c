#include "supervisor/store/sweep.h"

#include "common/store/uses.h"
#include "supervisor/store/record.h"

#include <glib/gstdio.h>

/* The results of a test file that is gone stay for this many more, as it may be on another branch.
 */
enum { UNLISTED_LIFE = 20000, LEAST_INTERVAL = 500 };

typedef struct {
    LtrLedger *ledger;
    GHashTable *live[LTR_TABLE_COUNT];
} Sweep;

typedef struct {
    char *path;
    time_t written;
    int64_t size;
} CachedFile;

static int64_t list_files(const char *folder, GArray *files)
{
    int64_t total = 0;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            total += list_files(path, files);
            continue;
        }
        CachedFile file = {g_steal_pointer(&path), status.st_mtime, status.st_size};
        g_array_append_val(files, file);
        total += file.size;
    }
    return total;
}

static int compare_ages(gconstpointer a, gconstpointer b)
{
    time_t first = ((const CachedFile *)a)->written;
    time_t second = ((const CachedFile *)b)->written;
    return (first > second) - (first < second);
}

void sweep_folder(const char *folder, int64_t limit_bytes)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(CachedFile));
    int64_t total = list_files(folder, files);
    g_array_sort(files, compare_ages);
    for (guint i = 0; i < files->len; i++) {
        const CachedFile *file = &g_array_index(files, CachedFile, i);
        if (total > limit_bytes && g_unlink(file->path) == 0)
            total -= file->size;
        g_free(file->path);
    }
}

bool sweep_is_due(const LtrLedger *ledger)
{
    const LtrWorkspace *workspace = ledger->workspace;
    return workspace->results - workspace->swept_at >= MAX(LEAST_INTERVAL, 3 * ledger->files->len);
}

/* True the first time. */
static bool mark(Sweep *sweep, LtrTable table, LtrDigest key)
{
    if (digest_is_none(key) || g_hash_table_contains(sweep->live[table], &key))
        return false;
    return g_hash_table_add(sweep->live[table], g_memdup2(&key, sizeof key));
}

static void mark_trace(Sweep *sweep, LtrDigest id)
{
    if (!mark(sweep, LTR_TABLE_TRACES, id))
        return;
    g_autoptr(LtrTrace) trace = store_get(sweep->ledger->store, LTR_TABLE_TRACES, id);
    if (trace == NULL)
        return;
    EACH (const LtrObservation, observation, trace->observations)
        if (observation->kind == LTR_INPUT_KIND_FILE ||
            observation->kind == LTR_INPUT_KIND_PROGRAM || observation->kind == LTR_INPUT_KIND_TOOL)
            mark(sweep, LTR_TABLE_FILES, digest_string(observation->key));
    EACH (const LtrTraceRef, part, trace->parts)
        mark_trace(sweep, part->trace);
}

static void mark_module(Sweep *sweep, LtrDigest module)
{
    mark(sweep, LTR_TABLE_SHAPES, module);
    mark(sweep, LTR_TABLE_SOURCES, module);
}

static void mark_question(Sweep *sweep, LtrDigest id)
{
    if (!mark(sweep, LTR_TABLE_ANSWERS, id))
        return;
    g_autoptr(LtrAnswerHistory) history = store_get(sweep->ledger->store, LTR_TABLE_ANSWERS, id);
    EACH (const LtrAnswer, answer, history != NULL ? history->answers : NULL) {
        mark_trace(sweep, answer->trace);
        mark_module(sweep, answer->module);
    }
}

static void mark_result(Sweep *sweep, LtrDigest key)
{
    g_autoptr(LtrResult) result = store_get(sweep->ledger->store, LTR_TABLE_RESULTS, key);
    if (result == NULL)
        return;
    mark(sweep, LTR_TABLE_RESULTS, key);
    mark(sweep, LTR_TABLE_HITS, key);
    mark_trace(sweep, result->trace);
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
        mark_question(sweep, use.question);
        mark_module(sweep, use.module);
    }
}

static void mark_history(Sweep *sweep, LtrDigest id)
{
    const LtrLedger *ledger = sweep->ledger;
    g_autoptr(LtrResultHistory) history = store_get(ledger->store, LTR_TABLE_HISTORIES, id);
    if (history == NULL || history->serials->len == 0)
        return;
    const LtrTestFile *file = g_hash_table_lookup(ledger->all_files, &id);
    if ((file == NULL || !file->listed) &&
        g_array_index(history->serials, int64_t, 0) + UNLISTED_LIFE < ledger->workspace->results)
        return;
    mark(sweep, LTR_TABLE_HISTORIES, id);
    for (guint i = 0; i < history->serials->len; i++)
        mark_result(sweep, store_serial_key(g_array_index(history->serials, int64_t, i)));
}

static void mark_roots(Sweep *sweep, const GArray *traces)
{
    const LtrLedger *ledger = sweep->ledger;
    for (guint i = 0; i < traces->len; i++)
        mark_trace(sweep, g_array_index(traces, LtrDigest, i));
    mark_trace(sweep, ledger->workspace->trace);
    EACH (const LtrProject, project, ledger->workspace->projects) {
        mark_trace(sweep, project->trace);
        mark_trace(sweep, project->setup_trace);
        mark_trace(sweep, project->coverage_trace);
        mark_trace(sweep, project->shortfall_trace);
        mark_trace(sweep, project->prepared_outputs);
        mark_trace(sweep, project->prepare_trace);
    }
    g_autoptr(GArray) files = store_keys(ledger->store, LTR_TABLE_HISTORIES);
    for (guint i = 0; i < files->len; i++)
        mark_history(sweep, g_array_index(files, LtrDigest, i));
}

void sweep_store(LtrLedger *ledger, const GArray *traces)
{
    Sweep sweep = {.ledger = ledger};
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        sweep.live[table] = table == LTR_TABLE_PARSED
                                ? g_hash_table_ref(sweep.live[LTR_TABLE_FILES])
                                : digest_table_new(g_free);
    mark_roots(&sweep, traces);

    for (int table = 0; table < LTR_TABLE_COUNT; table++) {
        g_autoptr(GHashTable) live = sweep.live[table];
        g_autoptr(GArray) keys = store_keys(ledger->store, (LtrTable)table);
        for (guint i = 0; table != LTR_TABLE_WORKSPACE && i < keys->len; i++)
            if (!g_hash_table_contains(live, &g_array_index(keys, LtrDigest, i)))
                store_put(ledger->store, (LtrTable)table, g_array_index(keys, LtrDigest, i), NULL);
    }
    ledger_forget(ledger);
    ledger->workspace->swept_at = ledger->workspace->results;
    record_workspace(ledger);
}
