/* The launch configuration that every editor gets for a test. The service works it out, in answer
 * to `debug`; this gives it the form that the adapters of the Debug Adapter Protocol take. */
#pragma once

#include "common/wire/wire.h"

#include <json.h>

/* `launch` is that of the `debug` reply. The caller owns the result. It does not block. */
json_object *debug_configuration(const char *root, const LtrDebugLaunch *launch);
