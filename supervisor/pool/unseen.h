/* The `unseen` input: what a process, a thread or an addon may have read for a config, a
 * transformer or a preload. Like a plain run, a batch loads those once, so no event changes this
 * input. It is renewed between batches, after any change that was not the tests' or such code's
 * own. */
#pragma once

#include "supervisor/loop/context.h"

LtrUnseen *unseen_new(LtrContext *context);
void unseen_free(LtrUnseen *unseen);

/* Such code has run since this tick. What it writes each time must not renew the input. */
void unseen_ran(LtrUnseen *unseen, int64_t since_tick);

/* Renews it if the workspace has changed since the last call, and then gives true. */
bool unseen_review(LtrUnseen *unseen);

/* For what such code may have read outside the workspace. */
void unseen_renew(LtrUnseen *unseen);
