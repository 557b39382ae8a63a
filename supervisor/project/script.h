/* Follows a test script to the runners that it starts. */
#pragma once

#include "supervisor/project/detect.h"
#include "supervisor/project/package.h"

/* One walk through a script, and through those that it calls. */
typedef struct {
    const char *root;
    const LtrPackage *package;
    GPtrArray *launches; /* LtrLaunch */
    GPtrArray *skipped;  /* The text of each step that starts no runner. */
    char *error;
    const LtrRunner *error_runner;
    char *doubt; /* The error for the first step that may start a runner out of our sight. */
    LtrLaunch *measured; /* The last that nyc or c8 has wrapped, */
    char *measuring;     /* and the commands of those tools so far. */
    int depth;
} LtrWalk;

/* The rest of one command, as wrappers are peeled off it. */
typedef struct {
    LtrWalk *walk;
    LtrShell *shell; /* This command's own. */
    const char *text;
    char **words; /* Ends with NULL. */
} LtrStep;

/* Adds an LtrLaunch, still without a name and a Node, for each runner that `script` starts as the
 * package's test script; or only one, with an error, if it cannot be followed. `inputs` gains what
 * was looked at. */
void script_launches(const char *root, const LtrPackage *package, const char *script, char **env,
                     GPtrArray *launches, GPtrArray *inputs);

/* For wrappers: what a step comes down to. `args` may be NULL. */
void script_run_words(LtrStep *step, char **words);
void script_run_text(LtrStep *step, const char *script);
void script_run_named(LtrStep *step, const char *name, char **args);
void script_start_runner(LtrStep *step, char **program, char **node_args, size_t node_arg_count);
void script_skip(LtrStep *step);

/* The words from `command` up to `args` start the runner. NULL if that makes no launch. */
LtrLaunch *script_start(LtrStep *step, const LtrRunner *runner, char **command, char **args);

/* The script, and then each argument in quotes. `args` may be NULL. */
char *script_with_args(const char *script, char **args);

/* For a step that does what we cannot follow: an error if it names a runner, else skipped. */
void script_give_up(LtrStep *step, const char *obstacle);

/* Likewise for one that runs code of the package's own. It is also an error if no other step starts
 * the runner that the package has. */
void script_doubt(LtrStep *step, const char *obstacle);
