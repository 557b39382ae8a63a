/* The supervisor as a whole: its parts, its clients' requests, and the batch that is under way. */
#pragma once

#include "supervisor/batch/summary.h"
#include "supervisor/drafts/drafts.h"
#include "supervisor/pool/residency.h"
#include "supervisor/server/server.h"

/* A request that cannot be answered at once. */
typedef struct {
    LtrClient *client;
    void *message;
    int64_t tick;   /* When it came. */
    void *progress; /* For whoever answers it in several steps. */
    GDestroyNotify free_progress;
} LtrRequest;

typedef struct {
    LtrContext context;
    const char *socket_path;
    LtrRoster *roster;
    GPtrArray *leaving; /* Crews that were replaced, and still have a job or a teardown. */
    LtrParking *parking;
    LtrResidency *residency;
    LtrDrafts *drafts; /* NULL in a guest. */
    LtrReported *reported;
    GHashTable *narrowed; /* The name of a followed project -> its LtrBatch of the last batch. */
    GHashTable *outlined; /* Test file's path -> the content that `outline.changed` last told of. */
    int64_t outlined_at;  /* A mark of stirred.h. */

    LtrRound *batch;
    LtrClient *batch_client; /* Who asked for it. */
    GQueue runs;             /* LtrRequest items. */
    GQueue inquiries;
    GQueue waiters;  /* For `status --wait`. */
    GQueue holds;    /* For a test file to stop running. */
    GQueue switches; /* For a project to start or stop. */

    char **env; /* The live loop's. */
    LtrClient *owner;
    bool while_used;    /* It leaves with the last editor, agent or command. */
    GPtrArray *pausers; /* The clients whose leaving ends the pause. None, if only `resume` does. */
    bool due;           /* A live batch is wanted, even if no file has changed. */
    bool relisting;     /* The lists of test files are to take in quiet changes, with no batch. */
    bool owes_freshness; /* The last batch spared nothing, and was no mere catching up. */
    bool catches_up;     /* The batch is for what went stale with no save. */
    bool guest;
    bool paused;
    bool stopping;
    bool status_written;
    bool store_was_damaged;
    bool lacks_folder; /* .livetest/ could not be made. */
    LtrDigest program_stamp;
    int64_t announced_tick; /* `watch.change` has told of the changes before this. */
    double committed_ms;
    int64_t trimmed_at; /* The count of results when memory was last given back. */
    struct event *stop_deadline;
    struct event *commit_retry; /* Pending after a commit has failed. */
    GPtrArray *signals;
} LtrService;

/* Takes over the config. A guest only reads the store, and keeps its own results in memory. Only a
 * guest can do without a socket. */
LtrService *service_new(const char *root, LtrConfig *config, const char *config_file,
                        const char *socket_path, bool guest, GError **error);
void service_free(LtrService *service);

/* Returns when it has stopped. */
void service_run(LtrService *service);
void service_stop(LtrService *service);

/* storage.c. The first also makes the ledger. A commit that fails says so, and is tried again
 * later. The last makes again what .livetest/ has lost. */
void service_open_store(LtrService *service);
void service_commit(LtrService *service);
void service_restore_state(LtrService *service);

/* upkeep.c */
void service_upkeep(LtrService *service);
bool service_admit_client(void *data);
void service_retry_preparations(LtrService *service, bool saves_are_over);

/* advance.c: looks at the state, and takes the next steps. */
void service_advance(LtrService *service);
void service_find_projects(LtrService *service);

/* requests.c */
void service_take_request(void *data, LtrClient *client, void *request);
void service_forget_client(void *data, LtrClient *client);
void service_enqueue(const LtrService *service, GQueue *queue, LtrClient *client, void *message);
LtrStatus *service_status(void *data, const char *name);
void service_reply_status(LtrService *service, LtrClient *client, const char *project);
char **service_env_of(const GPtrArray *entries);
char **service_env_of_run(const LtrRun *run);
void service_use_env(LtrService *service, char **env);
void request_free(LtrRequest *request);

/* results.c */
void service_reply_results(LtrService *service, LtrClient *client, const LtrGetResults *request);

/* projects.c. The first takes NULL, and the name of a project that can start and stop alone. */
bool service_check_project(LtrService *service, const char *name, GError **error);
void service_set_project(LtrService *service, LtrClient *client, LtrSetProject *request);
void service_answer_for_projects(LtrService *service, GQueue *queue);

/* narrowing.c. The second must precede the batch's own summary. */
void service_send_narrowed(void *data, LtrClient *client, const char *project, const void *event);
void service_narrow_summary(LtrService *service, LtrRound *batch);

/* drafting.c. The second comes at the end of each turn. */
void service_take_draft(LtrService *service, LtrClient *client, void *request);
void service_tend_drafts(LtrService *service);

/* debugging.c */
void service_answer_debug(const LtrService *service, LtrClient *client, const LtrDebug *request);
void service_grant_holds(LtrService *service);
void service_release_holds(LtrService *service, LtrClient *client);

/* exchange.c */
void service_import(LtrService *service, LtrClient *client, const LtrImport *request);
void service_hand_over(const LtrService *service, LtrClient *client);

/* inquiries.c */
void service_answer_inquiries(LtrService *service);

/* diagnosis.c. False while a worker is still starting. */
bool service_answer_diagnose(LtrService *service, LtrRequest *request);

/* listing.c. The first is false while files are still being parsed. */
bool service_answer_list(LtrService *service, LtrClient *client, const LtrScope *scope);
void service_announce_outlines(LtrService *service);
