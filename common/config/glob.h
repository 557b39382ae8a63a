/* Globs over relative paths: `**`, `*`, `?`, `[a-z]`, `{a,b}` and `@(a|b)` with its kin. They match
 * names that start with a dot too. A backslash makes the next character plain, and so is a bracket
 * without its partner. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef GRegex LtrGlobs;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrGlobs, g_regex_unref)

typedef enum {
    LTR_GLOB_EXACT,
    LTR_GLOB_AND_BELOW, /* A match on a folder also holds for all below it. */
} LtrGlobReach;

/* Matches what any of the `count` globs matches. NULL if they are too large to compile. */
LtrGlobs *globs_new(const char *const *globs, size_t count, LtrGlobReach reach);

/* For globs one a line, each with all below it. A line that starts with "!" takes out. */
LtrGlobs *globs_of_lines(const char *lines);

/* The strings as such lines. */
char *globs_join(const GPtrArray *globs);

/* A glob that matches this path. */
char *globs_escape(const char *path);

/* NULL matches nothing. */
bool globs_match(const LtrGlobs *globs, const char *path);
