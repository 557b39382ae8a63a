/* The store in memory: each input, trace, question and test file once, loaded when first needed.
 *
 * They are the nodes of one graph. Judging a node (fresh.h) enters it as a user of all that it
 * looked at, and its judgement is kept until one of those changes. So a save costs what it reaches,
 * whatever the size of the workspace. Nodes live as long as the ledger, but for ledger_forget. */
#pragma once

#include "common/config/glob.h"
#include "common/store/node.h"
#include "common/store/store.h"
#include "common/store/world.h"

/* An input, and its digest now. */
typedef struct {
    LtrGraphNode node;
    LtrInputKind kind;
    const char *key;
    LtrGlobs *globs; /* For a key of globs. */
    LtrDigest digest;
    LtrReach reach;
    bool recorded;       /* Some trace has it. */
    int64_t verified_in; /* For the supervisor: the batch that last looked at it anew. */
} LtrFact;

typedef struct {
    LtrFact *fact;
    LtrDigest digest; /* None, if the input changed while it was being used. */
} LtrSeen;

/* A trace. */
typedef struct {
    LtrGraphNode node;
    LtrDigest id;
    GArray *seen;     /* LtrSeen */
    GPtrArray *parts; /* LtrEvidence */
    const LtrFact *stale;
} LtrEvidence;

/* A question, and what hosts have said to it. */
typedef struct {
    LtrGraphNode node;
    LtrDigest id;
    LtrAnswerHistory *history;
    const LtrAnswer *answer; /* The one that holds, or NULL. */
    LtrDigest data;          /* Of that answer's. */
    const LtrFact *stale;    /* Why the newest does not hold. */
} LtrQuery;

typedef enum { LTR_STALE, LTR_IN_DOUBT, LTR_FRESH } LtrFreshness;

typedef struct {
    LtrFreshness freshness;
    const LtrResult *result; /* The fresh one, else the newest, else NULL. */
    const LtrFact *fact;     /* If stale: the input that differs, */
    LtrQuery *query;         /* or the answer. If in doubt: the answer to get next. */
    LtrDigest module;        /* The version of that answer's module which the result used. */
    const LtrRegion *region; /* The function that differs in it, if it is only that. */
} LtrVerdict;

/* Over one test file, or many. See sums.h. */
typedef struct {
    int64_t
        by_status[LTR_WORKSPACE_STATUS_ERRORED + 1]; /* Files, by what each makes of a workspace. */
    int64_t with_results;
    int64_t files;
    int64_t tests;
    int64_t passed;
    int64_t failed;
    int64_t skipped;
    int64_t unwritten_snapshots;
} LtrSums;

typedef struct LtrLedger LtrLedger;

typedef struct {
    LtrGraphNode node;
    LtrLedger *ledger;
    LtrDigest id;
    char *project;
    char *group;
    char *path;
    bool listed;
    bool on_request; /* As its project. */
    LtrDigest setup; /* Its group's. */
    LtrResultHistory *history;
    GPtrArray *loaded; /* Those of its results that are in memory. */
    LtrVerdict verdict;
    guint place; /* Among the listed files. */
    GList stir;  /* Its link in `stirred`. */
    int64_t stirred_at;
    LtrSums sums; /* As it was last counted. */
} LtrTestFile;

struct LtrLedger {
    LtrStore *store;
    LtrWorld *world;
    LtrWorkspace *workspace;
    GPtrArray *files;       /* The listed LtrTestFile items, by path. */
    bool has_routine_files; /* Some of those are not `on_request`. */
    GHashTable *facts;
    GPtrArray *glob_facts;                  /* Those with `globs`. */
    GHashTable *unwatched[LTR_REACH_COUNT]; /* Sets of facts. */
    GHashTable *traces;
    GHashTable *queries;
    GHashTable *shapes;
    GHashTable *all_files;
    unsigned assumed_kinds; /* Bit N: inputs of kind N are taken on trust, as for an export. */
    /* Called when a fact turns out to be loose, for the watcher to extend its reach. */
    void (*on_loose)(void *data, const LtrFact *fact);
    void *on_loose_data;
    bool judges_once; /* Nothing will change, so no node needs to know its users. */

    /* See stirred.h and sums.h. The sets are of LtrTestFile items, listed or not. */
    GQueue stirred; /* The latest first. */
    int64_t stirs;
    int64_t listed_at;
    GHashTable *unsettled; /* Not known to be fresh. */
    LtrSums sums;
    int64_t summed_at;
    GHashTable *failing; /* Their results, fresh or not, have failures to show. */
};

LtrLedger *ledger_new(LtrStore *store, LtrWorld *world);
void ledger_free(LtrLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrLedger, ledger_free)

/* Of a question or a test file. */
LtrDigest ledger_key(const char *project, const char *group, const char *name);

/* Keys are relative to the root. */
LtrFact *ledger_fact(LtrLedger *ledger, LtrInputKind kind, const char *key);
LtrFact *ledger_find_fact(const LtrLedger *ledger, LtrInputKind kind, const char *key);
LtrDigest ledger_digest(LtrLedger *ledger, LtrFact *fact);

/* Looks at the world again. True if the fact was known, and has changed. */
bool ledger_verify(LtrLedger *ledger, LtrFact *fact);

/* A trace that the store lacks never holds. */
LtrEvidence *ledger_evidence(LtrLedger *ledger, LtrDigest id);
void ledger_put_trace(LtrLedger *ledger, LtrDigest id, const LtrTrace *trace);

/* Whether the fact is in this trace, or in one of its parts. */
bool ledger_has_seen(const LtrEvidence *evidence, const LtrFact *fact);

/* The question may name the root, which is left out of what is kept. */
LtrQuery *ledger_query(LtrLedger *ledger, const char *project, const char *group,
                       const char *question);
/* Both give NULL for what the store lacks. */
LtrQuery *ledger_find_query(LtrLedger *ledger, LtrDigest id);
const LtrShape *ledger_shape(LtrLedger *ledger, LtrDigest module);

/* The file's newest result is number 0. NULL past the oldest, or from one on that is lost. */
LtrResult *ledger_result(const LtrLedger *ledger, const LtrTestFile *file, guint number);

/* Whether it is listed or not. */
LtrTestFile *ledger_file(LtrLedger *ledger, const char *project, const char *group,
                         const char *path);

/* The listed files with this path, one for each project and group that has it. */
GPtrArray *ledger_files_at(const LtrLedger *ledger, const char *path);

LtrProject *ledger_project(const LtrLedger *ledger, const char *name);

/* Makes `files` follow the workspace's projects. */
void ledger_list_files(LtrLedger *ledger);

/* Drops every judgement, and each trace, query and shape that the store no longer has. */
void ledger_forget(LtrLedger *ledger);
