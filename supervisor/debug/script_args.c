#include "supervisor/debug/script_args.h"

#include <string.h>

static bool is_among(const char *names, const char *word)
{
    if (names == NULL)
        return false;
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", names);
    return g_regex_match_simple(whole, word, G_REGEX_RAW, 0);
}

/* How many of the words after a flag may be its values. */
static guint count_values(const LtrDebugRunner *runner, const char *name, bool has_value,
                          const char *next)
{
    if (is_among(runner->lists, name))
        return G_MAXUINT;
    return !has_value && (!is_among(runner->switches, name) || is_among("true|false", next));
}

void script_args_keep(const LtrDebugRunner *runner, const GPtrArray *args, GPtrArray *flags,
                      GPtrArray *rest)
{
    guint values = 0;
    guint i = 0;
    for (; i < args->len && !g_str_equal(args->pdata[i], "--"); i++) {
        const char *word = args->pdata[i];
        bool kept = values > 0;
        if (word[0] == '-') {
            g_autofree char *name = g_strndup(word, strcspn(word, "="));
            kept = !is_among(runner->dropped, name);
            const char *next = i + 1 < args->len ? args->pdata[i + 1] : "";
            values = kept ? count_values(runner, name, !g_str_equal(name, word), next) : 0;
        } else if (kept) {
            values--;
        }
        if (kept)
            g_ptr_array_add(flags, g_strdup(word));
    }
    for (; runner->takes_rest && i < args->len; i++)
        g_ptr_array_add(rest, g_strdup(args->pdata[i]));
}
