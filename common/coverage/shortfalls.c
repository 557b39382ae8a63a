#include "common/coverage/shortfalls.h"

#include "common/coverage/counted.h"
#include "common/coverage/coverage.h"

/* How far a runner's count may lie from ours without a known cause: some items, and one in so many.
 * Real suites stay within a tenth of that. */
enum { SLACK_ITEMS = 10, SLACK_SHARE = 50 };

typedef struct {
    GPtrArray *sentences;
    bool may_miss;
    bool surely_misses;
} Findings;

/* The files that one threshold is held against. */
typedef struct {
    const char *name;
    const LtrTallies *tallies;
    int64_t doubtful;
} Subject;

static bool misses(const LtrTally *tally, double threshold)
{
    return threshold > 0 ? coverage_percent(tally) < threshold
                         : (double)(tally->total - tally->covered) > -threshold;
}

static void check_figure(Findings *findings, Subject subject, const char *noun,
                         const LtrTally *tally, double threshold)
{
    if (threshold == 0)
        return;
    int64_t slack = SLACK_ITEMS + tally->total / SLACK_SHARE + subject.doubtful;
    int64_t total = MAX(tally->total, 1);
    findings->may_miss |=
        misses(LTR_TALLY(.covered = tally->covered - slack, .total = total), threshold);
    findings->surely_misses |=
        misses(LTR_TALLY(.covered = tally->covered + slack, .total = total), threshold);
    if (!misses(tally, threshold))
        return;
    g_ptr_array_add(findings->sentences,
                    threshold > 0
                        ? g_strdup_printf("%s: %g%% of %s are covered, and the threshold is %g%%",
                                          subject.name, coverage_percent(tally), noun, threshold)
                        : g_strdup_printf("%s: %" G_GINT64_FORMAT
                                          " of the %s are not covered, and the limit is %g",
                                          subject.name, tally->total - tally->covered, noun,
                                          -threshold));
}

static void check(Findings *findings, Subject subject, const LtrThreshold *threshold)
{
    const LtrTallies *tallies = subject.tallies;
    check_figure(findings, subject, "statements", tallies->statements, threshold->statements);
    check_figure(findings, subject, "branches", tallies->branches, threshold->branches);
    check_figure(findings, subject, "functions", tallies->functions, threshold->functions);
    check_figure(findings, subject, "lines", tallies->lines, threshold->lines);
}

static void check_threshold(Findings *findings, GHashTable *measures, const LtrThreshold *threshold)
{
    g_autoptr(LtrTallies) sum = ltr_tallies_new();
    int64_t doubtful = 0;
    EACH (const char, path, threshold->files) {
        const LtrMeasure *measure = g_hash_table_lookup(measures, path);
        if (measure == NULL)
            continue;
        doubtful += measure->doubtful;
        if (measure->row != NULL)
            measure_add(sum, measure->row);
        if (threshold->per_file) {
            check(findings, (Subject){path, sum, doubtful}, threshold);
            wire_set(&sum, ltr_tallies_new());
            doubtful = 0;
        }
    }
    /* Jest fails a threshold that has no file. */
    if (!threshold->per_file || threshold->files->len == 0)
        check(findings, (Subject){threshold->name, sum, doubtful}, threshold);
}

void shortfalls_find(const LtrProject *project, GHashTable *loads, const GPtrArray *measures,
                     LtrCoverage *coverage)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (LtrMeasure, measure, measures)
        if (counted_by_runner(project, loads, measure->path))
            g_hash_table_insert(counted, (char *)measure->path, measure);
    Findings findings = {.sentences = coverage->shortfalls};
    EACH (const LtrThreshold, threshold, project->coverage->thresholds)
        check_threshold(&findings, counted, threshold);
    coverage->too_close |=
        project->coverage->counts_otherwise || (findings.may_miss && !findings.surely_misses);
}
