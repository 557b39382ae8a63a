/* One life of a project's host: the Node process that holds the runner's config and transformer.
 * It lists the test files, answers questions, and runs the global setup and teardown. What it says
 * goes straight into the ledger. */
#pragma once

#include "supervisor/pool/node.h"
#include "supervisor/pool/writes.h"

typedef enum {
    LTR_SETUP_DOWN,
    LTR_SETUP_BEGINNING,
    LTR_SETUP_UP,
    LTR_SETUP_FAILED,
    LTR_SETUP_ENDING,
} LtrSetupState;

typedef struct {
    LtrContext *context;
    const LtrLaunch *launch;
    LtrNodeProcess *process;
    int outstanding; /* Requests without a reply. */
    struct event *silence;
    double started_ms;
    double answered_ms; /* When its latest answer came. */
    bool hung;
    int64_t told_tick; /* It knows of the changes before this. */

    LtrLoaded *loaded;
    LtrDigest base; /* The trace of its loading, on which every result stands. */

    LtrWitness *listing;   /* While a `list` is under way. */
    LtrDigest known_trace; /* Of the list that it was offered with that. */
    LtrListed *listed;
    bool list_was_void;
    LtrDigest listed_trace;
    int64_t listed_tick; /* When that list was asked for. */

    LtrWitness *covering; /* While a `cover` is under way. */

    LtrSetupState setup;
    LtrWitness *setup_witness;
    LtrWrites *setup_writes; /* Since the last `begin`. */
    int64_t begun_tick;
    LtrProject *detached; /* Takes what it says, once its project is another crew's or gone. */
    LtrBegun *begun;
    LtrDigest setup_trace;

    GHashTable *questions; /* Id -> what answers.c keeps of a question under way. */
    int64_t last_question;
} LtrHost;

LtrHost *host_start(LtrContext *context, const LtrLaunch *launch, GError **error);
void host_free(LtrHost *host);

/* Why it cannot work, or NULL. */
const LtrFailure *host_error(const LtrHost *host);

/* True if its list of files was asked for at this tick or later. The second is also true if an
 * older one holds, and otherwise asks for one. */
bool host_has_listed_since(const LtrHost *host, int64_t tick);
bool host_is_listed(LtrHost *host, int64_t since_tick);

/* Asks for the rules of coverage, which go into the project. */
void host_cover(LtrHost *host);

void host_begin(LtrHost *host);
void host_end(LtrHost *host);

/* For a teardown that ended the process. A plain run would end with that exit code. */
void host_take_exit_as_teardown(LtrHost *host);

/* True if it is up, and something other than the tests has changed its inputs since. */
bool host_setup_is_outdated(const LtrHost *host);

/* Tells it of the changes that it has not heard of. */
void host_tell_changes(LtrHost *host);

/* Sends a request, after those changes. */
void host_request(LtrHost *host, const void *message);

/* NULL until the host has listed it. */
const LtrGroup *host_group(const LtrHost *host, const char *name);

/* Whether the group's files run in sequences. */
bool host_shares_workers(const LtrHost *host, const char *name);
bool host_runs_jointly(const LtrHost *host, const char *name);
