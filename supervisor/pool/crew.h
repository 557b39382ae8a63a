/* The processes of one project, across their restarts: its host, and a nursery for each group.
 *
 * Each function that returns a bool takes the next step towards its goal and says whether that is
 * reached, so it is called again whenever the service wakes. They only note that they need the
 * host: residency.h starts it. */
#pragma once

#include "supervisor/pool/nursery.h"
#include "supervisor/pool/preparation.h"

struct LtrCrew {
    LtrContext *context;
    LtrLaunch *launch;
    LtrPreparation *preparation;
    LtrHost *host;
    GHashTable *nurseries;  /* By group. */
    int jobs;               /* Running. */
    bool errored;           /* Until crew_retry. The cause is in its LtrProject. */
    bool error_is_traced;   /* Its trace has all that could mend it, which a config's may not. */
    bool wanted;            /* Something waits for its host, or for a worker, in this turn. */
    bool stopped;           /* The live loop leaves it alone. */
    bool favoured;          /* It is the project being worked on. */
    double used_ms;         /* When it last had work. */
    bool left_failed;       /* Its setup had failed when its host left. Until crew_retry. */
    bool lost_setup;        /* Its host died, so a batch's setup may lack its teardown. */
    int64_t measured_up_to; /* The last result's serial when its thresholds were checked. */
    bool warmed_up;
    bool cramped;            /* The memory budget has no room for its stems at rest. */
    bool waits_for_teardown; /* Of a crew that it replaces. */
    int restarts;            /* Since a job last finished. */
    struct event *rest;      /* Pending while a restart has to wait. */
};

/* Takes over the launch. */
LtrCrew *crew_new(LtrContext *context, LtrLaunch *launch);
void crew_free(LtrCrew *crew);

/* Gives a project that could not load, or whose setup failed, another chance. Unless that was asked
 * for, a broken package does not hold up the saves in others while its error stands. */
void crew_retry(LtrCrew *crew, bool asked);

/* Notes that it has work. True if it has a host to do that with. */
bool crew_claim(LtrCrew *crew);

/* A job or a request is under way. */
bool crew_is_working(const LtrCrew *crew);
bool crew_has_processes(const LtrCrew *crew);

void crew_start_host(LtrCrew *crew);

/* Its processes are gone, after the global teardown. It must have no job. */
bool crew_leave(LtrCrew *crew);

/* For one that is replaced: from now on it only winds down. */
void crew_dismiss(LtrCrew *crew);

/* Lets go of a host that has died or is out of date. False while jobs keep it from that: the caller
 * must cancel them. */
bool crew_review(LtrCrew *crew);

/* Its `prepare` command has nothing to do, or it is errored. That command waits for its jobs. */
bool crew_prepare(LtrCrew *crew);

/* Its LtrTestFile items, of one group or for NULL of all. */
GPtrArray *crew_files(const LtrCrew *crew, const char *group);

/* The stored list of its test files holds. */
bool crew_is_listed(const LtrCrew *crew);

/* The project's list of test files takes in the changes before this tick, or it is errored. */
bool crew_list(LtrCrew *crew, int64_t since_tick);

/* Sees to it that the query gets an answer, from a host that knows the changes before the tick. */
void crew_ask(LtrCrew *crew, LtrQuery *query, int64_t since_tick);

/* Likewise for a question that no worker waits for, which yields to those that one does. */
void crew_ask_in_turn(LtrCrew *crew, LtrQuery *query, int64_t since_tick);

/* The project's rules of coverage hold, or it is errored. */
bool crew_cover(LtrCrew *crew, int64_t since_tick);

/* The global setup has run, and has passed. */
bool crew_set_up(LtrCrew *crew, int64_t since_tick);
bool crew_setup_failed(const LtrCrew *crew);

/* The global teardown has run, if one was due. */
bool crew_tear_down(LtrCrew *crew);
bool crew_awaits_teardown(const LtrCrew *crew);

/* As nursery_stock. NULL until the host has listed the group. */
LtrNursery *crew_stock(LtrCrew *crew, const char *group, guint count, int64_t since_tick);

/* Once: tells the group's nursery what the stored results loaded, and how they started. */
void crew_learn_from_store(LtrCrew *crew, const char *group);

/* As nursery_forget_stems. */
void crew_forget_stems(LtrCrew *crew);

/* Serves the stems on their way. */
void crew_tend_stems(LtrCrew *crew);

/* Its host has nothing to answer, and no stem is on its way. */
bool crew_is_quiet(const LtrCrew *crew);

/* Gets ready for a save: a host with its transformer loaded, and idle workers. */
void crew_stand_by(LtrCrew *crew, guint workers);

/* The user's own limit, or G_MAXINT. */
int crew_most_jobs(const LtrCrew *crew, const char *group);

void crew_list_traces(const LtrCrew *crew, GArray *traces);
