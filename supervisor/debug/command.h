/* The start of a debugger's command line, and its environment: from the project's test script, or
 * from the user's own command, and then from the user's options. */
#pragma once

#include "supervisor/debug/runners.h"
#include "supervisor/project/detect.h"

/* What a launch is made from. All borrowed. */
typedef struct {
    const char *root;
    const LtrConfig *config;
    const LtrLaunch *project;
    const LtrDebugRunner *runner;
    const char *group; /* The one of the runner's own projects that the user chose, or NULL. */
    char **caller;     /* The environment. */
} LtrDebugSetup;

/* The list that the runner's further arguments go to: `args` after a program, else `runtime_args`.
 */
GPtrArray *command_tail(const LtrDebugLaunch *launch);

/* Sets all of the launch up to the runner's generated arguments. `rest` gains the script's words
 * that must stay after those. */
bool command_begin(const LtrDebugSetup *setup, LtrDebugLaunch *launch, GPtrArray *rest,
                   GError **error);

/* A NULL value removes the variable. */
void command_set_variable(LtrDebugLaunch *launch, const char *name, const char *value);
