/* `initialize`: the workspace that the editor means, what it wishes, and what the server offers. */
#pragma once

#include "supervisor/clients/lsp/editor.h"

/* Sets the editor's `wishes` and `documents`, and its root. Returns the result of the request. */
json_object *handshake_take(LtrEditor *editor, const json_object *params, GError **error);
