/* A first look at a workspace, for an editor whose user has not yet started anything. It runs none
 * of the workspace's code and writes nothing, so only names can tell which files are tests. */
#pragma once

#include "common/wire/wire.h"

LtrSurveyed *survey_take(const char *root, const char *config_file, GError **error);
