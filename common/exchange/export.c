#include "common/exchange/export.h"

#include "common/coverage/loads.h"
#include "common/paths.h"
#include "common/store/fresh.h"
#include "common/store/view.h"

typedef struct {
    LtrLedger *ledger;
    LtrExport *export;
    GHashTable *added[LTR_TABLE_COUNT];
} Gathering;

static bool is_added(const Gathering *gathering, LtrTable table, LtrDigest key)
{
    return digest_is_none(key) || g_hash_table_contains(gathering->added[table], &key);
}

static bool mark_added(Gathering *gathering, LtrTable table, LtrDigest key)
{
    g_hash_table_add(gathering->added[table], g_memdup2(&key, sizeof key));
    return true;
}

/* This and the next ones give false if the store has lost something that it takes. */
static bool add_trace(Gathering *gathering, LtrDigest id)
{
    if (is_added(gathering, LTR_TABLE_TRACES, id))
        return true;
    g_autoptr(LtrTrace) trace = store_get(gathering->ledger->store, LTR_TABLE_TRACES, id);
    if (trace == NULL)
        return false;
    EACH (const LtrTraceRef, part, trace->parts)
        if (!add_trace(gathering, part->trace))
            return false;
    g_ptr_array_add(gathering->export->traces, g_steal_pointer(&trace));
    return mark_added(gathering, LTR_TABLE_TRACES, id);
}

static bool add_module(Gathering *gathering, LtrDigest digest)
{
    if (is_added(gathering, LTR_TABLE_SHAPES, digest))
        return true;
    const LtrShape *shape = ledger_shape(gathering->ledger, digest);
    g_autoptr(LtrSource) source = store_get(gathering->ledger->store, LTR_TABLE_SOURCES, digest);
    if (shape == NULL || source == NULL)
        return false;
    LtrExportedModule *module = ltr_exported_module_new();
    module->digest = digest;
    wire_set(&module->shape, wire_ref(shape));
    module->items = source->items != NULL ? g_bytes_ref(source->items) : NULL;
    module->output = wire_ref(source->output);
    g_ptr_array_add(gathering->export->modules, module);
    return mark_added(gathering, LTR_TABLE_SHAPES, digest);
}

/* With the answer that holds, or else the newest. */
static bool add_question(Gathering *gathering, LtrDigest id)
{
    if (is_added(gathering, LTR_TABLE_ANSWERS, id))
        return true;
    LtrQuery *query = ledger_find_query(gathering->ledger, id);
    if (query == NULL || query->history->answers->len == 0)
        return false;
    const LtrAnswerHistory *history = query->history;
    const LtrAnswer *answer = fresh_answer(gathering->ledger, query);
    answer = answer != NULL ? answer : history->answers->pdata[0];
    if (!add_trace(gathering, answer->trace) || !add_trace(gathering, answer->held) ||
        !add_module(gathering, answer->module))
        return false;
    LtrAnswerHistory *copy =
        wire_copy(LTR_ANSWER_HISTORY(.project = history->project, .group = history->group,
                                     .question = history->question, .path = history->path));
    g_ptr_array_add(
        copy->answers,
        wire_copy(LTR_ANSWER(.said = answer->said, .module = answer->module, .trace = answer->trace,
                             .proof = answer->proof, .held = answer->held)));
    g_ptr_array_add(gathering->export->answers, copy);
    return mark_added(gathering, LTR_TABLE_ANSWERS, id);
}

static void add_file(Gathering *gathering, LtrTestFile *file)
{
    LtrLedger *ledger = gathering->ledger;
    const LtrVerdict *verdict = fresh_verdict(ledger, file);
    const LtrResult *result = verdict->result;
    if (result == NULL || path_is_outside(file->path) || !add_trace(gathering, result->trace))
        return;
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);)
        if (!add_question(gathering, use.question) || !add_module(gathering, use.module))
            return;
    LtrResultHits *hits =
        store_get(ledger->store, LTR_TABLE_HITS, store_serial_key(result->serial));
    if (hits == NULL)
        return;
    LtrExportedResult *entry = ltr_exported_result_new();
    wire_set(&entry->result, wire_ref(result));
    wire_set(&entry->hits, hits);
    entry->vouched = verdict->freshness == LTR_FRESH && file->history->vouched == result->serial;
    g_ptr_array_add(gathering->export->results, entry);
}

static void keep_inside(GPtrArray *paths)
{
    for (guint i = paths->len; i-- > 0;)
        if (path_is_outside(paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
}

static bool is_answered(LtrLedger *ledger, const LtrCoverageQuestion *asked)
{
    LtrQuery *query = ledger_find_query(ledger, asked->id);
    return query != NULL && fresh_answer(ledger, query) != NULL;
}

/* Each copy of the workspace lists its tests anew, so the traces of that stay behind. */
static void add_project(Gathering *gathering, const LtrProject *project)
{
    view_project_failure(gathering->ledger, project, gathering->export->problems);
    LtrProject *copy = wire_copy(
        LTR_PROJECT(.name = project->name, .root = project->root, .runner = project->runner,
                    .version = project->version, .node = project->node, .groups = project->groups,
                    .coverage = project->coverage, .enforces_coverage = project->enforces_coverage,
                    .failure = project->failure, .on_request = project->on_request));
    EACH (LtrStoredGroup, group, copy->groups)
        keep_inside(group->files);
    EACH (const LtrCoverageQuestion, asked,
          copy->coverage != NULL ? copy->coverage->questions : NULL)
        if (is_answered(gathering->ledger, asked))
            (void)add_question(gathering, asked->id);
    if (add_trace(gathering, project->setup_trace))
        copy->setup_trace = project->setup_trace;
    g_ptr_array_add(gathering->export->projects, copy);
}

/* Each step of a job has variables of its own. */
enum { KINDS_OF_A_STEP = 1 << LTR_INPUT_KIND_ENV | 1 << LTR_INPUT_KIND_PROGRAM };

bool export_lists_hold(LtrLedger *ledger)
{
    ledger->assumed_kinds = KINDS_OF_A_STEP;
    if (!fresh_trace_holds(ledger, ledger->workspace->trace))
        return false;
    g_autoptr(GHashTable) loads = loads_gather(ledger, ledger->files);
    EACH (const LtrProject, project, ledger->workspace->projects) {
        if (project->coverage == NULL || !fresh_trace_holds(ledger, project->trace) ||
            !fresh_trace_holds(ledger, project->coverage_trace))
            return false;
        EACH (const LtrCoverageQuestion, asked, project->coverage->questions)
            if (!g_hash_table_contains(loads, asked->path) && !is_answered(ledger, asked))
                return false;
    }
    return true;
}

LtrExport *export_gather(LtrLedger *ledger)
{
    /* Steps write reports into the tree. */
    ledger->assumed_kinds = KINDS_OF_A_STEP | 1 << LTR_INPUT_KIND_TREE |
                            1 << LTR_INPUT_KIND_WORKSPACE | 1 << LTR_INPUT_KIND_CONTENTS |
                            1 << LTR_INPUT_KIND_UNSEEN;
    Gathering gathering = {.ledger = ledger, .export = ltr_export_new()};
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        gathering.added[table] = digest_table_new(g_free);
    EACH (const LtrProject, project, ledger->workspace->projects)
        add_project(&gathering, project);
    EACH (LtrTestFile, file, ledger->files)
        add_file(&gathering, file);
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        g_hash_table_unref(gathering.added[table]);
    return gathering.export;
}

void export_put_modules(const LtrExport *export, LtrStore *store)
{
    EACH (const LtrExportedModule, module, export->modules) {
        if (!store_has(store, LTR_TABLE_SHAPES, module->digest))
            store_put(store, LTR_TABLE_SHAPES, module->digest, module->shape);
        if (store_has(store, LTR_TABLE_SOURCES, module->digest))
            continue;
        g_autoptr(LtrSource) source =
            wire_copy(LTR_SOURCE(.items = module->items, .output = module->output));
        store_put(store, LTR_TABLE_SOURCES, module->digest, source);
    }
}
