/* Static discovery: the suites and tests of a file, by parsing alone. Safe on any thread. */
#pragma once

#include "common/wire/wire.h"

/* Never fails: a file that cannot be parsed gives what could be found, or nothing. `path` is
 * relative to the root; it picks the grammar and starts the ids. */
LtrOutline *outline_parse(const char *path, const char *text, size_t size);

/* What that does for a path that ends in .py. */
LtrOutline *outline_parse_python(const char *path, const char *text, size_t size);

/* Gives a line to each LtrTestResult that has none: that of its own call, of the template that
 * made it, or else of the nearest suite. The tests are in the order of their definition. */
void outline_locate(const LtrOutline *outline, GPtrArray *tests);

/* A copy in which each template has the `cases` that it stood for among these located tests. */
LtrOutline *outline_fill(const LtrOutline *outline, const GPtrArray *tests);

/* The innermost test or suite around a line, or NULL. */
const LtrOutlineNode *outline_at(const LtrOutline *outline, int64_t line);
