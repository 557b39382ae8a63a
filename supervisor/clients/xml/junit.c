/* junit.c: JUnit XML, in the dialects of the common runners. */
#include "supervisor/clients/xml/element.h"
#include "supervisor/clients/xml/report.h"

#include <string.h>

static bool is_failure(const xmlNode *element)
{
    return element_is(element, "failure") || element_is(element, "error");
}

/* The text most often repeats the message. */
static char *describe_failure(const xmlNode *failure)
{
    g_autofree char *message = element_attribute(failure, "message");
    g_autofree char *text = element_text(failure);
    if (message == NULL || text == NULL)
        return g_strdup(message != NULL ? message : text != NULL ? text : "");
    return strstr(text, message) != NULL ? g_steal_pointer(&text)
                                         : g_strconcat(message, "\n", text, NULL);
}

static LtrTestStatus status_of(xmlNode *element)
{
    static const char *const NOT_RUN[] = {"notrun", "disabled", "skipped", NULL};
    static const char *const FAILED[] = {"fail", "failed", "error", NULL};
    g_autofree char *status = element_attribute(element, "status");
    xmlNode *skipped = element_child(element, "skipped");
    g_autofree char *why = element_attribute(skipped, "message");
    if (status != NULL && g_strv_contains(FAILED, status))
        return LTR_TEST_STATUS_FAILED;
    if (g_strcmp0(why, "TODO") == 0)
        return LTR_TEST_STATUS_TODO;
    return skipped != NULL || (status != NULL && g_strv_contains(NOT_RUN, status))
               ? LTR_TEST_STATUS_SKIPPED
               : LTR_TEST_STATUS_PASSED;
}

static LtrXmlCase *read_case(xmlNode *element, const GPtrArray *suites)
{
    LtrXmlCase *test = ltr_xml_case_new();
    EACH (const char, suite, suites)
        g_ptr_array_add(test->suites, g_strdup(suite));
    char *name = element_attribute(element, "name");
    test->name = name != NULL ? name : g_strdup("");
    test->class_name = element_attribute(element, "classname");
    test->line = (int64_t)element_number(element, "line");
    test->duration_ms = element_number(element, "time") * 1000;
    test->status = status_of(element);
    for (xmlNode *child = xmlFirstElementChild(element); child != NULL;
         child = xmlNextElementSibling(child)) {
        if (is_failure(child) && test->message == NULL) {
            test->status = LTR_TEST_STATUS_FAILED;
            test->message = describe_failure(child);
        }
    }
    element_add_output(element_child(element, "system-out"), LTR_OUTPUT_LEVEL_STDOUT, test);
    element_add_output(element_child(element, "system-err"), LTR_OUTPUT_LEVEL_STDERR, test);
    return test;
}

/* libxml2 limits the depth. Returns whether the suite, or one in it, counts a failure. */
static bool read_suite(xmlNode *suite, GPtrArray *suites, LtrXmlReport *report)
{
    guint depth = suites->len;
    char *name = element_is(suite, "testsuite") ? element_attribute(suite, "name") : NULL;
    if (name != NULL)
        g_ptr_array_add(suites, name);
    bool counts_failure = element_number(suite, "failures") + element_number(suite, "errors") > 0;
    for (xmlNode *child = xmlFirstElementChild(suite); child != NULL;
         child = xmlNextElementSibling(child)) {
        if (element_is(child, "testcase"))
            g_ptr_array_add(report->cases, read_case(child, suites));
        else if (is_failure(child))
            g_ptr_array_add(report->errors, describe_failure(child));
        else if (element_is(child, "testsuite") || element_is(child, "testsuites"))
            counts_failure |= read_suite(child, suites, report);
    }
    g_ptr_array_set_size(suites, (gint)depth);
    return counts_failure;
}

void junit_read(xmlNode *top, LtrXmlReport *report)
{
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free);
    if (read_suite(top, suites, report) && !report_has_failure(report))
        g_ptr_array_add(report->errors, g_strdup("The report counts a failure, and names none."));
}
