#include "supervisor/clients/lsp/excerpt.h"

#include "supervisor/clients/ltrctl/view/text.h"

#include <string.h>

enum { MOST_BYTES = 16 << 10, MOST_LINES = 60, MOST_COLUMNS = 400, LINE_COLUMNS = 100 };

static GStrv first_lines(const char *text)
{
    g_autofree char *start = g_strndup(text, strnlen(text, MOST_BYTES));
    g_autofree char *plain = text_without_colors(start);
    return text_lines(plain);
}

static char *fit(const char *line, int columns)
{
    g_autofree char *clean = text_clean(line);
    return text_slice(clean, 0, columns);
}

char *excerpt_of(const char *text)
{
    g_auto(GStrv) lines = first_lines(text);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line != NULL && kept->len <= MOST_LINES; line++)
        g_ptr_array_add(kept, fit(kept->len < MOST_LINES ? *line : "…", MOST_COLUMNS));
    return text_join(kept, "\n");
}

char *excerpt_line(const char *text)
{
    g_auto(GStrv) lines = first_lines(text);
    for (char **line = lines; *line != NULL; line++)
        g_strstrip(*line);
    g_autofree char *joined = g_strjoinv(" ", lines);
    return fit(joined, LINE_COLUMNS);
}
