/* Finishes the file that a worker has written. */
#pragma once

#include "common/wire/wire.h"

/* The worker must be gone. Sets the summary's counts of steps, keeps only the sources that have a
 * step, calls `complete` for the rest of the summary, and appends the index. */
bool seal_recording(LtrRecordingIndex *index, void (*complete)(LtrRecordingSummary *summary),
                    GError **error);
