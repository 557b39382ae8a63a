/* A stream that people read. Everything printed here passes text_clean(), so the only escape codes
 * and line breaks are this module's own. A line that starts with a user's text must be indented, or
 * it could pass for one of ours. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct LtrScreen LtrScreen;

typedef enum {
    LTR_STYLE_PLAIN,
    LTR_STYLE_BOLD,
    LTR_STYLE_DIM,
    LTR_STYLE_RED,
    LTR_STYLE_GREEN,
    LTR_STYLE_YELLOW,
    LTR_STYLE_CYAN,
    LTR_STYLE_BOLD_RED,
    LTR_STYLE_RED_BADGE,
    LTR_STYLE_YELLOW_BADGE,
} LtrStyle;

typedef struct {
    bool color;
    bool live;    /* It can redraw its last line. */
    bool actions; /* GitHub Actions reads it, and obeys the commands that it finds there. */
} LtrAbilities;

LtrScreen *screen_new(FILE *stream, LtrAbilities abilities);

/* With what the stream and the environment allow. */
LtrScreen *screen_open(FILE *stream, bool color);

typedef enum { LTR_COLORING_NONE, LTR_COLORING_HTML } LtrColoring;

/* One that keeps its text for `screen_take_text`, and is never flushed. As HTML, the text is
 * escaped, and each style is a span with the class of `screen_style_name`. */
LtrScreen *screen_new_text(LtrColoring coloring);

/* What was printed since the last call, without empty lines at its end. */
char *screen_take_text(LtrScreen *screen);

const char *screen_style_name(LtrStyle style);

void screen_free(LtrScreen *screen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrScreen, screen_free)

/* The terminal's width now; for anything else, a width that suits a log. */
int screen_columns(const LtrScreen *screen);
bool screen_is_live(const LtrScreen *screen);

/* A part of a line; the last part of a line; a line break. */
void screen_print(LtrScreen *screen, LtrStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void screen_line(LtrScreen *screen, LtrStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void screen_end_line(LtrScreen *screen);

/* Text of any number of lines, each after `prefix`. */
void screen_block(LtrScreen *screen, LtrStyle style, const char *prefix, const char *text);

/* An empty line, unless there is one already or nothing was printed yet. */
void screen_gap(LtrScreen *screen);

/* A record, as a line of JSON. */
void screen_json(LtrScreen *screen, const void *record);
void screen_json_text(LtrScreen *screen, const char *json);

/* A piece of a line of JSON, as it is. */
void screen_json_part(LtrScreen *screen, const char *json);

/* A part of the live line. A list of them ends with a NULL text. */
typedef struct {
    LtrStyle style;
    const char *text;
} LtrSpan;

/* The line that stays below all others, cut to the width. NULL removes it. */
void screen_set_live(LtrScreen *screen, const LtrSpan *spans);

/* Nothing is written before this call. */
void screen_flush(LtrScreen *screen);

/* Fails if a write did, as on a full disk. */
bool screen_check(const LtrScreen *screen, GError **error);
