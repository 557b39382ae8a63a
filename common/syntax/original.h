/* The words of a module's original source, which tell the user's names from a transformer's. It
 * needs no parse, so it serves any language that compiles to JavaScript. */
#pragma once

#include "common/syntax/lines.h"

typedef struct LtrOriginal LtrOriginal;

/* Borrows the text. */
LtrOriginal *original_new(const char *text);
void original_free(LtrOriginal *original);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrOriginal, original_free)

bool original_has_word(const LtrOriginal *original, const char *word);

/* The word that starts there, unless it follows a dot as a property does. Else NULL. */
const char *original_name_at(const LtrOriginal *original, LtrPosition position);

/* What an import gives this other name to: an export, "default" or "*". Else NULL. */
const char *original_imported_as(const LtrOriginal *original, const char *name);
