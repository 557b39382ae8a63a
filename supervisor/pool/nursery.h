/* Where the workers of one group come from: forks of a zygote or of its stems, or else Node
 * processes that are started ahead. A few always stand ready, so that no job waits for one. */
#pragma once

#include "supervisor/pool/host.h"

typedef struct LtrNursery LtrNursery;
typedef struct LtrZygote LtrZygote;
typedef struct LtrCrew LtrCrew;

/* A process that is ready for one job. */
typedef struct {
    LtrChild *child;
    LtrRung rung;
    char *fallback;     /* Why it is no fork. */
    LtrDigest base;     /* The trace of what it had loaded before its job. */
    char **caller_env;  /* The environment that it was started from. */
    LtrZygote *zygote;  /* Whose fork it is. */
    int fd_socket;      /* As a zygote's, should it become a stem. */
    guint warmed_files; /* How many its zygote had compiled ahead. */
    bool touched;       /* It was told to copy its pages ahead. */
} LtrWorker;

/* What a worker is wanted for. */
typedef struct {
    LtrCrew *crew;
    LtrTestFile *file;
    bool idle;           /* For whichever file comes next; `file` is any of the group. */
    bool fresh_start;    /* No fork of a stem will do. */
    bool stepped;        /* For a recording, which has stems of its own. */
    bool hurried;        /* One that is ready beats a better one that is not. */
    GHashTable *barrier; /* Paths that it must not have loaded, or NULL. */
    guint coming;        /* How many jobs are to follow, which a new stem could serve. */
} LtrWish;

/* True if LTR_RUNG names this rung, and so rules out the faster ones. */
bool rung_is_forced(const LtrContext *context, LtrRung rung);

void worker_free(LtrWorker *worker);

LtrNursery *nursery_new(LtrContext *context, const LtrLaunch *launch, const char *group);

/* Its workers may outlive it. */
void nursery_free(LtrNursery *nursery);

/* Drops what is out of date, and starts a zygote, or `count` of them where each becomes a worker.
 * Returns why there will be no worker, or NULL. The host must have listed the group. */
const LtrFailure *nursery_stock(LtrNursery *nursery, const LtrHost *host, const LtrGroup *group,
                                guint count);

/* Works towards `count` workers for the wish. Stock it first. */
void nursery_get_ready(LtrNursery *nursery, const LtrWish *wish, guint count);

/* NULL when none is ready. Stock it first. */
LtrWorker *nursery_take(LtrNursery *nursery, const LtrWish *wish);

/* Serves the stems on their way. It is quiet while there is none. */
void nursery_tend(LtrNursery *nursery);
bool nursery_is_quiet(const LtrNursery *nursery);

bool nursery_has_stems(const LtrNursery *nursery);

/* Ends the stems, and forgets how the files start. It then points at no test file. */
void nursery_forget_stems(LtrNursery *nursery);

/* Counts the package files in a result's trace. The zygote gets ready for those that recur. */
void nursery_learn(LtrNursery *nursery, LtrDigest trace);

/* Both of these for the stored results of all the group's files. */
void nursery_learn_files(LtrNursery *nursery, const GPtrArray *files);
bool nursery_has_learnt(const LtrNursery *nursery);

/* How the file starts, as in census_enter. */
void nursery_learn_start(LtrNursery *nursery, const LtrTestFile *file, GPtrArray *steps);

/* Appends, as LtrDigest, the traces that its processes stand on. */
void nursery_list_traces(const LtrNursery *nursery, GArray *traces);
