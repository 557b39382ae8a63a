#include "supervisor/clients/lsp/errand.h"

#include "supervisor/clients/lsp/link.h"
#include "supervisor/clients/lsp/publisher.h"

enum { REQUEST_CANCELLED = -32800, REQUEST_FAILED = -32803 };

void errand_free(LtrErrand *errand)
{
    cancel_now(&errand->cancel);
    g_thread_join(errand->thread);
    json_object_put(errand->id);
    json_object_put(errand->answer);
    wire_unref(errand->message);
    wire_unref(errand->reply);
    g_clear_error(&errand->error);
    g_free(errand);
}

void errands_cancel(const LtrEditor *editor, const json_object *id)
{
    EACH (LtrErrand, errand, id != NULL ? editor->errands : NULL)
        if (json_object_equal(errand->id, (json_object *)id))
            cancel_now(&errand->cancel);
}

void errand_refuse(const LtrEditor *editor, const LtrRpcMessage *request, const GError *error)
{
    rpc_fail(&editor->rpc, request, REQUEST_FAILED, error->message,
             RPC_OBJECT({"code", json_object_new_int(error_exit_code(error))}));
}

void errand_respond(LtrErrand *errand)
{
    const LtrEditor *editor = errand->editor;
    const LtrRpcMessage request = {.id = errand->id};
    if (errand->id == NULL)
        return;
    if (errand->error == NULL)
        rpc_respond(&editor->rpc, &request, g_steal_pointer(&errand->answer));
    else if (cancel_has_come(&errand->cancel))
        rpc_fail(&editor->rpc, &request, REQUEST_CANCELLED, "cancelled", NULL);
    else
        errand_refuse(editor, &request, errand->error);
}

static void on_done(LtrEditor *editor, void *data)
{
    LtrErrand *errand = data;
    guint index = 0;
    g_ptr_array_find(editor->errands, errand, &index);
    g_ptr_array_steal_index(editor->errands, index);
    if (errand->kind->finish != NULL)
        errand->kind->finish(editor, errand);
    if (errand->kind->changes_state)
        link_refresh(editor);
    if (errand->kind->changes_state && errand->error == NULL) {
        publisher_hold_answer(editor->publisher, errand);
    } else {
        errand_respond(errand);
        errand_free(errand);
    }
}

static void *work(void *data)
{
    LtrErrand *errand = data;
    errand->kind->work(errand, &errand->error);
    inbox_post(errand->editor->inbox, on_done, errand, NULL);
    return NULL;
}

void errand_begin(LtrEditor *editor, const LtrErrandKind *kind, const LtrRpcMessage *request,
                  const void *message)
{
    LtrErrand *errand = g_new(LtrErrand, 1);
    *errand = (LtrErrand){
        .kind = kind,
        .editor = editor,
        .id = request != NULL ? json_object_get(request->id) : NULL,
        .message = message != NULL ? wire_copy(message) : NULL,
        .attached = link_attachment(editor->link) == LTR_ATTACHMENT_ATTACHED,
    };
    g_ptr_array_add(editor->errands, errand);
    errand->thread = g_thread_new("errand", work, errand);
}

void *errand_ask(LtrErrand *errand, LtrConn *conn, const void *request, int64_t deadline_us,
                 GError **error)
{
    cancel_aim(&errand->cancel, conn);
    conn_send(conn, request);
    LtrRecord *message = NULL;
    while ((message = conn_receive(conn, deadline_us, error)) != NULL &&
           (message->type->event || wire_tag(message) == LTR_TAG_RUN_ACCEPTED))
        inbox_post(errand->editor->inbox, link_take_passing_event, message, wire_unref);
    cancel_aim(&errand->cancel, NULL);
    return message;
}

void *errand_ask_service(LtrErrand *errand, int64_t deadline_us, GError **error)
{
    if (!errand->attached) {
        error_set(error, LTR_ERROR_NO_SERVICE, "live tests are not running; start them first");
        return NULL;
    }
    g_autoptr(LtrService) service = service_find_serving(errand->editor->cli, error);
    return service ? errand_ask(errand, service->conn, errand->message, deadline_us, error) : NULL;
}
