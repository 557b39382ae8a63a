/* What `why`, `affected` and --dry-run share: one question, answered by an explanation. */
#pragma once

#include "supervisor/clients/ltrctl/cli.h"

/* Sends the request, to a private supervisor if need be, and prints the answer. */
bool explain_request(const LtrCli *cli, const void *request, GError **error);

/* What the `run` that the options describe would do. */
bool explain_run(const LtrCli *cli, bool all, GError **error);
