/* Works out how a debugger starts the project's own runner on exactly the tests of a request. */
#pragma once

#include "supervisor/pool/roster.h"

/* The projects must be listed. A scope that is not one test file, or some of its tests, is an
 * LTR_ERROR_USAGE. */
LtrDebugLaunch *debug_launch(const LtrRoster *roster, const LtrDebug *request, char **caller,
                             GError **error);
