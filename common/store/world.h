/* How freshness sees the world. disk.h is the real one; tests make up their own. */
#pragma once

#include "common/place.h"
#include "common/wire/wire.h"

/* How we learn that an input has changed. */
typedef enum {
    LTR_REACH_WATCHED, /* From a file event. */
    LTR_REACH_LOOSE,   /* By looking again at each save: links, the environment, outside files. */
    LTR_REACH_PACKAGE, /* By looking again at a lockfile's change, at `run` and `status --wait`. */
    LTR_REACH_COUNT,
} LtrReach;

static inline bool input_is_path(LtrInputKind kind)
{
    return (kind <= LTR_INPUT_KIND_TREE && kind != LTR_INPUT_KIND_NAMESAKE) ||
           kind == LTR_INPUT_KIND_MODE || kind == LTR_INPUT_KIND_STATUS;
}

/* The digest of a path where there is nothing. */
#define LTR_DIGEST_ABSENT ((LtrDigest){.low = 1})

typedef struct LtrWorld LtrWorld;

struct LtrWorld {
    /* The input's digest as it is now; never "none". */
    LtrDigest (*observe)(LtrWorld *world, LtrInputKind kind, const char *key, LtrReach *reach);
    LtrPlace *place; /* NULL in a made-up world. */
};

/* For what has no content to hash. No content's digest is this small. */
static inline LtrDigest world_marker(uint64_t number)
{
    return (LtrDigest){.low = LTR_DIGEST_ABSENT.low + number};
}
