#include "supervisor/explain/dependence.h"

#include "common/paths.h"
#include "common/store/fresh.h"
#include "common/store/tree.h"
#include "common/syntax/shape.h"
#include "supervisor/plan/reasons.h"

enum { MOST_TESTS_NAMED = 5 };

static LtrQuery *find_use(LtrLedger *ledger, const LtrResult *result, const char *path, LtrUse *use)
{
    for (size_t offset = 0; uses_next(result->uses, &offset, use);) {
        LtrQuery *query = ledger_find_query(ledger, use->question);
        if (query != NULL && !digest_is_none(use->module) &&
            g_strcmp0(query->history->path, path) == 0)
            return query;
    }
    return NULL;
}

bool dependence_outlived_edit(LtrLedger *ledger, const LtrResult *result, const char *path)
{
    LtrUse use;
    LtrQuery *query = find_use(ledger, result, path, &use);
    const LtrAnswer *answer = query != NULL ? fresh_answer(ledger, query) : NULL;
    return answer != NULL && !digest_equal(answer->module, use.module);
}

/* The innermost function around the line, or NULL. Line 0 names none: generated code has it. */
static const LtrRegion *function_at(const LtrShape *shape, int64_t line)
{
    const LtrRegion *found = NULL;
    for (guint i = 1; line > 0 && shape != NULL && i < shape->regions->len; i++) {
        const LtrRegion *region = shape->regions->pdata[i];
        if (region->line <= line && line <= region->end_line &&
            (found == NULL || region->end_line - region->line < found->end_line - found->line))
            found = region;
    }
    return found;
}

/* The first function that these probes entered, of those that count. */
static const LtrRegion *entered(const LtrShape *shape, GBytes *probes, const LtrRegion *only)
{
    for (guint i = 1; i < shape->regions->len; i++) {
        const LtrRegion *region = shape->regions->pdata[i];
        bool counts = only != NULL ? digest_equal(region->key, only->key) : region->line > 0;
        if (counts && shape_probe_is_set(probes, region->entry_probe))
            return region;
    }
    return NULL;
}

static void add_tests(LtrLedger *ledger, const LtrResult *result, LtrDigest module,
                      const LtrRegion *only, LtrPlannedFile *file)
{
    const LtrShape *shape = ledger_shape(ledger, module);
    const GPtrArray *tests = result->file->tests;
    g_autoptr(LtrResultHits) all =
        store_get(ledger->store, LTR_TABLE_HITS, store_serial_key(result->serial));
    EACH (const LtrTestHits, of_test, all != NULL && shape != NULL ? all->tests : NULL) {
        if (of_test->test < 0 || of_test->test >= tests->len)
            continue;
        const LtrTestResult *test = tests->pdata[of_test->test];
        EACH (const LtrHits, hits, of_test->hits) {
            const LtrRegion *region =
                digest_equal(hits->module, module) ? entered(shape, hits->probes, only) : NULL;
            if (region == NULL ||
                g_ptr_array_find_with_equal_func(file->tests, test->id, g_str_equal, NULL))
                continue;
            g_ptr_array_add(file->tests, g_strdup(test->id));
            g_autofree char *name = reason_name_test(result->file->path, test);
            g_autofree char *function = reason_name_function(shape->path, region);
            if (file->tests->len <= MOST_TESTS_NAMED)
                g_ptr_array_add(file->reasons, g_strdup_printf("%s: ran %s", name, function));
        }
    }
    if (file->tests->len > MOST_TESTS_NAMED)
        g_ptr_array_add(file->reasons, g_strdup_printf("and %u more of its tests ran such code",
                                                       file->tests->len - MOST_TESTS_NAMED));
}

static char *describe_loading(LtrChains *chains, const LtrResult *result, const char *path)
{
    g_autoptr(GPtrArray) between = chains_find(chains, result, path);
    if (between == NULL)
        return g_strdup_printf("it loads %s", path);
    GString *sentence = g_string_new("it imports ");
    EACH (const char, step, between)
        g_string_append_printf(sentence, "%s, which imports ", step);
    return g_string_free(g_string_append(sentence, path), FALSE);
}

LtrPlannedFile *dependence_on(LtrLedger *ledger, LtrChains *chains, const LtrResult *result,
                              const char *path, int64_t line)
{
    g_autoptr(LtrPlannedFile) file =
        wire_copy(LTR_PLANNED_FILE(.path = result->file->path, .project = result->file->project));
    LtrUse use;
    LtrQuery *query = find_use(ledger, result, path, &use);
    if (query == NULL) {
        g_ptr_array_add(
            file->reasons,
            result->opaque != NULL
                ? g_strdup_printf("it is opaque, so it may read %s", path)
                : g_strdup_printf("it reads %s, or its config or a transform does", path));
        return g_steal_pointer(&file);
    }
    const LtrAnswer *now = fresh_answer(ledger, query);
    const LtrRegion *only =
        function_at(ledger_shape(ledger, now != NULL ? now->module : use.module), line);
    const LtrShape *used = ledger_shape(ledger, use.module);
    g_autoptr(GBytes) probes = use_probes(&use);
    if (only != NULL && used != NULL && probes != NULL && entered(used, probes, only) == NULL)
        return NULL;
    g_ptr_array_add(file->reasons, describe_loading(chains, result, path));
    add_tests(ledger, result, use.module, only, file);
    return g_steal_pointer(&file);
}

LtrPlannedFile *dependence_on_line(LtrLedger *ledger, const LtrResult *result, const char *path,
                                   int64_t line)
{
    LtrUse use;
    LtrQuery *query = find_use(ledger, result, path, &use);
    if (query == NULL)
        return NULL;
    const LtrAnswer *now = fresh_answer(ledger, query);
    const LtrShape *shape = ledger_shape(ledger, now != NULL ? now->module : use.module);
    const LtrShape *used = ledger_shape(ledger, use.module);
    g_autoptr(GBytes) probes = use_probes(&use);
    g_autoptr(LtrPlannedFile) file = wire_copy(LTR_PLANNED_FILE(.path = result->file->path));
    if (used == NULL || probes == NULL || function_at(shape, line) == NULL)
        return g_steal_pointer(&file);
    /* Inner functions come last. On its first or last line, one may share that with outer code. */
    bool ran = false;
    for (guint i = shape->regions->len; i-- > 1;) {
        const LtrRegion *region = shape->regions->pdata[i];
        if (line < region->line || line > region->end_line)
            continue;
        ran |= entered(used, probes, region) != NULL;
        add_tests(ledger, result, use.module, region, file);
        if (region->line < line && line < region->end_line)
            break;
    }
    return ran ? g_steal_pointer(&file) : NULL;
}

void dependence_list_untraced(const LtrResult *result, GPtrArray *sentences)
{
    const char *path = result->file->path;
    g_autofree char *within =
        result->within != NULL ? g_strdelimit(g_strdup(result->within), "\n", ' ') : NULL;
    if (within != NULL)
        g_ptr_array_add(
            sentences,
            g_strdup_printf("%s is opaque (%s), so any change in these files reruns it: %s", path,
                            result->opaque, within));
    else if (result->opaque != NULL)
        g_ptr_array_add(sentences, g_strdup_printf("%s is opaque (%s), so any change in the "
                                                   "workspace reruns it",
                                                   path, result->opaque));
    else if ((result->effects & (1 << LTR_EFFECT_CONNECT)) != 0)
        g_ptr_array_add(sentences,
                        g_strdup_printf("%s connects to another process, whose answers are no "
                                        "inputs; `ltrctl run` always reruns it",
                                        path));
}

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] != '\0' && a[length] == b[length])
        length++;
    return length;
}

char *dependence_suggest(const LtrLedger *ledger, const char *source)
{
    const char *nearest = NULL;
    EACH (const LtrTestFile, file, ledger->files)
        if (nearest == NULL || shared_length(file->path, source) > shared_length(nearest, source))
            nearest = file->path;
    g_autofree char *nearest_folder = g_path_get_dirname(nearest != NULL ? nearest : source);
    g_autofree char *folder = g_path_get_dirname(source);
    const char *name = path_name(source);
    int stem = (int)entry_stem_length(name);
    const char *infix =
        nearest != NULL && strstr(path_name(nearest), ".spec.") != NULL ? "spec" : "test";
    g_autofree char *test_name = g_strdup_printf("%.*s.%s%s", stem, name, infix, name + stem);

    g_autofree char *below = path_join(folder, "__tests__");
    bool kept_apart = shared_length(nearest_folder, folder) < strcspn(folder, "/");
    const char *place = kept_apart                                            ? nearest_folder
                        : g_str_equal(path_name(nearest_folder), "__tests__") ? below
                                                                              : folder;
    return path_join(place, test_name);
}
