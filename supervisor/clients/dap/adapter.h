/* The state of one debug session, and its messages to the client. Whatever is passed in as a body
 * is taken over. The client's lines, columns and paths are converted here, and nowhere else. */
#pragma once

#include "supervisor/clients/dap/intake.h"
#include "supervisor/clients/dap/stepping.h"
#include "supervisor/clients/ltrctl/cli.h"
#include "supervisor/clients/rpc/framing.h"

enum { LTR_DAP_THREAD = 1 };

typedef struct {
    const LtrCli *cli;
    int sent;
    LtrDapRequest *request; /* The one that is being answered. */

    int first_line; /* What the client counts from. */
    int first_column;
    bool wants_uris;
    bool wants_progress;
    bool wants_types;

    bool configured;
    bool stop_on_entry;
    bool stop_at_failure;
    bool stop_at_throws;
    GPtrArray *breakpoints; /* breakpoints.c */
    int last_breakpoint_id;

    LtrRecording *recording; /* NULL until the launch, as is `stepping`. */
    LtrStepping *stepping;
    int64_t failure_step;
    int64_t at;          /* LTR_NO_STEP until the first stop. */
    int64_t printed_to;  /* The output of the steps before this one has been sent. */
    GPtrArray *handles;  /* frames.c: what the references of this stop stand for. */
    GPtrArray *sources;  /* The paths that source references stand for. */
    GPtrArray *deferred; /* Events that must follow the response. */
} LtrAdapter;

/* Gives the response's body, which may be NULL, or sets the error. `arguments` may be NULL. */
typedef json_object *LtrDapHandler(LtrAdapter *adapter, json_object *arguments, GError **error);

void adapter_send_event(LtrAdapter *adapter, const char *event, json_object *body);
void adapter_defer_event(LtrAdapter *adapter, const char *event, json_object *body);

/* With `error`, a failure. Then it sends the deferred events. */
void adapter_respond(LtrAdapter *adapter, json_object *body, const GError *error);

int adapter_number(json_object *arguments, const char *key, int otherwise);
bool adapter_flag(json_object *arguments, const char *key, bool otherwise);

json_object *adapter_line(const LtrAdapter *adapter, int line);
json_object *adapter_column(const LtrAdapter *adapter, int column);

/* A file that has changed since it was recorded gets a reference to its text of then. */
json_object *adapter_source(LtrAdapter *adapter, const char *path);

/* The path, relative to the root, that a client's Source names. NULL if it names none. */
char *adapter_path(const LtrAdapter *adapter, json_object *source);

/* The path that a source reference stands for, or NULL. */
const char *adapter_referred_path(const LtrAdapter *adapter, json_object *holder);
