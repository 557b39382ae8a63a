/* The client's requests, which a thread reads ahead. They are answered in order, but one that calls
 * off a launch must take effect while that launch still records. */
#pragma once

#include "supervisor/clients/ltrctl/cancel.h"
#include "supervisor/clients/rpc/values.h"

typedef struct {
    json_object *message;
    char *progress_id; /* For a launch, which is the one request that takes time; else NULL. */
    int seq;
    LtrCanceller cancel;
} LtrDapRequest;

typedef struct LtrIntake LtrIntake;

/* Reads standard input, up to its end or `disconnect`. */
LtrIntake *intake_new(void);

/* Once `intake_next` has returned NULL. */
void intake_free(LtrIntake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrIntake, intake_free)

/* Waits for a request, which is borrowed until the next call. NULL after the last. */
LtrDapRequest *intake_next(LtrIntake *intake);
