/* JSON-RPC 2.0 for the servers on standard input and output. One thread receives, and any may send.
 * Whatever is passed in as a result, parameters or data is taken over. */
#pragma once

#include "supervisor/clients/rpc/framing.h"
#include "supervisor/clients/rpc/values.h"

typedef enum {
    LTR_RPC_PARSE_ERROR = -32700,
    LTR_RPC_INVALID_REQUEST = -32600,
    LTR_RPC_METHOD_NOT_FOUND = -32601,
    LTR_RPC_INVALID_PARAMS = -32602,
} LtrRpcCode;

/* MCP may send batches, and has no null for an id that could not be read. */
typedef enum { LTR_RPC_LSP, LTR_RPC_MCP } LtrRpcDialect;

typedef struct {
    const LtrFraming *framing;
    FILE *in;
    FILE *out;
    LtrRpcDialect dialect;
    GQueue received; /* The rest of a batch. */
} LtrRpc;

typedef struct LtrRpcBatch LtrRpcBatch;

/* A request; without `id` a notification; or without `method` a response. */
typedef struct {
    json_object *whole; /* Owns the next three. */
    json_object *id;
    const char *method;
    json_object *params; /* An object, or NULL. */
    LtrRpcBatch *batch;  /* Or NULL. */
} LtrRpcMessage;

/* Says that it gets no answer from now on, as freeing it does. A batch's answers go out together,
 * once all its messages are settled. */
void rpc_message_settle(LtrRpcMessage *message);

void rpc_message_free(LtrRpcMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrRpcMessage, rpc_message_free)

/* NULL at the end of the input. It answers what is malformed itself. */
LtrRpcMessage *rpc_receive(LtrRpc *rpc);

void rpc_respond(const LtrRpc *rpc, const LtrRpcMessage *request, json_object *result);
void rpc_fail(const LtrRpc *rpc, const LtrRpcMessage *request, int code, const char *text,
              json_object *data);
void rpc_notify(const LtrRpc *rpc, const char *method, json_object *params);

/* Returns its id. */
int rpc_request(const LtrRpc *rpc, const char *method, json_object *params);
