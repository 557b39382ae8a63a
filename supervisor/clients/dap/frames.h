/* What a client asks at a stop: the stack, its scopes, their variables, and watches. A frame's id
 * is its place on the stack, from 1. */
#pragma once

#include "supervisor/clients/dap/adapter.h"

GPtrArray *frames_new_handles(void);

/* References last until the next move. */
void frames_forget(LtrAdapter *adapter);

/* The step that the frame of `frameId` is at, by default the innermost. LTR_NO_STEP is an error. */
int64_t frames_step(const LtrAdapter *adapter, json_object *arguments, GError **error);

LtrDapHandler frames_stack, frames_scopes, frames_variables, frames_evaluate;
