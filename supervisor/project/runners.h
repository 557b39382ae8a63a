/* The runner table. All else that is particular to a runner is in its folder of workers/. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each list ends with NULL, and any but the first two fields may be left out. */
typedef struct {
    const char *name;
    const char *adapter; /* The installed file that hosts, zygotes and workers run. */
    const char *package; /* The npm package that holds it. */

    const char *const *commands; /* Its names on PATH, */
    const char *const *programs; /* how the path of its program may end, */
    const char *verb;            /* and the word after that with which it runs tests. */
    const char *const *errands;  /* First arguments with which it runs none. */
    const char *script;          /* What starts it where no test script does. */

    const char *const *configs; /* The files that it reads without being told. */
    const char *const *hints;   /* Files that stand for it where nothing names another runner. */
    const char *const *homes;   /* Files that mark a project's folder, as a package.json does. */
    const char *const *tests;   /* Globs of what it takes for test files by default. */

    /* It tests other things than a package's unit tests, so it has a project beside theirs, and is
     * found by its files whatever the test script says. */
    bool stands_apart;
    bool is_foreign;  /* Its tests run outside our Node, so they see no draft and take no probes. */
    bool is_opaque;   /* Its reads are not traced. */
    bool on_request;  /* Its tests run only when they are asked for. */
    bool any_command; /* A config entry's command is its program, and is not followed. */
    /* What the shell's globs find bears only on which test files there are, not on a result. */
    bool globs_name_tests;
} LtrRunner;

/* Ends with a row that has no name. */
extern const LtrRunner ltr_runners[];

/* NULL if there is none. */
const LtrRunner *runner_named(const char *name);

/* The runner that a command's words start, or NULL. */
const LtrRunner *runner_of_words(char **words);

/* A runner that the shell text names and that does not stand apart; or NULL. */
const LtrRunner *runner_named_in(const char *text);

/* Whether a list of the table, which may be NULL, has the word. */
bool runner_lists(const char *const *list, const char *word);
