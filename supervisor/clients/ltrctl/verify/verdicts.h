/* The verdicts of one run, ours or a plain one, in a shape that compares. */
#pragma once

#include "common/wire/wire.h"

/* A test, or with no titles a file. Tests of equal titles in one file share it. */
typedef struct {
    char *path;
    GPtrArray *titles;
    int counts[LTR_TEST_STATUS_TODO + 1];
} LtrVerdict;

/* Its values are LtrVerdict. */
GHashTable *verdicts_new(void);

/* A file counts as passed or failed: the runners differ on what they call a skipped one. */
void verdicts_add_file(GHashTable *verdicts, const char *path, bool failed);
void verdicts_add_test(GHashTable *verdicts, const char *path, const GPtrArray *titles,
                       LtrTestStatus status);

/* Leaves out the files that have not run. */
GHashTable *verdicts_of_results(const LtrResults *results);

/* "passed", "2 passed and failed" or "absent". */
char *verdicts_describe(GHashTable *verdicts, const char *path, const GPtrArray *titles);

/* How many tests have that name. Without titles, how many of its projects have run the file. */
int verdicts_count(GHashTable *verdicts, const char *path, const GPtrArray *titles);
