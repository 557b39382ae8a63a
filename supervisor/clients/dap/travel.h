/* Moving through the recording. Each move ends in a `stopped` event, also at the last step, so that
 * the user can always go back. */
#pragma once

#include "supervisor/clients/dap/adapter.h"

/* To the first breakpoint or the failure. With neither, it stays at the first step. */
void travel_begin(LtrAdapter *adapter);

LtrDapHandler travel_in, travel_over, travel_out, travel_back, travel_continue, travel_reverse,
    travel_restart_frame, travel_seek, travel_pause, travel_exception_info;

/* The first error of the recording, or NULL. */
const LtrFailure *travel_failure(const LtrAdapter *adapter);
