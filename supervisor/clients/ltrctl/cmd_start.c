/* cmd_start.c: `ltrctl start` brings the results up to date, and keeps them so. */
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/explain.h"
#include "supervisor/clients/ltrctl/follow.h"
#include "supervisor/clients/ltrctl/project.h"

static void note_running(const LtrCli *cli, const LtrService *service)
{
    bool overridden =
        cli->config_file != NULL ||
        !digest_equal(wire_digest(cli->options->overrides), wire_digest(LTR_OVERRIDES()));
    cli_note(cli, "A service already runs (pid %d, %s).%s", service->pid, cli->root,
             overridden ? " It keeps its settings; `ltrctl restart` takes new ones." : "");
}

/* One that an editor or an agent has started stays too, from now on. */
static bool start_detached(const LtrCli *cli, LtrService *service, GError **error)
{
    bool running = service->serving;
    g_autoptr(LtrStatus) status = service_serve(cli, service, LTR_LIVES_UNTIL_STOPPED, error);
    if (status != NULL && running)
        wire_set(&status, project_set(cli, service, true, error));
    if (status == NULL)
        return false;
    if (cli->options->json || !running)
        cli_confirm(cli, status, "Started the service");
    else if (cli->options->project != NULL)
        cli_note(cli, "Started the project %s", cli->options->project);
    return true;
}

static bool start_in_foreground(const LtrCli *cli, LtrService *service, GError **error)
{
    g_autoptr(LtrFollower) follower = follower_new(cli, service, cli->options->project, error);
    if (follower == NULL)
        return false;
    bool owner = !service->serving;
    g_autoptr(LtrStatus) status = owner ? service_serve(cli, service, LTR_LIVES_WITH_US, error)
                                        : project_set(cli, service, true, error);
    if (status == NULL)
        return false;
    if (owner && !cli->options->json)
        cli_note(cli, "Watching %s. Ctrl+C stops.", cli->root);
    return follower_watch(follower, owner, error);
}

bool cmd_start(LtrCli *cli, GError **error)
{
    if (cli->options->dry_run)
        return explain_run(cli, cli->options->once, error);
    if (cli->options->once)
        return follow_run(cli, true, true, error);
    if (!cli_check_config(cli, error))
        return false;
    g_autoptr(LtrService) service = service_open(cli, error);
    if (service == NULL)
        return false;
    if (service->serving)
        note_running(cli, service);
    return cli->options->detach ? start_detached(cli, service, error)
                                : start_in_foreground(cli, service, error);
}
