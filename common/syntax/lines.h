/* Positions in a text, counted as V8 and source maps count them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Lines count from 1; columns from 0, in UTF-16 units. */
typedef struct {
    int32_t line;
    int32_t column;
} LtrPosition;

typedef struct LtrLines LtrLines;

/* Borrows the text. */
LtrLines *lines_new(const char *text, size_t size);
void lines_free(LtrLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrLines, lines_free)

/* Within one line, it costs the distance from the offset that was asked for last. */
LtrPosition lines_position(LtrLines *lines, uint32_t offset);

/* The bytes of the line break that starts at `at`, or 0. */
size_t line_break_size(const char *at, const char *end);

/* Each line, without its break. A last break starts no further line. */
GStrv lines_split(const char *text);

bool line_break_between(const char *text, uint32_t start, uint32_t end);
int32_t columns_between(const char *text, uint32_t start, uint32_t end);

static inline bool position_before(LtrPosition a, LtrPosition b)
{
    return a.line != b.line ? a.line < b.line : a.column < b.column;
}

/* These take arrays whose items start with a position. The sort keeps equals in their order. */
void positions_sort(GArray *items);
guint positions_before(const GArray *sorted, LtrPosition limit);
