#include "supervisor/clients/xml/element.h"

#include <math.h>

bool element_is(const xmlNode *element, const char *name)
{
    return element != NULL && xmlStrEqual(element->name, (const xmlChar *)name);
}

static xmlNode *first_named(xmlNode *element, const char *name)
{
    while (element != NULL && !element_is(element, name))
        element = xmlNextElementSibling(element);
    return element;
}

xmlNode *element_child(xmlNode *element, const char *name)
{
    return first_named(xmlFirstElementChild(element), name);
}

xmlNode *element_next(xmlNode *element)
{
    return first_named(xmlNextElementSibling(element), (const char *)element->name);
}

static char *take_text(xmlChar *text)
{
    g_autofree char *copy = text != NULL ? g_strstrip(g_strdup((const char *)text)) : NULL;
    xmlFree(text);
    return copy != NULL && *copy != '\0' ? g_steal_pointer(&copy) : NULL;
}

char *element_attribute(const xmlNode *element, const char *name)
{
    return take_text(xmlGetProp(element, (const xmlChar *)name));
}

char *element_text(const xmlNode *element)
{
    return take_text(xmlNodeGetContent(element));
}

double element_number(const xmlNode *element, const char *attribute)
{
    g_autofree char *text = element_attribute(element, attribute);
    double number = text != NULL ? g_ascii_strtod(text, NULL) : 0;
    return isfinite(number) ? CLAMP(number, 0, G_MAXINT32) : 0;
}

void element_add_output(const xmlNode *element, LtrOutputLevel level, LtrXmlCase *test)
{
    g_autofree char *text = element_text(element);
    if (text != NULL)
        g_ptr_array_add(test->output, wire_copy(LTR_OUTPUT(.level = level, .text = text)));
}
