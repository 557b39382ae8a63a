#include "supervisor/clients/rpc/rpc.h"

enum { MESSAGE_LIMIT_MB = 16, MESSAGE_LIMIT = MESSAGE_LIMIT_MB << 20 };

static bool read_line(FILE *in, size_t limit, GString *message)
{
    for (int c = getc(in); c != EOF; c = getc(in)) {
        if (c == '\n' && message->len > 0)
            return true;
        if (message->len <= limit && (message->len > 0 || !g_ascii_isspace(c)))
            g_string_append_c(message, (char)c);
    }
    return message->len > 0;
}

static void write_line(FILE *out, const char *message)
{
    (void)fprintf(out, "%s\n", message);
}

const LtrFraming rpc_lines = {read_line, write_line};

json_object *rpc_object(const LtrRpcMember *members)
{
    json_object *object = json_object_new_object();
    for (const LtrRpcMember *member = members; member->key != NULL; member++)
        if (member->value != NULL)
            json_object_object_add(object, member->key, member->value);
    return object;
}

json_object *rpc_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *rpc_strings(const char *const *texts)
{
    json_object *array = json_object_new_array();
    for (const char *const *text = texts; *text != NULL; text++)
        json_object_array_add(array, rpc_string(*text));
    return array;
}

void rpc_collect_strings(json_object *value, GPtrArray *texts)
{
    if (json_object_is_type(value, json_type_string))
        g_ptr_array_add(texts, g_strdup(json_object_get_string(value)));
    bool is_list = json_object_is_type(value, json_type_array);
    for (size_t i = 0; is_list && i < json_object_array_length(value); i++)
        rpc_collect_strings(json_object_array_get_idx(value, i), texts);
}

static void send_message(const LtrRpc *rpc, json_object *message)
{
    json_object_object_add(message, "jsonrpc", rpc_string("2.0"));
    flockfile(rpc->out);
    rpc->framing->write(rpc->out,
                        json_object_to_json_string_ext(message, JSON_C_TO_STRING_NOSLASHESCAPE));
    (void)fflush(rpc->out);
    funlockfile(rpc->out);
    json_object_put(message);
}

void rpc_respond(const LtrRpc *rpc, const LtrRpcMessage *request, json_object *result)
{
    json_object *response = RPC_OBJECT({"id", json_object_get(request->id)});
    json_object_object_add(response, "result", result);
    send_message(rpc, response);
}

void rpc_fail(const LtrRpc *rpc, const LtrRpcMessage *request, int code, const char *text,
              json_object *data)
{
    json_object *response =
        RPC_OBJECT({"error", RPC_OBJECT({"code", json_object_new_int(code)},
                                        {"message", rpc_string(text)}, {"data", data})});
    json_object_object_add(response, "id", json_object_get(request->id));
    send_message(rpc, response);
}

void rpc_notify(const LtrRpc *rpc, const char *method, json_object *params)
{
    send_message(rpc, RPC_OBJECT({"method", rpc_string(method)}, {"params", params}));
}

void rpc_request(const LtrRpc *rpc, const char *method, json_object *params)
{
    static int last_id;
    send_message(rpc, RPC_OBJECT({"id", json_object_new_int(g_atomic_int_add(&last_id, 1) + 1)},
                                 {"method", rpc_string(method)}, {"params", params}));
}

void rpc_message_free(LtrRpcMessage *message)
{
    json_object_put(message->whole);
    g_free(message);
}

static bool has(const json_object *object, const char *key)
{
    return json_object_object_get_ex(object, key, NULL);
}

static LtrRpcMessage *parse(const GString *text, bool *is_json)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *whole = json_tokener_parse_ex(tokener, text->str, (int)text->len + 1);
    *is_json = json_tokener_get_error(tokener) == json_tokener_success;
    json_tokener_free(tokener);
    json_object *number = json_member(whole, "id", json_type_int);
    LtrRpcMessage message = {
        .whole = whole,
        .id = number != NULL ? number : json_member(whole, "id", json_type_string),
        .method = json_member_string(whole, "method"),
        .params = json_member(whole, "params", json_type_object),
    };
    return g_memdup2(&message, sizeof message);
}

/* What is wrong with it, or NULL. */
static const char *fault_of(const LtrRpcMessage *message)
{
    if (!json_object_is_type(message->whole, json_type_object))
        return "a message must be one object; batches are not supported";
    if (g_strcmp0(json_member_string(message->whole, "jsonrpc"), "2.0") != 0)
        return "`jsonrpc` must be \"2.0\"";
    if (message->method == NULL)
        return "`method` must be a string";
    if (message->id == NULL && has(message->whole, "id"))
        return "`id` must be a string or a whole number";
    if (message->params == NULL && json_object_object_get(message->whole, "params") != NULL)
        return "`params` must be an object";
    return NULL;
}

LtrRpcMessage *rpc_receive(const LtrRpc *rpc)
{
    for (;;) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (!rpc->framing->read(rpc->in, MESSAGE_LIMIT, text))
            return NULL;
        if (text->len > MESSAGE_LIMIT) {
            g_autofree char *fault = g_strdup_printf("a message may have %d MB", MESSAGE_LIMIT_MB);
            rpc_fail(rpc, &(LtrRpcMessage){0}, LTR_RPC_INVALID_REQUEST, fault, NULL);
            continue;
        }
        bool is_json = false;
        g_autoptr(LtrRpcMessage) message = parse(text, &is_json);
        const char *fault = fault_of(message);
        if (fault == NULL)
            return g_steal_pointer(&message);
        if (!is_json)
            rpc_fail(rpc, message, LTR_RPC_PARSE_ERROR, "this is not JSON in UTF-8", NULL);
        else if (!has(message->whole, "result") && !has(message->whole, "error"))
            rpc_fail(rpc, message, LTR_RPC_INVALID_REQUEST, fault, NULL);
    }
}
