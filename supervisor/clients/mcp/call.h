/* One call of a tool: its arguments, and its questions to the service. */
#pragma once

#include "supervisor/clients/ltrctl/cancel.h"
#include "supervisor/clients/mcp/session.h"

typedef struct {
    LtrSession *session;
    LtrRpcMessage *request;
    GThread *thread;
    int files_run;       /* For progress, which may only grow. */
    LtrCanceller cancel; /* Makes `call_ask` fail. The call must then not be answered. */
    int over;            /* Atomic: its thread has nothing more to wait for. */
} LtrCall;

/* Takes over the request. */
LtrCall *call_new(LtrSession *session, LtrRpcMessage *request);

/* Waits for its thread. */
void call_free(LtrCall *call);

/* Sends a request to the service, and returns its reply. Meanwhile the client hears of each test
 * file that ends, if it asked for progress. */
void *call_ask(LtrCall *call, const void *request, const LtrType *reply, int64_t deadline_us,
               GError **error);

/* The arguments, once they are checked. One that is absent is NULL, false or `otherwise`. */
json_object *call_arguments(const LtrCall *call);
const char *call_string(const LtrCall *call, const char *name);
bool call_flag(const LtrCall *call, const char *name);
int call_number(const LtrCall *call, const char *name, int otherwise);

/* Its targets are those of the argument `name`, a string or a list of them. */
LtrScope *call_scope(const LtrCall *call, const char *name);
