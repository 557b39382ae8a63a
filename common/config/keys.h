/* The keys of livetest.config.json, declared once: the reader, the defaults, the JSON Schema and
 * the file that `init` writes all come from this table. */
#pragma once

#include "common/config/config.h"
#include "common/config/reader.h"

#define LTR_DEPTH_CHOICES "self, direct or transitive"

enum { LTR_MOST_WORKERS = 1024, LTR_DAY_MS = 24 * 60 * 60 * 1000 };

/* The file as a whole. Its field is an LtrConfig. */
extern const LtrKey ltr_config_key;

/* Adds LtrEnvChange items to a GPtrArray *. */
extern const LtrKind keys_variables;

bool keys_parse_depth(const char *word, LtrDepth *depth);
