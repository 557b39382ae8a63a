#include "supervisor/clients/lsp/server.h"

#include "supervisor/clients/lsp/handshake.h"
#include "supervisor/clients/lsp/link.h"
#include "supervisor/clients/lsp/publisher.h"

#include <poll.h>

enum { NOT_INITIALIZED = -32002 };

static void initialize(LtrEditor *editor, const LtrRpcMessage *request)
{
    g_autoptr(GError) error = NULL;
    json_object *result = handshake_take(editor, request->params, &error);
    if (result == NULL) {
        errand_refuse(editor, request, error);
        return;
    }
    rpc_respond(&editor->rpc, request, result);
    editor->model = model_new(editor->documents);
    editor->publisher = publisher_new();
    editor->link = link_new(editor);
}

static void on_initialized(LtrEditor *editor, const LtrRpcMessage *message)
{
    editor->listens = true;
    commands_resume_session(editor);
}

static void shut_down(LtrEditor *editor, const LtrRpcMessage *request)
{
    editor->shut_down = true;
    rpc_respond(&editor->rpc, request, NULL);
}

static void on_cancel(LtrEditor *editor, const LtrRpcMessage *message)
{
    errands_cancel(editor, json_object_object_get(message->params, "id"));
}

static void on_settings(LtrEditor *editor, const LtrRpcMessage *message)
{
    const json_object *settings = json_member(message->params, "settings", json_type_object);
    const json_object *run_on_type = json_member(
        json_member(settings, "livetest", json_type_object), "runOnType", json_type_boolean);
    if (run_on_type == NULL)
        return;
    editor->wishes.run_on_type = json_object_get_boolean(run_on_type);
    EACH_VALUE (LtrDocument, document, editor->documents->open)
        link_draft(editor, document);
}

static void on_open(LtrEditor *editor, const LtrRpcMessage *message)
{
    LtrDocument *document = documents_open(editor->documents, message->params);
    if (document == NULL)
        return;
    link_focus(editor, document);
    link_draft(editor, document);
    model_note_edit(editor->model, document->path);
    publisher_note_opening(editor->publisher, document->path);
}

static void on_change(LtrEditor *editor, const LtrRpcMessage *message)
{
    LtrDocument *document = documents_find(editor->documents, message->params);
    if (document == NULL)
        return;
    if (!document->edited)
        link_focus(editor, document);
    documents_change(document, message->params);
    link_draft(editor, document);
    model_note_edit(editor->model, document->path);
}

static void on_save(LtrEditor *editor, const LtrRpcMessage *message)
{
    LtrDocument *document = documents_find(editor->documents, message->params);
    if (document == NULL)
        return;
    document->edited = false;
    link_draft(editor, document);
    /* No event will tell of this save. */
    LtrServiceState state = editor->model->status->state;
    if (state == LTR_SERVICE_STATE_PAUSED || state == LTR_SERVICE_STATE_STOPPED) {
        model_note_save(editor->model, document->path);
        link_refresh(editor);
    }
}

static void on_close(LtrEditor *editor, const LtrRpcMessage *message)
{
    LtrDocument *document = documents_find(editor->documents, message->params);
    if (document == NULL)
        return;
    document->edited = false;
    link_draft(editor, document);
    model_note_edit(editor->model, document->path);
    g_hash_table_remove(editor->documents->open, document->path);
}

typedef enum { NOTIFICATION, REQUEST, REQUEST_THAT_RUNS_CODE } Kind;

typedef struct {
    const char *name;
    Kind kind;
    void (*take)(LtrEditor *editor, const LtrRpcMessage *message);
} Method;

static const Method METHODS[] = {
    {"initialized", NOTIFICATION, on_initialized},
    {"shutdown", REQUEST, shut_down},
    {"$/cancelRequest", NOTIFICATION, on_cancel},
    {"workspace/didChangeConfiguration", NOTIFICATION, on_settings},
    {"workspace/executeCommand", REQUEST_THAT_RUNS_CODE, commands_execute},
    {"textDocument/didOpen", NOTIFICATION, on_open},
    {"textDocument/didChange", NOTIFICATION, on_change},
    {"textDocument/didSave", NOTIFICATION, on_save},
    {"textDocument/didClose", NOTIFICATION, on_close},
    {"textDocument/codeLens", REQUEST, lenses_answer},
    {"textDocument/codeAction", REQUEST, lenses_answer_actions},
    {"textDocument/inlayHint", REQUEST, hints_answer},
    {"textDocument/hover", REQUEST, hover_answer},
    {"livetest/results", REQUEST, queries_results},
    {"livetest/request", REQUEST_THAT_RUNS_CODE, queries_pass_on},
    {"livetest/report", REQUEST_THAT_RUNS_CODE, queries_report},
};

static const Method *method_of(const LtrRpcMessage *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(METHODS); i++)
        if (g_str_equal(message->method, METHODS[i].name) &&
            (METHODS[i].kind == NOTIFICATION) == (message->id == NULL))
            return &METHODS[i];
    return NULL;
}

static void take_request(LtrEditor *editor, const LtrRpcMessage *request, const Method *method)
{
    const LtrRpc *rpc = &editor->rpc;
    const GError untrusted = {LTR_ERROR, LTR_ERROR_USAGE,
                              "nothing runs in a workspace that is not trusted"};
    bool initializes = g_str_equal(request->method, "initialize");
    if (editor->link == NULL && initializes)
        initialize(editor, request);
    else if (editor->link == NULL)
        rpc_fail(rpc, request, NOT_INITIALIZED, "`initialize` must come first", NULL);
    else if (initializes || editor->shut_down)
        rpc_fail(rpc, request, LTR_RPC_INVALID_REQUEST, "it is too late for that", NULL);
    else if (method == NULL)
        rpc_fail(rpc, request, LTR_RPC_METHOD_NOT_FOUND, "there is no such method", NULL);
    else if (method->kind == REQUEST_THAT_RUNS_CODE && !editor->wishes.trusted)
        errand_refuse(editor, request, &untrusted);
    else
        method->take(editor, request);
}

static void on_message(LtrEditor *editor, void *data)
{
    const LtrRpcMessage *message = data;
    const Method *method = method_of(message);
    if (message->id != NULL)
        take_request(editor, message, method);
    else if (method != NULL && editor->link != NULL && !editor->shut_down)
        method->take(editor, message);
}

static void on_response(LtrEditor *editor, void *response)
{
    if (editor->publisher != NULL)
        publisher_take_response(editor->publisher, response);
}

static void on_end(LtrEditor *editor, void *data)
{
    editor->ended = true;
}

static void *read_messages(void *data)
{
    LtrEditor *editor = data;
    for (;;) {
        g_autoptr(LtrRpcMessage) message = rpc_receive(&editor->rpc);
        if (message == NULL || g_strcmp0(message->method, "exit") == 0)
            break;
        LtrHandler handler = message->method != NULL ? on_message : on_response;
        inbox_post(editor->inbox, handler, g_steal_pointer(&message),
                   (GDestroyNotify)rpc_message_free);
    }
    inbox_post(editor->inbox, on_end, NULL, NULL);
    return NULL;
}

static void serve(LtrEditor *editor)
{
    int timeout_ms = -1;
    while (!editor->ended) {
        struct pollfd watched[] = {
            {.fd = inbox_descriptor(editor->inbox), .events = POLLIN},
            {.fd = editor->listens ? link_descriptor(editor->link) : -1, .events = POLLIN},
        };
        (void)poll(watched, G_N_ELEMENTS(watched), timeout_ms);
        if (watched[1].revents != 0)
            link_take_news(editor);
        inbox_deliver(editor->inbox, editor);
        if (editor->shut_down)
            publisher_give_answers(editor->publisher);
        timeout_ms = editor->listens && !editor->shut_down ? publisher_publish(editor) : -1;
    }
}

bool lsp_serve(LtrCli *cli)
{
    LtrEditor editor = {
        .cli = cli,
        .rpc = {.framing = &rpc_headers, .in = stdin, .out = stdout, .dialect = LTR_RPC_LSP},
        .inbox = inbox_new(),
        .errands = g_ptr_array_new_with_free_func((GDestroyNotify)errand_free),
    };
    GThread *reader = g_thread_new("editor", read_messages, &editor);
    serve(&editor);
    g_thread_join(reader);
    g_ptr_array_unref(editor.errands);
    g_clear_pointer(&editor.link, link_free);
    g_clear_pointer(&editor.publisher, publisher_free);
    inbox_free(editor.inbox);
    g_clear_pointer(&editor.model, model_free);
    g_clear_pointer(&editor.documents, documents_free);
    return editor.shut_down;
}
