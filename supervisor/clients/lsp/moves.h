/* Where the lines of one text are in another, in linear time: a line that each has just once is the
 * same line, and so are the equal neighbours of such a pair. */
#pragma once

#include "common/digest.h"

typedef struct {
    int32_t index; /* In the later text. For a line that is not kept: what took its place. */
    bool kept;
} LtrMove;

/* Takes the LtrDigest of each line, and gives an LtrMove for each of `before`. Neither is empty. */
GArray *moves_find(const GArray *before, const GArray *after);
