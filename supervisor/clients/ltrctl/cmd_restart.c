/* cmd_restart.c: `ltrctl restart` starts a new service, with the caller's Node and environment. */
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/project.h"

bool cmd_restart(LtrCli *cli, GError **error)
{
    int pid = 0;
    if (!cli_check_config(cli, error) ||
        (cli->options->project == NULL && !service_stop(cli, &pid, error)))
        return false;
    g_autoptr(LtrService) service = service_open(cli, error);
    if (service != NULL && service->serving && cli->options->project != NULL) {
        g_autoptr(LtrStatus) stopped = project_set(cli, service, false, error);
        return stopped != NULL && project_switch(cli, true, "Restarted", error);
    }
    g_autoptr(LtrStatus) status =
        service ? service_serve(cli, service, LTR_LIVES_UNTIL_STOPPED, error) : NULL;
    if (status == NULL)
        return false;
    cli_confirm(cli, status, pid != 0 ? "Restarted the service" : "Started the service");
    return true;
}
