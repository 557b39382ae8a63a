/* How each runner is made to run cold, report as JSON, and write nothing into the tree. */
#pragma once

#include "common/wire/wire.h"

typedef struct {
    const char *name;
    const char *least_version;
    const char *program; /* Within its package. */
    /* Each list ends with NULL. */
    const char *const *flags;            /* SCRATCH stands for a temporary folder. */
    const char *const *dropped_switches; /* Of the script: they would clash with `flags`. */
    const char *const *dropped_options;  /* Likewise, with a value that may be the next word. */
    bool filters_by_regex;
    bool shows_its_args; /* It may run tests in its own process, with its own `process.argv`. */
    bool has_root_suite; /* Each test of its report is in a suite that stands for the file. */
    /* For a runner that writes no snapshot only on CI: a variable that makes it think so, and that
     * tests do not look at. Then the switch undoes what else that changes. */
    const char *ci_variable;
    const char *not_ci_switch;
    const char *excuse; /* A file's message that only our flags bring about. Or NULL. */
    const char *blame;  /* Finds in its output a file that failed outside the report. Or NULL. */
} LtrPlainRunner;

#define LTR_PLAIN_REPORT "report.json"

/* The row for the runner that is installed there. One without a name is for a runner whose adapter
 * makes the plain run. */
const LtrPlainRunner *plain_runner_find(const LtrPlainCommand *command, GError **error);

/* The runner's arguments. `files` are absolute, and NULL runs everything. Returns the length
 * of `argv` after the script's own. */
guint plain_runner_add_args(const LtrPlainRunner *runner, const GPtrArray *script_args,
                            const char *scratch, const GPtrArray *files, GPtrArray *argv);
