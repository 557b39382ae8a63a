/* How messages are told apart on a stream. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { LTR_RPC_LIMIT_MB = 16, LTR_RPC_LIMIT = LTR_RPC_LIMIT_MB << 20 };

typedef struct {
    /* False at the end of the stream. Of an overlong message it keeps LTR_RPC_LIMIT + 1 bytes. */
    bool (*read)(FILE *in, GString *message);
    void (*write)(FILE *out, const char *message);
} LtrFraming;

/* One message a line, as in MCP. */
extern const LtrFraming rpc_lines;

/* Each after a header with its Content-Length, as in LSP and DAP. A bad header ends the stream,
 * with a word on standard error. */
extern const LtrFraming rpc_headers;
