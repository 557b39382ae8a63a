/* The answer to an `inspect`, from recordings whose steps are the values of its expression. */
#pragma once

#include "common/wire/wire.h"

/* Adds the tests of one file. */
bool inspected_add(LtrInspection *inspection, const char *file, GError **error);

/* By file. */
void inspected_sort(LtrInspection *inspection);
