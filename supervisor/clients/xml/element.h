/* Looks at elements by their local names. Each function takes NULL for an element that is absent.
 */
#pragma once

#include "common/wire/wire.h"

#include <libxml/tree.h>

bool element_is(const xmlNode *element, const char *name);

/* The first child of this name, and the next sibling that has the same. */
xmlNode *element_child(xmlNode *element, const char *name);
xmlNode *element_next(xmlNode *element);

/* Copies, without space at their ends. NULL where there is no text. */
char *element_attribute(const xmlNode *element, const char *name);
char *element_text(const xmlNode *element);

/* 0 if it is absent. */
double element_number(const xmlNode *element, const char *attribute);

void element_add_output(const xmlNode *element, LtrOutputLevel level, LtrXmlCase *test);
