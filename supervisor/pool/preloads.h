/* Node runs `--require`, `--import` and `--loader` before the adapter, and so before its tracer.
 * Where there are any, workers/preload goes first and starts the tracer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether Node's flags or NODE_OPTIONS have one. Those of Yarn and Vitest themselves do not count.
 */
bool preloads_are_named(const GPtrArray *flags, char **env);

/* Takes over `env`, and returns it with this file ahead of all preloads but Yarn's. */
char **preloads_put_first(char **env, const char *file);
