/* Making and reading the JSON values of messages. */
#pragma once

#include "common/config/json_file.h"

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
