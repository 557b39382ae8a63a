/* What can be known of a workspace while no service runs, without running any of its code. */
#pragma once

#include "supervisor/clients/ltrctl/cli.h"

/* The stored results, or where there are none, the files that are named like tests. It blocks, and
 * writes nothing. The store of a workspace that is not trusted is not read. */
LtrSurveyed *survey_workspace(const LtrCli *cli, bool trusted, GError **error);
