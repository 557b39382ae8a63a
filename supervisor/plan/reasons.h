/* A stale verdict in words. */
#pragma once

#include "common/store/fresh.h"

/* "cart.test.ts › cart › adds", and "total() in cart.ts". */
char *reason_name_test(const char *path, const LtrTestResult *test);
char *reason_name_function(const char *path, const LtrRegion *region);

/* The file whose change made the verdict stale, or NULL. */
const char *reason_edited_path(const LtrVerdict *verdict);

char *reason_for_verdict(const LtrVerdict *verdict);
