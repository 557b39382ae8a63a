/* A test's text made fit for an editor, which may well run in a terminal. */
#pragma once

/* Its first lines, each clean and cut to a bounded width. */
char *excerpt_of(const char *text);

/* Its start, as one short line. */
char *excerpt_line(const char *text);
