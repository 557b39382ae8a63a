/* Where a replay stops by itself: at breakpoints, at the failure, and where exceptions are thrown.
 */
#pragma once

#include "supervisor/clients/dap/adapter.h"

GPtrArray *breakpoints_new(void);

LtrDapHandler breakpoints_set, breakpoints_set_exceptions;

/* For the capabilities. */
json_object *breakpoints_exception_filters(void);

/* Tells the client which of those that it set before the launch will be reached. */
void breakpoints_verify(LtrAdapter *adapter);

typedef struct {
    int64_t step;
    const char *reason; /* As in a `stopped` event. NULL if nothing stops the replay. */
    int breakpoint;     /* Its id, or 0. */
} LtrDapStop;

/* The first stop on the way, in either direction. `from` itself is none, and `to` may be one. */
LtrDapStop breakpoints_first_stop(const LtrAdapter *adapter, int64_t from, int64_t to);
