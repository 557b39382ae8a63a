#include "supervisor/clients/rpc/rpc.h"

#define MOST_IN_A_BATCH 100

/* Each message of the batch holds a reference. */
struct LtrRpcBatch {
    const LtrRpc *rpc;
    GString *answers; /* The array so far, under the stream's lock. */
};

static void send_text(const LtrRpc *rpc, const char *text)
{
    flockfile(rpc->out);
    rpc->framing->write(rpc->out, text);
    (void)fflush(rpc->out);
    funlockfile(rpc->out);
}

static void send_message(const LtrRpc *rpc, LtrRpcBatch *batch, json_object *message)
{
    json_object_object_add(message, "jsonrpc", rpc_string("2.0"));
    const char *text = json_object_to_json_string_ext(message, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (batch == NULL) {
        send_text(rpc, text);
    } else {
        flockfile(rpc->out);
        g_string_append_printf(batch->answers, "%c%s", batch->answers->len > 0 ? ',' : '[', text);
        funlockfile(rpc->out);
    }
    json_object_put(message);
}

static void end_batch(void *data)
{
    LtrRpcBatch *batch = data;
    if (batch->answers->len > 0)
        send_text(batch->rpc, g_string_append_c(batch->answers, ']')->str);
    g_string_free(batch->answers, TRUE);
}

void rpc_respond(const LtrRpc *rpc, const LtrRpcMessage *request, json_object *result)
{
    json_object *response = RPC_OBJECT({"id", json_object_get(request->id)});
    json_object_object_add(response, "result", result);
    send_message(rpc, request->batch, response);
}

void rpc_fail(const LtrRpc *rpc, const LtrRpcMessage *request, int code, const char *text,
              json_object *data)
{
    json_object *response =
        RPC_OBJECT({"error", RPC_OBJECT({"code", json_object_new_int(code)},
                                        {"message", rpc_string(text)}, {"data", data})});
    if (request->id != NULL || rpc->dialect != LTR_RPC_MCP)
        json_object_object_add(response, "id", json_object_get(request->id));
    send_message(rpc, request->batch, response);
}

void rpc_notify(const LtrRpc *rpc, const char *method, json_object *params)
{
    send_message(rpc, NULL, RPC_OBJECT({"method", rpc_string(method)}, {"params", params}));
}

int rpc_request(const LtrRpc *rpc, const char *method, json_object *params)
{
    static int last_id;
    int id = g_atomic_int_add(&last_id, 1) + 1;
    send_message(rpc, NULL,
                 RPC_OBJECT({"id", json_object_new_int(id)}, {"method", rpc_string(method)},
                            {"params", params}));
    return id;
}

void rpc_message_settle(LtrRpcMessage *message)
{
    if (message->batch != NULL)
        g_atomic_rc_box_release_full(g_steal_pointer(&message->batch), end_batch);
}

void rpc_message_free(LtrRpcMessage *message)
{
    rpc_message_settle(message);
    json_object_put(message->whole);
    g_free(message);
}

static bool has(const json_object *object, const char *key)
{
    return json_object_object_get_ex(object, key, NULL);
}

/* What is wrong with it, or NULL. */
static const char *fault_of(const LtrRpcMessage *message)
{
    const json_object *whole = message->whole;
    if (!json_object_is_type(whole, json_type_object))
        return "a message must be an object";
    if (message->method == NULL && (has(whole, "result") || has(whole, "error")))
        return NULL;
    if (g_strcmp0(json_member_string(whole, "jsonrpc"), "2.0") != 0)
        return "`jsonrpc` must be \"2.0\"";
    if (message->method == NULL)
        return "`method` must be a string";
    if (message->id == NULL && has(whole, "id"))
        return "`id` must be a string or a whole number";
    /* No method of ours takes an array, but clients in Lua write an empty object as one. */
    if (message->params == NULL && json_object_object_get(whole, "params") != NULL &&
        json_member(whole, "params", json_type_array) == NULL)
        return "`params` must be an object";
    return NULL;
}

static void take_message(LtrRpc *rpc, json_object *whole, LtrRpcBatch *batch)
{
    json_object *number = json_member(whole, "id", json_type_int);
    g_autoptr(LtrRpcMessage) message = g_new(LtrRpcMessage, 1);
    *message = (LtrRpcMessage){
        .whole = json_object_get(whole),
        .id = number != NULL ? number : json_member(whole, "id", json_type_string),
        .method = json_member_string(whole, "method"),
        .params = json_member(whole, "params", json_type_object),
        .batch = batch != NULL ? g_atomic_rc_box_acquire(batch) : NULL,
    };
    const char *fault = fault_of(message);
    if (fault != NULL)
        rpc_fail(rpc, message, LTR_RPC_INVALID_REQUEST, fault, NULL);
    else
        g_queue_push_tail(&rpc->received, g_steal_pointer(&message));
}

static void take_batch(LtrRpc *rpc, const json_object *messages)
{
    LtrRpcBatch *batch = g_atomic_rc_box_new(LtrRpcBatch);
    *batch = (LtrRpcBatch){rpc, g_string_new(NULL)};
    for (size_t i = 0; i < json_object_array_length(messages); i++)
        take_message(rpc, json_object_array_get_idx(messages, i), batch);
    g_atomic_rc_box_release_full(batch, end_batch);
}

static bool parse(const GString *text, json_object **value)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    *value = json_tokener_parse_ex(tokener, text->str, (int)text->len + 1);
    bool is_json = json_tokener_get_error(tokener) == json_tokener_success;
    json_tokener_free(tokener);
    return is_json;
}

static void take_text(LtrRpc *rpc, const GString *text)
{
    const LtrRpcMessage unknown = {0};
    g_autoptr(json_object) value = NULL;
    if (text->len > LTR_RPC_LIMIT) {
        g_autofree char *fault = g_strdup_printf("a message may have %d MB", LTR_RPC_LIMIT_MB);
        rpc_fail(rpc, &unknown, LTR_RPC_INVALID_REQUEST, fault, NULL);
        return;
    }
    if (!parse(text, &value)) {
        rpc_fail(rpc, &unknown, LTR_RPC_PARSE_ERROR, "this is not JSON in UTF-8", NULL);
        return;
    }
    bool is_batch = rpc->dialect == LTR_RPC_MCP && json_object_is_type(value, json_type_array);
    size_t count = is_batch ? json_object_array_length(value) : 0;
    if (count > MOST_IN_A_BATCH)
        rpc_fail(rpc, &unknown, LTR_RPC_INVALID_REQUEST,
                 "a batch may have " G_STRINGIFY(MOST_IN_A_BATCH) " messages", NULL);
    else if (count > 0)
        take_batch(rpc, value);
    else
        take_message(rpc, value, NULL);
}

LtrRpcMessage *rpc_receive(LtrRpc *rpc)
{
    while (g_queue_is_empty(&rpc->received)) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (!rpc->framing->read(rpc->in, text))
            return NULL;
        take_text(rpc, text);
    }
    return g_queue_pop_head(&rpc->received);
}
