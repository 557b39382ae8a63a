#include "common/config/glob.h"

#include "common/each.h"

#include <string.h>

/* Paths are matched as bytes, since they need not be UTF-8. */
#define REST_OF_CHARACTER "[\\x80-\\xbf]*+"

enum { DEEPEST = 32 };

/* The bracket that closes this one. NULL also where too many nest, which bounds the recursion. */
static const char *find_partner(const char *open, const char *end, char close)
{
    int depth = 0;
    for (const char *at = open; at < end && depth <= DEEPEST; at++) {
        if (*at == '\\' && at + 1 < end)
            at++;
        else if (*at == *open)
            depth++;
        else if (*at == close && --depth == 0)
            return at;
    }
    return NULL;
}

static void append_part(GString *regex, const char *start, const char *end);

/* Each of the following four returns where the text goes on, or NULL if its form is not next. */

/* A whole segment of two stars. */
static const char *append_globstar(GString *regex, const char *start, const char *at,
                                   const char *end)
{
    if (end - at == 3 && g_str_has_prefix(at, "/**")) {
        g_string_append(regex, "(?:/.*)?");
        return end;
    }
    if (end - at < 2 || !g_str_has_prefix(at, "**") || (at != start && at[-1] != '/') ||
        (at + 2 != end && at[2] != '/'))
        return NULL;
    g_string_append(regex, at + 2 == end ? ".*" : "(?:.*/)?");
    return at + 2 == end ? end : at + 3;
}

static const char *append_choices(GString *regex, const char *open, const char *end)
{
    bool braces = *open == '{';
    const char *close = braces || *open == '(' ? find_partner(open, end, braces ? '}' : ')') : NULL;
    if (close == NULL)
        return NULL;
    g_string_append(regex, "(?:");
    const char *start = open + 1;
    for (const char *at = start; at < close; at++) {
        const char *inner = *at == *open ? find_partner(at, close, *close) : NULL;
        if (inner != NULL || *at == '\\') {
            at = inner != NULL ? inner : at + 1;
        } else if (*at == (braces ? ',' : '|')) {
            append_part(regex, start, at);
            g_string_append_c(regex, '|');
            start = at + 1;
        }
    }
    append_part(regex, start, close);
    g_string_append_c(regex, ')');
    return close + 1;
}

/* Choices between parentheses, after a sign for how often: `?(x)` or `@(js|ts)`. */
static const char *append_counted(GString *regex, const char *at, const char *end)
{
    if (strchr("?*+@", *at) == NULL || at[1] != '(')
        return NULL;
    const char *next = append_choices(regex, at + 1, end);
    if (next != NULL && *at != '@')
        g_string_append_c(regex, *at);
    return next;
}

/* It also matches its own text, since frameworks name folders so: `app/[id]`. */
static const char *append_class(GString *regex, const char *at, const char *end)
{
    const char *close = *at == '[' ? find_partner(at, end, ']') : NULL;
    if (close == NULL)
        return NULL;
    bool negated = at[1] == '!' || at[1] == '^';
    g_autoptr(GString) members = g_string_new("");
    for (const char *member = at + 1 + negated; member < close; member++) {
        if (!g_ascii_isalnum(*member) && strchr("._-", *member) == NULL)
            return NULL;
        bool range = member + 2 < close && member[1] == '-' && member[2] >= *member;
        g_string_append_printf(members, "\\x%02x-\\x%02x", *member, member[range ? 2 : 0]);
        member += range ? 2 : 0;
    }
    if (members->len == 0)
        return NULL;
    g_string_append_printf(regex, "(?:\\Q%.*s\\E|(?!/)[%s%s]" REST_OF_CHARACTER ")",
                           (int)(close + 1 - at), at, negated ? "^" : "", members->str);
    return close + 1;
}

static const char *append_character(GString *regex, const char *at, const char *end)
{
    if (*at == '*') {
        g_string_append(regex, "[^/]*");
        while (at + 1 < end && at[1] == '*' && at[2] != '(')
            at++;
    } else if (*at == '?') {
        g_string_append(regex, "[^/]" REST_OF_CHARACTER);
    } else if (*at != '/' || at[1] != '\0') {
        at += *at == '\\' && at + 1 < end;
        g_string_append_printf(regex, "\\x%02x", (unsigned char)*at);
    }
    return at + 1;
}

/* A whole glob, or one of its choices. */
static void append_part(GString *regex, const char *start, const char *end)
{
    for (const char *at = start, *next; at < end; at = next) {
        next = *at == '{' ? append_choices(regex, at, end) : append_globstar(regex, start, at, end);
        next = next != NULL ? next : append_counted(regex, at, end);
        next = next != NULL ? next : append_class(regex, at, end);
        next = next != NULL ? next : append_character(regex, at, end);
    }
}

static void append_glob(GString *regex, const char *glob)
{
    append_part(regex, glob, glob + strlen(glob));
}

/* Those that may begin in any folder share one walk down the path. */
static void append_globs(GString *regex, const char *const *globs, size_t count, LtrGlobReach reach)
{
    g_autoptr(GString) anywhere = g_string_new("(?!)");
    g_string_append(regex, "(?:");
    for (size_t i = 0; i < count; i++) {
        const char *glob = g_str_has_prefix(globs[i], "./") ? globs[i] + 2 : globs[i];
        if (reach == LTR_GLOB_AND_BELOW && (g_str_equal(glob, ".") || g_str_equal(globs[i], "./")))
            glob = "**";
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
        if (strchr("*?{},![(\\", *path) != NULL)
            g_string_append_c(glob, '\\');
        g_string_append_c(glob, *path == '\n' ? '?' : *path);
    }
    return g_string_free(glob, FALSE);
}

bool globs_match(const LtrGlobs *globs, const char *path)
{
    return globs != NULL && g_regex_match(globs, path, 0, NULL);
}
