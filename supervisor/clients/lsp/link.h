/* Keeps the model in step with the service, or with the store while none runs. It attaches to
 * whichever service comes, and never starts one. */
#pragma once

#include "supervisor/clients/lsp/subscription.h"

LtrLink *link_new(LtrEditor *editor);
void link_free(LtrLink *link);

LtrAttachment link_attachment(const LtrLink *link);

/* Why it is detached, unless the user wanted that; or NULL. */
const char *link_problem(const LtrLink *link);

/* The failures outside any test file, as LtrFailureSummary items. */
const GPtrArray *link_project_failures(const LtrLink *link);

/* When the descriptor is readable, a service may have come. */
int link_descriptor(const LtrLink *link);
void link_take_news(LtrEditor *editor);

/* Asks for the present state. Until that is in the model, the link is not settled. */
void link_refresh(LtrEditor *editor);
bool link_is_settled(const LtrLink *link);

/* Around the start of a service. `error` is NULL if that has worked. */
void link_begin_start(LtrEditor *editor);
void link_end_start(LtrEditor *editor, const GError *error);

/* From any thread. Takes over the subscription. */
void link_offer(LtrSubscription *subscription);

/* An LtrHandler for the events of a run that needs no service. */
void link_take_passing_event(LtrEditor *editor, void *event);

/* Says that this file is likely to be saved soon. */
void link_focus(const LtrEditor *editor, const LtrDocument *document);

/* Gives the service the unsaved text, or takes it back. */
void link_draft(const LtrEditor *editor, LtrDocument *document);
