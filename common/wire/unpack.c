/* unpack.c: msgpack to records, trusting nothing in it. */
#include "common/error.h"
#include "common/wire/code.h"
#include "common/wire/wire.h"

#include <msgpack.h>

/* A field that is left out takes memory but no byte, so a few megabytes could ask for gigabytes. */
enum { MOST_GAPS = 100000 };

typedef struct {
    size_t gaps; /* Required fields that were left out. */
    GError **error;
} Reader;

static bool unpack_fields(LtrRecord *record, const msgpack_object *object, Reader *reader);

static bool is_word(const msgpack_object *object, const char *word, size_t length)
{
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == length &&
           memcmp(object->via.str.ptr, word, length) == 0;
}

static char *unpack_string(const LtrField *field, const msgpack_object_str *text)
{
    if (memchr(text->ptr, '\0', text->size) == NULL)
        return g_strndup(text->ptr, text->size);
    /* A NUL would cut the rest off. The second call makes it U+FFFD. */
    return field->is_code ? code_from_bytes(text->ptr, text->size)
                          : g_utf8_make_valid(text->ptr, text->size);
}

static bool unpack_number(const msgpack_object *object, double *number)
{
    switch (object->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *number = (double)object->via.i64;
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *number = object->via.f64;
        return true;
    default:
        return false;
    }
}

static bool unpack_enum(const LtrField *field, const msgpack_object *object, int *value)
{
    for (int i = 0; field->words[i] != NULL; i++) {
        if (is_word(object, field->words[i], strlen(field->words[i]))) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool unpack_digest(const msgpack_object *object, LtrDigest *digest)
{
    uint64_t halves[2];
    if (object->type != MSGPACK_OBJECT_BIN || object->via.bin.size != sizeof halves)
        return false;
    memcpy(halves, object->via.bin.ptr, sizeof halves);
    *digest = (LtrDigest){GUINT64_FROM_BE(halves[0]), GUINT64_FROM_BE(halves[1])};
    return true;
}

static bool unpack_scalar(const LtrField *field, const msgpack_object *object, void *slot)
{
    switch (field->kind) {
    case LTR_FIELD_STRING:
        if (object->type != MSGPACK_OBJECT_STR)
            return false;
        g_free(*(char **)slot);
        *(char **)slot = unpack_string(field, &object->via.str);
        return true;
    case LTR_FIELD_INT:
        *(int64_t *)slot = object->via.i64;
        return object->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
               object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    case LTR_FIELD_FLOAT:
        return unpack_number(object, slot);
    case LTR_FIELD_BOOL:
        *(bool *)slot = object->type == MSGPACK_OBJECT_BOOLEAN && object->via.boolean;
        return object->type == MSGPACK_OBJECT_BOOLEAN;
    case LTR_FIELD_BYTES:
        if (object->type != MSGPACK_OBJECT_BIN)
            return false;
        g_bytes_unref(*(GBytes **)slot);
        *(GBytes **)slot = g_bytes_new(object->via.bin.ptr, object->via.bin.size);
        return true;
    case LTR_FIELD_DIGEST:
        return unpack_digest(object, slot);
    default:
        return unpack_enum(field, object, slot);
    }
}

static bool unpack_value(const LtrField *field, const msgpack_object *object, void *slot,
                         Reader *reader)
{
    if (field->kind != LTR_FIELD_RECORD)
        return unpack_scalar(field, object, slot) ||
               error_set(reader->error, LTR_ERROR_INTERNAL, "`%s` has the wrong type", field->name);
    LtrRecord **record = slot;
    if (*record == NULL)
        *record = wire_new(field->record);
    return unpack_fields(*record, object, reader);
}

static bool unpack_list(const LtrField *field, const msgpack_object *object, void *slot,
                        Reader *reader)
{
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return error_set(reader->error, LTR_ERROR_INTERNAL, "`%s` must be a list", field->name);
    for (uint32_t i = 0; i < object->via.array.size; i++) {
        union {
            int64_t number;
            void *pointer;
        } item = {0};
        bool valid = unpack_value(field, &object->via.array.ptr[i], &item, reader);
        if (field->kind == LTR_FIELD_INT)
            g_array_append_val(*(GArray **)slot, item.number);
        else
            g_ptr_array_add(*(GPtrArray **)slot, item.pointer);
        if (!valid)
            return false;
    }
    return true;
}

static void fill_required(LtrRecord *record)
{
    for (const LtrField *field = record->type->fields; field->name != NULL; field++) {
        void **slot = wire_field(record, field);
        if (field->optional || field->list)
            continue;
        if (field->kind == LTR_FIELD_STRING && *slot == NULL)
            *slot = g_strdup("");
        else if (field->kind == LTR_FIELD_BYTES && *slot == NULL)
            *slot = g_bytes_new(NULL, 0);
        else if (field->kind == LTR_FIELD_RECORD)
            fill_required(*slot);
    }
}

static bool unpack_fields(LtrRecord *record, const msgpack_object *object, Reader *reader)
{
    if (object->type != MSGPACK_OBJECT_MAP)
        return error_set(reader->error, LTR_ERROR_INTERNAL, "a %s must be a map",
                         record->type->name);
    size_t given = 0;
    for (uint32_t i = 0; i < object->via.map.size; i++) {
        const msgpack_object_kv *pair = &object->via.map.ptr[i];
        const LtrField *field = record->type->fields;
        while (field->name != NULL && !is_word(&pair->key, field->name, field->name_length))
            field++;
        if (field->name == NULL || pair->val.type == MSGPACK_OBJECT_NIL)
            continue;
        given++;
        if (!(field->list ? unpack_list : unpack_value)(field, &pair->val,
                                                        wire_field(record, field), reader))
            return false;
    }
    fill_required(record);
    size_t required = 0;
    for (const LtrField *field = record->type->fields; field->name != NULL; field++)
        required += !field->optional;
    reader->gaps += required - MIN(required, given);
    return reader->gaps <= MOST_GAPS ||
           error_set(reader->error, LTR_ERROR_INTERNAL, "over %d required fields are left out",
                     MOST_GAPS);
}

static const LtrType *find_type(const LtrType *const *channel, const msgpack_object *object)
{
    for (uint32_t i = 0; object->type == MSGPACK_OBJECT_MAP && i < object->via.map.size; i++) {
        const msgpack_object_kv *pair = &object->via.map.ptr[i];
        if (!is_word(&pair->key, "type", strlen("type")))
            continue;
        for (const LtrType *const *type = channel; *type != NULL; type++)
            if (is_word(&pair->val, (*type)->tag_name, strlen((*type)->tag_name)))
                return *type;
    }
    return NULL;
}

static void *unpack(const LtrType *type, const LtrType *const *channel, const void *data,
                    size_t size, GError **error)
{
    g_autoptr(LtrRecord) record = NULL;
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    size_t used = 0;
    if (msgpack_unpack_next(&unpacked, data, size, &used) != MSGPACK_UNPACK_SUCCESS ||
        used != size) {
        error_set(error, LTR_ERROR_INTERNAL, "the data is not msgpack, or nests over 32 deep");
    } else if (type == NULL && (type = find_type(channel, &unpacked.data)) == NULL) {
        error_set(error, LTR_ERROR_INTERNAL, "the message has no known `type`");
    } else {
        record = wire_new(type);
        if (!unpack_fields(record, &unpacked.data, &(Reader){.error = error}))
            g_clear_pointer(&record, wire_unref);
    }
    msgpack_unpacked_destroy(&unpacked);
    return g_steal_pointer(&record);
}

void *wire_unpack(const LtrType *type, const void *data, size_t size, GError **error)
{
    return unpack(type, NULL, data, size, error);
}

void *wire_unpack_message(const LtrType *const *channel, const void *data, size_t size,
                          GError **error)
{
    return unpack(NULL, channel, data, size, error);
}

bool wire_frame_size(const uint8_t *header, size_t *size, GError **error)
{
    uint32_t announced;
    memcpy(&announced, header, sizeof announced);
    *size = GUINT32_FROM_BE(announced);
    return *size <= LTR_FRAME_LIMIT ||
           error_set(error, LTR_ERROR_INTERNAL, "a message of %zu bytes is over the limit of %d MB",
                     *size, LTR_FRAME_LIMIT >> 20);
}
