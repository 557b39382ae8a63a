#include "supervisor/clients/ltrctl/view/screen.h"

#include "common/error.h"
#include "common/wire/wire.h"
#include "supervisor/clients/ltrctl/view/text.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LOG_COLUMNS = 120, UNSIZED_TERMINAL_COLUMNS = 80 };

static const struct {
    const char *code;
    const char *name;
} STYLES[] = {
    [LTR_STYLE_PLAIN] = {"0", "plain"},
    [LTR_STYLE_BOLD] = {"1", "bold"},
    [LTR_STYLE_DIM] = {"2", "dim"},
    [LTR_STYLE_RED] = {"31", "red"},
    [LTR_STYLE_GREEN] = {"32", "green"},
    [LTR_STYLE_YELLOW] = {"33", "yellow"},
    [LTR_STYLE_CYAN] = {"36", "cyan"},
    [LTR_STYLE_BOLD_RED] = {"1;31", "bold-red"},
    [LTR_STYLE_RED_BADGE] = {"1;7;31", "red"},
    [LTR_STYLE_YELLOW_BADGE] = {"1;7;33", "yellow"},
};

struct LtrScreen {
    FILE *stream;
    LtrAbilities abilities;
    LtrColoring coloring;
    GString *pending;
    GString *live;
    bool live_changed;
    bool live_drawn;
    bool line_begun;
    bool past_indent;
    bool after_gap;
    int write_errno;
};

LtrScreen *screen_new(FILE *stream, LtrAbilities abilities)
{
    LtrScreen *screen = g_new(LtrScreen, 1);
    *screen = (LtrScreen){.stream = stream,
                          .abilities = abilities,
                          .pending = g_string_new(""),
                          .live = g_string_new(""),
                          .after_gap = true};
    return screen;
}

LtrScreen *screen_open(FILE *stream, bool color)
{
    bool terminal = isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    const char *no_color = g_getenv("NO_COLOR");
    bool wanted = color && (no_color == NULL || *no_color == '\0');
    /* In the background, a live line would wipe out the shell's prompt. */
    bool live = terminal && tcgetpgrp(fileno(stream)) == getpgrp();
    /* A flush is then one write, which a terminal draws without a flicker. */
    (void)setvbuf(stream, NULL, _IONBF, 0);
    return screen_new(
        stream, (LtrAbilities){.color = terminal && wanted,
                               .live = live,
                               .actions = g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0});
}

LtrScreen *screen_new_text(LtrColoring coloring)
{
    LtrScreen *screen = screen_new(NULL, (LtrAbilities){0});
    screen->coloring = coloring;
    return screen;
}

char *screen_take_text(LtrScreen *screen)
{
    char *text = g_strchomp(g_strdup(screen->pending->str));
    g_string_truncate(screen->pending, 0);
    screen->line_begun = false;
    screen->after_gap = true;
    return text;
}

const char *screen_style_name(LtrStyle style)
{
    return STYLES[style].name;
}

void screen_free(LtrScreen *screen)
{
    g_string_free(screen->pending, TRUE);
    g_string_free(screen->live, TRUE);
    g_free(screen);
}

int screen_columns(const LtrScreen *screen)
{
    struct winsize size = {0};
    if (screen->stream != NULL && ioctl(fileno(screen->stream), TIOCGWINSZ, &size) == 0 &&
        size.ws_col > 0)
        return size.ws_col;
    return screen->abilities.live ? UNSIZED_TERMINAL_COLUMNS : LOG_COLUMNS;
}

bool screen_is_live(const LtrScreen *screen)
{
    return screen->abilities.live;
}

static void append_html(GString *out, LtrStyle style, const char *clean)
{
    g_autofree char *escaped = g_markup_escape_text(clean, -1);
    if (style != LTR_STYLE_PLAIN && *clean != '\0')
        g_string_append_printf(out, "<span class=\"%s\">%s</span>", STYLES[style].name, escaped);
    else
        g_string_append(out, escaped);
}

static void append_styled(const LtrScreen *screen, GString *out, LtrStyle style, const char *clean)
{
    if (screen->coloring == LTR_COLORING_HTML)
        append_html(out, style, clean);
    else if (screen->abilities.color && style != LTR_STYLE_PLAIN && *clean != '\0')
        g_string_append_printf(out, "\033[%sm%s\033[0m", STYLES[style].code, clean);
    else
        g_string_append(out, clean);
}

/* Actions finds a command in "::" after any indent, and in "##[" anywhere. Our own have no indent.
 */
static char *without_commands(LtrScreen *screen, const char *clean)
{
    const char *first = clean;
    while (g_unichar_isspace(g_utf8_get_char(first)))
        first = g_utf8_next_char(first);
    bool follows_indent = !screen->past_indent && (screen->line_begun || first > clean);
    screen->past_indent |= *first != '\0';
    GString *safe = g_string_new(clean);
    if (follows_indent && g_str_has_prefix(first, "::"))
        g_string_insert(g_string_erase(safe, first - clean, 1), first - clean, "\\x3a");
    g_string_replace(safe, "##[", "##\\x5b", 0);
    return g_string_free(safe, FALSE);
}

G_GNUC_PRINTF(3, 0)
static void print_list(LtrScreen *screen, LtrStyle style, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *clean = text_clean(text);
    g_autofree char *safe = screen->abilities.actions ? without_commands(screen, clean) : NULL;
    append_styled(screen, screen->pending, style, safe != NULL ? safe : clean);
    screen->line_begun |= *clean != '\0';
}

void screen_print(LtrScreen *screen, LtrStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(screen, style, format, arguments);
    va_end(arguments);
}

void screen_line(LtrScreen *screen, LtrStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(screen, style, format, arguments);
    va_end(arguments);
    screen_end_line(screen);
}

void screen_end_line(LtrScreen *screen)
{
    g_string_append_c(screen->pending, '\n');
    screen->after_gap = !screen->line_begun;
    screen->line_begun = screen->past_indent = false;
}

void screen_block(LtrScreen *screen, LtrStyle style, const char *prefix, const char *text)
{
    g_autofree char *plain = text_without_colors(text);
    g_auto(GStrv) lines = text_lines(plain);
    for (char **line = lines; *line != NULL; line++) {
        if (**line != '\0')
            screen_print(screen, LTR_STYLE_DIM, "%s", prefix);
        screen_line(screen, style, "%s", *line);
    }
}

void screen_gap(LtrScreen *screen)
{
    if (!screen->after_gap)
        screen_end_line(screen);
}

void screen_json(LtrScreen *screen, const void *record)
{
    g_autofree char *json = wire_to_json(record);
    screen_json_text(screen, json);
}

void screen_json_text(LtrScreen *screen, const char *json)
{
    g_string_append(screen->pending, json);
    screen_end_line(screen);
}

void screen_json_part(LtrScreen *screen, const char *json)
{
    g_string_append(screen->pending, json);
}

void screen_set_live(LtrScreen *screen, const LtrSpan *spans)
{
    g_string_truncate(screen->live, 0);
    screen->live_changed = true;
    if (spans == NULL || !screen->abilities.live)
        return;
    /* Some terminals wrap as soon as the last column is written. */
    int room = screen_columns(screen) - 1;
    for (const LtrSpan *span = spans; span->text != NULL && room > 0; span++) {
        g_autofree char *clean = text_clean(span->text);
        g_autofree char *fitting = text_slice(clean, 0, room);
        append_styled(screen, screen->live, span->style, fitting);
        room -= text_width(clean);
    }
}

void screen_flush(LtrScreen *screen)
{
    GString *pending = screen->pending;
    if (pending->len == 0 && !screen->live_changed)
        return;
    if (screen->live_drawn)
        g_string_prepend(pending, "\r\033[K");
    g_string_append(pending, screen->live->str);
    screen->live_drawn = screen->live->len > 0;
    screen->live_changed = false;
    bool written = fwrite(pending->str, 1, pending->len, screen->stream) == pending->len &&
                   fflush(screen->stream) == 0;
    if (!written && errno != EINTR)
        screen->write_errno = errno;
    g_string_truncate(pending, 0);
}

bool screen_check(const LtrScreen *screen, GError **error)
{
    errno = screen->write_errno;
    return screen->write_errno == 0 || error_errno(error, "cannot write the output");
}
