#include "common/exchange/merged.h"

#include "common/coverage/coverage.h"
#include "common/exchange/export.h"
#include "common/paths.h"
#include "common/store/changes.h"
#include "common/store/selection.h"
#include "common/store/uses.h"
#include "common/store/view.h"

static GHashTable *by_path(const GPtrArray *sources)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (LtrExportedFile, file, sources)
        g_hash_table_insert(table, (char *)file->path, file);
    return table;
}

/* Any other file may be a job's own output, such as a report or an export. */
static bool is_source(const LtrExportedFile *file)
{
    return file->tracked || path_is_code(file->path) || path_is_lockfile(file->path);
}

static LtrChanges *compare_sources(const GPtrArray *there, const GPtrArray *here)
{
    LtrChanges *changes = ltr_changes_new();
    g_autoptr(GHashTable) unmatched = by_path(there);
    EACH (const LtrExportedFile, file, here) {
        const LtrExportedFile *other = g_hash_table_lookup(unmatched, file->path);
        g_hash_table_remove(unmatched, file->path);
        if (other != NULL && !digest_equal(other->content, file->content))
            g_ptr_array_add(is_source(file) ? changes->edited : changes->ignored,
                            g_strdup(file->path));
        else if (other == NULL && is_source(file))
            g_ptr_array_add(changes->moved, g_strdup(file->path));
    }
    EACH_VALUE (const LtrExportedFile, file, unmatched)
        if (is_source(file))
            g_ptr_array_add(changes->moved, g_strdup(file->path));
    return changes;
}

/* Two shards can have had different answers to one question, so each keeps its own. */
static LtrDigest own_question(LtrDigest question, guint shard)
{
    return digest_chain(question, (LtrDigest){.low = shard});
}

static void use_own_questions(LtrResult *result, guint shard)
{
    GByteArray *uses = g_byte_array_new();
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
        use.question = own_question(use.question, shard);
        uses_append(uses, &use);
    }
    g_bytes_unref(result->uses);
    result->uses = g_byte_array_free_to_bytes(uses);
}

static void take_result(LtrLedger *ledger, const LtrExportedResult *entry)
{
    LtrResult *result = entry->result;
    const LtrFileResult *verdicts = result->file;
    LtrTestFile *file = ledger_file(ledger, verdicts->project,
                                    verdicts->group != NULL ? verdicts->group : "", verdicts->path);
    const LtrResult *known = ledger_result(ledger, file, 0);
    result->setup = file->setup; /* Its shard has judged that. */
    if (known != NULL && view_is_red(known->file))
        return;
    result->serial = ++ledger->workspace->results;
    g_array_prepend_val(file->history->serials, result->serial);
    store_put(ledger->store, LTR_TABLE_RESULTS, store_serial_key(result->serial), result);
}

static void take_results(LtrLedger *ledger, const LtrDisk *disk, const LtrExport *export,
                         guint shard, const GPtrArray *sources)
{
    EACH (const LtrTrace, trace, export->traces)
        ledger_put_trace(ledger, wire_digest(trace), trace);
    export_put_modules(export, ledger->store);
    EACH (const LtrAnswerHistory, history, export->answers) {
        LtrDigest question = ledger_key(history->project, history->group, history->question);
        store_put(ledger->store, LTR_TABLE_ANSWERS, own_question(question, shard), history);
    }
    g_autoptr(LtrChanges) changes = compare_sources(export->sources, sources);
    g_autoptr(LtrChangeSet) differences = changes_new(ledger, disk, changes);
    EACH (const LtrExportedResult, entry, export->results) {
        use_own_questions(entry->result, shard);
        if (entry->vouched && !changes_reach(differences, entry->result))
            take_result(ledger, entry);
    }
}

/* The path that stands for a whole command is no file anywhere. */
static bool had_source(const LtrExport *export, const char *path)
{
    EACH (const LtrExportedFile, file, export->sources)
        if (g_str_equal(file->path, path))
            return true;
    return false;
}

/* Each export adds its own groups. The ledger lists a file once all the same. */
static void take_project(LtrLedger *ledger, const char *root, const LtrExport *export,
                         const LtrProject *exported, guint shard)
{
    LtrProject *project = ledger_project(ledger, exported->name);
    if (project == NULL) {
        project =
            wire_copy(LTR_PROJECT(.name = exported->name, .root = exported->root,
                                  .runner = exported->runner, .on_request = exported->on_request));
        g_ptr_array_add(ledger->workspace->projects, project);
    }
    project->enforces_coverage |= exported->enforces_coverage;
    if (project->coverage == NULL && exported->coverage != NULL) {
        project->coverage = wire_copy(exported->coverage);
        EACH (LtrCoverageQuestion, asked, project->coverage->questions)
            asked->id = own_question(asked->id, shard);
    }
    EACH (const LtrStoredGroup, listed, exported->groups) {
        LtrStoredGroup *group = wire_copy(LTR_STORED_GROUP(.name = listed->name));
        g_ptr_array_add(project->groups, group);
        EACH (const char, path, listed->files) {
            g_autofree char *absolute = path_absolute(root, path);
            if (g_file_test(absolute, G_FILE_TEST_EXISTS) || !had_source(export, path))
                g_ptr_array_add(group->files, g_strdup(path));
        }
    }
}

static void add_problem(GPtrArray *problems, const char *path, const char *message)
{
    EACH (const LtrFailureSummary, known, problems)
        if (g_str_equal(known->path, path) && g_str_equal(known->message, message))
            return;
    g_ptr_array_add(problems, wire_copy(LTR_FAILURE_SUMMARY(.path = path, .message = message)));
}

/* Only a runner could tell whether such a file is a test. */
static void add_unknown_code(GPtrArray *problems, const GPtrArray *exports,
                             const GPtrArray *sources)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const LtrExport, export, exports)
        EACH (const LtrExportedFile, file, export->sources)
            g_hash_table_add(known, (char *)file->path);
    EACH (const LtrExportedFile, file, sources)
        if (path_is_code(file->path) && !path_is_outside(file->path) &&
            !g_hash_table_contains(known, file->path))
            add_problem(problems, file->path,
                        "no shard had this file, so they ran on other sources");
}

static LtrCoverage *measure(LtrLedger *ledger, const char *root, const LtrCoverageQuery *query,
                            LtrParses *parses, GError **error)
{
    for (;;) {
        LtrCoverage *coverage = coverage_try(ledger, root, query, parses, error);
        if (!parses_are_missing(parses))
            return coverage;
        parses_make_missing(parses);
    }
}

static void add_shortfalls(GPtrArray *problems, LtrLedger *ledger, const char *root,
                           LtrParses *parses)
{
    EACH (const LtrProject, project, ledger->workspace->projects) {
        const LtrCoverageQuery *query =
            LTR_COVERAGE_QUERY(.scope = LTR_SCOPE(.cwd = root, .project = project->name));
        /* Otherwise the first shard has checked them, and its export has that problem. */
        bool is_ours = project->enforces_coverage &&
                       (project->coverage == NULL || !project->coverage->counts_otherwise);
        g_autoptr(LtrCoverageQuery) whole = is_ours ? wire_copy(query) : NULL;
        g_autoptr(LtrCoverage) coverage = whole ? measure(ledger, root, whole, parses, NULL) : NULL;
        if (coverage != NULL && coverage->stale_tests->len == 0)
            EACH (const char, shortfall, coverage->shortfalls)
                add_problem(problems, project->root, shortfall);
    }
}

LtrReport *merged_report(LtrDisk *disk, const GPtrArray *exports, const GPtrArray *sources,
                         const LtrScope *scope, GError **error)
{
    g_autoptr(LtrLedger) ledger = ledger_new(disk->store, &disk->world);
    ledger->assumed_kinds = ~(1U << LTR_INPUT_KIND_RUNNERS);
    for (guint shard = 0; shard < exports->len; shard++) {
        const LtrExport *export = exports->pdata[shard];
        take_results(ledger, disk, export, shard, sources);
        EACH (const LtrProject, project, export->projects)
            take_project(ledger, disk->root, export, project, shard);
    }
    ledger_list_files(ledger);

    g_autoptr(LtrParses) parses = parses_new();
    g_autoptr(LtrReport) report = ltr_report_new();
    wire_set(&report->results, selection_results(ledger, disk->root, scope, error));
    if (report->results == NULL)
        return NULL;
    const LtrCoverageQuery *query = LTR_COVERAGE_QUERY(.scope = (LtrScope *)scope, .detail = true);
    wire_set(&report->coverage, measure(ledger, disk->root, query, parses, error));
    if (report->coverage == NULL)
        return NULL;
    GPtrArray *problems = report->results->problems;
    EACH (const LtrExport, export, exports)
        EACH (const LtrFailureSummary, problem, export->problems)
            add_problem(problems, problem->path, problem->message);
    add_unknown_code(problems, exports, sources);
    add_shortfalls(problems, ledger, disk->root, parses);
    return g_steal_pointer(&report);
}
