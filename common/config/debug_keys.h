/* The config's `debug`, of the workspace and of a project. */
#pragma once

#include "common/config/config.h"
#include "common/config/reader.h"

/* Its field is an LtrDebugConfig. */
extern const LtrKey ltr_debug_keys[];

LtrDebugConfig debug_keys_empty(void);
void debug_keys_clear(LtrDebugConfig *debug);
