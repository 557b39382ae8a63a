#include "supervisor/batch/thresholds.h"

#include "common/paths.h"
#include "common/store/view.h"
#include "supervisor/batch/unloaded.h"
#include "supervisor/pool/failures.h"
#include "supervisor/store/measuring.h"
#include "supervisor/store/record.h"

/* The serial of the newest of their fresh results, or -1 if one has none. */
static int64_t newest_serial(LtrLedger *ledger, const GPtrArray *files)
{
    int64_t newest = 0;
    EACH (LtrTestFile, file, files) {
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        if (verdict->freshness != LTR_FRESH)
            return -1;
        newest = MAX(newest, verdict->result->serial);
    }
    return newest;
}

static void add_answer(LtrLedger *ledger, LtrQuery *query, GHashTable *added, GArray *parts)
{
    const LtrAnswer *answer = g_hash_table_add(added, query) ? fresh_answer(ledger, query) : NULL;
    if (answer != NULL)
        g_array_append_val(parts, answer->trace);
}

/* nyc and c8 have their own idea of which files count. */
static GPtrArray *counted_code(const LtrContext *context, const LtrProject *project)
{
    if (!project->coverage->counts_otherwise)
        return g_ptr_array_ref(project->coverage->files);
    GPtrArray *paths = tree_files(context->tree, NULL);
    for (guint i = paths->len; i-- > 0;)
        if (!path_is_within(project->root, paths->pdata[i]) || !path_is_code(paths->pdata[i]))
            g_ptr_array_remove_index_fast(paths, i);
    return paths;
}

/* All that the project's coverage follows from, so that a save elsewhere leaves it standing. */
static LtrDigest trace_coverage(LtrContext *context, const LtrProject *project,
                                const GPtrArray *files)
{
    LtrLedger *ledger = context->ledger;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(LtrDigest));
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    g_array_append_val(parts, project->trace);
    g_array_append_val(parts, project->coverage_trace);
    EACH (LtrTestFile, file, files) {
        const LtrResult *result = fresh_verdict(ledger, file)->result;
        g_array_append_val(parts, result->trace);
        LtrUse use;
        for (size_t offset = 0; uses_next(result->uses, &offset, &use);)
            add_answer(ledger, ledger_find_query(ledger, use.question), added, parts);
    }
    /* Even a file that no test loads counts. */
    EACH (const LtrCoverageQuestion, asked, project->coverage->questions)
        add_answer(ledger, ledger_query(ledger, project->name, asked->group, asked->question),
                   added, parts);
    g_autoptr(LtrWitness) witness = witness_new(context, context->disk->env);
    g_autoptr(GPtrArray) code = counted_code(context, project);
    EACH (const char, path, code)
        witness_add(witness, LTR_INPUT_KIND_FILE, path);
    return witness_trace(witness, (const LtrDigest *)(void *)parts->data, parts->len);
}

static LtrFailure *describe_shortfall(const LtrCoverage *coverage, const GError *error)
{
    if (coverage == NULL)
        return failure_new("cannot check the coverage thresholds: %s", error->message);
    g_autoptr(GString) text = g_string_new("");
    EACH (const char, shortfall, coverage->shortfalls)
        g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", shortfall);
    return text->len > 0 ? failure_new("%s", text->str) : NULL;
}

/* Less than its trace, so that a report which is written into the tree costs no run. */
static LtrAudited audited_inputs(const LtrCrew *crew, const LtrProject *project,
                                 const GPtrArray *files)
{
    LtrLedger *ledger = crew->context->ledger;
    LtrAudited inputs = {
        .code = wire_digest(LTR_COVERAGE_RULES(.thresholds = project->coverage->thresholds))};
    g_autoptr(GPtrArray) code = counted_code(crew->context, project);
    EACH (const char, path, code) {
        LtrFact *fact = ledger_fact(ledger, LTR_INPUT_KIND_FILE, path);
        digest_toggle(&inputs.code, digest_chain(digest_string(path), ledger_digest(ledger, fact)));
    }
    EACH (LtrTestFile, file, files) {
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        if (verdict->freshness != LTR_FRESH)
            continue;
        const LtrResult *result = verdict->result;
        digest_toggle(&inputs.results,
                      wire_digest(LTR_RESULT(.trace = result->trace, .uses = result->uses)));
    }
    return inputs;
}

typedef enum { AUDIT_DONE, AUDIT_WAITS, AUDIT_LEFT_OUT } AuditState;

/* Once it is done, the project's `audit_failure` holds. */
static AuditState audit(LtrCrew *crew, LtrProject *project, const GPtrArray *files,
                        LtrAudits *audits)
{
    LtrAudited inputs = audited_inputs(crew, project, files);
    LtrDigest all = digest_chain(inputs.code, inputs.results);
    if (audits != NULL && audits_answer(audits, project->name, inputs, &project->audit_failure))
        project->audited_inputs = all;
    if (digest_equal(all, project->audited_inputs))
        return AUDIT_DONE;
    project->shortfall_trace = (LtrDigest){0};
    record_workspace(crew->context->ledger);
    if (audits == NULL || audits_are_in_vain(audits, project->name))
        return AUDIT_LEFT_OUT;
    if (crew_claim(crew) && crew->host->loaded != NULL && host_error(crew->host) == NULL)
        audits_start(audits, crew, inputs);
    return AUDIT_WAITS;
}

static bool has_failures(LtrLedger *ledger, const GPtrArray *files)
{
    EACH (LtrTestFile, file, files) {
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        if (verdict->freshness == LTR_FRESH && view_has_failures(verdict->result->file))
            return true;
    }
    return false;
}

static LtrCoverage *measure(const LtrContext *context, const LtrProject *project, GError **error)
{
    if (project->coverage->counts_otherwise)
        return wire_copy(LTR_COVERAGE(.too_close = true));
    g_autoptr(LtrCoverageQuery) query = wire_copy(
        LTR_COVERAGE_QUERY(.scope = LTR_SCOPE(.cwd = context->root, .project = project->name)));
    return measuring_coverage(context->measuring, query, error);
}

bool thresholds_check(LtrCrew *crew, int64_t since_tick, LtrAudits *audits)
{
    LtrContext *context = crew->context;
    LtrProject *project = ledger_project(context->ledger, crew->launch->name);
    if (!project->enforces_coverage || crew->errored)
        return true;
    g_autoptr(GPtrArray) files = crew_files(crew, NULL);
    int64_t newest = newest_serial(context->ledger, files);
    if (newest < 0 || (newest <= crew->measured_up_to &&
                       fresh_trace_holds(context->ledger, project->shortfall_trace)))
        return true;
    if (!crew_cover(crew, since_tick) || !unloaded_transform(crew, since_tick))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrCoverage) coverage = measure(context, project, &error);
    if (coverage == NULL && error == NULL)
        return false;
    g_autoptr(LtrFailure) shortfall = NULL;
    if (coverage == NULL || !coverage->too_close) {
        shortfall = describe_shortfall(coverage, error);
    } else if (files->len > 0 && !has_failures(context->ledger, files)) { /* Else it is moot. */
        AuditState state = audit(crew, project, files, audits);
        if (state != AUDIT_DONE)
            return state == AUDIT_LEFT_OUT;
        shortfall = wire_ref(project->audit_failure);
    }
    project->shortfall_trace = trace_coverage(context, project, files);
    crew->measured_up_to = context->ledger->workspace->results;
    wire_set(&project->shortfall, g_steal_pointer(&shortfall));
    record_workspace(context->ledger);
    return true;
}

bool thresholds_check_for_shard(LtrCrew *crew, int64_t since_tick, LtrAudits *audits)
{
    LtrContext *context = crew->context;
    LtrProject *project = ledger_project(context->ledger, crew->launch->name);
    if (!project->enforces_coverage || crew->errored ||
        fresh_trace_holds(context->ledger, project->shortfall_trace))
        return true;
    if (!crew_cover(crew, since_tick))
        return false;
    g_autoptr(GPtrArray) files = crew_files(crew, NULL);
    if (!project->coverage->counts_otherwise || has_failures(context->ledger, files))
        return true;
    /* The missing results leave much unknown, so only this batch's run counts, and only until
     * anything changes. */
    project->audited_inputs = (LtrDigest){0};
    AuditState state = audit(crew, project, files, audits);
    if (state != AUDIT_DONE)
        return state == AUDIT_LEFT_OUT;
    g_autoptr(LtrWitness) witness = witness_new(context, context->disk->env);
    witness_add(witness, LTR_INPUT_KIND_WORKSPACE, "");
    project->shortfall_trace = witness_trace(witness, NULL, 0);
    wire_set(&project->shortfall, wire_ref(project->audit_failure));
    record_workspace(context->ledger);
    return true;
}
