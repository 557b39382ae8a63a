/* What the server tells the editor unasked. A batch's first failure and its end go out at once. All
 * else is gathered, and takes a bounded share of the time, so that requests stay quick during a
 * large run. */
#pragma once

#include "supervisor/clients/lsp/errand.h"

/* The protocol's message types. */
typedef enum { LTR_SAY_WARNING = 2, LTR_SAY_INFO = 3, LTR_SAY_LOG = 4 } LtrSaying;

LtrPublisher *publisher_new(void);
void publisher_free(LtrPublisher *publisher);

/* To the user; or to the log, for an editor that has views of its own. */
void publisher_say(const LtrEditor *editor, LtrSaying saying, const char *text);

void publisher_take_event(const LtrEditor *editor, void *event);
void publisher_take_response(LtrPublisher *publisher, const LtrRpcMessage *response);
void publisher_hurry(LtrPublisher *publisher);
void publisher_note_opening(LtrPublisher *publisher, const char *path);

/* Takes over the errand, and answers it once all that is known by then has been told. */
void publisher_hold_answer(LtrPublisher *publisher, LtrErrand *errand);

/* After `shutdown` nothing more is told, but each request is still owed its answer. */
void publisher_give_answers(LtrPublisher *publisher);

/* Tells what is due. Returns the milliseconds until more will be, or -1. */
int publisher_publish(LtrEditor *editor);
