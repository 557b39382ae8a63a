/* nyc and c8, which measure the command after their flags and leave its verdicts alone. If they
 * enforce thresholds, its launch gets a `coverage_script`. */
#pragma once

#include "supervisor/project/script.h"

void coverage_tools_follow(LtrStep *step, char **args);
