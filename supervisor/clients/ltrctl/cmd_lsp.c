/* cmd_lsp.c: `ltrctl lsp` serves an editor. */
#include "supervisor/clients/lsp/server.h"
#include "supervisor/clients/ltrctl/cmd.h"

bool cmd_lsp(LtrCli *cli, GError **error)
{
    cli->red = !lsp_serve(cli);
    return true;
}
