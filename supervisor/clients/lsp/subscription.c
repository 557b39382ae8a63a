#include "supervisor/clients/lsp/subscription.h"

enum { WELCOME_TIMEOUT_MS = 10000 };

typedef struct {
    LtrSubscription *subscription;
    LtrHandler on_message;
    LtrHandler on_end;
} Listener;

LtrSubscription *subscription_open(LtrEditor *editor, GError **error)
{
    g_autoptr(LtrConn) conn = conn_dial(editor->cli->root, error);
    const LtrHello *hello =
        LTR_HELLO(.version = LTR_PROTOCOL_VERSION, .subscribe = true, .editor = true);
    g_autoptr(LtrWelcome) welcome =
        conn ? conn_call(conn, hello, &ltr_welcome_type, wait_deadline(WELCOME_TIMEOUT_MS), error)
             : NULL;
    if (welcome == NULL)
        return NULL;
    if (!g_str_equal(welcome->version, LTR_PROTOCOL_VERSION)) {
        error_set(error, LTR_ERROR_FAILED,
                  "the service is of another version than this editor's ltrctl; restart it from "
                  "the editor");
        return NULL;
    }
    LtrSubscription subscription = {editor, g_steal_pointer(&conn), welcome->serving, NULL};
    return g_memdup2(&subscription, sizeof subscription);
}

static void *read_messages(void *data)
{
    g_autofree Listener *listener = data;
    LtrSubscription *subscription = listener->subscription;
    LtrInbox *inbox = subscription->editor->inbox;
    for (;;) {
        g_autoptr(GError) error = NULL;
        void *message = conn_receive(subscription->conn, LTR_NO_DEADLINE, &error);
        if (message == NULL && (error->domain != LTR_ERROR || error->code == LTR_ERROR_INTERNAL))
            break;
        if (message == NULL)
            message = wire_copy(LTR_REFUSED(.code = error->code, .message = error->message));
        inbox_post(inbox, listener->on_message, message, wire_unref);
    }
    inbox_post(inbox, listener->on_end, subscription, NULL);
    return NULL;
}

void subscription_listen(LtrSubscription *subscription, LtrHandler on_message, LtrHandler on_end)
{
    Listener listener = {subscription, on_message, on_end};
    subscription->reader =
        g_thread_new("events", read_messages, g_memdup2(&listener, sizeof listener));
}

void subscription_free(LtrSubscription *subscription)
{
    conn_break(subscription->conn);
    if (subscription->reader != NULL)
        g_thread_join(subscription->reader);
    conn_free(subscription->conn);
    g_free(subscription);
}
