/* Lets one thread end another's request to the service. It hangs up that connection, and the
 * service then drops the work. Zeroed memory is ready for use. */
#pragma once

#include "supervisor/clients/ltrctl/conn.h"

typedef struct {
    LtrConn *conn;
    bool cancelled;
} LtrCanceller;

void cancel_now(LtrCanceller *cancel);
bool cancel_has_come(const LtrCanceller *cancel);

/* Names the connection that is about to be waited on, and afterwards NULL. If it is cancelled
 * already, that is hung up at once. `cancel` may be NULL. */
void cancel_aim(LtrCanceller *cancel, LtrConn *conn);
