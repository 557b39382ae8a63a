/* The items of source files, which take most of the time that coverage does. They are kept in
 * memory and in the store, and those that are missing can be made on other threads. */
#pragma once

#include "common/store/ledger.h"

typedef struct LtrParses LtrParses;

LtrParses *parses_new(void);
void parses_free(LtrParses *parses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrParses, parses_free)

/* The borrowed LtrItem array of this text, with the probes of `module`, which may be none. NULL if
 * it cannot be parsed, or has not been yet: then it is missing. */
GArray *parses_items(LtrParses *parses, LtrLedger *ledger, const char *path, GBytes *text,
                     LtrDigest module);

/* After parses_items: those of the module's transformed code, if the runner counts that. */
GArray *parses_output(const LtrParses *parses, const char *path, LtrDigest module);

bool parses_are_missing(const LtrParses *parses);

/* Makes those that are missing, on all CPUs. Any thread may call it, while no other uses `parses`.
 */
void parses_make_missing(LtrParses *parses);
