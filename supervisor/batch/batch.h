/* One batch: brings the test files of its scope up to date, and reports on them.
 *
 * It keeps no fixed plan. Whenever it advances, it looks at each file's verdict again, so a save
 * during a `run`, a host's late answer and a test's own write all take the same path. */
#pragma once

#include "supervisor/batch/audit.h"
#include "supervisor/explain/scope.h"
#include "supervisor/plan/plan.h"
#include "supervisor/pool/parking.h"
#include "supervisor/pool/roster.h"

typedef struct LtrTaping LtrTaping;

typedef struct LtrAgenda LtrAgenda;

/* What the batch does about one test file. */
typedef struct {
    LtrTestFile *file;
    LtrSelected selected;
    LtrPlan plan; /* It has a `file` while the task waits for a worker. */
    bool announced;
    bool pending; /* For the agenda: it still waited at its last turn. */
    LtrWork *job;
    LtrWork *provisional_job;
    GHashTable *provisional_ids;
    int runs;
    int cancellations;
    int64_t started_tick;
    bool needs_fresh_start; /* To confirm the failure of an aged job, or after a lost joint run. */
    bool ended_worker;      /* In a sequence, so the files after it get a new one. */
    bool follows_gap;       /* In its sequence, a `manual` file before it is left out. */
    int joint_run;          /* The number of the last that it was part of, from 1, */
    bool runs_alone;        /* and whether that could take no other file. */
    bool failed_alone;      /* Its provisional run did. */
    int kills;              /* Of its workers, */
    double killed_ms;       /* and when the last was noticed. */
    bool given_up;
    bool awaits_debugger;
    bool left_stale;        /* It is `manual`, beyond the depth, or in a stopped project. */
    LtrFileResult *partial; /* Of a run that is not stored. */
    LtrTape *tape;          /* Of its job, if that is recorded. */
} LtrTask;

typedef struct {
    LtrContext *context;
    LtrRoster *roster;
    LtrParking *parking;
    char *id;
    LtrRun *request;   /* NULL for the live loop. */
    LtrTaping *taping; /* Owned. If it serves a `record` or an `inspect`. */
    LtrReachedFiles *scope;
    LtrChains *chains;
    GError *refusal; /* Why the request cannot be done. */
    int concurrency;
    int64_t since_tick; /* It takes in the changes before this. */
    GPtrArray *changed; /* The paths of the save that it is for. */
    GHashTable *tasks;  /* By LtrTestFile. */
    LtrAgenda *agenda;
    GPtrArray *jobs;    /* The running LtrWork items. */
    GHashTable *set_up; /* The names of the projects whose global setup it has run. */
    LtrAudits *audits;
    bool announced;
    int64_t first_tick;
    bool closing; /* Its global teardowns are running, so it plans nothing. */
    int closings;
    int64_t closing_tick;
    int extensions;
    bool has_run;
    bool outlined;
    bool cancelled;
    bool bailed;
    int provisional_runs;
    int joint_runs;
    int64_t snapshots_written;
    double started_ms;
    double doubted_ms; /* When it first had to wait for a host, to know what to run. */
    LtrBatchTiming *timing;
} LtrRound;

/* `request` is NULL for the live loop. */
LtrRound *batch_new(LtrRoster *roster, LtrParking *parking, LtrRun *request, double started_ms);
void batch_free(LtrRound *batch);

/* Takes over the running jobs of a live batch that a save has cut short. */
void batch_adopt(LtrRound *batch, LtrRound *cancelled);

/* Ends the jobs that are over, and serves the others. */
void batch_tend_jobs(LtrRound *batch);

/* roster_list, for its scope. */
bool batch_list(const LtrRound *batch);

/* Whether the project's own failures count for it. */
bool batch_involves(const LtrRound *batch, const LtrCrew *crew);

/* Plans, and starts jobs. True once nothing is left to do. */
bool batch_advance(LtrRound *batch);

/* Quiet changes do not hold up a batch, so one that is done may have some left to take in. True if
 * it goes on for them, which it does only a few times. */
bool batch_take_in_rest(LtrRound *batch);

/* Whether it meant to leave all of the workspace fresh. */
bool batch_spares_nothing(const LtrRound *batch);

/* Of one crew, or of all for NULL. */
void batch_cancel_jobs(LtrRound *batch, const LtrCrew *crew);

/* A `prepare` command counts as one, and so may an audit. */
bool batch_runs_opaque_job(const LtrRound *batch);

/* For the other files of this folder. */
LtrTask *batch_task(LtrRound *batch, LtrTestFile *file);
GPtrArray *batch_unmatched(const LtrRound *batch);
void batch_announce(LtrRound *batch, const GPtrArray *waiting);
void batch_sort_tasks(const LtrRound *batch, GPtrArray *waiting);
void batch_start_jobs(LtrRound *batch, GPtrArray *waiting);

/* On the parked job, or else on the worker. `options` has the slot, and any followers. */
void batch_start_job(LtrRound *batch, LtrTask *task, LtrWork *job, LtrWorker *worker,
                     LtrJobOptions options);
