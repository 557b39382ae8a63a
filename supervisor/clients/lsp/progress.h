/* A batch as the protocol's "work done" progress. */
#pragma once

#include "common/wire/wire.h"
#include "supervisor/clients/rpc/rpc.h"

typedef struct {
    int token; /* Each batch has a new one. */
    bool shown;
} LtrWorkProgress;

void work_progress_tell(LtrWorkProgress *progress, const LtrRpc *rpc, const LtrEditorState *state);
