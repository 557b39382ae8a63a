/* What parsing has found in a file, kept in the store for as long as its text and this program are
 * the same. */
#pragma once

#include "common/store/ledger.h"

/* The file's bytes. One that cannot be read is empty. */
GBytes *parsed_read(const char *absolute);

/* Never NULL, so a parser may take it. */
const char *parsed_text(GBytes *text, size_t *size);

/* A new reference. It has only what was kept for this very text, which may be nothing. */
LtrParsed *parsed_get(LtrLedger *ledger, const char *path, GBytes *text);

/* After a field was set. */
void parsed_keep(LtrLedger *ledger, const char *path, const LtrParsed *parsed);
