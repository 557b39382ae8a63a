/* Which test files a batch looks at when it advances, which it does many times for each one.
 *
 * A review takes all that may have to run. While it leaves many waiting, the next turns take only
 * the first few of each group, until another review is cheap beside the time gone by. So planning
 * stays a small share of a run of any size. Only a review can find that a batch is done. */
#pragma once

#include "supervisor/batch/batch.h"

LtrAgenda *agenda_new(void);
void agenda_free(LtrAgenda *agenda);

/* Begins a turn: the LtrTestFile items to look at. `listed` is what batch_list said. */
GPtrArray *agenda_files(LtrRound *batch, bool listed);

bool agenda_is_review(const LtrAgenda *agenda);

/* Ends it, with the tasks that wait for a worker, in their order, and those that wait for a host.
 * False if they are not to start before a review, which follows at once. */
bool agenda_note(LtrRound *batch, const GPtrArray *waiting, const GPtrArray *undecided);
