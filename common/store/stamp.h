/* What a file's stat tells of whether it has changed. */
#pragma once

#include "common/digest.h"

#include <sys/stat.h>
#include <time.h>

/* Any write changes it, since it includes the ctime. */
LtrDigest stamp_digest(const struct stat *status);

/* Now, on the clock of file times, and whether a file was changed at that time or later. */
struct timespec stamp_clock(void);
bool stamp_changed_since(const struct stat *status, struct timespec since);
