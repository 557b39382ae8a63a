/* State that one file of a joint run leaves in its process for others, such as a module's variable.
 *
 * The worker makes each file that can see such state depend on the file that left it. That holds
 * only within one run, so here the two are made to run together. */
#pragma once

#include "supervisor/batch/batch.h"

/* The LtrTestFile items of `all`, in that order, that are `due` or leave state for one that is. */
GPtrArray *leftovers_with_their_sources(const LtrRound *batch, const GPtrArray *all,
                                        const GPtrArray *due);

/* For a job whose result was just stored: notes what it leaves, and makes each result stale that
 * came about without state which it can see. `before` is the file's result until then, or NULL. */
void leftovers_settle(LtrRound *batch, const LtrWork *job, const LtrResult *before);
