/* A plain run of all of a project's tests, which decides whether its coverage thresholds are met
 * where our own figures cannot. Its exit code is the verdict. It writes no snapshot. */
#pragma once

#include "supervisor/pool/crew.h"

/* All that such a verdict follows from. */
typedef struct {
    LtrDigest code;
    LtrDigest results;
} LtrAudited;

typedef struct LtrAudits LtrAudits;

/* Those of one batch, which run one at a time. Freeing them kills the run. */
LtrAudits *audits_new(LtrContext *context);
void audits_free(LtrAudits *audits);

/* Its crew must have a loaded host, and no job. */
void audits_start(LtrAudits *audits, const LtrCrew *crew, LtrAudited inputs);

/* Takes the verdict of a run that has ended. True if none is under way. */
bool audits_tend(LtrAudits *audits);

/* One is under way, and no change so far may cut it short. */
bool audits_go_on(const LtrAudits *audits);

/* True if a run has answered for these inputs. `failure` is then set to its own, if any. */
bool audits_answer(const LtrAudits *audits, const char *project, LtrAudited inputs,
                   LtrFailure **failure);

/* Its code has differed after each of several runs. */
bool audits_are_in_vain(const LtrAudits *audits, const char *project);
