/* job_env.c: the variables that a worker must change before it runs its job. */
#include "supervisor/pool/job.h"

static void add_change(GPtrArray *changes, const char *name, const char *value)
{
    g_ptr_array_add(changes,
                    wire_copy(LTR_ENV_CHANGE(.name = name, .value = value, .inherited = true)));
}

static bool sets_variable(const GPtrArray *changes, const char *name)
{
    EACH (const LtrEnvChange, change, changes)
        if (g_str_equal(change->name, name))
            return true;
    return false;
}

/* The worker may stem from another caller's environment. What its zygote has read of that is the
 * same in this one, or it would have been restarted. The rest is set now. */
GPtrArray *job_env_changes(const LtrWork *job)
{
    const LtrCrew *crew = job->crew;
    GPtrArray *changes = wire_list_new();
    if (!g_strv_equal((const char *const *)job->env,
                      (const char *const *)job->worker->caller_env)) {
        g_auto(GStrv) had =
            launch_environ(crew->launch, crew->context->root, job->worker->caller_env);
        g_auto(GStrv) wants = launch_environ(crew->launch, crew->context->root, job->env);
        char **both[] = {had, wants};
        for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
            for (char **entry = both[i]; *entry != NULL; entry++) {
                g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
                const char *value = g_environ_getenv(wants, name);
                if (g_strcmp0(value, g_environ_getenv(had, name)) != 0 &&
                    !sets_variable(crew->host->loaded->env, name))
                    add_change(changes, name, value);
            }
        }
    }
    EACH (const LtrEnvChange, change, crew->host->begun->env)
        g_ptr_array_add(changes, wire_ref(change));
    return changes;
}
