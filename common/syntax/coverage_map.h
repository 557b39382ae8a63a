/* The statements, functions and branches of a file, counted as Istanbul counts them, and the probe
 * that stands for each. Safe on any thread.
 *
 * They are found in the original source, when a report asks for them. So code that a transformer
 * made up is never among them, and a save pays only for Source.items (see anchors.h). */
#pragma once

#include "common/syntax/lines.h"
#include "common/wire/wire.h"

/* A component's line of markup is a statement if it has code. Else it is text, which no figure
 * counts. Either reaches to the end of what is indented below it. */
typedef enum { LTR_ITEM_STATEMENT, LTR_ITEM_FUNCTION, LTR_ITEM_ARM, LTR_ITEM_TEXT } LtrItemKind;

typedef struct {
    LtrItemKind kind;
    LtrPosition start;
    LtrPosition end;
    int32_t probe; /* -1 when no code came of it, so that it is never covered. */
    bool markup;

    /* A function's name, which may be empty. For an arm, its branch's type in Istanbul's words:
     * if, cond-expr, binary-expr, switch or default-arg. NULL for a statement. */
    char *label;
    int32_t branch; /* The arms of one branch share this number and line, and come in order. */
    int32_t branch_line;
    bool implicit; /* An `else` that is not written. It has the range of its `if`. */
} LtrItem;

/* These return LtrItem. `text` is the original source, and `path` picks its
 * grammar. Ignore comments are honoured, and a part that cannot be parsed has no items. */

GArray *coverage_map_new(void);

/* For a file that no test loads: no item has a probe. */
GArray *coverage_map_of_file(const char *path, const char *text, size_t size);

/* `source` must have been made from this text. Fails if it has no probes, or is damaged. */
GArray *coverage_map_of_source(const LtrSource *source, const char *path, const char *text,
                               size_t size, GError **error);

/* Adds the probes that a run set in one version of a module to `into`, a bitmap as in Hits for the
 * version `after`, which grows to fit. Only regions whose body is the same in both are carried. */
void coverage_map_carry(const LtrShape *before, GBytes *probes, const LtrShape *after,
                        GByteArray *into);
