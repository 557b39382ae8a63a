/* The checked reads of a recording's words, for the other files of this folder. */
#pragma once

#include "common/recording/format.h"
#include "common/recording/recording.h"

typedef struct {
    const LtrStoredStep *steps;
    int64_t first; /* The number of its first step, among all that were taken. */
    uint32_t count;
} LtrChunk;

typedef struct {
    const uint32_t *words;
    size_t size;                      /* In words. */
    LtrChunk chunks[LTR_CHUNK_COUNT]; /* Oldest first, with no gap between them. */
    int chunk_count;
    int64_t dropped;
    int64_t kept;
    size_t used; /* The words up to the end of the last record. */
} LtrChunks;

/* A record. One that is not there has LTR_CELL_NONE and no size. */
typedef struct {
    LtrCellKind kind;
    uint32_t size;
    const uint32_t *words;
} LtrCell;

struct LtrRecording {
    GMappedFile *file;
    LtrChunks chunks;
    LtrRecordingIndex *index;
    GHashTable *names; /* By reference: valid text, the same pointer for the same text. */
    GStringChunk *texts;
    GHashTable *output; /* By step, from 1: a list of LtrOutput. */
};

/* Borrows the bytes. */
void chunks_read(LtrChunks *chunks, const void *bytes, size_t size);

/* NULL outside the kept steps. */
const LtrStoredStep *chunks_step(const LtrChunks *chunks, int64_t index);

LtrCell chunks_cell(const LtrChunks *chunks, uint32_t reference);

/* Likewise, if it is of that kind and has at least so many words. */
LtrCell chunks_cell_of(const LtrChunks *chunks, uint32_t reference, LtrCellKind kind,
                       uint32_t size);

/* Of a record of text, as valid UTF-8. Empty for any other. */
char *chunks_text(const LtrChunks *chunks, uint32_t reference);

static inline bool cell_is_container(LtrCell cell)
{
    return cell.kind >= LTR_CELL_OBJECT && cell.kind <= LTR_CELL_ELEMENT &&
           cell.size >= LTR_CONTAINER_WORDS;
}

static inline uint32_t cell_entry_count(LtrCell container)
{
    return (container.size - LTR_CONTAINER_WORDS) / 2;
}

/* Its key, then its value. */
static inline const uint32_t *cell_entry(LtrCell container, uint32_t index)
{
    return container.words + LTR_CONTAINER_WORDS + (size_t)2 * index;
}

static inline bool value_is_integer(LtrValue value)
{
    return value >> 30 == 1;
}

/* recording.c: as chunks_text, for a short text that is asked for often. */
const char *recording_name(const LtrRecording *recording, uint32_t reference);

/* variables.c. A group is what recording_scopes gives as a value. */
GArray *variables_new(void);
void variables_add(GArray *variables, const char *name, LtrValue value);
bool variables_is_group(LtrValue value);
GArray *variables_of_group(const LtrRecording *recording, LtrValue group);

/* LTR_VALUE_UNSET for one that has no value yet, and 0 for none. */
LtrValue variables_find(const LtrRecording *recording, const LtrStoredStep *step, const char *name);
