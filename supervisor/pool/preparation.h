/* A project's `prepare` command. It runs before the project's tests, whenever its inputs differ
 * from those of its last success, or something has changed what it wrote then. */
#pragma once

#include "supervisor/pool/child.h"
#include "supervisor/project/detect.h"

typedef struct LtrPreparation LtrPreparation;

/* It borrows the launch. */
LtrPreparation *preparation_new(LtrContext *context, const LtrLaunch *launch);

/* Kills the command. */
void preparation_free(LtrPreparation *preparation);

/* Takes the next step, and is true once nothing is left to do. The command is started only if
 * `may_start`. If it has failed, `failure` is set, and the project's `prepare_trace` says for how
 * long that stands. */
bool preparation_advance(LtrPreparation *preparation, bool may_start, LtrFailure **failure);

/* True once when it is time to try again one that failed because its inputs kept changing.
 * `saves_are_over` says that somebody has saved, and now waits: the runs so far do not count. */
bool preparation_take_retry(LtrPreparation *preparation, bool saves_are_over);

void preparation_cancel(LtrPreparation *preparation);

bool preparation_is_running(const LtrPreparation *preparation);
