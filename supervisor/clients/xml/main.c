/* main.c: ltr-xml prints as XML the XmlElement in the file that is its standard input.
 * `ltr-xml FILE` reads a JUnit or TRX report, and prints its XmlReport as JSON. */
#include "common/error.h"
#include "supervisor/clients/xml/report.h"

#include <libxml/tree.h>
#include <unistd.h>

/* libxml2 escapes markup, but lets through the two non-characters that XML forbids. */
static xmlChar *allowed(const char *text)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(copy, "\xef\xbf\xbf", "\\uffff", 0);
    return (xmlChar *)g_string_free(copy, FALSE);
}

static xmlNode *node_of(const LtrXmlElement *element)
{
    xmlNode *node = xmlNewNode(NULL, (const xmlChar *)element->name);
    EACH (const LtrXmlAttribute, attribute, element->attributes) {
        g_autofree xmlChar *value = allowed(attribute->value);
        xmlNewProp(node, (const xmlChar *)attribute->name, value);
    }
    if (element->text != NULL) {
        g_autofree xmlChar *text = allowed(element->text);
        xmlAddChild(node, xmlNewText(text));
    }
    EACH (const LtrXmlElement, child, element->children)
        xmlAddChild(node, node_of(child));
    return node;
}

static LtrXmlElement *read_input(GError **error)
{
    g_autoptr(GMappedFile) input = g_mapped_file_new_from_fd(STDIN_FILENO, FALSE, error);
    if (input == NULL)
        return NULL;
    return wire_unpack(&ltr_xml_element_type, g_mapped_file_get_contents(input),
                       g_mapped_file_get_length(input), error);
}

static int print_report(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrXmlReport) report = report_read(path, &error);
    if (report == NULL) {
        (void)fprintf(stderr, "%s\n", error->message);
        return LTR_ERROR_FAILED;
    }
    g_autofree char *json = wire_to_json(report);
    return puts(json) < 0 ? LTR_ERROR_FAILED : 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return print_report(argv[1]);
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrXmlElement) top = read_input(&error);
    if (top == NULL) {
        g_printerr("ltr-xml: %s\n", error->message);
        return LTR_ERROR_INTERNAL;
    }
    xmlDoc *document = xmlNewDoc((const xmlChar *)"1.0");
    xmlDocSetRootElement(document, node_of(top));
    int written = xmlSaveFormatFileEnc("-", document, "UTF-8", 1);
    xmlFreeDoc(document);
    return written < 0 ? LTR_ERROR_FAILED : 0;
}
