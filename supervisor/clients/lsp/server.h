/* The language server, on standard input and output. docs/language-server.md has its protocol. */
#pragma once

#include "supervisor/clients/ltrctl/cli.h"

/* Returns when the editor has left. It sets the root, which the editor names. False unless the
 * editor has sent `shutdown` first. */
bool lsp_serve(LtrCli *cli);
