/* Coverage thresholds that a project's test script enforces. They fail a plain run outside any
 * file, so they are part of the project's own result. Our figures decide where they leave no doubt,
 * and an audit elsewhere. */
#pragma once

#include "supervisor/batch/audit.h"

/* Checks them, if the project has any and all its results are fresh. False while that waits for the
 * host or an audit. Without `audits`, a project that needs one stays stale. */
bool thresholds_check(LtrCrew *crew, int64_t since_tick, LtrAudits *audits);

/* For a shard, which never has all results: an audit, if our figures could not decide anyway. */
bool thresholds_check_for_shard(LtrCrew *crew, int64_t since_tick, LtrAudits *audits);
