/* A batch that serves a `record` or an `inspect`. It takes its turn as a `run` does, with the
 * global setup and the same workers, but runs each of its files once, stores nothing and sends no
 * event. */
#pragma once

#include "supervisor/batch/batch.h"

bool taping_is_wanted(const void *request);

/* Checks the request. `taping_run` then gives the `run` that its batch is made for. */
LtrTaping *taping_new(const LtrContext *context, const void *request, GError **error);
void taping_free(LtrTaping *taping);
LtrRun *taping_run(const LtrTaping *taping);

/* Once the batch has its tasks: keeps those that it is about, or sets the refusal. */
void taping_choose(LtrRound *batch);

/* The file's verdict must not be in doubt. */
bool taping_wants(LtrRound *batch, LtrTask *task);

/* Completes the job's options. False, with the refusal set, if it cannot start. */
bool taping_begin_job(LtrRound *batch, LtrTask *task, LtrJobOptions *options);

/* The job is settled, and was not cancelled. Unless it is to be repeated, the task has run. */
void taping_end_job(LtrRound *batch, LtrTask *task, const LtrWork *job);

/* NULL, with the refusal set, if there is none. */
void *taping_reply(LtrRound *batch);
