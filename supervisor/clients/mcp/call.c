#include "supervisor/clients/mcp/call.h"

LtrCall *call_new(LtrSession *session, LtrRpcMessage *request)
{
    LtrCall *call = g_new(LtrCall, 1);
    *call = (LtrCall){.session = session, .request = request};
    return call;
}

void call_free(LtrCall *call)
{
    g_thread_join(call->thread);
    rpc_message_free(call->request);
    g_free(call);
}

static json_object *progress_token(const LtrCall *call)
{
    return json_object_object_get(json_member(call->request->params, "_meta", json_type_object),
                                  "progressToken");
}

static void tell_progress(LtrCall *call, const LtrRunFinished *run)
{
    g_autofree char *text = g_strdup_printf("%s %s", run->path, ltr_file_status_names[run->status]);
    if (!cancel_has_come(&call->cancel))
        rpc_notify(&call->session->rpc, "notifications/progress",
                   RPC_OBJECT({"progressToken", json_object_get(progress_token(call))},
                              {"progress", json_object_new_int(++call->files_run)},
                              {"message", rpc_string(text)}));
}

static void *await_reply(LtrCall *call, LtrConn *conn, const LtrType *reply, int64_t deadline_us,
                         GError **error)
{
    for (;;) {
        g_autoptr(LtrRecord) message = conn_receive(conn, deadline_us, error);
        if (message == NULL || message->type == reply)
            return g_steal_pointer(&message);
        if (wire_tag(message) == LTR_TAG_RUN_FINISHED)
            tell_progress(call, (const LtrRunFinished *)message);
    }
}

void *call_ask(LtrCall *call, const void *request, const LtrType *reply, int64_t deadline_us,
               GError **error)
{
    g_autoptr(LtrService) service = session_connect(call->session, error);
    if (service == NULL)
        return NULL;
    g_autoptr(LtrConn) events = NULL;
    if (progress_token(call) != NULL &&
        (events = service_subscribe(call->session->cli, service, NULL, error)) == NULL)
        return NULL;
    LtrConn *conn = events != NULL ? events : service->conn;
    cancel_aim(&call->cancel, conn);
    conn_send(conn, request);
    void *answer = await_reply(call, conn, reply, deadline_us, error);
    cancel_aim(&call->cancel, NULL);
    return answer;
}

json_object *call_arguments(const LtrCall *call)
{
    return json_object_object_get(call->request->params, "arguments");
}

const char *call_string(const LtrCall *call, const char *name)
{
    return json_member_string(call_arguments(call), name);
}

bool call_flag(const LtrCall *call, const char *name)
{
    return json_object_get_boolean(json_member(call_arguments(call), name, json_type_boolean));
}

int call_number(const LtrCall *call, const char *name, int otherwise)
{
    json_object *number = json_object_object_get(call_arguments(call), name);
    return number != NULL ? json_object_get_int(number) : otherwise;
}

LtrScope *call_scope(const LtrCall *call, const char *name)
{
    const LtrCli *cli = call->session->cli;
    LtrScope *scope = wire_copy(LTR_SCOPE(.cwd = cli->root, .project = cli->options->project));
    rpc_collect_strings(json_object_object_get(call_arguments(call), name), scope->targets);
    return scope;
}
