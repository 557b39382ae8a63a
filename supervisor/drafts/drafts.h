/* The service's side of unsaved text. Each editor that sends some gets a guest supervisor with
 * hosts of its own, so that no cache of a transformer can carry a draft into a stored verdict. The
 * service tells the guest which test files may run and when, and hands its results to that editor
 * alone. */
#pragma once

#include "supervisor/pool/roster.h"
#include "supervisor/server/server.h"

typedef struct LtrDrafts LtrDrafts;

/* It removes what an earlier service left, so only the workspace's own may have one. */
LtrDrafts *drafts_new(LtrRoster *roster);
void drafts_free(LtrDrafts *drafts);

void drafts_take(LtrDrafts *drafts, LtrClient *client, LtrDraft *draft);
void drafts_forget_client(LtrDrafts *drafts, const LtrClient *client);

/* `env` is that of the live loop, or NULL while that runs nothing. Guests yield while the service
 * is `busy`. */
void drafts_tend(LtrDrafts *drafts, char **env, bool busy);
