#include "supervisor/project/word.h"

#include "common/paths.h"
#include "common/string_list.h"
#include "supervisor/project/looked.h"

#include <fnmatch.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define WILDCARDS "*?["

typedef struct {
    const LtrShell *shell;
    const char *at;
    LtrWordUse use;
    GPtrArray *fields;
    GString *text;    /* The field so far. */
    GString *pattern; /* The same for fnmatch, with its quoted wildcards escaped. */
    bool quoted;      /* So it is a field even when empty. */
    bool wild;
    const char *obstacle;
} Word;

size_t word_name_length(const char *text)
{
    return g_ascii_isdigit(text[0]) ? 0 : strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

/* `path` is what the segments before these have matched: empty, or ending in a slash. */
static void match_segments(const Word *word, const char *path, char **segments, GPtrArray *matches)
{
    g_autofree char *folder = path_absolute(word->shell->cwd, path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (strpbrk(segments[0], WILDCARDS "\\") == NULL) {
        if (looked_exists(word->shell->inputs, folder, segments[0]))
            g_ptr_array_add(names, g_strdup(segments[0]));
    } else {
        looked_at(word->shell->inputs, LTR_INPUT_KIND_FOLDER, folder);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name = NULL; listing && (name = g_dir_read_name(listing)) != NULL;) {
            if (fnmatch(segments[0], name, FNM_PERIOD) == 0)
                g_ptr_array_add(names, g_strdup(name));
        }
    }
    EACH (const char, name, names) {
        g_autofree char *match = g_strconcat(path, name, segments[1] != NULL ? "/" : "", NULL);
        g_autofree char *absolute = path_absolute(word->shell->cwd, match);
        if (segments[1] == NULL)
            g_ptr_array_add(matches, g_steal_pointer(&match));
        else if (g_file_test(absolute, G_FILE_TEST_IS_DIR))
            match_segments(word, match, segments + 1, matches);
    }
}

static void end_field(Word *word)
{
    GPtrArray *matches = g_ptr_array_new_with_free_func(g_free);
    if (word->wild && word->use == LTR_WORD_FIELDS) {
        g_auto(GStrv) segments = g_strsplit(word->pattern->str, "/", -1);
        match_segments(word, "", segments, matches);
        string_list_sort(matches);
    }
    if (matches->len == 0 && (word->quoted || word->text->len > 0))
        g_ptr_array_add(matches, g_strdup(word->text->str));
    g_ptr_array_extend_and_steal(word->fields, matches);
    g_string_truncate(word->text, 0);
    g_string_truncate(word->pattern, 0);
    word->quoted = word->wild = false;
}

static void add_character(Word *word, char character, bool quoted)
{
    if (quoted && strchr(WILDCARDS "\\", character) != NULL)
        g_string_append_c(word->pattern, '\\');
    word->wild |= !quoted && strchr(WILDCARDS, character) != NULL;
    g_string_append_c(word->pattern, character);
    g_string_append_c(word->text, character);
}

static void add_value(Word *word, const char *value, bool quoted)
{
    for (const char *at = value; at != NULL && *at != '\0'; at++) {
        if (!quoted && word->use == LTR_WORD_FIELDS && strchr(" \t\n", *at) != NULL)
            end_field(word);
        else
            add_character(word, *at, quoted);
    }
}

/* From the opening character under the cursor to its partner: the text between them. */
static char *take_enclosed(Word *word, char close)
{
    char open = *word->at++;
    const char *start = word->at;
    for (int depth = 1; *word->at != '\0'; word->at++) {
        if (*word->at == close && --depth == 0)
            return g_strndup(start, (gsize)(word->at++ - start));
        depth += *word->at == open;
    }
    word->obstacle = "a quote or bracket that is not closed";
    return g_strdup("");
}

static void read_substitution(Word *word, char close, bool quoted)
{
    g_autofree char *command = take_enclosed(word, close);
    if (g_str_equal(command, "pwd"))
        add_value(word, word->shell->cwd, quoted);
    else if (g_str_equal(command, "yarn bin jest")) /* Jest's advice for ES modules under Yarn. */
        add_value(word, "node_modules/.bin/jest", quoted);
    else
        word->obstacle = "a command substitution";
}

/* ${NAME}, ${NAME-default} and ${NAME:-default}. */
static void read_braced_variable(Word *word, bool quoted)
{
    g_autofree char *inside = take_enclosed(word, '}');
    g_autofree char *name = g_strndup(inside, word_name_length(inside));
    const char *rest = inside + strlen(name);
    bool or_empty = g_str_has_prefix(rest, ":-");
    if (*name == '\0' || (*rest != '\0' && rest[or_empty] != '-') || strpbrk(rest, "$`'\"\\~")) {
        word->obstacle = "this form of ${...}";
        return;
    }
    const char *value = shell_get(word->shell, name);
    if (*rest != '\0' && (value == NULL || (or_empty && *value == '\0')))
        value = rest + or_empty + 1;
    add_value(word, value, quoted);
}

static void read_dollar(Word *word, bool quoted)
{
    char next = *++word->at;
    g_autofree char *name = g_strndup(word->at, word_name_length(word->at));
    if (*name != '\0') {
        word->at += strlen(name);
        add_value(word, shell_get(word->shell, name), quoted);
    } else if (next == '(') {
        read_substitution(word, ')', quoted);
    } else if (next == '{') {
        read_braced_variable(word, quoted);
    } else if (next != '\0' && strchr("@*123456789", next) != NULL) {
        /* npm gives a script no parameters: it appends the arguments to its text. */
        word->quoted &= next != '@';
        word->at++;
    } else if (next != '\0' && strchr("$?!#-0", next) != NULL) {
        word->obstacle = "a special parameter of the shell";
        word->at++;
    } else {
        add_character(word, '$', quoted);
    }
}

/* One character, escape or expansion. */
static void read_piece(Word *word, bool quoted)
{
    const char *at = word->at;
    if (*at == '$') {
        read_dollar(word, quoted);
    } else if (*at == '`') {
        read_substitution(word, '`', quoted);
    } else if (*at == '\\' && at[1] != '\0' && (!quoted || strchr("$`\"\\\n", at[1]) != NULL)) {
        if (at[1] != '\n')
            add_character(word, at[1], true);
        word->at += 2;
    } else {
        add_character(word, *word->at++, quoted);
    }
}

static void read_quoted(Word *word)
{
    word->quoted = true;
    if (*word->at == '\'') {
        g_autofree char *text = take_enclosed(word, '\'');
        add_value(word, text, true);
        return;
    }
    for (word->at++; *word->at != '"' && *word->at != '\0';)
        read_piece(word, true);
    if (*word->at == '"')
        word->at++;
    else
        word->obstacle = "a quote that is not closed";
}

const char *word_expand(const LtrShell *shell, const char **cursor, LtrWordUse use,
                        GPtrArray *fields)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GString) pattern = g_string_new("");
    Word word = {shell, *cursor, use, fields, .text = text, .pattern = pattern};
    const char *tilde_place = use == LTR_WORD_WHOLE ? word.at + strcspn(word.at, "=") : word.at;
    tilde_place += *tilde_place == '=';
    while (strchr(BLANKS LTR_SHELL_SEPARATORS "<>", *word.at) == NULL) {
        if (*word.at == '\'' || *word.at == '"') {
            read_quoted(&word);
        } else if (word.at == tilde_place && g_str_has_prefix(word.at, "~/")) {
            add_value(&word, shell_get(shell, "HOME"), true);
            word.at++;
        } else {
            read_piece(&word, false);
        }
    }
    end_field(&word);
    *cursor = word.at;
    return word.obstacle;
}
