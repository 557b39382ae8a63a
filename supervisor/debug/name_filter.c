#include "supervisor/debug/name_filter.h"

#include "common/paths.h"
#include "common/syntax/title.h"

#include <string.h>

/* PCRE compiles no more than some 30 kB of text, and a terminal has to take the command. */
enum { LONGEST_PATTERN = 16 << 10 };

typedef struct {
    const LtrNaming *naming;
    const char *file_name;
    const GPtrArray *tests;
} Subject;

/* What a pattern does to the tests of the file. */
typedef struct {
    GPtrArray *others;
    guint missed;
} Trial;

/* In the syntax that JavaScript and Rust share, and without a character that a terminal obeys. */
static void append_escaped(GString *pattern, const char *text)
{
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    for (const char *at = escaped; *at != '\0'; at++) {
        if (g_ascii_iscntrl(*at))
            g_string_append_printf(pattern, "\\x%02x", *at);
        else
            g_string_append_c(pattern, *at);
    }
}

static void append_title(GString *pattern, const LtrCase *test, guint index)
{
    const char *title = test->titles->pdata[index];
    if (index >= 64 || (test->templates >> index & 1) == 0) {
        append_escaped(pattern, title);
        return;
    }
    g_auto(GStrv) pieces = title_split(title);
    for (char **piece = pieces; *piece != NULL; piece++) {
        g_string_append(pattern, piece > pieces ? "[\\s\\S]*" : "");
        append_escaped(pattern, *piece);
    }
}

/* How many of its titles the runner's filter can see. */
static guint visible_depth(const LtrNaming *naming, const LtrCase *test)
{
    if (naming->outermost)
        return 1;
    return naming->inherited ? test->outer_depth : test->titles->len;
}

static char *pattern_of(const Subject *subject, const LtrCase *test)
{
    const LtrNaming *naming = subject->naming;
    const char *separator = naming->separator != NULL ? naming->separator : naming->joint;
    GString *pattern = g_string_new(naming->start != NULL ? naming->start : "^");
    if (naming->file_first) {
        append_escaped(pattern, subject->file_name);
        g_string_append(pattern, separator);
    }
    guint depth = visible_depth(naming, test);
    for (guint i = naming->joint != NULL ? 0 : depth - 1; i < depth; i++) {
        append_title(pattern, test, i);
        g_string_append(pattern, i + 1 < depth ? separator : "");
    }
    const char *end = naming->end != NULL ? naming->end : "$";
    g_string_append(pattern, test->suite && !naming->inherited ? separator : end);
    return g_string_free(pattern, FALSE);
}

static char *pattern_of_all(const Subject *subject, const GPtrArray *cases)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *all = g_string_new("");
    EACH (const LtrCase, test, cases) {
        char *pattern = pattern_of(subject, test);
        if (g_hash_table_add(seen, pattern))
            g_string_append_printf(all, "%s%s", all->len > 0 ? "|" : "", pattern);
    }
    return g_string_free(all, FALSE);
}

static bool matches(const GRegex *regex, const char *text)
{
    return g_regex_match(regex, text, 0, NULL);
}

static bool is_selected(const Subject *subject, const GRegex *regex, const LtrCase *test)
{
    const LtrNaming *naming = subject->naming;
    g_autoptr(GString) name = g_string_new(naming->file_first ? subject->file_name : "");
    for (guint i = 0; i < visible_depth(naming, test); i++) {
        g_autofree char *title = g_utf8_make_valid(test->titles->pdata[i], -1);
        if (naming->joint != NULL)
            g_string_append_printf(name, "%s%s", i > 0 || naming->file_first ? naming->joint : "",
                                   title);
        if (naming->inherited && (matches(regex, title) || matches(regex, name->str)))
            return true;
    }
    if (naming->inherited)
        return false;
    return matches(regex, g_string_append(name, test->suite ? naming->joint : "")->str);
}

static Trial try_pattern(const Subject *subject, const char *pattern)
{
    Trial trial = {.others = g_ptr_array_new()};
    GRegexCompileFlags flags = subject->naming->caseless ? G_REGEX_CASELESS : 0;
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    EACH (LtrCase, test, subject->tests) {
        bool selected = regex != NULL && is_selected(subject, regex, test);
        trial.missed += test->chosen && !selected;
        if (selected && !test->chosen)
            g_ptr_array_add(trial.others, test);
    }
    return trial;
}

/* The pattern for what is written, which is short and also fits rows that no run has shown yet;
 * unless that of the single tests does better. */
static char *choose_pattern(const Subject *subject, const LtrChoice *choice,
                            const GPtrArray *chosen, GPtrArray **others)
{
    g_autofree char *written = pattern_of_all(subject, choice->written);
    g_autofree char *listed = pattern_of_all(subject, chosen);
    Trial first = try_pattern(subject, written);
    Trial second = try_pattern(subject, listed);
    bool better = strlen(listed) <= LONGEST_PATTERN && chosen->len > 0 &&
                  (first.missed > 0 || second.others->len < first.others->len);
    bool lists = better || choice->written->len == 0;
    g_ptr_array_unref(lists ? first.others : second.others);
    *others = lists ? second.others : first.others;
    return lists ? g_steal_pointer(&listed) : g_steal_pointer(&written);
}

static bool has_line(const GArray *lines, int64_t line)
{
    for (guint i = 0; i < lines->len; i++)
        if (g_array_index(lines, int64_t, i) == line)
            return true;
    return false;
}

/* A runner may place the rows of a table elsewhere than we do, so it takes plain calls alone. */
static void narrow_by_lines(LtrNameFilter *filter, const GPtrArray *chosen)
{
    EACH (const LtrCase, test, chosen)
        if (test->line == 0)
            return;
    EACH (const LtrCase, test, chosen)
        if (!has_line(filter->lines, test->line))
            g_array_append_val(filter->lines, test->line);
    for (guint i = filter->others->len; i-- > 0;)
        if (!has_line(filter->lines, ((const LtrCase *)filter->others->pdata[i])->line))
            g_ptr_array_remove_index(filter->others, i);
}

static void narrow_by_skipping(LtrNameFilter *filter, const Subject *subject,
                               const GPtrArray *chosen)
{
    for (guint i = filter->others->len; i-- > 0;) {
        g_autofree char *pattern = pattern_of(subject, filter->others->pdata[i]);
        Trial trial = try_pattern(subject, pattern);
        g_ptr_array_unref(trial.others);
        if (trial.missed < chosen->len)
            continue;
        g_ptr_array_add(filter->flags, debug_runner_fill(subject->naming->skip, pattern));
        g_ptr_array_remove_index(filter->others, i);
    }
}

LtrNameFilter *name_filter_new(const LtrDebugRunner *runner, const char *path,
                               const LtrChoice *choice)
{
    g_autoptr(GPtrArray) chosen = choice_chosen(choice);
    if (chosen->len == 0 && choice->written->len == 0)
        return NULL;
    g_autofree char *file_name = g_utf8_make_valid(path_name(path), -1);
    Subject subject = {&runner->naming, file_name, choice->tests};
    LtrNameFilter *filter = g_new(LtrNameFilter, 1);
    filter->flags = g_ptr_array_new_with_free_func(g_free);
    filter->lines = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree char *pattern = choose_pattern(&subject, choice, chosen, &filter->others);
    g_ptr_array_add(filter->flags, debug_runner_fill(runner->naming.flag, pattern));
    if (filter->others->len > 0 && chosen->len > 0 && runner->takes_lines)
        narrow_by_lines(filter, chosen);
    if (runner->naming.skip != NULL)
        narrow_by_skipping(filter, &subject, chosen);
    return filter;
}

void name_filter_free(LtrNameFilter *filter)
{
    g_ptr_array_unref(filter->flags);
    g_array_unref(filter->lines);
    g_ptr_array_unref(filter->others);
    g_free(filter);
}
