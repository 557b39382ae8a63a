#include "common/coverage/measure.h"

#include "common/paths.h"
#include "common/store/fresh.h"
#include "common/syntax/component.h"
#include "common/syntax/shape.h"

static void measure_free(void *data)
{
    LtrMeasure *measure = data;
    g_ptr_array_unref(measure->bindings);
    wire_unref(measure->row);
    g_free(measure);
}

static void add_binding(LtrMeasure *measure, const LtrVersion *version, LtrDigest module,
                        GArray *items)
{
    g_ptr_array_add(measure->bindings,
                    g_memdup2(&(LtrBinding){version, module, items}, sizeof(LtrBinding)));
}

/* Of a file that no test loads, if the rules had it transformed. */
static LtrDigest unloaded_module(LtrLedger *ledger, const LtrCoverageRules *rules, const char *path)
{
    EACH (const LtrCoverageQuestion, asked, rules->questions) {
        LtrQuery *query =
            g_str_equal(asked->path, path) ? ledger_find_query(ledger, asked->id) : NULL;
        const LtrAnswer *answer = query != NULL ? fresh_answer(ledger, query) : NULL;
        const LtrShape *shape = answer != NULL ? ledger_shape(ledger, answer->module) : NULL;
        if (shape != NULL && shape->probe_count > 0)
            return answer->module;
    }
    return (LtrDigest){0};
}

/* Versions of a module whose outputs differ can be added up only by their source. */
static void prefer_output(LtrMeasure *measure, const LtrParses *parses)
{
    const GArray *last = NULL;
    EACH (const LtrBinding, binding, measure->bindings) {
        const GArray *output = parses_output(parses, measure->path, binding->module);
        if (output == NULL || (last != NULL && output->len != last->len))
            return;
        last = output;
    }
    EACH (LtrBinding, binding, measure->bindings)
        binding->items = parses_output(parses, measure->path, binding->module);
}

/* Runners differ on components, on enums and on which comments that ignore code reach them. */
static bool is_doubtful(const char *path, const char *text)
{
    static const char *const marks[] = {"enum ", "8 ignore ", "istanbul ignore ",
                                        "coverage ignore "};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(text, marks[i]) != NULL)
            return true;
    return component_is_named(path);
}

static int64_t count_lines(const char *text)
{
    int64_t count = 1;
    for (const char *at = text; (at = strchr(at, '\n')) != NULL; at++)
        count++;
    return count;
}

static LtrMeasure *measure_new(LtrLedger *ledger, const char *root, LtrParses *parses,
                               const char *path, const LtrLoads *loads,
                               const LtrCoverageRules *rules)
{
    LtrMeasure *measure = g_new(LtrMeasure, 1);
    *measure = (LtrMeasure){.path = path,
                            .loads = loads,
                            .written_else_only = rules->written_else_only,
                            .bindings = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *absolute = path_absolute(root, path);
    char *bytes = NULL;
    gsize size = 0;
    if (!path_is_code(path) || !g_file_get_contents(absolute, &bytes, &size, NULL))
        return measure;
    g_autoptr(GBytes) text = g_bytes_new_take(bytes, size);
    LtrStore *store = ledger->store;
    if (loads == NULL || loads->versions->len == 0) {
        LtrDigest module = unloaded_module(ledger, rules, path);
        add_binding(measure, NULL, module, parses_items(parses, ledger, path, text, module));
    }
    EACH (const LtrVersion, version, loads != NULL ? loads->versions : NULL)
        if (version->shape->probe_count > 0 && store_has(store, LTR_TABLE_SOURCES, version->module))
            add_binding(measure, version, version->module,
                        parses_items(parses, ledger, path, text, version->module));
    prefer_output(measure, parses);
    if (measure->bindings->len == 0 || is_doubtful(path, bytes))
        measure->doubtful = count_lines(bytes);
    return measure;
}

bool measure_knows(const LtrMeasure *measure, guint item)
{
    if (!component_is_named(measure->path))
        return true;
    EACH (const LtrBinding, binding, measure->bindings)
        if (binding->version == NULL || g_array_index(binding->items, LtrItem, item).probe >= 0)
            return true;
    return false;
}

static bool is_covered(const LtrMeasure *measure, guint item)
{
    EACH (const LtrBinding, binding, measure->bindings) {
        if (binding->version == NULL)
            continue;
        const GByteArray *bitmap = binding->version->probes;
        g_autoptr(GBytes) probes = g_bytes_new_static(bitmap->data, bitmap->len);
        if (shape_probe_is_set(probes, g_array_index(binding->items, LtrItem, item).probe))
            return true;
    }
    return false;
}

static void count(LtrTally *tally, bool covered)
{
    tally->total++;
    tally->covered += covered;
}

static void add_function(LtrFileCoverage *row, const LtrItem *item, bool covered)
{
    LtrCoveredFunction *function = ltr_covered_function_new();
    function->name = g_strdup(item->label);
    function->line = item->start.line;
    function->covered = covered;
    g_ptr_array_add(row->detail->functions, function);
    count(row->functions, covered);
}

static void add_arm(LtrFileCoverage *row, const LtrItem *item, bool covered)
{
    GPtrArray *arms = row->detail->arms;
    const LtrCoveredArm *last = arms->len > 0 ? arms->pdata[arms->len - 1] : NULL;
    LtrCoveredArm *arm = ltr_covered_arm_new();
    arm->line = item->start.line;
    arm->column = item->start.column + 1;
    arm->covered = covered;
    arm->kind = g_strdup(item->label);
    arm->branch = item->branch;
    arm->branch_line = item->branch_line;
    arm->arm = last != NULL && last->branch == item->branch ? last->arm + 1 : 0;
    arm->implicit = item->implicit;
    g_ptr_array_add(arms, arm);
    count(row->branches, covered);
}

/* Statements come nearly in the order of their lines. */
static void add_statement(LtrFileCoverage *row, const LtrItem *item, bool covered)
{
    GPtrArray *lines = row->detail->lines;
    guint index = lines->len;
    while (index > 0 && ((LtrCoveredLine *)lines->pdata[index - 1])->line >= item->start.line)
        index--;
    LtrCoveredLine *line = index < lines->len ? lines->pdata[index] : NULL;
    if (line == NULL || line->line != item->start.line) {
        line = ltr_covered_line_new();
        line->line = item->start.line;
        g_ptr_array_insert(lines, (gint)index, line);
    }
    line->covered |= covered;
    count(row->statements, covered);
}

static LtrFileCoverage *new_row(const LtrMeasure *measure)
{
    static void (*const adders[])(LtrFileCoverage *, const LtrItem *, bool) = {
        [LTR_ITEM_STATEMENT] = add_statement,
        [LTR_ITEM_FUNCTION] = add_function,
        [LTR_ITEM_ARM] = add_arm,
    };
    LtrFileCoverage *row = ltr_file_coverage_new();
    row->path = g_strdup(measure->path);
    row->loaded = measure->loads != NULL;
    row->stale = row->loaded && measure->loads->stale;
    row->detail = ltr_file_detail_new();
    const GArray *items = ((const LtrBinding *)measure->bindings->pdata[0])->items;
    for (guint i = 0; i < items->len; i++) {
        const LtrItem *item = &g_array_index(items, LtrItem, i);
        if (item->kind != LTR_ITEM_TEXT && !(item->implicit && measure->written_else_only) &&
            measure_knows(measure, i))
            adders[item->kind](row, item, is_covered(measure, i));
    }
    EACH (const LtrCoveredLine, line, row->detail->lines) {
        count(row->lines, line->covered);
        if (!line->covered)
            g_array_append_val(row->missed_lines, line->line);
    }
    return row;
}

static bool is_parsed(const LtrMeasure *measure)
{
    /* They differ only if one parse ran out of time. */
    EACH (const LtrBinding, binding, measure->bindings)
        if (binding->items == NULL ||
            binding->items->len != ((const LtrBinding *)measure->bindings->pdata[0])->items->len)
            return false;
    return measure->bindings->len > 0;
}

GPtrArray *measure_files(LtrLedger *ledger, const char *root, LtrParses *parses, GHashTable *loads,
                         GHashTable *counted, const char *within)
{
    GPtrArray *measures = g_ptr_array_new_with_free_func(measure_free);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(counted), (GCompareFunc)g_strcmp0);
    for (const GList *link = paths; link != NULL; link = link->next) {
        const char *path = link->data;
        if (!path_is_within(within, path))
            continue;
        const LtrCoverageRules *rules = g_hash_table_lookup(counted, path);
        LtrMeasure *measure =
            measure_new(ledger, root, parses, path, g_hash_table_lookup(loads, path), rules);
        if (is_parsed(measure) && !parses_are_missing(parses))
            measure->row = new_row(measure);
        g_ptr_array_add(measures, measure);
    }
    return measures;
}

static void add_tally(LtrTally *sum, const LtrTally *tally)
{
    sum->covered += tally->covered;
    sum->total += tally->total;
}

void measure_add(LtrTallies *sum, const LtrFileCoverage *row)
{
    add_tally(sum->statements, row->statements);
    add_tally(sum->branches, row->branches);
    add_tally(sum->functions, row->functions);
    add_tally(sum->lines, row->lines);
}
