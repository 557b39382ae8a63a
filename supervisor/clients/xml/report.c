#include "supervisor/clients/xml/report.h"

#include "common/error.h"
#include "supervisor/clients/xml/element.h"

#include <libxml/parser.h>

enum { SIZE_LIMIT_MB = 100 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

/* Entities are declared only in a document type, so the parser stops before it reads one. */
static void stop_at_doctype(void *context, const xmlChar *name, const xmlChar *id,
                            const xmlChar *url)
{
    xmlParserCtxt *parser = context;
    *(bool *)parser->_private = true;
    xmlStopParser(parser);
}

static xmlDoc *parse(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file == NULL)
        return NULL;
    size_t size = g_mapped_file_get_length(file);
    if (size == 0 || size > (size_t)SIZE_LIMIT_MB << 20) {
        error_set(error, LTR_ERROR_FAILED, "%s is empty, or over %d MB", path, SIZE_LIMIT_MB);
        return NULL;
    }
    bool has_doctype = false;
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    parser->_private = &has_doctype;
    parser->sax->internalSubset = stop_at_doctype;
    g_autoptr(xmlDoc) document =
        xmlCtxtReadMemory(parser, g_mapped_file_get_contents(file), (int)size, NULL, NULL,
                          XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlError *fault = xmlCtxtGetLastError(parser);
    if (has_doctype)
        error_set(error, LTR_ERROR_FAILED, "%s has a DOCTYPE, which no report may", path);
    else if (document == NULL)
        error_set(error, LTR_ERROR_FAILED, "%s:%d is not well-formed XML: %s", path,
                  fault != NULL ? fault->line : 1, fault != NULL ? fault->message : "");
    return has_doctype ? NULL : g_steal_pointer(&document);
}

LtrXmlReport *report_read(const char *path, GError **error)
{
    g_autoptr(xmlDoc) document = parse(path, error);
    if (document == NULL)
        return NULL;
    xmlNode *top = xmlDocGetRootElement(document);
    bool is_junit = element_is(top, "testsuites") || element_is(top, "testsuite");
    if (!is_junit && !element_is(top, "TestRun")) {
        error_set(error, LTR_ERROR_FAILED, "%s is neither JUnit XML nor TRX", path);
        return NULL;
    }
    LtrXmlReport *report = ltr_xml_report_new();
    (is_junit ? junit_read : trx_read)(top, report);
    return report;
}

bool report_has_failure(const LtrXmlReport *report)
{
    EACH (const LtrXmlCase, test, report->cases)
        if (test->status == LTR_TEST_STATUS_FAILED)
            return true;
    return report->errors->len > 0;
}
