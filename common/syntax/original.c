#include "common/syntax/original.h"

#include <string.h>

typedef struct {
    LtrPosition position;
    const char *text;
} Name;

struct LtrOriginal {
    GHashTable *words;
    GHashTable *imported;
    GArray *names;
};

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (uint8_t)c >= 0x80;
}

static const char *add_word(LtrOriginal *original, const char *start, size_t size)
{
    g_autofree char *word = g_strndup(start, size);
    char *known = g_hash_table_lookup(original->words, word);
    if (known == NULL)
        g_hash_table_add(original->words, known = g_steal_pointer(&word));
    return known;
}

/* Imports come before the type casts that look like them. */
static void note_import(LtrOriginal *original, const char *const before[2], const char *name)
{
    const char *from = g_str_equal(before[1], "as")       ? before[0]
                       : g_str_equal(before[1], "import") ? "default"
                                                          : NULL;
    if (from != NULL && !g_hash_table_contains(original->imported, name))
        g_hash_table_insert(original->imported, (char *)name, (char *)from);
}

LtrOriginal *original_new(const char *text)
{
    LtrOriginal *original = g_new(LtrOriginal, 1);
    *original = (LtrOriginal){
        .words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .imported = g_hash_table_new(g_str_hash, g_str_equal),
        .names = g_array_new(FALSE, FALSE, sizeof(Name)),
    };
    g_autoptr(LtrLines) lines = lines_new(text, strlen(text));
    const char *before[2] = {"", ""};
    for (const char *at = text, *end = NULL; *at != '\0'; at = end) {
        for (end = at + 1; is_in_word(*at) && is_in_word(*end);)
            end++;
        if (g_ascii_isspace(*at))
            continue;
        const char *token = *at == '*' ? "*" : "";
        if (is_in_word(*at)) {
            token = add_word(original, at, (size_t)(end - at));
            note_import(original, before, token);
            bool is_property = at - text >= 2 && at[-1] == '.' && at[-2] != '.';
            Name name = {lines_position(lines, (uint32_t)(at - text)), token};
            if (!is_property)
                g_array_append_val(original->names, name);
        }
        before[0] = before[1];
        before[1] = token;
    }
    return original;
}

void original_free(LtrOriginal *original)
{
    g_hash_table_unref(original->imported);
    g_hash_table_unref(original->words);
    g_array_unref(original->names);
    g_free(original);
}

bool original_has_word(const LtrOriginal *original, const char *word)
{
    return g_hash_table_contains(original->words, word);
}

const char *original_name_at(const LtrOriginal *original, LtrPosition position)
{
    guint index = positions_before(original->names, position);
    if (index == original->names->len)
        return NULL;
    const Name *name = &g_array_index(original->names, Name, index);
    return position_before(position, name->position) ? NULL : name->text;
}

const char *original_imported_as(const LtrOriginal *original, const char *name)
{
    return g_hash_table_lookup(original->imported, name);
}
