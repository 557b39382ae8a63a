/* A recording as a story: the code that ran, with values beside it, and then the verdict. */
#pragma once

#include "supervisor/clients/ltrctl/timeline/filter.h"
#include "supervisor/clients/ltrctl/view/screen.h"

typedef struct {
    const char *root;
    guint most_rows;
    const char *how_to_unfold; /* A sentence, shown if steps are left out. */
} LtrTelling;

void timeline_show(LtrScreen *screen, LtrRecording *recording, const LtrStepFilter *filter,
                   const LtrTelling *telling);
