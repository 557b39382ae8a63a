#include "common/coverage/coverage.h"

#include "common/coverage/counted.h"
#include "common/coverage/covering.h"
#include "common/coverage/shortfalls.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/store/fresh.h"
#include "common/store/selection.h"
#include "common/store/view.h"

/* The coverage of what lies within one path, by the tests of one project or of all. */
typedef struct {
    LtrParses *parses;
    GPtrArray *projects;
    GPtrArray *test_files;
    GHashTable *loads;
    GPtrArray *measures;
} Survey;

static void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->measures, g_ptr_array_unref);
    g_clear_pointer(&survey->loads, g_hash_table_unref);
    g_clear_pointer(&survey->test_files, g_ptr_array_unref);
    g_clear_pointer(&survey->projects, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

double coverage_percent(const LtrTally *tally)
{
    int64_t hundredths = tally->total > 0 ? tally->covered * 10000 / tally->total : 10000;
    return (double)hundredths / 100;
}

/* `name` is that of a project or of a group, or NULL for all. */
static bool survey_take(Survey *survey, LtrLedger *ledger, const char *root, const char *name,
                        const char *within, GError **error)
{
    g_autoptr(LtrSelection) selection =
        selection_new(ledger, root, LTR_SCOPE(.cwd = root, .project = name), error);
    if (selection == NULL)
        return false;
    survey->projects = g_ptr_array_new();
    survey->test_files = g_ptr_array_new();
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (LtrTestFile, file, ledger->files) {
        if (selection_of_file(selection, file) == LTR_SELECTED_NOT)
            continue;
        g_ptr_array_add(survey->test_files, file);
        g_hash_table_add(owners, file->project);
    }
    EACH (LtrProject, project, ledger->workspace->projects)
        if (name == NULL || g_str_equal(name, project->name) ||
            g_hash_table_contains(owners, project->name))
            g_ptr_array_add(survey->projects, project);
    survey->loads = loads_gather(ledger, survey->test_files);
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const LtrProject, project, survey->projects)
        counted_add(counted, project, survey->loads);
    counted_drop_tests(counted, ledger);
    survey->measures = measure_files(ledger, root, survey->parses, survey->loads, counted, within);
    return true;
}

static void list_unsettled(LtrCoverage *coverage, LtrLedger *ledger, const Survey *survey)
{
    EACH (const LtrProject, project, survey->projects)
        if (project->error != NULL || project->failure != NULL)
            g_ptr_array_add(coverage->failed_tests, g_strdup(project->root));
    EACH (LtrTestFile, file, survey->test_files) {
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        if (verdict->freshness != LTR_FRESH)
            g_ptr_array_add(coverage->stale_tests, g_strdup(file->path));
        else if (view_is_red(verdict->result->file))
            g_ptr_array_add(coverage->failed_tests, g_strdup(file->path));
    }
}

static void list_files(LtrCoverage *coverage, const Survey *survey, const char *target, bool detail)
{
    EACH (const LtrMeasure, measure, survey->measures) {
        LtrFileCoverage *row = measure->row;
        bool named = g_str_equal(measure->path, target);
        if (row == NULL && (named || measure->loads != NULL))
            g_ptr_array_add(coverage->unmeasured, g_strdup(measure->path));
        if (row == NULL || (!named && row->statements->total + row->functions->total == 0))
            continue;
        if (!named && !detail)
            wire_set(&row->detail, NULL);
        measure_add(coverage->totals, row);
        g_ptr_array_add(coverage->files, wire_ref(row));
    }
}

/* A plain run knows nothing of another project's tests, so among several each is surveyed alone. */
static void list_shortfalls(LtrCoverage *coverage, LtrLedger *ledger, const char *root,
                            const Survey *survey)
{
    EACH (const LtrProject, project, survey->projects) {
        if (project->coverage == NULL || project->coverage->thresholds->len == 0)
            continue;
        g_auto(Survey) alone = {.parses = survey->parses};
        if (survey->projects->len == 1)
            shortfalls_find(project, survey->loads, survey->measures, coverage);
        else if (survey_take(&alone, ledger, root, project->name, ".", NULL))
            shortfalls_find(project, alone.loads, alone.measures, coverage);
    }
}

static char *find_target(LtrLedger *ledger, const char *root, const LtrScope *scope, int64_t *line,
                         GError **error)
{
    if (scope->targets->len == 0)
        return g_strdup(".");
    g_autoptr(LtrSelection) selection = selection_new(ledger, root, scope, error);
    if (selection == NULL)
        return NULL;
    *line = selection_source_line(selection);
    if (selection_sources(selection)->len > 0)
        return g_strdup(selection_sources(selection)->pdata[0]);
    /* A folder with tests in it is no source to a selection. */
    g_autofree char *absolute = path_absolute(scope->cwd, scope->targets->pdata[0]);
    g_autofree char *real = path_real(absolute);
    return path_relative(root, real);
}

LtrCoverage *coverage_try(LtrLedger *ledger, const char *root, const LtrCoverageQuery *query,
                          LtrParses *parses, GError **error)
{
    bool whole = query->scope->targets->len == 0;
    int64_t line = 0;
    g_autofree char *target = find_target(ledger, root, query->scope, &line, error);
    g_auto(Survey) survey = {.parses = parses};
    if (target == NULL ||
        !survey_take(&survey, ledger, root, query->scope->project, target, error) ||
        parses_are_missing(parses))
        return NULL;
    const LtrMeasure *first = survey.measures->len > 0 ? survey.measures->pdata[0] : NULL;
    const LtrLoads *template =
        line > 0 && !path_is_code(target) ? g_hash_table_lookup(survey.loads, target) : NULL;
    if (!whole && template == NULL &&
        (first == NULL || (line > 0 && !g_str_equal(first->path, target)))) {
        error_set(error, LTR_ERROR_USAGE,
                  "%s is no file that coverage counts; `ltrctl coverage` lists those", target);
        return NULL;
    }

    g_autoptr(LtrCoverage) coverage = ltr_coverage_new();
    list_unsettled(coverage, ledger, &survey);
    list_files(coverage, &survey, target, query->detail);
    if (whole)
        list_shortfalls(coverage, ledger, root, &survey);
    else if (template != NULL)
        coverage->line = covering_loaders(template, target, line);
    else if (line > 0 && coverage->files->len > 0)
        coverage->line = covering_tests(ledger, first, line);
    return parses_are_missing(parses) ? NULL : g_steal_pointer(&coverage);
}
