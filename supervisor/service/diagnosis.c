/* diagnosis.c: answers `doctor`. It starts one worker of each kind, and runs no test. */
#include "supervisor/service/service.h"

#include "common/log.h"
#include "supervisor/explain/checkup.h"

static void trial_free(void *data)
{
    LtrTrial *trial = data;
    g_free(trial->fallback);
    g_ptr_array_unref(trial->warnings);
    g_free(trial);
}

/* Whether a worker can be forked depends on these. */
static bool start_alike(const LtrLaunch *a, const LtrLaunch *b)
{
    return a->runner == b->runner && g_strcmp0(a->node, b->node) == 0 &&
           digest_equal(wire_digest(LTR_GROUP(.node_args = a->node_args)),
                        wire_digest(LTR_GROUP(.node_args = b->node_args)));
}

static const char *group_to_try(const LtrService *service, const LtrCrew *crew, GHashTable *trials)
{
    EACH (const LtrCrew, other, service->roster->crews)
        if (g_hash_table_contains(trials, other->launch->name) &&
            start_alike(crew->launch, other->launch))
            return NULL;
    const LtrProject *project = ledger_project(service->context.ledger, crew->launch->name);
    EACH (const LtrStoredGroup, group, crew->errored ? NULL : project->groups)
        if (group->files->len > 0)
            return group->name;
    return NULL;
}

static bool try_workers(const LtrService *service, GHashTable *trials, int64_t tick)
{
    EACH (LtrCrew, crew, service->roster->crews) {
        g_autofree char *group = g_strdup(group_to_try(service, crew, trials));
        if (group == NULL)
            continue;
        LtrNursery *nursery = crew_stock(crew, group, 1, tick);
        LtrWorker *worker =
            nursery != NULL ? nursery_take(nursery, &(LtrWish){.fresh_start = true}) : NULL;
        if (worker == NULL)
            return false;
        LtrTrial trial = {g_strdup(worker->fallback),
                          g_ptr_array_ref(crew->host->loaded->warnings)};
        g_hash_table_insert(trials, g_strdup(crew->launch->name), g_memdup2(&trial, sizeof trial));
        worker_free(worker);
    }
    return true;
}

static void check_service(LtrCheckup *checkup, const LtrService *service, char **caller)
{
    static const char *const telling[] = {"PATH", "NODE_OPTIONS", "NODE_ENV",
                                          "TZ",   "CI",           "LTR_RUNG"};
    if (!service->context.serving)
        return;
    g_autoptr(GPtrArray) differing = g_ptr_array_new();
    g_autoptr(LtrLaunch) bare = launch_new(".", NULL);
    g_auto(GStrv) ours = launch_environ(bare, service->context.root, service->env);
    g_auto(GStrv) theirs = launch_environ(bare, service->context.root, caller);
    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++)
        if (g_strcmp0(g_environ_getenv(ours, telling[i]), g_environ_getenv(theirs, telling[i])) !=
            0)
            g_ptr_array_add(differing, (char *)telling[i]);
    g_autofree char *names = checkup_list(differing);
    if (service->paused)
        checkup_add(checkup, "service", LTR_CHECK_STATUS_WARN, "Run `ltrctl resume`.",
                    "it is paused, so saves run nothing");
    else
        checkup_add(checkup, "service", LTR_CHECK_STATUS_OK, NULL, "it is running");
    if (differing->len > 0)
        checkup_add(checkup, "environment", LTR_CHECK_STATUS_WARN,
                    "`ltrctl restart` gives it this shell's, so that `run` can reuse its results.",
                    "the service differs from this shell in %s", names);
}

bool service_answer_diagnose(LtrService *service, LtrRequest *request)
{
    if (request->progress == NULL) {
        request->progress = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trial_free);
        request->free_progress = (GDestroyNotify)g_hash_table_unref;
    }
    if (!try_workers(service, request->progress, request->tick))
        return false;
    g_auto(GStrv) caller = service_env_of(((const LtrDiagnose *)request->message)->env);
    LtrSecrets *secrets = log_secrets();
    secrets_add_environment(secrets, caller);
    EACH (const LtrCrew, crew, service->roster->crews)
        secrets_add_changes(secrets, crew->launch->env);
    g_autoptr(LtrDiagnosis) diagnosis = ltr_diagnosis_new();
    LtrCheckup checkup = {&service->context, service->roster, secrets, diagnosis, NULL};
    check_service(&checkup, service, caller);
    checkup_system(&checkup);
    checkup_settings(&checkup);
    checkup_projects(&checkup, request->progress);
    checkup_results(&checkup);
    server_reply(request->client, LTR_DIAGNOSIS_REPLY(.diagnosis = diagnosis));
    return true;
}
