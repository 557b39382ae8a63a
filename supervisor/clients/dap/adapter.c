#include "supervisor/clients/dap/adapter.h"

#include "common/config/text_file.h"
#include "common/paths.h"

static void send_message(LtrAdapter *adapter, json_object *message)
{
    json_object_object_add(message, "seq", json_object_new_int(++adapter->sent));
    rpc_headers.write(stdout,
                      json_object_to_json_string_ext(message, JSON_C_TO_STRING_NOSLASHESCAPE));
    (void)fflush(stdout);
    json_object_put(message);
}

static json_object *event_of(const char *event, json_object *body)
{
    return RPC_OBJECT({"type", rpc_string("event")}, {"event", rpc_string(event)}, {"body", body});
}

void adapter_send_event(LtrAdapter *adapter, const char *event, json_object *body)
{
    send_message(adapter, event_of(event, body));
}

void adapter_defer_event(LtrAdapter *adapter, const char *event, json_object *body)
{
    g_ptr_array_add(adapter->deferred, event_of(event, body));
}

/* A client fills in what stands between braces in `format`, so the text goes in as a variable. */
static json_object *failure_body(const GError *error)
{
    return RPC_OBJECT(
        {"error", RPC_OBJECT({"id", json_object_new_int(error_exit_code(error))},
                             {"format", rpc_string("{_reason}")},
                             {"variables", RPC_OBJECT({"_reason", rpc_string(error->message)})})});
}

void adapter_respond(LtrAdapter *adapter, json_object *body, const GError *error)
{
    const char *command = json_member_string(adapter->request->message, "command");
    bool cancelled = error != NULL && cancel_has_come(&adapter->request->cancel);
    if (error != NULL && !cancelled)
        body = failure_body(error);
    send_message(
        adapter,
        RPC_OBJECT({"type", rpc_string("response")},
                   {"request_seq", json_object_new_int(adapter->request->seq)},
                   {"command", rpc_string(command != NULL ? command : "")},
                   {"success", json_object_new_boolean(error == NULL)},
                   {"message",
                    error != NULL ? rpc_string(cancelled ? "cancelled" : error->message) : NULL},
                   {"body", body}));
    EACH (json_object, event, adapter->deferred)
        send_message(adapter, event);
    g_ptr_array_set_size(adapter->deferred, 0);
}

int adapter_number(json_object *arguments, const char *key, int otherwise)
{
    json_object *number = json_member(arguments, key, json_type_int);
    return number != NULL ? json_object_get_int(number) : otherwise;
}

bool adapter_flag(json_object *arguments, const char *key, bool otherwise)
{
    json_object *flag = json_member(arguments, key, json_type_boolean);
    return flag != NULL ? json_object_get_boolean(flag) : otherwise;
}

json_object *adapter_line(const LtrAdapter *adapter, int line)
{
    return json_object_new_int(line - 1 + adapter->first_line);
}

json_object *adapter_column(const LtrAdapter *adapter, int column)
{
    return json_object_new_int(column - 1 + adapter->first_column);
}

static int reference_to(LtrAdapter *adapter, const char *path)
{
    guint index = adapter->sources->len;
    if (!g_ptr_array_find_with_equal_func(adapter->sources, path, g_str_equal, &index))
        g_ptr_array_add(adapter->sources, g_strdup(path));
    return (int)index + 1;
}

json_object *adapter_source(LtrAdapter *adapter, const char *path)
{
    g_autofree char *absolute = path_absolute(adapter->cli->root, path);
    g_autofree char *uri = adapter->wants_uris ? g_filename_to_uri(absolute, NULL, NULL) : NULL;
    const char *recorded = recording_source(adapter->recording, path);
    g_autofree char *read = text_file_read(absolute, NULL);
    g_autofree char *now = read != NULL ? g_utf8_make_valid(read, -1) : NULL;
    bool changed = recorded != NULL && g_strcmp0(now, recorded) != 0;
    return RPC_OBJECT(
        {"name", rpc_string(path_name(path))}, {"path", rpc_string(uri != NULL ? uri : absolute)},
        {"sourceReference", changed ? json_object_new_int(reference_to(adapter, path)) : NULL},
        {"origin", changed ? rpc_string("as it was recorded") : NULL});
}

const char *adapter_referred_path(const LtrAdapter *adapter, json_object *holder)
{
    guint index = (guint)adapter_number(holder, "sourceReference", 0) - 1;
    return index < adapter->sources->len ? adapter->sources->pdata[index] : NULL;
}

char *adapter_path(const LtrAdapter *adapter, json_object *source)
{
    const char *given = json_member_string(source, "path");
    if (given == NULL)
        return g_strdup(adapter_referred_path(adapter, source));
    g_autofree char *local = g_filename_from_uri(given, NULL, NULL);
    g_autofree char *absolute = path_absolute(adapter->cli->root, local != NULL ? local : given);
    g_autofree char *real = path_real(absolute);
    return path_relative(adapter->cli->root, real);
}
