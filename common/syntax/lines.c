#include "common/syntax/lines.h"

#include <string.h>

struct LtrLines {
    const char *text;
    GArray *starts; /* Of uint32_t; one for each line, then UINT32_MAX. */
    uint32_t last_offset;
    LtrPosition last;
};

size_t line_break_size(const char *at, const char *end)
{
    if (*at == '\n')
        return 1;
    if (*at == '\r')
        return end - at > 1 && at[1] == '\n' ? 2 : 1;
    bool separator = *at == '\xE2' && end - at > 2 &&
                     (memcmp(at, "\u2028", 3) == 0 || memcmp(at, "\u2029", 3) == 0);
    return separator ? 3 : 0;
}

GStrv lines_split(const char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    for (const char *end = text + strlen(text); text < end;) {
        const char *at = text;
        while (at < end && line_break_size(at, end) == 0)
            at++;
        g_ptr_array_add(lines, g_strndup(text, (gsize)(at - text)));
        text = at + line_break_size(at, end);
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

bool line_break_between(const char *text, uint32_t start, uint32_t end)
{
    for (uint32_t offset = start; offset < end; offset++)
        if (line_break_size(text + offset, text + end) > 0)
            return true;
    return false;
}

static void add_start(LtrLines *lines, uint32_t offset)
{
    g_array_append_val(lines->starts, offset);
}

LtrLines *lines_new(const char *text, size_t size)
{
    LtrLines *lines = g_new(LtrLines, 1);
    *lines = (LtrLines){text, g_array_new(FALSE, FALSE, sizeof(uint32_t)), 0, {1, 0}};
    add_start(lines, 0);
    for (size_t offset = 0; offset < size;) {
        size_t line_break = line_break_size(text + offset, text + size);
        offset += MAX(line_break, 1);
        if (line_break > 0)
            add_start(lines, (uint32_t)offset);
    }
    add_start(lines, UINT32_MAX);
    return lines;
}

void lines_free(LtrLines *lines)
{
    g_array_unref(lines->starts);
    g_free(lines);
}

int32_t columns_between(const char *text, uint32_t start, uint32_t end)
{
    int32_t units = 0;
    for (uint32_t offset = start; offset < end; offset++) {
        uint8_t byte = (uint8_t)text[offset];
        bool continues = (byte & 0xC0) == 0x80;
        bool needs_pair = byte >= 0xF0;
        units += !continues + needs_pair;
    }
    return units;
}

static void move_to_line_of(LtrLines *lines, uint32_t offset)
{
    guint low = 0;
    for (guint high = lines->starts->len - 1; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        *(g_array_index(lines->starts, uint32_t, middle) <= offset ? &low : &high) = middle;
    }
    lines->last = (LtrPosition){(int32_t)low + 1, 0};
    lines->last_offset = g_array_index(lines->starts, uint32_t, low);
}

LtrPosition lines_position(LtrLines *lines, uint32_t offset)
{
    const uint32_t *bounds = &g_array_index(lines->starts, uint32_t, lines->last.line - 1);
    if (offset < bounds[0] || offset >= bounds[1])
        move_to_line_of(lines, offset);
    lines->last.column += columns_between(lines->text, lines->last_offset, offset) -
                          columns_between(lines->text, offset, lines->last_offset);
    lines->last_offset = offset;
    return lines->last;
}

static int compare_positions(const void *a, const void *b)
{
    const LtrPosition *first = a;
    const LtrPosition *second = b;
    return position_before(*second, *first) - position_before(*first, *second);
}

void positions_sort(GArray *items)
{
    g_array_sort(items, compare_positions);
}

guint positions_before(const GArray *sorted, LtrPosition limit)
{
    size_t item_size = g_array_get_element_size((GArray *)sorted);
    guint low = 0;
    for (guint high = sorted->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (position_before(*(const LtrPosition *)(sorted->data + middle * item_size), limit))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
