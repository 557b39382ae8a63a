/* value_text.c: a recorded value on one line. */
#include "common/recording/chunks.h"

#include <string.h>

/* Below these, a string or an object inside another is not worth starting. */
enum { LEAST_STRING = 12, LEAST_ENTRY = 4, DEEPEST = 16 };

typedef struct {
    const LtrChunks *chunks;
    GString *out;
    int depth;
} Printer;

static const char *const CONSTANTS[] = {
    [LTR_VALUE_UNDEFINED] = "undefined", [LTR_VALUE_NULL] = "null",
    [LTR_VALUE_TRUE] = "true",           [LTR_VALUE_FALSE] = "false",
    [LTR_VALUE_GETTER] = "[Getter]",     [LTR_VALUE_CIRCULAR] = "[Circular]",
    [LTR_VALUE_HOLE] = "<empty>",
};

/* Each of these stops at about the length `end` of the whole text. */
static void print(Printer *printer, LtrValue value, size_t end);

static void print_character(GString *out, gunichar character, bool quoted)
{
    static const char ESCAPED[] = "\n\r\t\"\\";
    static const char LETTERS[] = "nrt\"\\";
    const char *escaped =
        character != 0 && character < 0x80 ? strchr(ESCAPED, (int)character) : NULL;
    if (escaped != NULL && (quoted || character < ' '))
        g_string_append_printf(out, "\\%c", LETTERS[escaped - ESCAPED]);
    else if (g_unichar_iscntrl(character))
        g_string_append_printf(out, "\\u%04x", character);
    else
        g_string_append_unichar(out, character);
}

static void print_text(Printer *printer, LtrValue value, bool quoted, size_t end)
{
    GString *out = printer->out;
    LtrCell cell = chunks_cell(printer->chunks, value);
    if (cell.kind == LTR_CELL_NONE || cell.kind >= LTR_CELL_OBJECT)
        return;
    const char *at = (const char *)(cell.words + 1);
    const char *stop = at + cell.size;
    uint32_t units = 0;
    end = MAX(end, out->len + LEAST_STRING);
    g_string_append(out, quoted ? "\"" : "");
    while (at < stop && out->len < end) {
        gunichar character = *at == '\0' ? 0 : g_utf8_get_char_validated(at, stop - at);
        bool is_valid = g_unichar_validate(character);
        print_character(out, is_valid ? character : 0xFFFD, quoted);
        at = is_valid ? g_utf8_next_char(at) : at + 1;
        units += 1 + (is_valid && character > 0xFFFF);
    }
    g_string_append(out, units < cell.words[0] ? "…" : "");
    g_string_append(out, quoted ? "\"" : "");
    if (quoted && at == stop && units < cell.words[0])
        g_string_append_printf(out, " (%u characters)", cell.words[0]);
}

static bool is_bare_key(LtrCell key)
{
    const char *text = key.kind == LTR_CELL_STRING ? (const char *)(key.words + 1) : NULL;
    for (uint32_t i = 0; text != NULL && i < key.size; i++)
        if (!g_ascii_isalnum(text[i]) && text[i] != '_' && text[i] != '$' &&
            (uint8_t)text[i] < 0x80)
            return false;
    return text != NULL && key.size > 0;
}

static void print_entry(Printer *printer, LtrCellKind kind, const uint32_t *entry, size_t end)
{
    if (kind == LTR_CELL_MAP) {
        print(printer, entry[0], end);
        g_string_append(printer->out, " => ");
    } else if (kind != LTR_CELL_ARRAY && kind != LTR_CELL_SET) {
        print_text(printer, entry[0], !is_bare_key(chunks_cell(printer->chunks, entry[0])), end);
        g_string_append(printer->out, ": ");
    }
    print(printer, entry[1], end);
}

/* From the entry `first` on, between brackets. */
static void print_entries(Printer *printer, LtrCell cell, uint32_t first, size_t end)
{
    GString *out = printer->out;
    const char *padding = cell.kind == LTR_CELL_ARRAY ? "" : " ";
    g_string_append_c(out, cell.kind == LTR_CELL_ARRAY ? '[' : '{');
    uint32_t i = first;
    for (; i < cell_entry_count(cell) && out->len + LEAST_ENTRY < end; i++) {
        g_string_append(out, i > first ? ", " : padding);
        print_entry(printer, cell.kind, cell_entry(cell, i), end - 2);
    }
    if (i < cell.words[LTR_CONTAINER_TOTAL])
        g_string_append(out, i > first ? ", …" : "…");
    g_string_append(out, i > first ? padding : "");
    g_string_append_c(out, cell.kind == LTR_CELL_ARRAY ? ']' : '}');
}

static void print_error(Printer *printer, LtrCell cell, size_t end)
{
    print_text(printer, cell.words[LTR_CONTAINER_LABEL], false, G_MAXSIZE);
    LtrValue message = cell_entry_count(cell) > 0 ? cell_entry(cell, 0)[1] : 0;
    if (chunks_cell_of(printer->chunks, message, LTR_CELL_STRING, 1).size > 0) {
        g_string_append(printer->out, ": ");
        print_text(printer, message, false, end);
    }
    if (cell_entry_count(cell) > 1 && printer->out->len + LEAST_STRING < end) {
        g_string_append_c(printer->out, ' ');
        print_entries(printer, cell, 1, end);
    }
}

/* As in JSX: what is no text and no element stands between braces. */
static void print_in_markup(Printer *printer, LtrValue value, bool quoted, size_t end)
{
    LtrCellKind kind = chunks_cell(printer->chunks, value).kind;
    bool is_bare = kind == LTR_CELL_ELEMENT && !quoted;
    if (kind == LTR_CELL_STRING) {
        print_text(printer, value, quoted, end);
        return;
    }
    g_string_append(printer->out, is_bare ? "" : "{");
    print(printer, value, end);
    g_string_append(printer->out, is_bare ? "" : "}");
}

static void print_element(Printer *printer, LtrCell cell, size_t end)
{
    GString *out = printer->out;
    uint32_t count = cell_entry_count(cell);
    uint32_t total = cell.words[LTR_CONTAINER_TOTAL];
    g_string_append_c(out, '<');
    print_text(printer, cell.words[LTR_CONTAINER_LABEL], false, G_MAXSIZE);
    uint32_t i = 0;
    for (; i < count && !value_is_integer(cell_entry(cell, i)[0]) && out->len < end; i++) {
        g_string_append_c(out, ' ');
        print_text(printer, cell_entry(cell, i)[0], false, end);
        g_string_append_c(out, '=');
        print_in_markup(printer, cell_entry(cell, i)[1], true, end);
    }
    if (i == total) {
        g_string_append(out, " />");
        return;
    }
    g_string_append_c(out, '>');
    for (; i < count && out->len < end; i++)
        print_in_markup(printer, cell_entry(cell, i)[1], false, end);
    g_string_append(out, i < total ? "…</" : "</");
    print_text(printer, cell.words[LTR_CONTAINER_LABEL], false, G_MAXSIZE);
    g_string_append_c(out, '>');
}

static void print_collection(Printer *printer, LtrCell cell, size_t end)
{
    g_autofree char *label = chunks_text(printer->chunks, cell.words[LTR_CONTAINER_LABEL]);
    uint32_t total = cell.words[LTR_CONTAINER_TOTAL];
    bool is_whole = total == cell_entry_count(cell);
    if (!g_str_equal(label, "Object") && !(g_str_equal(label, "Array") && is_whole)) {
        print_text(printer, cell.words[LTR_CONTAINER_LABEL], false, G_MAXSIZE);
        if (cell.kind != LTR_CELL_OBJECT && total != UINT32_MAX)
            g_string_append_printf(printer->out, "(%u)", total);
        g_string_append_c(printer->out, ' ');
    }
    print_entries(printer, cell, 0, end);
}

static void print_container(Printer *printer, LtrCell cell, size_t end)
{
    if (++printer->depth > DEEPEST)
        g_string_append(printer->out, "…");
    else if (cell.kind == LTR_CELL_ERROR)
        print_error(printer, cell, end);
    else if (cell.kind == LTR_CELL_ELEMENT)
        print_element(printer, cell, end);
    else
        print_collection(printer, cell, end);
    printer->depth--;
}

static void print(Printer *printer, LtrValue value, size_t end)
{
    GString *out = printer->out;
    LtrCell cell = chunks_cell(printer->chunks, value);
    if (value_is_integer(value)) {
        g_string_append_printf(out, "%d", (int32_t)(value << 2) / 4);
    } else if (cell_is_container(cell)) {
        print_container(printer, cell, end);
    } else if (cell.kind == LTR_CELL_FUNCTION) {
        g_string_append(out, cell.size > 0 ? "[Function " : "[Function");
        print_text(printer, value, false, G_MAXSIZE);
        g_string_append_c(out, ']');
    } else if (cell.kind != LTR_CELL_NONE && cell.kind < LTR_CELL_OBJECT) {
        bool may_be_cut = cell.kind == LTR_CELL_STRING || cell.kind == LTR_CELL_REGEXP;
        print_text(printer, value, cell.kind == LTR_CELL_STRING, may_be_cut ? end : G_MAXSIZE);
        g_string_append(out, cell.kind == LTR_CELL_BIGINT ? "n" : "");
    } else {
        bool is_known = value < G_N_ELEMENTS(CONSTANTS) && CONSTANTS[value] != NULL;
        g_string_append(out, is_known ? CONSTANTS[value] : "…");
    }
}

char *recording_value_text(const LtrRecording *recording, LtrValue value, int width)
{
    Printer printer = {.chunks = &recording->chunks, .out = g_string_new("")};
    print(&printer, value, (size_t)MAX(width, 0));
    return g_string_free(printer.out, FALSE);
}
