/* Starting and ending a supervisor's process. */
#pragma once

#include "supervisor/clients/ltrctl/cli.h"
#include "supervisor/clients/ltrctl/conn.h"

/* The connection has not said hello yet, and its pid is that of the supervisor's keeper. The new
 * process holds no other descriptor of ours. */
LtrConn *process_launch(const LtrCli *cli, GError **error);

/* Likewise, for one that only sends `surveyed` and exits. */
LtrConn *process_launch_survey(const LtrCli *cli, GError **error);

/* For one that we launched and that closed the connection without a word. Fails if it crashed;
 * otherwise it left the workspace to another. */
bool process_reap(const LtrConn *conn, GError **error);

typedef enum {
    LTR_END_ASK,       /* With `stop`, after a hello. */
    LTR_END_TERMINATE, /* With SIGTERM, which every version understands. */
    LTR_END_KILL,
} LtrEnding;

/* Ends the supervisor at the other end, and waits until every process of it is gone. */
bool process_end(LtrConn *conn, LtrEnding ending, int64_t deadline_us, GError **error);
