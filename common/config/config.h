/* livetest.config.json, and the search for the workspace's root. */
#pragma once

#include "common/config/glob.h"
#include "common/config/json_file.h"
#include "common/wire/wire.h"

#define LTR_CONFIG_NAME "livetest.config.json"

typedef enum { LTR_DEPTH_TRANSITIVE, LTR_DEPTH_DIRECT, LTR_DEPTH_SELF } LtrDepth;

/* `debug`: its `command`, and its `options`. What the file leaves out is NULL or empty. */
typedef struct {
    char *command;
    char *executable;
    GPtrArray *runtime_args;
    char *program;
    GPtrArray *args;
    char *cwd;
    GPtrArray *env;      /* LtrEnvChange */
    json_object *others; /* The options that only a debugger reads. */
} LtrDebugConfig;

/* `runners.NAME`. What the file leaves out is NULL or empty. */
typedef struct {
    char *name;
    char *root; /* Relative to the workspace's root. */
    char *adapter;
    char *command;
    GPtrArray *args;
    GPtrArray *inputs; /* Globs, as are the next. */
    GPtrArray *test_match;
    char *report;
    char *node;
    GPtrArray *env; /* LtrEnvChange */
    char *prepare_command;
    LtrGlobs *prepare_inputs;
    LtrDebugConfig debug;
    bool enabled;
} LtrRunnerConfig;

/* An entry of `dependencyDepth.overrides`. */
typedef struct {
    LtrGlobs *paths;
    LtrDepth depth;
} LtrDepthOverride;

/* keys.c says what each field means. */
typedef struct {
    char *path; /* Absolute: where the file is, or would be. */
    int64_t concurrency;
    int64_t idle_ms;
    int64_t max_window_ms;
    int64_t hang_limit_ms;
    int64_t memory_budget_mb;
    int64_t project_idle_ms;
    char *python_path;
    LtrGlobs *watch; /* NULL for everything. */
    LtrGlobs *ignore;
    LtrGlobs *manual;
    GPtrArray *env_ignore;
    GPtrArray *runners; /* LtrRunnerConfig */
    LtrDebugConfig debug;
    LtrDepth depth;
    GPtrArray *depth_overrides; /* LtrDepthOverride. The last that matches wins. */
} LtrConfig;

/* A real path. `start` is a folder. */
char *config_find_root(const char *start, GError **error);

/* An absolute folder and each one above it, nearest first. */
GPtrArray *config_folders_upwards(const char *folder);

/* With a NULL `file` it reads the root's config, whose absence gives the defaults. A mistake in the
 * file is an LTR_ERROR_CONFIG that names its place. */
LtrConfig *config_load(const char *root, const char *file, GError **error);
void config_free(LtrConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrConfig, config_free)

/* Lets the flags beat the file. A bad value is an LTR_ERROR_USAGE. */
bool config_override(LtrConfig *config, const LtrOverrides *overrides, GError **error);

/* A container may see many more than its quota allows. `path` is a cgroup's cpu.max. */
int64_t config_cpus_of_quota(const char *path);
int64_t config_usable_cpus(void);

/* The entry of `runners` with this name, or NULL. */
const LtrRunnerConfig *config_runner(const LtrConfig *config, const char *name);

/* Whether any runner has a `prepare` command. */
bool config_prepares(const LtrConfig *config);

/* Whether a change of this path starts a batch. Any change makes stale what depends on it. */
bool config_watches(const LtrConfig *config, const char *path);

/* For a path relative to the root, of a file or a folder. */
bool config_ignores(const LtrConfig *config, const char *path);
bool config_is_manual(const LtrConfig *config, const char *path);
LtrDepth config_depth(const LtrConfig *config, const char *path);
