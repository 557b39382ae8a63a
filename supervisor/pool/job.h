/* One test file on one worker: serves its questions, streams its verdicts, and knows all that it
 * has consumed, and so whether a save has outdated it. */
#pragma once

#include "common/store/selection.h"
#include "common/test_id.h"
#include "supervisor/pool/crew.h"
#include "supervisor/pool/tape.h"
#include "supervisor/pool/writes.h"

typedef struct LtrPatching LtrPatching;

typedef enum { LTR_JOB_RUNNING, LTR_JOB_DONE, LTR_JOB_CRASHED, LTR_JOB_HUNG } LtrJobEnd;

/* Of a parked job: whether it was told to hold, and has said that it does. */
typedef enum { LTR_HOLDING_NOT, LTR_HOLDING_ASKED, LTR_HOLDING } LtrHolding;

/* All borrowed, for the life of the job. With neither `only` nor `selection`, it runs every test.
 */
typedef struct {
    const char *batch;
    GHashTable *only; /* The ids for a provisional run. */
    const LtrSelection *selection;
    GPtrArray *reasons; /* It takes a reference. */
    bool update_snapshots;
    int slot;             /* From 1. A job that is only ever provisional needs none. */
    GHashTable *barrier;  /* Parks it, before the first module with one of these paths. */
    bool leads;           /* Of the parked jobs, it is the likeliest to show the first failure. */
    LtrTape *tape;        /* If it is recorded. */
    GPtrArray *stem;      /* With an empty barrier: the steps of a stem. It takes a reference. */
    GPtrArray *followers; /* In a sequence: the LtrTestFile items that its worker runs next. It
                           * takes a reference. */
    bool joint;           /* One run of the runner serves it and other files, */
    bool follows;         /* and began with an earlier job. */
} LtrJobOptions;

typedef struct {
    LtrCrew *crew;
    LtrTestFile *file;
    LtrJobOptions options;
    LtrWorker *worker;
    char **env;
    LtrDigest setup;
    LtrDigest stands_on[4]; /* The traces of its host, its zygote, the global setup and the file
                               that its worker ran before, or `shared`. */

    LtrWitness *witness;
    LtrWitness *shared; /* In a joint run: what counts for the later jobs too, */
    bool shares_more;   /* and whether that has grown since its trace was made. */
    GPtrArray *leaves;  /* As in a LtrResult; or NULL. */
    LtrWrites *writes;
    GArray *uses;         /* LtrUse, without probes. */
    GHashTable *used;     /* The queries in `uses`. */
    GHashTable *probes;   /* Module -> GByteArray: those set in its worker, once it has ended. */
    LtrDigest trace;      /* Of its result, if that was stored. */
    bool follows_partial; /* A file before it in its worker did not run as in a full run. */
    LtrQuery *asked;
    bool asked_aside;
    int64_t asked_tick;
    int64_t checked_tick; /* The changes before this have not outdated it. */
    int64_t effects;
    char *opaque;
    char *within; /* What it can read, if it is opaque and that is not everything. */

    LtrFileResult *result;
    LtrTestIds *ids;
    GHashTable *nested;   /* The tests of `result` that run as part of another. */
    guint offered;        /* How many of them it was told to run or not. */
    GHashTable *left_out; /* The tests of `result` that it was told not to run. */
    LtrTestResult *current;
    LtrDone *done;
    LtrJobEnd end;
    bool cancelled;
    bool filtered; /* Its worker waits for `select`. */
    bool awaits_select;
    LtrHolding holding;
    GPtrArray *steps; /* How its file starts, once the worker has said so. */
    bool aged; /* Its start ran ahead of time and read the clock, so it may keep that moment. */
    LtrPatching *patching; /* Owned. On the `patch` rung. */
    struct event *deadline;

    double started_ms;
    double asked_ms;
    double first_test_ms;
    double first_failure_ms;
    LtrTiming *timing;
} LtrWork;

/* Takes over the worker. The crew must be set up. */
LtrWork *job_start(LtrCrew *crew, LtrTestFile *file, LtrWorker *worker, LtrJobOptions options);
void job_free(LtrWork *job);

/* Takes its next steps, and cancels it if it is outdated. True once it has ended. */
bool job_advance(LtrWork *job);

/* Lets a parked job go on, as one of a batch. Its slot stays. */
void job_resume(LtrWork *job, LtrJobOptions options);

/* True if its verdicts are not the last word. An aged job's failure may come of its age. */
bool job_is_provisional(const LtrWork *job, bool failed);

/* At once; but between two tests, with its hooks run, if it has touched the outside. */
void job_cancel(LtrWork *job);

/* How long it may go without progress. */
int64_t job_hang_limit_ms(const LtrWork *job);

/* Tells the clients of it, unless it is recorded. */
void job_emit(const LtrWork *job, void *event);

/* Its uses, but for those of modules that it wrote itself. `probes` maps a module to GByteArray. */
GBytes *job_pack_uses(const LtrWork *job, GHashTable *probes);

/* For the other files of this folder. job_report.c handles the messages that report on tests. */
void job_add_use(LtrWork *job, LtrUse use);
bool job_is_outdated(LtrWork *job);
GPtrArray *job_env_changes(const LtrWork *job);
void job_take_report(LtrWork *job, void *message);
void job_select_tests(LtrWork *job);
void job_hold(LtrWork *job);
