#include "supervisor/clients/ltrctl/view/code_frame.h"

#include "common/config/text_file.h"
#include "common/paths.h"
#include "common/syntax/lines.h"
#include "supervisor/clients/ltrctl/view/text.h"

#include <math.h>
#include <string.h>

enum { CONTEXT_LINES = 2, MARGIN = 5, FEWEST_COLUMNS = 20 };

GStrv code_frame_source(const char *root, const char *path)
{
    g_autofree char *absolute = path_absolute(root, path);
    g_autofree char *real = path_real(absolute);
    if (!path_is_code(real) || !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autofree char *source = text_file_read(real, NULL);
    return source != NULL ? lines_split(source) : NULL;
}

/* The width of what stands before a column of JavaScript's. */
static int width_before(const char *line, int64_t column)
{
    g_autofree char *before = g_utf8_make_valid(line, -1);
    char *at = before;
    for (int64_t unit = 1; unit < column && *at != '\0'; at = g_utf8_next_char(at))
        unit += g_utf8_get_char(at) > 0xffff ? 2 : 1;
    *at = '\0';
    g_autofree char *clean = text_clean(before);
    return text_width(clean);
}

void code_frame_show(LtrScreen *screen, const char *root, const LtrFrame *frame)
{
    g_auto(GStrv) lines = code_frame_source(root, frame->path);
    int64_t count = lines != NULL ? g_strv_length(lines) : 0;
    if (frame->line < 1 || frame->line > count)
        return;
    int marked = (int)frame->line;
    int last = (int)MIN(count, marked + CONTEXT_LINES);
    int gutter = MARGIN + (int)log10(last) + 1;
    int columns = MAX(screen_columns(screen) - gutter - (int)strlen("| "), FEWEST_COLUMNS);
    int caret = width_before(lines[marked - 1], frame->column);
    /* All lines scroll together, and only as far as the caret needs. */
    int scroll = caret < columns - 1 ? 0 : caret - columns / 2;

    for (int number = MAX(1, marked - CONTEXT_LINES); number <= last; number++) {
        g_autofree char *clean = text_clean(lines[number - 1]);
        g_autofree char *shown = text_slice(clean, scroll, columns);
        screen_print(screen, LTR_STYLE_DIM, "%*d|", gutter, number);
        screen_line(screen, number == marked ? LTR_STYLE_BOLD : LTR_STYLE_PLAIN, "%s%s",
                    *shown != '\0' ? " " : "", shown);
        if (number == marked && frame->column > 0) {
            screen_print(screen, LTR_STYLE_DIM, "%*s|", gutter, "");
            screen_line(screen, LTR_STYLE_BOLD_RED, " %*s^", caret - scroll, "");
        }
    }
}
