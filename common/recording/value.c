/* value.c: what a recorded value is, and what it holds. */
#include "common/recording/chunks.h"

enum { KEY_WIDTH = 60 };

static const char *const CONSTANT_TYPES[] = {
    [LTR_VALUE_UNDEFINED] = "undefined", [LTR_VALUE_NULL] = "null",
    [LTR_VALUE_TRUE] = "boolean",        [LTR_VALUE_FALSE] = "boolean",
    [LTR_VALUE_HOLE] = "undefined",
};

static const char *const TEXT_TYPES[] = {
    [LTR_CELL_STRING] = "string", [LTR_CELL_NUMBER] = "number",     [LTR_CELL_BIGINT] = "bigint",
    [LTR_CELL_SYMBOL] = "symbol", [LTR_CELL_FUNCTION] = "function", [LTR_CELL_DATE] = "Date",
    [LTR_CELL_REGEXP] = "RegExp",
};

char *recording_value_type(const LtrRecording *recording, LtrValue value)
{
    LtrCell cell = chunks_cell(&recording->chunks, value);
    if (cell_is_container(cell))
        return cell.kind == LTR_CELL_ELEMENT
                   ? g_strdup("element")
                   : chunks_text(&recording->chunks, cell.words[LTR_CONTAINER_LABEL]);
    const char *type = value_is_integer(value)                ? "number"
                       : value < G_N_ELEMENTS(CONSTANT_TYPES) ? CONSTANT_TYPES[value]
                       : cell.kind < G_N_ELEMENTS(TEXT_TYPES) ? TEXT_TYPES[cell.kind]
                                                              : NULL;
    return g_strdup(type != NULL ? type : "");
}

bool recording_value_has_children(const LtrRecording *recording, LtrValue value)
{
    LtrCell cell = chunks_cell(&recording->chunks, value);
    return variables_is_group(value) || (cell_is_container(cell) && cell_entry_count(cell) > 0);
}

GArray *recording_value_children(const LtrRecording *recording, LtrValue value)
{
    if (variables_is_group(value))
        return variables_of_group(recording, value);
    GArray *children = variables_new();
    LtrCell cell = chunks_cell(&recording->chunks, value);
    for (uint32_t i = 0; cell_is_container(cell) && i < cell_entry_count(cell); i++) {
        const uint32_t *entry = cell_entry(cell, i);
        g_autofree char *name = cell.kind == LTR_CELL_MAP || value_is_integer(entry[0])
                                    ? recording_value_text(recording, entry[0], KEY_WIDTH)
                                    : chunks_text(&recording->chunks, entry[0]);
        /* A record refers only to those before it, so a walk of even a damaged file ends. */
        variables_add(children, name,
                      entry[1] < value || value_is_integer(entry[1]) ? entry[1] : 0);
    }
    return children;
}
