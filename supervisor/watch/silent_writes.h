/* A write through a map that is still open, or through a hard link elsewhere, makes no event. */
#pragma once

#include "supervisor/loop/context.h"

/* Looks at the watched inputs; in a large workspace, only at the files that have more than one
 * link. True if any has changed. */
bool silent_writes_find(const LtrContext *context);
