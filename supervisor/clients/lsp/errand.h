/* Work that may have to wait, on a thread of its own, so that the editor never does. */
#pragma once

#include "supervisor/clients/lsp/editor.h"
#include "supervisor/clients/ltrctl/cancel.h"
#include "supervisor/clients/ltrctl/service.h"

typedef struct LtrErrand LtrErrand;

typedef struct {
    /* On its thread. */
    bool (*work)(LtrErrand *errand, GError **error);
    /* Then on the main thread, if it is not NULL, whether the work has failed or not. */
    void (*finish)(LtrEditor *editor, LtrErrand *errand);
    bool changes_state; /* It is answered once the editor has been shown what it has led to. */
} LtrErrandKind;

struct LtrErrand {
    const LtrErrandKind *kind;
    LtrEditor *editor;
    json_object *id; /* Of the editor's request, or NULL. */
    void *message;   /* A record that says what to do, or NULL. */
    bool attached;   /* As it began. */
    void *reply;     /* A record, for `finish`; or NULL. */
    json_object *answer;
    GError *error;

    GThread *thread;
    LtrCanceller cancel;
};

/* `request` and `message` may be NULL. The message is copied. */
void errand_begin(LtrEditor *editor, const LtrErrandKind *kind, const LtrRpcMessage *request,
                  const void *message);

/* Cancels it, and waits for its thread. */
void errand_free(LtrErrand *errand);

void errands_cancel(const LtrEditor *editor, const json_object *id);

/* For `work`: sends a request and returns its answer. Events before that go to the main thread. */
void *errand_ask(LtrErrand *errand, LtrConn *conn, const void *request, int64_t deadline_us,
                 GError **error);

/* The same for its own message, on a new connection to the service, which must be running. */
void *errand_ask_service(LtrErrand *errand, int64_t deadline_us, GError **error);

/* Answers a request with an error that has an exit code. */
void errand_refuse(const LtrEditor *editor, const LtrRpcMessage *request, const GError *error);

/* Sends its answer or its error. */
void errand_respond(LtrErrand *errand);
