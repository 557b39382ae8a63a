#include "supervisor/clients/ltrctl/verify/report.h"

#include "common/config/json_file.h"
#include "common/paths.h"
#include "supervisor/clients/ltrctl/verify/verdicts.h"

#include <string.h>

static const char *text_of(const json_object *object, const char *key)
{
    const char *text = json_member_string(object, key);
    return text != NULL ? text : "";
}

/* It borrows the items. */
static GPtrArray *items_of(const json_object *object, const char *key)
{
    GPtrArray *items = g_ptr_array_new();
    json_object *array = json_member(object, key, json_type_array);
    for (size_t i = 0; array != NULL && i < json_object_array_length(array); i++)
        g_ptr_array_add(items, json_object_array_get_idx(array, i));
    return items;
}

static LtrTestStatus status_of(const json_object *test)
{
    for (int status = 0; ltr_test_status_names[status] != NULL; status++) {
        if (g_str_equal(text_of(test, "status"), ltr_test_status_names[status]))
            return (LtrTestStatus)status;
    }
    return LTR_TEST_STATUS_SKIPPED; /* Jest says "pending" or "disabled". */
}

/* Only they can pass or fail without taking any time. */
static bool has_type_tests(const json_object *file)
{
    g_autoptr(GPtrArray) tests = items_of(file, "assertionResults");
    EACH (const json_object, test, tests)
        if ((status_of(test) == LTR_TEST_STATUS_PASSED ||
             status_of(test) == LTR_TEST_STATUS_FAILED) &&
            !json_object_object_get_ex(test, "duration", NULL))
            return true;
    return false;
}

/* Vitest 1 puts each test in a suite that stands for its file. Later ones do so with type tests. */
static bool is_root_suite(const LtrPlainRunner *runner, const json_object *file, json_object *suite)
{
    return runner->has_root_suite ||
           (has_type_tests(file) &&
            g_str_has_suffix(text_of(file, "name"), json_object_get_string(suite)));
}

/* We count a type error outside the test files against the first of them. */
static const json_object *bearer_of_type_errors(const LtrPlainRun *run, const GPtrArray *files)
{
    const json_object *first = NULL;
    if (strstr(run->output, "Unhandled Source Error") == NULL)
        return NULL;
    EACH (const json_object, file, files)
        if (has_type_tests(file) &&
            (first == NULL || strcmp(text_of(file, "name"), text_of(first, "name")) < 0))
            first = file;
    return first;
}

/* As in a stored title, a NUL becomes U+FFFD. */
static char *title_of(json_object *text)
{
    return json_object_is_type(text, json_type_string)
               ? g_utf8_make_valid(json_object_get_string(text), json_object_get_string_len(text))
               : g_strdup(text != NULL ? json_object_get_string(text) : "");
}

/* True if one of them failed. */
static bool add_tests(const LtrPlainRunner *runner, GHashTable *verdicts, const char *path,
                      const json_object *file)
{
    bool failed = false;
    g_autoptr(GPtrArray) tests = items_of(file, "assertionResults");
    EACH (const json_object, test, tests) {
        g_autoptr(GPtrArray) suites = items_of(test, "ancestorTitles");
        g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
        if (suites->len > 0 && is_root_suite(runner, file, suites->pdata[0]))
            g_ptr_array_remove_index(suites, 0);
        EACH (json_object, suite, suites)
            g_ptr_array_add(titles, title_of(suite));
        g_ptr_array_add(titles, title_of(json_object_object_get(test, "title")));
        verdicts_add_test(verdicts, path, titles, status_of(test));
        failed |= status_of(test) == LTR_TEST_STATUS_FAILED;
    }
    return failed;
}

/* The ends of the paths that the output blames, each after a slash. */
static GPtrArray *blamed_files(const LtrPlainRun *run)
{
    GPtrArray *endings = g_ptr_array_new_with_free_func(g_free);
    if (run->runner->blame == NULL)
        return endings;
    g_autoptr(GRegex) regex =
        g_regex_new(run->runner->blame, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, run->output, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(endings, g_match_info_expand_references(match, "/\\1", NULL));
    return endings;
}

static bool is_blamed(const GPtrArray *endings, const char *file)
{
    EACH (const char, ending, endings) {
        if (g_str_has_suffix(file, ending))
            return true;
    }
    return false;
}

bool plain_report_read(const LtrPlainRun *run, GHashTable *verdicts, bool *explained,
                       GError **error)
{
    g_autoptr(LtrJsonFile) report =
        json_file_read(run->report, "its report", LTR_JSON_STRICT, error);
    if (report == NULL)
        return false;
    g_autoptr(GPtrArray) blamed = blamed_files(run);
    g_autoptr(GPtrArray) files = items_of(report->top, "testResults");
    const json_object *bearer = bearer_of_type_errors(run, files);
    *explained = files->len == 0 || blamed->len > 0 || bearer != NULL;
    const char *excuse = run->runner->excuse;
    EACH (const json_object, file, files) {
        g_autofree char *path = path_relative(run->root, text_of(file, "name"));
        bool failed = g_str_equal(text_of(file, "status"), "failed");
        bool excused = excuse != NULL && g_str_has_prefix(text_of(file, "message"), excuse);
        bool tests_failed = add_tests(run->runner, verdicts, path, file);
        verdicts_add_file(verdicts, path,
                          tests_failed || file == bearer || (failed && !excused) ||
                              is_blamed(blamed, text_of(file, "name")));
        *explained |= failed;
    }
    return true;
}
