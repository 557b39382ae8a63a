#include "common/config/glob.h"

#include "common/each.h"

#include <string.h>

static bool brace_closes(const char *brace)
{
    int depth = 0;
    for (const char *at = brace; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '{')
            depth++;
        else if (*at == '}' && --depth == 0)
            return true;
    }
    return false;
}

static bool ends_segment(char next, int depth)
{
    return next == '\0' || (depth > 0 && (next == ',' || next == '}'));
}

/* Returns how many characters it translated: none unless a whole segment of two stars is next. */
static size_t append_globstar(GString *regex, const char *glob, const char *at, int depth)
{
    if (g_str_has_prefix(at, "/**") && ends_segment(at[3], depth)) {
        g_string_append(regex, "(?:/.*)?");
        return 3;
    }
    if (!g_str_has_prefix(at, "**") || (at != glob && strchr("/{,", at[-1]) == NULL))
        return 0;
    if (at[2] == '/') {
        g_string_append(regex, "(?:.*/)?");
        return 3;
    }
    if (!ends_segment(at[2], depth))
        return 0;
    g_string_append(regex, ".*");
    return 2;
}

static void append_glob(GString *regex, const char *glob)
{
    int depth = 0;
    for (const char *at = glob; *at != '\0'; at++) {
        size_t taken = append_globstar(regex, glob, at, depth);
        if (taken > 0) {
            at += taken - 1;
        } else if (*at == '*') {
            g_string_append(regex, "[^/]*");
            at += strspn(at, "*") - 1;
        } else if (*at == '?') {
            /* Paths are matched as bytes, since they need not be UTF-8. This is one character. */
            g_string_append(regex, "[^/][\\x80-\\xbf]*+");
        } else if (*at == '{' && brace_closes(at)) {
            g_string_append(regex, "(?:");
            depth++;
        } else if (*at == '}' && depth > 0) {
            g_string_append_c(regex, ')');
            depth--;
        } else if (*at == ',' && depth > 0) {
            g_string_append_c(regex, '|');
        } else if (*at != '/' || at[1] != '\0') {
            if (*at == '\\' && at[1] != '\0')
                at++;
            g_string_append_printf(regex, "\\x%02x", (unsigned char)*at);
        }
    }
}

/* Those that may begin in any folder share one walk down the path. */
static void append_globs(GString *regex, const char *const *globs, size_t count, LtrGlobReach reach)
{
    g_autoptr(GString) anywhere = g_string_new("(?!)");
    g_string_append(regex, "(?:");
    for (size_t i = 0; i < count; i++) {
        const char *glob = g_str_has_prefix(globs[i], "./") ? globs[i] + 2 : globs[i];
        if (g_str_has_prefix(glob, "**/")) {
            append_glob(g_string_append_c(anywhere, '|'), glob + strlen("**/"));
        } else {
            append_glob(regex, glob);
            g_string_append_c(regex, '|');
        }
    }
    g_string_append_printf(regex, "(?:[^/]*+/)*(?:%s)", anywhere->str);
    g_string_append(regex, reach == LTR_GLOB_AND_BELOW ? ")(?:/|\\z)" : ")\\z");
}

static LtrGlobs *compile(const GString *regex)
{
    return g_regex_new(regex->str,
                       G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED | G_REGEX_OPTIMIZE, 0, NULL);
}

LtrGlobs *globs_new(const char *const *globs, size_t count, LtrGlobReach reach)
{
    g_autoptr(GString) regex = g_string_new("");
    append_globs(regex, globs, count, reach);
    return compile(regex);
}

LtrGlobs *globs_of_lines(const char *lines)
{
    g_auto(GStrv) globs = g_strsplit(lines, "\n", -1);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (char **glob = globs; *glob != NULL; glob++)
        g_ptr_array_add(**glob == '!' ? left : taken, *glob + (**glob == '!'));
    g_autoptr(GString) regex = g_string_new("(?!");
    append_globs(regex, (const char *const *)left->pdata, left->len, LTR_GLOB_AND_BELOW);
    g_string_append_c(regex, ')');
    append_globs(regex, (const char *const *)taken->pdata, taken->len, LTR_GLOB_AND_BELOW);
    return compile(regex);
}

char *globs_join(const GPtrArray *globs)
{
    GString *lines = g_string_new("");
    EACH (const char, glob, globs)
        g_string_append_printf(lines, "%s%s", lines->len > 0 ? "\n" : "", glob);
    return g_string_free(lines, FALSE);
}

char *globs_escape(const char *path)
{
    GString *glob = g_string_new("");
    for (; *path != '\0'; path++) {
        if (strchr("*?{},!\\", *path) != NULL)
            g_string_append_c(glob, '\\');
        g_string_append_c(glob, *path == '\n' ? '?' : *path);
    }
    return g_string_free(glob, FALSE);
}

bool globs_match(const LtrGlobs *globs, const char *path)
{
    return globs != NULL && g_regex_match(globs, path, 0, NULL);
}
