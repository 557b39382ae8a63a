/* Has the service record a test, in this process's environment. */
#pragma once

#include "common/recording/recording.h"
#include "supervisor/clients/ltrctl/cancel.h"
#include "supervisor/clients/ltrctl/cli.h"

/* Starts a private supervisor if none runs. `cancel` may be NULL. */
LtrRecording *take_recording(const LtrCli *cli, LtrScope *scope, LtrCanceller *cancel,
                             GError **error);
