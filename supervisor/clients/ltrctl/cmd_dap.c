/* cmd_dap.c: `ltrctl dap` replays a test in a debug client. */
#include "supervisor/clients/dap/server.h"
#include "supervisor/clients/ltrctl/cmd.h"

bool cmd_dap(LtrCli *cli, GError **error)
{
    dap_serve(cli);
    return true;
}
