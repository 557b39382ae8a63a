/* `timeline --json`. */
#pragma once

#include "supervisor/clients/ltrctl/timeline/filter.h"
#include "supervisor/clients/ltrctl/view/screen.h"

/* Writes step by step, since a million of them would not fit in memory as one object. */
void steps_json_print(LtrScreen *screen, LtrRecording *recording, const LtrStepFilter *filter);
