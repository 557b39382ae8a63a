/* deno.json: its tasks are followed as scripts are. */
#pragma once

#include "supervisor/project/script.h"

/* For `deno task NAME ARG…`. Without a task `test`, that name stands for `deno test`. */
void deno_tasks_follow(LtrStep *step, char **args);
