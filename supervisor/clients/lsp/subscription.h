/* An editor's connection to the service, which counts it as one of its editors. Events, and the
 * answers to what is sent here, reach the main thread in the order in which the service wrote them.
 */
#pragma once

#include "supervisor/clients/lsp/editor.h"
#include "supervisor/clients/ltrctl/conn.h"

typedef struct {
    LtrEditor *editor;
    LtrConn *conn;
    bool serving;
    GThread *reader; /* NULL until it is listened to. */
} LtrSubscription;

/* It may block. The error is LTR_CONN_CLOSED if no supervisor runs. One of another version is left
 * alone: two editors would replace each other's for ever. */
LtrSubscription *subscription_open(LtrEditor *editor, GError **error);

/* `on_message` also gets each `refused`. `on_end` gets the subscription, and is the last to come.
 */
void subscription_listen(LtrSubscription *subscription, LtrHandler on_message, LtrHandler on_end);

void subscription_free(LtrSubscription *subscription);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrSubscription, subscription_free)
