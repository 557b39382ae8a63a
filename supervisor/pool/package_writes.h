/* What a command has written into node_modules, where no watch is. */
#pragma once

#include "supervisor/loop/context.h"

/* The absolute paths of the files there that changed since then, but for tools' caches. */
GPtrArray *package_writes_since(const LtrContext *context, struct timespec since);
