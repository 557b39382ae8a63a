#include "supervisor/clients/ltrctl/cancel.h"

/* One for all, since nothing waits while it holds it. */
G_LOCK_DEFINE_STATIC(cancels);

static void hang_up_if_due(const LtrCanceller *cancel)
{
    if (cancel->cancelled && cancel->conn != NULL)
        conn_hang_up(cancel->conn);
}

void cancel_now(LtrCanceller *cancel)
{
    G_LOCK(cancels);
    cancel->cancelled = true;
    hang_up_if_due(cancel);
    G_UNLOCK(cancels);
}

bool cancel_has_come(const LtrCanceller *cancel)
{
    G_LOCK(cancels);
    bool cancelled = cancel->cancelled;
    G_UNLOCK(cancels);
    return cancelled;
}

void cancel_aim(LtrCanceller *cancel, LtrConn *conn)
{
    if (cancel == NULL)
        return;
    G_LOCK(cancels);
    cancel->conn = conn;
    hang_up_if_due(cancel);
    G_UNLOCK(cancels);
}
