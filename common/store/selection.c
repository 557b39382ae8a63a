#include "common/store/selection.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/store/fresh.h"
#include "common/store/part.h"
#include "common/store/usage.h"
#include "common/store/view.h"
#include "common/syntax/outline.h"
#include "common/test_id.h"

#include <string.h>

/* Test files, or some tests of one. */
typedef struct {
    char *path;
    char *id;
    int64_t first_line; /* Or 0. */
    int64_t last_line;
} Target;

struct LtrSelection {
    LtrLedger *ledger;
    LtrUsage *usage;
    LtrScope *scope;
    GRegex *name;
    GPtrArray *targets;
    GPtrArray *sources;
    int64_t source_line;
};

static void target_free(void *data)
{
    Target *target = data;
    g_free(target->path);
    g_free(target->id);
    g_free(target);
}

void selection_free(LtrSelection *selection)
{
    usage_free(selection->usage);
    wire_unref(selection->scope);
    g_clear_pointer(&selection->name, g_regex_unref);
    g_ptr_array_unref(selection->targets);
    g_ptr_array_unref(selection->sources);
    g_free(selection);
}

static bool holds_tests(const LtrLedger *ledger, const char *path)
{
    EACH (const LtrTestFile, file, ledger->files)
        if (g_str_equal(path, file->path) || path_is_within(path, file->path))
            return true;
    return false;
}

bool selection_uses(const LtrSelection *selection, const LtrResult *result, const char *path)
{
    return usage_has(selection->usage, result, path);
}

bool selection_reads_anything(const LtrResult *result)
{
    return result->opaque != NULL && result->within == NULL;
}

static bool was_ever_used(const LtrSelection *selection, const char *path)
{
    LtrLedger *ledger = selection->ledger;
    const LtrResult *result = NULL;
    EACH (const LtrTestFile, file, ledger->files)
        for (guint i = 0; (result = ledger_result(ledger, file, i)) != NULL; i++)
            if (!selection_reads_anything(result) && selection_uses(selection, result, path))
                return true;
    return false;
}

static char *typed_path(const char *root, const char *cwd, const char *typed)
{
    g_autofree char *absolute = g_canonicalize_filename(typed, cwd);
    g_autofree char *real = path_real(absolute);
    return path_relative(root, real);
}

static bool find_lines(const char *root, Target *target, int64_t line, GError **error)
{
    g_autofree char *absolute = path_absolute(root, target->path);
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(absolute, &text, &size, NULL))
        return error_set(error, LTR_ERROR_USAGE, "cannot read %s", target->path);
    g_autoptr(LtrOutline) outline = outline_parse(target->path, text, size);
    const LtrOutlineNode *node = outline_at(outline, line);
    if (node == NULL)
        return error_set(error, LTR_ERROR_USAGE,
                         "there is no test or suite around line %" G_GINT64_FORMAT " of %s", line,
                         target->path);
    target->first_line = node->line;
    target->last_line = node->end_line;
    return true;
}

/* Cuts ":LINE" off, unless a file is really named so. */
static int64_t take_line(const char *cwd, char *typed)
{
    g_autofree char *absolute = g_canonicalize_filename(typed, cwd);
    char *colon = strrchr(typed, ':');
    gint64 line = 0;
    if (colon != NULL && !g_file_test(absolute, G_FILE_TEST_EXISTS) &&
        g_ascii_string_to_signed(colon + 1, 10, 1, G_MAXINT32, &line, NULL))
        *colon = '\0';
    return line;
}

char *selection_place(const char *root, const char *cwd, const char *typed, int64_t *line)
{
    const char *folder = g_path_is_absolute(cwd) ? cwd : root;
    g_autofree char *spelled = g_strdup(typed);
    *line = take_line(folder, spelled);
    return typed_path(root, folder, spelled);
}

/* A source with tests in it stands for the tests that import it too. */
static bool holds_source(const char *root, const char *path)
{
    g_autofree char *absolute = path_absolute(root, path);
    g_autofree char *text = NULL;
    return g_file_get_contents(absolute, &text, NULL, NULL) && strstr(text, "import.meta.vitest");
}

static bool add_target(LtrSelection *selection, const char *root, const char *typed, GError **error)
{
    LtrLedger *ledger = selection->ledger;
    g_autofree char *id_path = test_id_path(typed);
    bool is_id = id_path != NULL && holds_tests(ledger, id_path);
    int64_t line = 0;
    g_autofree char *path =
        is_id ? g_strdup(id_path) : selection_place(root, selection->scope->cwd, typed, &line);

    if (holds_tests(ledger, path)) {
        Target *target = g_new(Target, 1);
        *target = (Target){.path = g_strdup(path), .id = is_id ? g_strdup(typed) : NULL};
        g_ptr_array_add(selection->targets, target);
        if (is_id || !holds_source(root, path))
            return line == 0 || find_lines(root, target, line, error);
        if (line > 0 && find_lines(root, target, line, NULL))
            return true;
        if (line > 0)
            g_ptr_array_remove(selection->targets, target);
    }
    g_autofree char *absolute = path_absolute(root, path);
    if (!g_file_test(absolute, G_FILE_TEST_EXISTS) && !was_ever_used(selection, path))
        return error_set(error, LTR_ERROR_USAGE, "%s is no file, folder or test of this workspace",
                         typed);
    selection->source_line = line;
    g_ptr_array_add(selection->sources, g_steal_pointer(&path));
    return true;
}

LtrSelection *selection_new(LtrLedger *ledger, const char *root, const LtrScope *scope,
                            GError **error)
{
    g_autoptr(LtrSelection) selection = g_new(LtrSelection, 1);
    *selection = (LtrSelection){
        .ledger = ledger,
        .usage = usage_new(ledger),
        .scope = wire_copy(scope),
        .targets = g_ptr_array_new_with_free_func(target_free),
        .sources = g_ptr_array_new_with_free_func(g_free),
    };
    if (!g_path_is_absolute(selection->scope->cwd))
        wire_set_string(&selection->scope->cwd, root);
    if (!part_check(ledger, scope->project, error))
        return NULL;
    g_autoptr(GError) bad_pattern = NULL;
    if (scope->name != NULL &&
        (selection->name = g_regex_new(scope->name, G_REGEX_CASELESS, 0, &bad_pattern)) == NULL) {
        error_set(error, LTR_ERROR_USAGE, "-t takes a regular expression: %s",
                  bad_pattern->message);
        return NULL;
    }
    EACH (const char, typed, scope->targets)
        if (!add_target(selection, root, typed, error))
            return NULL;
    return g_steal_pointer(&selection);
}

const GPtrArray *selection_sources(const LtrSelection *selection)
{
    return selection->sources;
}

int64_t selection_source_line(const LtrSelection *selection)
{
    return selection->source_line;
}

static bool target_has_file(const Target *target, const char *path)
{
    return g_str_equal(target->path, path) || path_is_within(target->path, path);
}

static LtrSelected select_by_path(const LtrSelection *selection, LtrTestFile *file)
{
    if (selection->scope->targets->len == 0)
        return LTR_SELECTED_DEPENDENT;
    EACH (const Target, target, selection->targets)
        if (target_has_file(target, file->path))
            return LTR_SELECTED_NAMED;
    const LtrVerdict *verdict = fresh_verdict(selection->ledger, file);
    EACH (const char, source, selection->sources)
        if (verdict->result != NULL && selection_uses(selection, verdict->result, source))
            return LTR_SELECTED_DEPENDENT;
    return selection->sources->len > 0 && verdict->freshness != LTR_FRESH ? LTR_SELECTED_MAYBE
                                                                          : LTR_SELECTED_NOT;
}

LtrSelected selection_of_file(const LtrSelection *selection, LtrTestFile *file)
{
    const LtrScope *scope = selection->scope;
    if (!part_has_file(scope->project, file))
        return LTR_SELECTED_NOT;
    const LtrResult *result = fresh_verdict(selection->ledger, file)->result;
    if (scope->failed && (result == NULL || !view_is_red(result->file)))
        return LTR_SELECTED_NOT;
    return select_by_path(selection, file);
}

static bool takes_whole_file(const LtrSelection *selection, const char *path)
{
    bool named = false;
    EACH (const Target, target, selection->targets) {
        if (!target_has_file(target, path))
            continue;
        if (target->id == NULL && target->first_line == 0)
            return true;
        named = true;
    }
    return !named;
}

bool selection_filters(const LtrSelection *selection, const char *path)
{
    return selection->name != NULL || !takes_whole_file(selection, path);
}

static bool target_has_test(const Target *target, const LtrTestResult *test)
{
    if (target->id == NULL)
        return test->line >= target->first_line && test->line <= target->last_line;
    for (guint depth = 1; depth < test->titles->len; depth++) {
        g_autofree char *suite = test_id_of_suite(target->path, test->titles, depth);
        if (g_str_equal(suite, target->id))
            return true;
    }
    return g_strcmp0(test->id, target->id) == 0;
}

static bool name_matches(const GRegex *pattern, const GPtrArray *titles, const char *separator)
{
    g_autoptr(GString) name = g_string_new("");
    for (guint i = 0; i < titles->len; i++)
        g_string_append_printf(name, "%s%s", i > 0 ? separator : "", (char *)titles->pdata[i]);
    g_autofree char *valid = g_utf8_make_valid(name->str, -1);
    return g_regex_match(pattern, valid, 0, NULL);
}

bool selection_has_test(const LtrSelection *selection, const char *path, const LtrTestResult *test)
{
    /* Jest joins titles with a space, and Vitest shows them with " > ". */
    if (selection->name != NULL && !name_matches(selection->name, test->titles, " ") &&
        !name_matches(selection->name, test->titles, " > "))
        return false;
    EACH (const Target, target, selection->targets)
        if (g_str_equal(target->path, path) && target_has_test(target, test))
            return true;
    return takes_whole_file(selection, path);
}

LtrResults *selection_results(LtrLedger *ledger, const char *root, const LtrScope *scope,
                              GError **error)
{
    g_autoptr(LtrSelection) selection = selection_new(ledger, root, scope, error);
    if (selection == NULL)
        return NULL;
    g_autoptr(LtrResults) results = ltr_results_new();
    bool left_out_all = false;
    EACH (LtrTestFile, file, ledger->files) {
        bool named = scope->targets->len > 0 || scope->project != NULL;
        if (selection_of_file(selection, file) < LTR_SELECTED_DEPENDENT ||
            (!named && view_is_aside(ledger, file)))
            continue;
        g_autoptr(LtrFileResult) shown = view_file(ledger, file);
        g_autoptr(GPtrArray) tests = g_ptr_array_new();
        EACH (LtrTestResult, test, shown->tests)
            if ((!scope->failed || test->status == LTR_TEST_STATUS_FAILED) &&
                selection_has_test(selection, file->path, test))
                g_ptr_array_add(tests, test);
        if (tests->len == 0 && shown->tests->len > 0 && selection_filters(selection, file->path))
            left_out_all = true;
        else
            g_ptr_array_add(results->files, view_with_tests(shown, tests));
    }
    EACH (const LtrProject, project, scope->targets->len == 0 ? ledger->workspace->projects : NULL)
        if (scope->project == NULL || g_str_equal(scope->project, project->name))
            view_project_failure(ledger, project, results->problems);
    if (left_out_all && results->files->len == 0 && !scope->failed) {
        error_set(error, LTR_ERROR_USAGE, "no stored test matches; `ltrctl list` shows the tests");
        return NULL;
    }
    return g_steal_pointer(&results);
}
