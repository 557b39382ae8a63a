/* JSON-RPC 2.0 for the servers on standard input and output. One thread receives, and any may send.
 * Whatever is passed in as a result, parameters or data is taken over. */
#pragma once

#include "common/config/json_file.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    LTR_RPC_PARSE_ERROR = -32700,
    LTR_RPC_INVALID_REQUEST = -32600,
    LTR_RPC_METHOD_NOT_FOUND = -32601,
    LTR_RPC_INVALID_PARAMS = -32602,
} LtrRpcCode;

/* How messages are told apart on a stream. */
typedef struct {
    /* False at the end of the stream. Of an overlong message it keeps `limit` + 1 bytes. */
    bool (*read)(FILE *in, size_t limit, GString *message);
    void (*write)(FILE *out, const char *message);
} LtrFraming;

/* One message a line. */
extern const LtrFraming rpc_lines;

/* Each after a header with its Content-Length. A bad header ends the stream, with a word on
 * standard error. */
extern const LtrFraming rpc_headers;

typedef struct {
    const LtrFraming *framing;
    FILE *in;
    FILE *out;
} LtrRpc;

/* A request, or without `id` a notification. */
typedef struct {
    json_object *whole; /* Owns the rest. */
    json_object *id;
    const char *method;
    json_object *params; /* An object, or NULL. */
} LtrRpcMessage;

void rpc_message_free(LtrRpcMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrRpcMessage, rpc_message_free)

/* NULL at the end of the input. It answers what is malformed itself, and skips responses. */
LtrRpcMessage *rpc_receive(const LtrRpc *rpc);

void rpc_respond(const LtrRpc *rpc, const LtrRpcMessage *request, json_object *result);
void rpc_fail(const LtrRpc *rpc, const LtrRpcMessage *request, int code, const char *text,
              json_object *data);
void rpc_notify(const LtrRpc *rpc, const char *method, json_object *params);

/* For a request whose response is of no interest. */
void rpc_request(const LtrRpc *rpc, const char *method, json_object *params);

/* Literals: RPC_OBJECT({"name", rpc_string(name)}, ...). A member with no value is left out. */
typedef struct {
    const char *key;
    json_object *value;
} LtrRpcMember;

#define RPC_OBJECT(...) rpc_object((const LtrRpcMember[]){__VA_ARGS__, {NULL, NULL}})
json_object *rpc_object(const LtrRpcMember *members);
json_object *rpc_string(const char *text);

/* An array of these strings, which end with NULL. */
json_object *rpc_strings(const char *const *texts);

/* Appends copies of a string, or of the strings in an array. */
void rpc_collect_strings(json_object *value, GPtrArray *texts);
