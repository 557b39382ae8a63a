/* Runs the files of a sequence one after another on one worker, each as a job. A job inherits all
 * that those before it consumed, so one stale file makes the rest stale, and all of them rerun.
 *
 * A `joint` group differs: one run of the runner serves just the files that are due, and those
 * that leave state for them (leftovers.h). Each job has only its own inputs and those that the
 * worker calls shared. */
#pragma once

#include "supervisor/batch/batch.h"

/* True while the file's group runs a sequence, or files of a lower turn have yet to end. */
bool relay_holds_back(const LtrRound *batch, const LtrCrew *crew, const LtrTestFile *file,
                      const GPtrArray *waiting);

/* Starts the sequence that holds the task's file. Takes over the worker. */
void relay_begin(LtrRound *batch, LtrTask *task, LtrWorker *worker, int slot);

/* For any job that has ended and is not yet settled. A joint run that crashed or hung outside a
 * test does not tell whose fault that was, so the job is cancelled, and its files run one by one.
 */
void relay_split_if_lost(LtrRound *batch, LtrWork *ended);

/* For any job that has ended and is settled: hands its worker on, if a file follows. */
void relay_go_on(LtrRound *batch, LtrWork *ended);
