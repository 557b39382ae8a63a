#include "supervisor/explain/explain.h"

#include "common/paths.h"
#include "supervisor/explain/dependence.h"
#include "supervisor/explain/scope.h"
#include "supervisor/plan/plan.h"
#include "supervisor/plan/reasons.h"

enum { MOST_MODULES_NAMED = 8 };

static void add_planned(LtrLedger *ledger, LtrTestFile *file, const char *demand,
                        LtrExplanation *explanation)
{
    LtrPlan plan = plan_file(ledger, file, demand);
    g_ptr_array_add(explanation->files, wire_ref(plan.file));
    plan_clear(&plan);
}

/* Names the sources that no test depends on, and what could not be traced in those that are shown.
 */
static LtrExplanation *complete(const LtrReachedFiles *scope, LtrExplanation *explanation)
{
    LtrLedger *ledger = scope->context->ledger;
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const LtrPlannedFile, file, explanation->files)
        g_hash_table_add(shown, (char *)file->path);
    EACH (const LtrTestFile, file, ledger->files)
        if (file->verdict.result != NULL && g_hash_table_contains(shown, file->path))
            dependence_list_untraced(file->verdict.result, explanation->untraced);

    EACH (const char, source, scope_sources(scope)) {
        bool matched = false;
        EACH (const LtrTestFile, file, ledger->files)
            matched = matched || file->verdict.result == NULL ||
                      (!selection_reads_anything(file->verdict.result) &&
                       selection_uses(scope->selection, file->verdict.result, source));
        if (matched)
            continue;
        g_ptr_array_add(explanation->unmatched, g_strdup(source));
        if (path_is_code(source))
            g_ptr_array_add(explanation->suggestions, dependence_suggest(ledger, source));
    }
    return explanation;
}

LtrExplanation *explain_run(const LtrContext *context, const LtrRun *request, GError **error)
{
    g_autoptr(LtrReachedFiles) scope =
        scope_new(context, request->scope, request->overrides, error);
    if (scope == NULL)
        return NULL;
    LtrExplanation *explanation = ltr_explanation_new();
    EACH (LtrTestFile, file, context->ledger->files) {
        LtrSelected selected = scope_select(scope, file);
        const char *demand = plan_demand(request, selected, &file->verdict);
        if (selected != LTR_SELECTED_NOT &&
            !plan_leaves_out(context->config, request, selected, file) &&
            (demand != NULL || file->verdict.freshness != LTR_FRESH))
            add_planned(context->ledger, file, demand, explanation);
    }
    return complete(scope, explanation);
}

static bool awaits_run(const LtrLedger *ledger, const char *source)
{
    EACH (const LtrTestFile, file, ledger->files)
        if (file->verdict.freshness != LTR_FRESH &&
            g_strcmp0(reason_edited_path(&file->verdict), source) == 0)
            return true;
    return false;
}

/* For a fresh result. Of an edited source, only the tests that the edit reached count. */
static void add_dependence(const LtrReachedFiles *scope, const LtrResult *result,
                           LtrExplanation *explanation)
{
    LtrLedger *ledger = scope->context->ledger;
    EACH (const char, source, scope_sources(scope)) {
        if (!scope_reaches(scope, result, source) ||
            (dependence_outlived_edit(ledger, result, source) &&
             (scope->changes != NULL || awaits_run(ledger, source))))
            continue;
        g_ptr_array_add(explanation->files,
                        dependence_on(ledger, scope->chains, result, source, 0));
        return;
    }
}

LtrExplanation *explain_affected(const LtrContext *context, const LtrAffected *request,
                                 GError **error)
{
    g_autoptr(LtrReachedFiles) scope =
        scope_new(context, request->scope, request->overrides, error);
    if (scope == NULL)
        return NULL;
    LtrExplanation *explanation = ltr_explanation_new();
    EACH (LtrTestFile, file, context->ledger->files) {
        LtrSelected selected = scope_select(scope, file);
        bool fresh = file->verdict.freshness == LTR_FRESH;
        if (selected == LTR_SELECTED_DEPENDENT && fresh)
            add_dependence(scope, file->verdict.result, explanation);
        else if (selected != LTR_SELECTED_NOT)
            add_planned(context->ledger, file, fresh ? "it is a test file itself" : NULL,
                        explanation);
    }
    return complete(scope, explanation);
}

static char *describe_modules(LtrLedger *ledger, const LtrResult *result)
{
    g_autoptr(GString) names = g_string_new("");
    int count = 0;
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
        const LtrQuery *query = ledger_find_query(ledger, use.question);
        const char *path = query != NULL ? query->history->path : NULL;
        if (path != NULL && !g_str_equal(path, result->file->path) && !path_is_in_package(path) &&
            ++count <= MOST_MODULES_NAMED)
            g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", path);
    }
    if (count > MOST_MODULES_NAMED)
        g_string_append_printf(names, " and %d more", count - MOST_MODULES_NAMED);
    return g_strconcat("it loads ", count > 0 ? names->str : "no other module of the workspace",
                       NULL);
}

static void add_history(const LtrReachedFiles *scope, LtrTestFile *file,
                        LtrExplanation *explanation)
{
    LtrLedger *ledger = scope->context->ledger;
    const LtrResult *result = file->verdict.result;
    LtrPlannedFile *row = wire_copy(LTR_PLANNED_FILE(.path = file->path, .project = file->project));
    g_ptr_array_add(explanation->files, row);
    if (file->verdict.freshness != LTR_FRESH) {
        g_autofree char *reason = reason_for_verdict(&file->verdict);
        g_ptr_array_add(row->reasons, g_strconcat("it is due to run: ", reason, NULL));
    }
    if (result == NULL)
        return;
    EACH (const char, reason, result->reasons)
        g_ptr_array_add(row->reasons,
                        g_strdup_printf("it last ran in %s: %s", result->file->batch, reason));
    g_ptr_array_add(row->reasons, describe_modules(ledger, result));
    EACH (const LtrTestResult, test, result->file->tests)
        if (selection_has_test(scope->selection, file->path, test))
            g_ptr_array_add(row->tests, g_strdup(test->id));
}

static void add_source_chain(const LtrReachedFiles *scope, LtrTestFile *file,
                             LtrExplanation *explanation)
{
    const char *source = selection_sources(scope->selection)->pdata[0];
    LtrPlannedFile *row = dependence_on(scope->context->ledger, scope->chains, file->verdict.result,
                                        source, selection_source_line(scope->selection));
    if (row == NULL)
        return;
    g_ptr_array_add(explanation->files, row);
    if (file->verdict.freshness != LTR_FRESH) {
        LtrPlan plan = plan_file(scope->context->ledger, file, NULL);
        g_ptr_array_add(row->reasons,
                        g_strconcat("it is due to run: ", plan.file->reasons->pdata[0], NULL));
        plan_clear(&plan);
    }
}

LtrExplanation *explain_why(const LtrContext *context, const LtrWhy *request, GError **error)
{
    g_autoptr(LtrReachedFiles) scope =
        scope_new(context, request->scope, request->overrides, error);
    if (scope == NULL)
        return NULL;
    LtrExplanation *explanation = ltr_explanation_new();
    bool about_source = selection_sources(scope->selection)->len > 0;
    int unknown = 0;
    EACH (LtrTestFile, file, context->ledger->files) {
        LtrSelected selected = scope_select(scope, file);
        if (selected == LTR_SELECTED_MAYBE)
            unknown += file->verdict.result == NULL;
        else if (selected == LTR_SELECTED_DEPENDENT && about_source)
            add_source_chain(scope, file, explanation);
        else if (selected != LTR_SELECTED_NOT)
            add_history(scope, file, explanation);
    }
    if (unknown > 0)
        g_ptr_array_add(explanation->untraced,
                        g_strdup_printf("%d test file(s) have never run, so any of them may depend "
                                        "on it; `ltrctl run` traces them",
                                        unknown));
    return complete(scope, explanation);
}
