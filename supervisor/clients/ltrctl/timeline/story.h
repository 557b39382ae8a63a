/* Which passes of a recording a reader is shown. A long story is folded in three ways, each only if
 * the one before is not enough: all but the first and last passes of each line; the deepest calls,
 * but for those near the end; the beginning. */
#pragma once

#include "supervisor/clients/ltrctl/timeline/filter.h"

#define LTR_STORY_ROWS 150
#define LTR_STORY_UNFOLDED G_MAXUINT

/* One pass, or a fold that stands for many. */
typedef struct {
    int64_t first;
    int64_t last;
    bool folded;
    LtrStep step; /* Of a fold: at the place that ran most often, with the fold's least depth. */
    guint passes; /* Of a fold: those of that place. */
    guint prints; /* Of a fold: its steps that printed. */
} LtrStoryRow;

/* Of LtrStoryRow, at most `most_rows`, which counts as 2 if it is less. */
GArray *story_rows(const LtrRecording *recording, const LtrStepFilter *filter, guint most_rows);

/* Of LtrFailed. The first is the one at the failure's step. */
GPtrArray *story_failures(const LtrRecording *recording);
