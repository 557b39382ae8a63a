/* The part of a recording that a user asks for. Users count steps from 1, and this counts from 0.
 */
#pragma once

#include "common/recording/recording.h"

typedef struct {
    int64_t first;
    int64_t last;
    bool ranged;  /* The user chose the range. */
    char *within; /* A file or a folder, relative to the root. */
} LtrStepFilter;

/* `file` counts from `cwd`; `steps` is N, FROM-TO or FROM-. Either may be NULL. */
LtrStepFilter *filter_new(const char *root, const char *cwd, const char *file, const char *steps,
                          GError **error);
void filter_free(LtrStepFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrStepFilter, filter_free)

/* Ends the range with the recording. Fails if it begins after that. */
bool filter_fit(LtrStepFilter *filter, const LtrRecording *recording, GError **error);

/* Narrows a range that the user did not choose to the first failing test, up to its failure. */
void filter_end_at_failure(LtrStepFilter *filter, const LtrRecording *recording);

bool filter_takes(const LtrStepFilter *filter, const LtrStep *step);
