/* trx.c: TRX, which `dotnet test --logger trx` writes. */
#include "supervisor/clients/xml/element.h"
#include "supervisor/clients/xml/report.h"

#include <string.h>

static LtrTestStatus status_of(const xmlNode *element)
{
    static const char *const PASSED[] = {"Passed", "Completed", "Warning", NULL};
    static const char *const NOT_RUN[] = {"NotExecuted", "Inconclusive", "Pending", NULL};
    g_autofree char *outcome = element_attribute(element, "outcome");
    if (outcome != NULL && g_strv_contains(PASSED, outcome))
        return LTR_TEST_STATUS_PASSED;
    return outcome != NULL && g_strv_contains(NOT_RUN, outcome) ? LTR_TEST_STATUS_SKIPPED
                                                                : LTR_TEST_STATUS_FAILED;
}

/* It is written as 00:00:01.5. */
static double duration_ms(const xmlNode *result)
{
    g_autofree char *text = element_attribute(result, "duration");
    g_auto(GStrv) parts = g_strsplit(text != NULL ? text : "", ":", 3);
    double seconds = 0;
    for (char **part = parts; *part != NULL; part++)
        seconds = seconds * 60 + g_ascii_strtod(*part, NULL);
    return seconds >= 0 && seconds < G_MAXINT32 ? seconds * 1000 : 0;
}

/* By the id of a test. */
static GHashTable *read_classes(xmlNode *top)
{
    GHashTable *classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (xmlNode *test = element_child(element_child(top, "TestDefinitions"), "UnitTest");
         test != NULL; test = element_next(test)) {
        char *id = element_attribute(test, "id");
        if (id != NULL)
            g_hash_table_insert(classes, id,
                                element_attribute(element_child(test, "TestMethod"), "className"));
    }
    return classes;
}

static LtrXmlCase *read_result(xmlNode *result, GHashTable *classes)
{
    LtrXmlCase *test = ltr_xml_case_new();
    g_autofree char *id = element_attribute(result, "testId");
    g_autofree char *name = element_attribute(result, "testName");
    test->class_name = g_strdup(g_hash_table_lookup(classes, id != NULL ? id : ""));
    g_autofree char *prefix = g_strconcat(test->class_name ? test->class_name : "", ".", NULL);
    const char *whole = name != NULL ? name : "";
    test->name = g_strdup(whole + (g_str_has_prefix(whole, prefix) ? strlen(prefix) : 0));
    test->status = status_of(result);
    test->duration_ms = duration_ms(result);
    xmlNode *output = element_child(result, "Output");
    xmlNode *failure = element_child(output, "ErrorInfo");
    g_autofree char *message = element_text(element_child(failure, "Message"));
    g_autofree char *stack = element_text(element_child(failure, "StackTrace"));
    test->message = message != NULL ? g_strjoin("\n", message, stack, NULL) : NULL;
    element_add_output(element_child(output, "StdOut"), LTR_OUTPUT_LEVEL_STDOUT, test);
    element_add_output(element_child(output, "StdErr"), LTR_OUTPUT_LEVEL_STDERR, test);
    return test;
}

void trx_read(xmlNode *top, LtrXmlReport *report)
{
    g_autoptr(GHashTable) classes = read_classes(top);
    for (xmlNode *result = xmlFirstElementChild(element_child(top, "Results")); result != NULL;
         result = xmlNextElementSibling(result))
        g_ptr_array_add(report->cases, read_result(result, classes));
    xmlNode *summary = element_child(top, "ResultSummary");
    if (summary == NULL || status_of(summary) != LTR_TEST_STATUS_FAILED ||
        report_has_failure(report))
        return;
    char *text = element_text(element_child(summary, "RunInfos"));
    g_ptr_array_add(report->errors, text != NULL ? text : g_strdup("The test run failed."));
}
