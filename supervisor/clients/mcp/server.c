#include "supervisor/clients/mcp/server.h"

#include "supervisor/clients/mcp/tools.h"

#define META "io.modelcontextprotocol/"
#define STATELESS_VERSION "2026-07-28"

enum { UNSUPPORTED_VERSION = -32022, LIST_TTL_MS = 60 * 60 * 1000 };

/* The newest first. All but the first begin with a handshake. */
static const char *const VERSIONS[] = {STATELESS_VERSION, "2025-11-25", "2025-06-18",
                                       "2025-03-26",      "2024-11-05", NULL};

static const char INSTRUCTIONS[] =
    "Tests rerun by themselves when files are saved. After you edit, call `status` in place of "
    "running the test command: it waits for the verdicts of all that is saved. Call it once before "
    "you edit too, and pass its mark as `since`, to tell your failures from earlier ones.";

typedef struct {
    LtrSession *session;
    GPtrArray *calls; /* LtrCall. Some may have ended. */
} Server;

static json_object *identity(void)
{
    return RPC_OBJECT({"name", rpc_string("ltrctl")}, {"title", rpc_string("Live Test Runner")},
                      {"version", rpc_string(LTR_VERSION)});
}

static json_object *capabilities(void)
{
    return RPC_OBJECT({"tools", json_object_new_object()});
}

static json_object *meta_of(const LtrRpcMessage *request)
{
    return json_member(request->params, "_meta", json_type_object);
}

static const char *declared_version(const LtrRpcMessage *request)
{
    return json_member_string(meta_of(request), META "protocolVersion");
}

static void respond(const LtrRpc *rpc, const LtrRpcMessage *request, json_object *result)
{
    if (declared_version(request) != NULL) {
        json_object_object_add(result, "resultType", rpc_string("complete"));
        json_object_object_add(result, "_meta", RPC_OBJECT({META "serverInfo", identity()}));
    }
    rpc_respond(rpc, request, result);
}

static void respond_cacheable(const LtrRpc *rpc, const LtrRpcMessage *request, json_object *result)
{
    if (declared_version(request) != NULL) {
        json_object_object_add(result, "ttlMs", json_object_new_int(LIST_TTL_MS));
        json_object_object_add(result, "cacheScope", rpc_string("public"));
    }
    respond(rpc, request, result);
}

static json_object *initialized(const LtrRpcMessage *request)
{
    const char *const *with_handshake = VERSIONS + 1;
    const char *wanted = json_member_string(request->params, "protocolVersion");
    bool known = wanted != NULL && g_strv_contains(with_handshake, wanted);
    return RPC_OBJECT({"protocolVersion", rpc_string(known ? wanted : with_handshake[0])},
                      {"capabilities", capabilities()}, {"serverInfo", identity()},
                      {"instructions", rpc_string(INSTRUCTIONS)});
}

static json_object *discovered(void)
{
    return RPC_OBJECT({"supportedVersions", rpc_strings(VERSIONS)},
                      {"capabilities", capabilities()}, {"instructions", rpc_string(INSTRUCTIONS)});
}

static json_object *text_result(const char *text, bool is_error)
{
    json_object *content = json_object_new_array();
    json_object_array_add(content,
                          RPC_OBJECT({"type", rpc_string("text")}, {"text", rpc_string(text)}));
    return RPC_OBJECT({"content", content}, {"isError", json_object_new_boolean(is_error)});
}

static void *answer_call(void *data)
{
    LtrCall *call = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *answer = tools_answer(call, &error);
    if (!cancel_has_come(&call->cancel))
        respond(&call->session->rpc, call->request,
                text_result(answer != NULL ? answer : error->message, answer == NULL));
    rpc_message_settle(call->request);
    g_atomic_int_set(&call->over, true);
    return NULL;
}

static void begin_call(Server *server, LtrRpcMessage **request)
{
    const char *name = json_member_string((*request)->params, "name");
    if (name == NULL || !tools_have(name)) {
        rpc_fail(&server->session->rpc, *request, LTR_RPC_INVALID_PARAMS,
                 "there is no such tool; `tools/list` has their names", NULL);
        return;
    }
    for (guint i = server->calls->len; i-- > 0;)
        if (g_atomic_int_get(&((LtrCall *)server->calls->pdata[i])->over))
            g_ptr_array_remove_index_fast(server->calls, i);
    LtrCall *call = call_new(server->session, g_steal_pointer(request));
    call->thread = g_thread_new("call", answer_call, call);
    g_ptr_array_add(server->calls, call);
}

static bool check_version(const LtrRpc *rpc, const LtrRpcMessage *request)
{
    const char *version = declared_version(request);
    if (version != NULL && !g_strv_contains(VERSIONS, version)) {
        rpc_fail(
            rpc, request, UNSUPPORTED_VERSION, "this protocol version is not supported",
            RPC_OBJECT({"supported", rpc_strings(VERSIONS)}, {"requested", rpc_string(version)}));
        return false;
    }
    bool whole = version != NULL ? json_member(meta_of(request), META "clientCapabilities",
                                               json_type_object) != NULL
                                 : !g_str_equal(request->method, "server/discover");
    if (!whole)
        rpc_fail(rpc, request, LTR_RPC_INVALID_PARAMS,
                 "`_meta` needs " META "protocolVersion and " META "clientCapabilities", NULL);
    return whole;
}

static void take_request(Server *server, LtrRpcMessage **taken)
{
    const LtrRpc *rpc = &server->session->rpc;
    const LtrRpcMessage *request = *taken;
    if (g_str_equal(request->method, "initialize"))
        respond(rpc, request, initialized(request));
    else if (g_str_equal(request->method, "server/discover"))
        respond_cacheable(rpc, request, discovered());
    else if (g_str_equal(request->method, "ping"))
        respond(rpc, request, json_object_new_object());
    else if (g_str_equal(request->method, "tools/list"))
        respond_cacheable(rpc, request, RPC_OBJECT({"tools", tools_list()}));
    else if (g_str_equal(request->method, "tools/call"))
        begin_call(server, taken);
    else
        rpc_fail(rpc, request, LTR_RPC_METHOD_NOT_FOUND, "this server only has tools", NULL);
}

static void take_notification(const Server *server, const LtrRpcMessage *notification)
{
    if (!g_str_equal(notification->method, "notifications/cancelled"))
        return;
    json_object *id = json_object_object_get(notification->params, "requestId");
    EACH (LtrCall, call, server->calls)
        if (json_object_equal(call->request->id, id))
            cancel_now(&call->cancel);
}

void mcp_serve(const LtrCli *cli)
{
    g_autoptr(LtrSession) session = session_new(cli);
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    Server server = {session, calls};
    for (;;) {
        g_autoptr(LtrRpcMessage) message = rpc_receive(&session->rpc);
        if (message == NULL)
            break;
        if (message->method == NULL)
            continue;
        if (message->id == NULL)
            take_notification(&server, message);
        else if (check_version(&session->rpc, message))
            take_request(&server, &message);
    }
    EACH (LtrCall, call, calls)
        cancel_now(&call->cancel);
}
