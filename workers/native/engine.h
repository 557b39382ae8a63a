/* The private parts of Node and V8 that a fork must repair: the platform's threads, which do not
 * survive it, and the random numbers, which would be shared. Known to hold on Node 20 to 26. */
#pragma once

#include <node_api.h>
#include <stdbool.h>

/* Finds those parts. The calls that lock and repair need it to have succeeded. */
bool engine_find(napi_env env);

/* Whether a thread beside Node's own runs an event loop: a Worker, loader hooks, an inspector. */
bool engine_has_guests(void);

/* Keeps the platform's threads from taking a task. Fails while any other thread is at work. */
bool engine_lock(void);
void engine_unlock(void);

/* In a child, in place of `engine_unlock`. */
bool engine_repair(napi_env env);

void engine_collect_garbage(void);

/* What is behind a proxy, which no trap is asked for. NULL if this Node does not tell. */
napi_value engine_proxy_target(napi_value proxy);
