/* Node's own command line, and `node --test`. The arguments of such a launch are Node's flags, each
 * as one word with its long name, then `--`, then the patterns of the test files. It has no
 * `node_args`, since only the workers may get those flags. */
#pragma once

#include "supervisor/project/script.h"

/* The first of Node's arguments that is neither a flag nor a flag's value. */
char **node_flags_end(char **args);

/* Each takes the words after the program, and is false unless they run tests. */
bool node_test_follow_node(LtrStep *step, char **args);
bool node_test_follow_tsx(LtrStep *step, char **args);
