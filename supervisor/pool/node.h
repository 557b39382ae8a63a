/* What hosts and zygotes have in common: a Node process that runs the project's adapter, and holds
 * in memory what it has read. It is out of date as soon as any of that changes. */
#pragma once

#include "supervisor/pool/child.h"
#include "supervisor/project/detect.h"
#include "supervisor/store/witness.h"

typedef struct {
    LtrChild *child;
    char **caller_env;
    LtrWitness *witness; /* What it has read since `held` was made. */
    LtrDigest held;      /* The trace of all that it read before. */
} LtrNodeProcess;

typedef struct {
    const char *role;
    const LtrType *const *channel;
    const GPtrArray *node_args; /* Beside those of the launch. */
    const GPtrArray *env;       /* LtrEnvChange items, likewise. */
    int extra_fd;
    bool own_flags; /* Those of the launch are left out. */
} LtrNodeOptions;

LtrNodeProcess *node_start(LtrContext *context, const LtrLaunch *launch, LtrNodeOptions options,
                           GError **error);
void node_free(LtrNodeProcess *process);

/* Takes an input of a `holds` message. */
void node_hold(LtrNodeProcess *process, const LtrInput *input);

/* Adds what the witness has seen to `held`, and returns that. */
LtrDigest node_seal(LtrNodeProcess *process);

bool node_is_current(const LtrNodeProcess *process);

/* Adds what every process of a project depends on: the toolchain, and the test script. */
void node_witness_launch(LtrWitness *witness, const LtrLaunch *launch);

/* The adapter's own folder. */
char *node_cache_folder(const LtrContext *context, const LtrLaunch *launch);
