/* The digests of the inputs that are no files: variables, and the config's runners. */
#pragma once

#include "common/config/config.h"
#include "common/digest.h"

/* `key` is a name, or a prefix with "*". */
LtrDigest settings_env_digest(const LtrConfig *config, char **env, const char *key);
LtrDigest settings_runners_digest(const LtrConfig *config);
