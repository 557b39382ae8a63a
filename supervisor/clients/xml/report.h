/* Reads the reports of other test runners. Nothing but the file itself is ever opened. */
#pragma once

#include "common/wire/wire.h"

#include <libxml/tree.h>

/* Fails unless the file is well-formed JUnit XML or TRX, without a document type. */
LtrXmlReport *report_read(const char *path, GError **error);

/* Each takes the top element of its format. */
void junit_read(xmlNode *top, LtrXmlReport *report);
void trx_read(xmlNode *top, LtrXmlReport *report);

bool report_has_failure(const LtrXmlReport *report);
