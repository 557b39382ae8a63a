/* Finds the projects of a workspace, and how `npm test` would start the runner of each. */
#pragma once

#include "common/config/config.h"
#include "supervisor/project/runners.h"

/* The variable that names the folder for the files of a `coverage_script`. */
#define LTR_COVERAGE_FOLDER "LTR_COVERAGE_FOLDER"

typedef struct {
    char *name;              /* Unique in the workspace. */
    char *root;              /* Relative to the workspace's root. Its processes run there. */
    const LtrRunner *runner; /* NULL only with an `error`. */
    char *node;              /* Absolute. NULL only with an `error`. */
    bool node_was_chosen;    /* Not from PATH, so its folder goes there, for what tests start. */
    char *wanted_node;       /* What .nvmrc or .node-version asks for, */
    char *wanted_node_file;  /* and which of them that is. */
    GPtrArray *node_args;    /* Node's own flags in the script. */
    char *starter;           /* A module that starts the runner, such as react-scripts'; or NULL. */
    GPtrArray *args;         /* The runner's, as the shell would pass them. */
    LtrRunnerSettings *settings; /* What else its adapter is told. */
    GPtrArray *test_globs; /* From the workspace's root: what its adapter may take for tests. */
    bool is_configured;    /* By an entry of `runners`. */
    GPtrArray *env;        /* LtrEnvChange: what npm, the script and the config set. */
    GPtrArray *notes;      /* To say once: the script's other steps, which are not run. */
    GPtrArray *inputs;     /* LtrInput, paths absolute: all that this launch was derived from. */
    char *coverage_script; /* For the shell: the steps in which nyc or c8 enforces thresholds. */
    char *prepare_command;
    LtrGlobs *prepare_inputs; /* NULL for all files. */
    char *error;              /* Why it cannot run, and the remedy. */
} LtrLaunch;

LtrLaunch *launch_new(const char *root, const LtrRunner *runner);
void launch_free(LtrLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrLaunch, launch_free)

GPtrArray *launch_list_new(void);
bool launch_stands_apart(const LtrLaunch *launch);

/* Orders relative folders, each before those below it. */
int launch_compare_folders(const char *a, const char *b);

/* If it has an error, adds the file in which that lies, and the key that mends it. */
void launch_add_remedy(LtrLaunch *launch, const char *file, const char *name);

bool launch_is_program(const char *path);

/* The environment of the project's processes, given the caller's: `env` applied, and the
 * node_modules/.bin folders before PATH, as npm puts them. */
char **launch_environ(const LtrLaunch *launch, const char *root, char **caller);

/* The key of a `names` input: the files whose coming or going bears on the projects. */
char *detect_globs(void);

/* Returns LtrLaunch items, ordered by root. `files` has the relative paths that detect_globs match.
 * `inputs` gains an LtrInput for all else that decided which projects there are. */
GPtrArray *detect_projects(const char *root, const LtrConfig *config, const GPtrArray *files,
                           char **env, GPtrArray *inputs);

/* For a workspace in which detect_projects found none: why, and what to do about it. */
char *detect_explain_none(const char *root, const GPtrArray *manifests);
