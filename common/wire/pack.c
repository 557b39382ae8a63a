/* pack.c: records to msgpack. */
#include "common/wire/wire.h"

#include "common/wire/code.h"

#include <msgpack.h>

static void pack_record(msgpack_packer *packer, const LtrRecord *record);

static int append(void *out, const char *data, size_t size)
{
    g_byte_array_append(out, (const guint8 *)data, (guint)size);
    return 0;
}

static void pack_string(msgpack_packer *packer, const char *text)
{
    const char *given = text != NULL ? text : "";
    msgpack_pack_str_with_body(packer, given, strlen(given));
}

static void pack_code(msgpack_packer *packer, const char *code)
{
    g_autoptr(GString) bytes = code != NULL && code_has_nul(code) ? code_to_bytes(code) : NULL;
    if (bytes != NULL)
        msgpack_pack_str_with_body(packer, bytes->str, bytes->len);
    else
        pack_string(packer, code);
}

static void pack_value(msgpack_packer *packer, const LtrField *field, const void *slot)
{
    switch (field->kind) {
    case LTR_FIELD_STRING:
        (field->is_code ? pack_code : pack_string)(packer, *(const char *const *)slot);
        break;
    case LTR_FIELD_INT:
        msgpack_pack_int64(packer, *(const int64_t *)slot);
        break;
    case LTR_FIELD_FLOAT:
        msgpack_pack_double(packer, *(const double *)slot);
        break;
    case LTR_FIELD_BOOL:
        (*(const bool *)slot ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case LTR_FIELD_BYTES: {
        GBytes *bytes = *(GBytes *const *)slot;
        gsize size = 0;
        const void *data = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
        msgpack_pack_bin_with_body(packer, data, size);
        break;
    }
    case LTR_FIELD_DIGEST: {
        const LtrDigest *digest = slot;
        uint64_t halves[] = {GUINT64_TO_BE(digest->high), GUINT64_TO_BE(digest->low)};
        msgpack_pack_bin_with_body(packer, halves, sizeof halves);
        break;
    }
    case LTR_FIELD_ENUM:
        pack_string(packer, field->words[*(const int *)slot]);
        break;
    case LTR_FIELD_RECORD: {
        const LtrRecord *record = *(const LtrRecord *const *)slot;
        if (record != NULL)
            pack_record(packer, record);
        else
            msgpack_pack_map(packer, 0);
        break;
    }
    }
}

static void pack_list(msgpack_packer *packer, const LtrField *field, const void *slot)
{
    if (*(void *const *)slot == NULL) {
        msgpack_pack_array(packer, 0);
    } else if (field->kind == LTR_FIELD_INT) {
        const GArray *list = *(GArray *const *)slot;
        msgpack_pack_array(packer, list->len);
        for (guint i = 0; i < list->len; i++)
            pack_value(packer, field, &g_array_index(list, int64_t, i));
    } else {
        const GPtrArray *list = *(GPtrArray *const *)slot;
        msgpack_pack_array(packer, list->len);
        for (guint i = 0; i < list->len; i++)
            pack_value(packer, field, &list->pdata[i]);
    }
}

static void pack_record(msgpack_packer *packer, const LtrRecord *record)
{
    const LtrType *type = record->type;
    size_t count = type->tag_name != NULL;
    for (const LtrField *field = type->fields; field->name != NULL; field++)
        count += !wire_field_absent(record, field);

    msgpack_pack_map(packer, count);
    if (type->tag_name != NULL) {
        pack_string(packer, "type");
        pack_string(packer, type->tag_name);
    }
    for (const LtrField *field = type->fields; field->name != NULL; field++) {
        if (wire_field_absent(record, field))
            continue;
        msgpack_pack_str_with_body(packer, field->name, field->name_length);
        (field->list ? pack_list : pack_value)(packer, field, wire_field(record, field));
    }
}

void wire_pack(const void *record, GByteArray *out)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, append);
    pack_record(&packer, record);
}

void wire_pack_frame(const void *message, GByteArray *out)
{
    guint start = out->len;
    g_byte_array_set_size(out, start + LTR_FRAME_HEADER_SIZE);
    wire_pack(message, out);
    uint32_t size = GUINT32_TO_BE(out->len - start - LTR_FRAME_HEADER_SIZE);
    memcpy(out->data + start, &size, sizeof size);
}

void *wire_copy(const void *record)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_pack(record, packed);
    return wire_unpack(((const LtrRecord *)record)->type, packed->data, packed->len, NULL);
}

LtrDigest wire_digest(const void *record)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_pack(record, packed);
    return digest_bytes(packed->data, packed->len);
}
