/* Questions to a host, and their answers on the way into the ledger: a module gets its probes on a
 * helper thread. Whoever waits for an answer looks at the query again when the service wakes. */
#pragma once

#include "supervisor/pool/host.h"

/* Does nothing if that question is under way. The host's list must be current. */
void answers_ask(LtrHost *host, LtrQuery *query);

/* What came from another folder serves to judge results, but a worker gets only what a host has
 * said here. `source` is that of its module, if it has one. */
bool answers_can_serve(const LtrContext *context, const LtrAnswer *answer, const LtrSource *source);

/* For host.c. */
void answers_take(LtrHost *host, LtrAnswered *answered);
void answers_abandon(LtrHost *host);
