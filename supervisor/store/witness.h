/* Collects what one process saw over a stretch of time, and makes a trace of it.
 *
 * Node reports names alone, and the digests are taken here. They are of the bytes that it consumed
 * only if nothing changed meanwhile, so an input that did is void: its trace will never hold. */
#pragma once

#include "supervisor/loop/context.h"

typedef struct {
    LtrContext *context;
    int64_t since_tick;
    struct timespec since_time;
    char **env;       /* The caller's environment, as the process got it. Borrowed. */
    GHashTable *seen; /* LtrFact -> LtrDigest */
} LtrWitness;

/* The stretch starts now. */
LtrWitness *witness_new(LtrContext *context, char **env);
void witness_free(LtrWitness *witness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrWitness, witness_free)

/* An empty one, whose stretch began when the other's did. */
LtrWitness *witness_branch(const LtrWitness *other);

/* Starts the stretch anew. What it has seen so far must have been checked for changes. */
void witness_restart(LtrWitness *witness);

/* A path may be absolute. */
void witness_add(LtrWitness *witness, LtrInputKind kind, const char *key);
void witness_add_inputs(LtrWitness *witness, const GPtrArray *inputs);

/* What was seen at this path is gone, so its digest cannot be taken. */
void witness_void_path(LtrWitness *witness, LtrInputKind kind, const char *path);

/* Takes over what the other has seen, with its digests. */
void witness_inherit(LtrWitness *witness, const LtrWitness *other);

/* Voids each input that a change has touched, but for changes that `excused` (if any) accepts.
 * True if there was one. */
typedef bool (*LtrExcuse)(void *data, const char *path);
bool witness_void_changed(LtrWitness *witness, LtrExcuse excused, void *data);

bool witness_has(const LtrWitness *witness, LtrInputKind kind, const char *key);

/* True if each input still has the digest that was seen. */
bool witness_holds(const LtrWitness *witness);

/* Takes the input as it is now. */
void witness_renew(LtrWitness *witness, LtrInputKind kind, const char *key);

/* Records the trace, and empties the witness. */
LtrDigest witness_trace(LtrWitness *witness, const LtrDigest *parts, size_t part_count);
