/* Hot patches: new bodies for the functions of a module that is loaded already. A hook at the start
 * of each function evaluates its patch there, so that the new body sees the same variables.
 *
 * That is nearly what the new module would do, but not quite: an async function takes a few more
 * ticks, and the old body's declarations still hide outer names. So it serves provisional runs. */
#pragma once

#include "common/wire/wire.h"

/* What a stack calls a patch. Its positions are those of the new module's code. */
#define LTR_PATCH_URL "/livetest.patch"

/* Code with probes, with the hooks added. */
char *patches_add_hooks(const char *probed);

/* LtrPatch items that turn `before` into `after`, whose module with probes is given. NULL if more
 * than bodies differ, or one that is a generator's or has `import.meta`, or one that has run by the
 * probes in `ran`. */
GPtrArray *patches_between(const LtrShape *before, GBytes *ran, const LtrShape *after,
                           const LtrModule *module);

/* Moves a frame of a patch to the source of the new module, which is at `path`. */
void patches_map_frame(const LtrModule *module, const char *path, LtrFrame *frame);

/* Where a line of a function that is in both versions has moved. */
int64_t patches_move_line(const LtrShape *before, const LtrShape *after, int64_t line);
