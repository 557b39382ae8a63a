/* What each tool does. They print short answers for a model, through the terminal's own views. */
#pragma once

#include "supervisor/clients/mcp/call.h"

/* Below the minute after which clients commonly give up. */
#define LTR_MCP_WAIT_MS 50000
#define LTR_MCP_FAILURES 5
#define LTR_MCP_FILES 20
#define LTR_MCP_STORY_ROWS 60
#define LTR_MCP_VALUES 10

typedef bool LtrToolFunction(LtrCall *call, LtrScreen *out, GError **error);

/* verdicts.c */
LtrToolFunction answer_status, answer_failures, answer_run, answer_update_snapshots;

/* Waits for the verdicts of all that is saved. At the timeout it gives the status so far, and
 * prints that tests still run. */
LtrStatus *answer_settle(LtrCall *call, LtrScreen *out, GError **error);

/* reach.c */
LtrToolFunction answer_why, answer_affected, answer_coverage, answer_uncovered_changes;

/* recorded.c */
LtrToolFunction answer_timeline, answer_inspect;
