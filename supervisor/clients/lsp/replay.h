/* The Timeline command: a replay for an editor with views of its own, and else the test's story. */
#pragma once

#include "supervisor/clients/lsp/errand.h"

/* The launch configuration for `ltrctl dap`. */
json_object *replay_configuration(const LtrEditor *editor, const LtrScope *scope);

/* Ends an errand that has recorded: writes the story into a file, and has the editor open it. */
void replay_open_story(LtrEditor *editor, LtrErrand *errand);
