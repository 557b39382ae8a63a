/* Requests beyond the protocol, for a client that draws a timeline. Their bodies are records of
 * schema/replay.schema. */
#pragma once

#include "supervisor/clients/dap/adapter.h"

LtrDapHandler overview_timeline, overview_position, overview_line_values;

/* The recorded test's titles, or its file if there are several. */
char *overview_title(const LtrAdapter *adapter);
