/* cmd_lsp.c: `ltrctl lsp` serves an editor. */
#include "supervisor/clients/lsp/server.h"
#include "supervisor/clients/ltrctl/cmd.h"

bool cmd_lsp(LtrCli *cli, GError **error)
{
    cli->out = cli->err; /* A note on standard output would break the protocol. */
    cli->red = !lsp_serve(cli);
    return true;
}
