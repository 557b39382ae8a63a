/* A recording's file, which never leaves its machine. workers/runtime/recording/ring.ts writes it
 * through a shared mapping, so that it is whole even if the worker is killed.
 *
 * It is a ring of chunks of 32-bit words. A chunk has a header, its steps, and the records that
 * they refer to, so the oldest can be overwritten. A reference is a record's word in the file, a
 * constant or a small integer. A record starts with `size << 8 | kind`, and refers only to those
 * before it. The supervisor then appends a RecordingIndex in msgpack, and the footer. */
#pragma once

#include <stdint.h>

#define LTR_RECORDING_MAGIC "ltrrec01"

enum {
    LTR_CHUNK_WORDS = 1 << 19,
    LTR_CHUNK_HEADER_WORDS = 16,
    LTR_CHUNK_STEPS = 1 << 14,
    LTR_CHUNK_COUNT = 88,
    LTR_STEP_LIMIT = 1000000,
    LTR_STACK_LIMIT = 1000,
};

typedef struct {
    uint32_t first_step;
    uint32_t steps; /* Written after each step is whole. */
    uint32_t used_words;
} LtrChunkHeader;

typedef struct {
    uint32_t site;
    uint32_t call;
    uint32_t caller;  /* Or 0. */
    uint32_t scope;   /* The innermost, or 0. */
    uint32_t outcome; /* What was returned or thrown, or 0. */
    uint32_t state;   /* `(test + 1) << 2 | LtrStepKind` */
} LtrStoredStep;

typedef struct {
    uint32_t index_size;
    char magic[sizeof LTR_RECORDING_MAGIC - 1];
} LtrRecordingFooter;

enum {
    LTR_VALUE_UNDEFINED = 1,
    LTR_VALUE_NULL,
    LTR_VALUE_TRUE,
    LTR_VALUE_FALSE,
    LTR_VALUE_UNSET, /* A variable before its declaration, or one that cannot be read safely. */
    LTR_VALUE_GETTER,
    LTR_VALUE_CIRCULAR,
    LTR_VALUE_HOLE,
    LTR_VALUE_INTEGER = 1 << 30, /* With a signed number in the bits below. */
};

typedef enum {
    LTR_CELL_NONE,

    /* The whole length in UTF-16 units, then `size` bytes of UTF-8. */
    LTR_CELL_STRING,
    LTR_CELL_NUMBER,
    LTR_CELL_BIGINT,
    LTR_CELL_SYMBOL,
    LTR_CELL_FUNCTION,
    LTR_CELL_DATE,
    LTR_CELL_REGEXP,

    /* The rest have `size` words. These have LtrContainerWord, then pairs of key and value. */
    LTR_CELL_OBJECT,
    LTR_CELL_ARRAY,
    LTR_CELL_MAP,
    LTR_CELL_SET,
    LTR_CELL_ERROR,
    LTR_CELL_ELEMENT, /* Attributes have a string for a key, and children an integer. */

    LTR_CELL_LAYOUT, /* Its ScopeKind, then each variable's name and VariableHome. */
    LTR_CELL_SCOPE,  /* Its layout, each variable's value, and the scope around it or 0. */
    LTR_CELL_SITE,   /* LtrSiteWord, then each variable's name and whether it is assigned. */
    LTR_CELL_CALLER, /* LtrCallerWord. */
} LtrCellKind;

typedef enum {
    LTR_CONTAINER_LABEL,
    LTR_CONTAINER_TOTAL, /* How many entries it had, or UINT32_MAX if they were not counted. */
    LTR_CONTAINER_IDENTITY,
    LTR_CONTAINER_WORDS,
} LtrContainerWord;

typedef enum {
    LTR_SITE_PATH,
    LTR_SITE_FUNCTION,
    LTR_SITE_LINE,
    LTR_SITE_COLUMN,
    LTR_SITE_WORDS,
} LtrSiteWord;

typedef enum {
    LTR_CALLER_SITE,
    LTR_CALLER_STEP,
    LTR_CALLER_DEPTH,
    LTR_CALLER_NEXT,
    LTR_CALLER_WORDS,
} LtrCallerWord;
