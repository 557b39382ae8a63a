/* A debug adapter, in the Debug Adapter Protocol, that records a test and replays it. */
#pragma once

#include "supervisor/clients/ltrctl/cli.h"

/* Serves on standard input and output, until the client disconnects or the input ends. */
void dap_serve(const LtrCli *cli);
