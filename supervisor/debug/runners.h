/* How each runner is started on one test, for a debugger. Nothing else in this folder knows one
 * runner from another. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* How a runner filters tests by name. */
typedef struct {
    const char *flag; /* Takes the regular expression in place of {}. */
    const char *skip; /* Likewise, for the tests to leave out. Or NULL. */
    /* A name is the test's titles, with `joint` between them. NULL if it is one title alone. */
    const char *joint;
    /* Regular expressions. They are "^", `joint` and "$" where they are NULL. */
    const char *start;
    const char *separator;
    const char *end;
    bool file_first; /* The file's name comes before the titles. */
    bool caseless;
    /* A test runs if its name or an ancestor's matches, whole or as the last title alone. Those
     * within another test run with it. */
    bool inherited;
    bool outermost; /* Only the first title counts. */
} LtrNaming;

/* What a runner takes the name of a test file for. */
typedef enum { LTR_FILE_AS_PATH, LTR_FILE_AS_REGEX, LTR_FILE_AS_GLOB } LtrFileSyntax;

typedef struct {
    const char *name;          /* As in the runner table. */
    const char *least_version; /* Or NULL. */
    const char *title;
    const char *adapter; /* NULL for "node". */

    /* A runner is a `program` in an npm `package`. Without one, it is its own `runtime`, and the
     * test file is the program. */
    const char *package;
    const char *program;
    const char *runtime; /* NULL for the project's Node. */
    const char *verb;    /* Or NULL. */

    /* Regular expressions for the names of the test script's flags. */
    const char *dropped;  /* Those that choose tests, or clash with ours. */
    const char *switches; /* Those that take no value. */
    const char *lists;    /* Those that take several. Or NULL. */

    const char *const *flags; /* Ends with NULL. {} stands for a folder in .livetest/. */
    const char *variable;     /* Set to 1. Or NULL. */
    const char *inspect;      /* Opens the inspector at {}, in the process that runs the test. */
    const char *group;        /* Picks the runner's own project {}. Or NULL. */
    const char *exclude; /* Leaves out the glob {}, if a path also selects those that hold it. */

    LtrNaming naming;
    LtrFileSyntax file_syntax;
    bool inspect_is_nodes; /* That flag goes to Node, not to the runner. */
    bool always_inspects;  /* An editor cannot attach to it otherwise. */
    bool takes_rest;       /* What follows `--` in the script is for the tests to read. */
    bool takes_lines;      /* As FILE:LINE. */
} LtrDebugRunner;

/* The row for this version of a runner. A usage error for one that has none. */
const LtrDebugRunner *debug_runner_find(const char *name, const char *version, GError **error);

/* One of a row's flags, with `value` in place of {}. */
char *debug_runner_fill(const char *flag, const char *value);
