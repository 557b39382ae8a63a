#include "common/store/ledger.h"

#include "common/paths.h"
#include "common/store/stirred.h"

typedef struct {
    LtrDigest module;
    LtrShape *shape;
} KnownShape;

static void node_reset(LtrGraphNode *node)
{
    node->judged = false;
    node_drop_users(node);
}

static guint fact_hash(gconstpointer data)
{
    const LtrFact *fact = data;
    return (guint)digest_string(fact->key).low + fact->kind;
}

static gboolean fact_equal(gconstpointer a, gconstpointer b)
{
    const LtrFact *first = a;
    const LtrFact *second = b;
    return first->kind == second->kind && g_str_equal(first->key, second->key);
}

static void fact_free(void *data)
{
    LtrFact *fact = data;
    node_reset(&fact->node);
    g_free((char *)fact->key);
    g_clear_pointer(&fact->globs, g_regex_unref);
    g_free(fact);
}

static void evidence_free(void *data)
{
    LtrEvidence *evidence = data;
    node_reset(&evidence->node);
    g_array_unref(evidence->seen);
    g_ptr_array_unref(evidence->parts);
    g_free(evidence);
}

static void query_free(void *data)
{
    LtrQuery *query = data;
    node_reset(&query->node);
    wire_unref(query->history);
    g_free(query);
}

static void known_shape_free(void *data)
{
    KnownShape *known = data;
    wire_unref(known->shape);
    g_free(known);
}

static void test_file_free(void *data)
{
    LtrTestFile *file = data;
    stirred_forget(file);
    g_free(file->project);
    g_free(file->group);
    g_free(file->path);
    wire_unref(file->history);
    g_ptr_array_unref(file->loaded);
    g_free(file);
}

LtrLedger *ledger_new(LtrStore *store, LtrWorld *world)
{
    LtrLedger *ledger = g_new(LtrLedger, 1);
    *ledger = (LtrLedger){
        .store = store,
        .world = world,
        .workspace = store_get(store, LTR_TABLE_WORKSPACE, (LtrDigest){0}),
        .files = g_ptr_array_new(),
        .facts = g_hash_table_new_full(fact_hash, fact_equal, fact_free, NULL),
        .glob_facts = g_ptr_array_new(),
        .traces = digest_table_new(evidence_free),
        .queries = digest_table_new(query_free),
        .shapes = digest_table_new(known_shape_free),
        .all_files = digest_table_new(test_file_free),
        .unsettled = g_hash_table_new(NULL, NULL),
        .failing = g_hash_table_new(NULL, NULL),
    };
    for (int reach = 0; reach < LTR_REACH_COUNT; reach++)
        ledger->unwatched[reach] = g_hash_table_new(NULL, NULL);
    if (ledger->workspace == NULL)
        ledger->workspace = ltr_workspace_new();
    ledger_list_files(ledger);
    return ledger;
}

void ledger_free(LtrLedger *ledger)
{
    for (int reach = 0; reach < LTR_REACH_COUNT; reach++)
        g_hash_table_unref(ledger->unwatched[reach]);
    g_hash_table_unref(ledger->all_files);
    g_hash_table_unref(ledger->unsettled);
    g_hash_table_unref(ledger->failing);
    g_hash_table_unref(ledger->shapes);
    g_hash_table_unref(ledger->queries);
    g_hash_table_unref(ledger->traces);
    g_ptr_array_unref(ledger->glob_facts);
    g_hash_table_unref(ledger->facts);
    g_ptr_array_unref(ledger->files);
    wire_unref(ledger->workspace);
    g_free(ledger);
}

LtrFact *ledger_find_fact(const LtrLedger *ledger, LtrInputKind kind, const char *key)
{
    return g_hash_table_lookup(ledger->facts, &(LtrFact){.kind = kind, .key = key});
}

LtrFact *ledger_fact(LtrLedger *ledger, LtrInputKind kind, const char *key)
{
    LtrFact *fact = ledger_find_fact(ledger, kind, key);
    if (fact == NULL) {
        fact = g_new(LtrFact, 1);
        *fact = (LtrFact){.kind = kind, .key = g_strdup(key)};
        g_hash_table_add(ledger->facts, fact);
        if (kind == LTR_INPUT_KIND_NAMES || kind == LTR_INPUT_KIND_CONTENTS) {
            fact->globs = globs_of_lines(key);
            g_ptr_array_add(ledger->glob_facts, fact);
        }
    }
    return fact;
}

bool ledger_verify(LtrLedger *ledger, LtrFact *fact)
{
    LtrReach reach = LTR_REACH_WATCHED;
    LtrDigest digest = ledger->world->observe(ledger->world, fact->kind, fact->key, &reach);
    bool differs = !digest_equal(digest, fact->digest);
    bool changed = fact->node.judged && differs;
    if (changed)
        node_invalidate(&fact->node);
    if (reach != fact->reach) {
        g_hash_table_remove(ledger->unwatched[fact->reach], fact);
        if (reach != LTR_REACH_WATCHED)
            g_hash_table_add(ledger->unwatched[reach], fact);
    }
    fact->digest = digest;
    fact->reach = reach;
    fact->node.judged = true;
    if (differs && reach == LTR_REACH_LOOSE && ledger->on_loose != NULL)
        ledger->on_loose(ledger->on_loose_data, fact);
    return changed;
}

LtrDigest ledger_digest(LtrLedger *ledger, LtrFact *fact)
{
    if (!fact->node.judged)
        ledger_verify(ledger, fact);
    return fact->digest;
}

static void load_evidence(LtrLedger *ledger, LtrEvidence *evidence)
{
    g_autoptr(LtrTrace) trace = store_get(ledger->store, LTR_TABLE_TRACES, evidence->id);
    if (trace == NULL) {
        LtrSeen never = {.fact = ledger_fact(ledger, LTR_INPUT_KIND_TREE, ".")};
        g_array_append_val(evidence->seen, never);
        return;
    }
    EACH (const LtrObservation, observation, trace->observations) {
        LtrSeen seen = {ledger_fact(ledger, observation->kind, observation->key),
                        observation->digest};
        seen.fact->recorded = true;
        g_array_append_val(evidence->seen, seen);
    }
    EACH (const LtrTraceRef, part, trace->parts)
        g_ptr_array_add(evidence->parts, ledger_evidence(ledger, part->trace));
}

LtrEvidence *ledger_evidence(LtrLedger *ledger, LtrDigest id)
{
    LtrEvidence *evidence = g_hash_table_lookup(ledger->traces, &id);
    if (evidence == NULL) {
        evidence = g_new(LtrEvidence, 1);
        *evidence = (LtrEvidence){.id = id,
                                  .seen = g_array_new(FALSE, FALSE, sizeof(LtrSeen)),
                                  .parts = g_ptr_array_new()};
        g_hash_table_insert(ledger->traces, &evidence->id, evidence);
        load_evidence(ledger, evidence);
    }
    return evidence;
}

bool ledger_has_seen(const LtrEvidence *evidence, const LtrFact *fact)
{
    for (guint i = 0; i < evidence->seen->len; i++)
        if (g_array_index(evidence->seen, LtrSeen, i).fact == fact)
            return true;
    EACH (const LtrEvidence, part, evidence->parts)
        if (ledger_has_seen(part, fact))
            return true;
    return false;
}

void ledger_put_trace(LtrLedger *ledger, LtrDigest id, const LtrTrace *trace)
{
    if (store_has(ledger->store, LTR_TABLE_TRACES, id))
        return;
    store_put(ledger->store, LTR_TABLE_TRACES, id, trace);
    LtrEvidence *lost = g_hash_table_lookup(ledger->traces, &id);
    if (lost != NULL) {
        g_array_set_size(lost->seen, 0);
        load_evidence(ledger, lost);
        node_invalidate(&lost->node);
    }
}

LtrDigest ledger_key(const char *project, const char *group, const char *name)
{
    return digest_chain(digest_chain(digest_string(project), digest_string(group)),
                        digest_string(name));
}

static LtrQuery *add_query(LtrLedger *ledger, LtrDigest id, LtrAnswerHistory *history)
{
    LtrQuery *query = g_new(LtrQuery, 1);
    *query = (LtrQuery){.node.kind = LTR_GRAPH_QUERY, .id = id, .history = history};
    g_hash_table_insert(ledger->queries, &query->id, query);
    return query;
}

LtrQuery *ledger_find_query(LtrLedger *ledger, LtrDigest id)
{
    LtrQuery *query = g_hash_table_lookup(ledger->queries, &id);
    if (query != NULL)
        return query;
    LtrAnswerHistory *history = store_get(ledger->store, LTR_TABLE_ANSWERS, id);
    return history != NULL ? add_query(ledger, id, history) : NULL;
}

LtrQuery *ledger_query(LtrLedger *ledger, const char *project, const char *group,
                       const char *question)
{
    const LtrPlace *place = ledger->world->place;
    g_autofree char *portable =
        place != NULL ? place_leave_out(place, question) : g_strdup(question);
    LtrDigest id = ledger_key(project, group, portable);
    LtrQuery *query = ledger_find_query(ledger, id);
    if (query != NULL)
        return query;
    const LtrAnswerHistory *empty =
        LTR_ANSWER_HISTORY(.project = project, .group = group, .question = portable);
    return add_query(ledger, id, wire_copy(empty));
}

const LtrShape *ledger_shape(LtrLedger *ledger, LtrDigest module)
{
    KnownShape *known = g_hash_table_lookup(ledger->shapes, &module);
    if (known != NULL)
        return known->shape;
    LtrShape *shape = store_get(ledger->store, LTR_TABLE_SHAPES, module);
    if (shape != NULL) {
        known = g_new(KnownShape, 1);
        *known = (KnownShape){module, shape};
        g_hash_table_insert(ledger->shapes, &known->module, known);
    }
    return shape;
}

LtrResult *ledger_result(const LtrLedger *ledger, const LtrTestFile *file, guint number)
{
    if (number >= file->history->serials->len)
        return NULL;
    int64_t serial = g_array_index(file->history->serials, int64_t, number);
    EACH (LtrResult, result, file->loaded)
        if (result->serial == serial)
            return result;
    LtrResult *result = store_get(ledger->store, LTR_TABLE_RESULTS, store_serial_key(serial));
    if (result != NULL)
        g_ptr_array_add(file->loaded, result);
    return result;
}

LtrProject *ledger_project(const LtrLedger *ledger, const char *name)
{
    EACH (LtrProject, project, ledger->workspace->projects)
        if (g_str_equal(project->name, name))
            return project;
    return NULL;
}

LtrTestFile *ledger_file(LtrLedger *ledger, const char *project, const char *group,
                         const char *path)
{
    LtrDigest id = ledger_key(project, group, path);
    LtrTestFile *file = g_hash_table_lookup(ledger->all_files, &id);
    if (file == NULL) {
        file = g_new(LtrTestFile, 1);
        *file = (LtrTestFile){
            .node.kind = LTR_GRAPH_TEST_FILE,
            .ledger = ledger,
            .id = id,
            .project = g_strdup(project),
            .group = g_strdup(group),
            .path = g_strdup(path),
            .history = store_get(ledger->store, LTR_TABLE_HISTORIES, id),
            .loaded = wire_list_new(),
        };
        if (file->history == NULL)
            file->history = ltr_result_history_new();
        g_hash_table_insert(ledger->all_files, &file->id, file);
        stirred_note(file);
    }
    return file;
}

static void list_file(LtrLedger *ledger, const LtrProject *project, const LtrStoredGroup *group,
                      const char *path)
{
    LtrTestFile *file = ledger_file(ledger, project->name, group->name, path);
    file->on_request = project->on_request;
    ledger->has_routine_files |= !file->on_request;
    if (!file->listed)
        g_ptr_array_add(ledger->files, file);
    file->listed = true;
    if (!digest_equal(file->setup, group->setup))
        node_invalidate(&file->node);
    file->setup = group->setup;
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    return strcmp((*(LtrTestFile *const *)a)->path, (*(LtrTestFile *const *)b)->path);
}

/* A root whose config spans its packages lists their files too. Each runs once, in the nearest. */
static bool is_listed_deeper(GHashTable *owners, const LtrProject *project, const char *path)
{
    const LtrProject *owner = g_hash_table_lookup(owners, path);
    return !g_str_equal(owner->root, project->root) &&
           g_str_equal(owner->runner, project->runner) && path_is_within(owner->root, path);
}

static GHashTable *deepest_projects(const LtrLedger *ledger)
{
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (LtrProject, project, ledger->workspace->projects) {
        EACH (const LtrStoredGroup, group, project->groups) {
            EACH (char, path, group->files) {
                const LtrProject *owner = g_hash_table_lookup(owners, path);
                if (owner == NULL || path_is_within(owner->root, project->root))
                    g_hash_table_insert(owners, path, project);
            }
        }
    }
    return owners;
}

void ledger_list_files(LtrLedger *ledger)
{
    EACH (LtrTestFile, file, ledger->files)
        file->listed = false;
    g_ptr_array_set_size(ledger->files, 0);
    ledger->has_routine_files = false;
    g_autoptr(GHashTable) owners = deepest_projects(ledger);
    EACH (const LtrProject, project, ledger->workspace->projects)
        EACH (const LtrStoredGroup, group, project->groups)
            EACH (const char, path, group->files)
                if (!is_listed_deeper(owners, project, path))
                    list_file(ledger, project, group, path);
    g_ptr_array_sort(ledger->files, compare_files);
    for (guint i = 0; i < ledger->files->len; i++)
        ((LtrTestFile *)ledger->files->pdata[i])->place = i;
    ledger->listed_at = ++ledger->stirs;
}

GPtrArray *ledger_files_at(const LtrLedger *ledger, const char *path)
{
    LtrTestFile **files = (LtrTestFile **)ledger->files->pdata;
    guint low = 0;
    for (guint high = ledger->files->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (strcmp(files[middle]->path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    GPtrArray *found = g_ptr_array_new();
    for (; low < ledger->files->len && g_str_equal(files[low]->path, path); low++)
        g_ptr_array_add(found, files[low]);
    return found;
}

typedef struct {
    LtrStore *store;
    LtrTable table;
} Lookup;

static gboolean reset_or_drop(gpointer key, gpointer node, gpointer data)
{
    const Lookup *lookup = data;
    node_reset(node);
    return !store_has(lookup->store, lookup->table, *(LtrDigest *)key);
}

static gboolean is_unlisted(gpointer key, gpointer value, gpointer data)
{
    LtrTestFile *file = value;
    node_invalidate(&file->node);
    return !file->listed;
}

void ledger_forget(LtrLedger *ledger)
{
    EACH_VALUE (LtrFact, fact, ledger->facts)
        node_drop_users(&fact->node);
    g_hash_table_foreach_remove(ledger->traces, reset_or_drop,
                                &(Lookup){ledger->store, LTR_TABLE_TRACES});
    g_hash_table_foreach_remove(ledger->queries, reset_or_drop,
                                &(Lookup){ledger->store, LTR_TABLE_ANSWERS});
    g_hash_table_foreach_remove(ledger->all_files, is_unlisted, NULL);
    g_hash_table_remove_all(ledger->shapes);
}
