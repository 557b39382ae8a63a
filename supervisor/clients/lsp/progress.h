/* A batch as the protocol's "work done" progress. A token is used only once the editor has agreed
 * to it. */
#pragma once

#include "common/wire/wire.h"
#include "supervisor/clients/rpc/rpc.h"

typedef struct {
    int token;   /* Each batch has a new one. */
    int request; /* The id of the request that makes it, or 0 before that. */
    bool granted;
    bool shown;
} LtrWorkProgress;

void work_progress_tell(LtrWorkProgress *progress, const LtrRpc *rpc, const LtrEditorState *state);

/* True if there is more to tell now. */
bool work_progress_take_response(LtrWorkProgress *progress, const LtrRpcMessage *response);
