/* cmd_verify.c: `ltrctl verify` compares the store with a cold run of each project's own runner. */
#include "common/paths.h"
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/service.h"
#include "supervisor/clients/ltrctl/verify/compare.h"
#include "supervisor/clients/ltrctl/verify/plain.h"
#include "supervisor/clients/ltrctl/verify/verdicts.h"
#include "supervisor/clients/ltrctl/view/text.h"
#include "supervisor/clients/ltrctl/view/verification.h"

#include <signal.h>

enum { MOST_RERUNS = 3 };

typedef struct {
    const LtrCli *cli;
    LtrConn *conn;
    const GPtrArray *commands; /* LtrPlainCommand */
} Verifier;

static void *call(const Verifier *verifier, const void *request, const LtrType *reply,
                  GError **error)
{
    return conn_call(verifier->conn, request, reply, LTR_NO_DEADLINE, error);
}

/* Reruns `paths`, or with NULL brings everything up to date. */
static LtrResults *run_ours(const Verifier *verifier, const GPtrArray *paths, char **batch,
                            GError **error)
{
    g_autoptr(LtrRun) request = cli_run_request(verifier->cli, paths != NULL);
    EACH (const char, path, paths)
        g_ptr_array_add(request->scope->targets, path_absolute(verifier->cli->root, path));
    g_autoptr(LtrRan) ran = call(verifier, request, &ltr_ran_type, error);
    if (ran == NULL)
        return NULL;
    LtrBatchStatus status = ran->result->status;
    if (status == LTR_BATCH_STATUS_ERRORED || status == LTR_BATCH_STATUS_CANCELLED) {
        error_set(error, LTR_ERROR_FAILED,
                  "there is nothing to compare, since the run was %s; "
                  "`ltrctl run` says more",
                  ltr_batch_status_names[status]);
        return NULL;
    }
    if (batch != NULL)
        *batch = g_strdup(ran->result->id);
    g_autoptr(LtrResultsReply) reply =
        call(verifier, LTR_GET_RESULTS(.scope = request->scope), &ltr_results_reply_type, error);
    return reply != NULL ? wire_ref(reply->results) : NULL;
}

static GPtrArray *paths_within(const char *folder, const GPtrArray *paths)
{
    GPtrArray *within = g_ptr_array_new();
    EACH (char, path, paths) {
        if (path_is_within(folder, path))
            g_ptr_array_add(within, path);
    }
    return within;
}

/* Of `paths`, or with NULL of everything. */
static GHashTable *run_plain(const Verifier *verifier, const GPtrArray *paths, GError **error)
{
    const LtrCli *cli = verifier->cli;
    g_autoptr(GHashTable) verdicts = verdicts_new();
    EACH (const LtrPlainCommand, command, verifier->commands) {
        g_autofree char *folder = path_relative(cli->root, command->folder);
        g_autoptr(GPtrArray) own = paths != NULL ? paths_within(folder, paths) : NULL;
        if (own != NULL && own->len == 0)
            continue;
        if (paths == NULL)
            cli_note(cli, "Running %s cold in project %s", command->runner, command->project);
        if (!plain_run(cli, command, own, verdicts, error)) {
            g_prefix_error(error, "the plain run of %s failed: ", command->project);
            return NULL;
        }
    }
    return g_steal_pointer(&verdicts);
}

static GHashTable *rerun_ours(const Verifier *verifier, const LtrSides *first,
                              const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    EACH (char, path, paths) {
        if (compare_stored_file(first, path) != NULL)
            g_ptr_array_add(known, path);
    }
    if (known->len == 0)
        return verdicts_new();
    g_autoptr(LtrResults) results = run_ours(verifier, known, NULL, error);
    return results != NULL ? verdicts_of_results(results) : NULL;
}

static bool rerun_suspects(const Verifier *verifier, const LtrSides *first,
                           LtrVerification *verification, GError **error)
{
    for (int round = 1; round <= MOST_RERUNS; round++) {
        g_autoptr(GPtrArray) paths = compare_suspects(verification);
        if (paths->len == 0)
            break;
        cli_note(verifier->cli, "Rerunning %s on both sides (%d of %d)",
                 text_count(paths->len, "file").text, round, MOST_RERUNS);
        g_autoptr(GHashTable) ours = rerun_ours(verifier, first, paths, error);
        g_autoptr(GHashTable) plain = ours != NULL ? run_plain(verifier, paths, error) : NULL;
        if (plain == NULL)
            return false;
        compare_add_rerun(verification, first, ours, plain);
    }
    return true;
}

/* A plain run of a group's project would differ by the tests of its other groups. */
static bool names_whole_project(const Verifier *verifier, GError **error)
{
    const char *name = verifier->cli->options->project;
    EACH (const LtrPlainCommand, command, name != NULL ? verifier->commands : NULL)
        if (!g_str_equal(name, command->project))
            return error_set(error, LTR_ERROR_USAGE,
                             "\"%s\" is part of the project \"%s\", which is verified as one", name,
                             command->project);
    return true;
}

static GPtrArray *partial_folders(const Verifier *verifier, const LtrStatus *status)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    EACH (const LtrPlainCommand, command, verifier->commands)
        EACH (const LtrProjectStatus, project, status->projects)
            if (project->left_out->len > 0 && g_str_equal(project->name, command->project))
                g_ptr_array_add(folders, path_relative(verifier->cli->root, command->folder));
    return folders;
}

static LtrVerification *verify(const LtrCli *cli, LtrConn *conn, GError **error)
{
    Verifier verifier = {.cli = cli, .conn = conn};
    cli_note(cli, "Bringing the store up to date");
    g_autofree char *batch = NULL;
    g_autoptr(LtrResults) results = run_ours(&verifier, NULL, &batch, error);
    if (results == NULL)
        return NULL;
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrScope) scope = cli_scope(cli);
    g_autoptr(LtrCommandsReply) reply = call(
        &verifier, LTR_GET_COMMANDS(.scope = scope, .env = env), &ltr_commands_reply_type, error);
    if (reply == NULL)
        return NULL;
    verifier.commands = reply->commands;
    if (!names_whole_project(&verifier, error))
        return NULL;
    g_autoptr(GHashTable) plain = run_plain(&verifier, NULL, error);
    if (plain == NULL)
        return NULL;
    g_autoptr(LtrStatusReply) now =
        call(&verifier, LTR_GET_STATUS(), &ltr_status_reply_type, error);
    if (now == NULL)
        return NULL;
    g_autoptr(GPtrArray) partial = partial_folders(&verifier, now->status);
    LtrSides sides = {results, batch, plain, partial};
    g_autoptr(LtrVerification) verification = compare_new(&sides);
    return rerun_suspects(&verifier, &sides, verification, error) ? g_steal_pointer(&verification)
                                                                  : NULL;
}

/* A test that touches the outside must not run twice at once, so the service waits meanwhile. */
static LtrVerification *verify_paused(const LtrCli *cli, LtrService *service, GError **error)
{
    wait_catch_signals();
    g_autoptr(LtrStatus) paused =
        service_ask(service, LTR_PAUSE(.while_here = true), LTR_NO_DEADLINE, error);
    return paused != NULL ? verify(cli, service->conn, error) : NULL;
}

bool cmd_verify(LtrCli *cli, GError **error)
{
    g_autoptr(LtrService) service = cli_check_config(cli, error) ? service_open(cli, error) : NULL;
    if (service == NULL)
        return false;
    /* A reader that leaves must not end us while a plain run is going. */
    (void)signal(SIGPIPE, SIG_IGN);
    g_autoptr(LtrVerification) verification = verify_paused(cli, service, error);
    service_leave(cli, service);
    wait_die_of_signal();
    if (verification == NULL)
        return false;
    if (cli->options->json)
        screen_json(cli->out, verification);
    else
        verification_show(cli->out, verification);
    cli->red = verification->status == LTR_VERIFICATION_STATUS_DIFFERENT;
    return true;
}
