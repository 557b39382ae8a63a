/* The records of schema/ in memory, and the tables that describe them.
 *
 * Every record starts with its type, so the functions here and in wire.h take any of them.
 * `ltr_NAME_new()` makes a counted one that owns its fields: strings from g_malloc, records, bytes
 * and lists by reference. `LTR_NAME(.field = ...)` makes one on the stack that borrows them, for
 * sending; there a NULL list is empty. A list of `int` is a GArray of int64_t; every other list is
 * a GPtrArray that frees its items. */
#pragma once

#include "common/digest.h"

#include <stddef.h>

typedef enum {
    LTR_FIELD_STRING,
    LTR_FIELD_INT,
    LTR_FIELD_FLOAT,
    LTR_FIELD_BOOL,
    LTR_FIELD_BYTES,
    LTR_FIELD_DIGEST,
    LTR_FIELD_ENUM,
    LTR_FIELD_RECORD,
} LtrFieldKind;

typedef struct LtrType LtrType;

typedef struct {
    const char *name; /* NULL after the last field. */
    size_t name_length;
    size_t offset;
    const char *const *words;
    const LtrType *record;
    LtrFieldKind kind;
    bool list;
    bool is_code;  /* A string as in code.h. */
    bool optional; /* Left out of the encoding while it is zero, NULL or an empty list. */
} LtrField;

struct LtrType {
    const char *name;
    size_t size;
    const LtrField *fields;
    const char *tag_name; /* Of a message. */
    int tag;              /* LTR_TAG_*, to switch on. */
    bool event;
};

/* Any record; and any record whose type is an event. */
typedef struct {
    const LtrType *type;
} LtrRecord;

typedef struct {
    const LtrType *type;
    int64_t seq;
    const char *timestamp;
} LtrEvent;

/* Its lists are empty, and the records that it requires are there. Its strings are NULL. */
void *wire_new(const LtrType *type);
void *wire_ref(const void *record);
void wire_unref(void *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrRecord, wire_unref)

/* An empty list of records. */
GPtrArray *wire_list_new(void);

/* Replace a field of a counted record. `wire_set` takes over the reference, and `wire_set_string`
 * copies. */
void wire_set(void *field, void *record);
void wire_set_string(const char **field, const char *text);

static inline int wire_tag(const void *message)
{
    return ((const LtrRecord *)message)->type->tag;
}

static inline void *wire_field(const void *record, const LtrField *field)
{
    return (char *)record + field->offset;
}

/* True for an optional field that the encodings leave out. */
bool wire_field_absent(const void *record, const LtrField *field);
