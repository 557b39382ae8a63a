/* json.c: records to JSON. */
#include "common/wire/wire.h"

#include <json.h>
#include <math.h>

static json_object *string_json(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
    return json_object_new_string(valid);
}

/* Durations are the only fractions, and a microsecond is fine enough for them. */
static json_object *float_json(double number)
{
    double rounded = isfinite(number) ? round(number * 1000) / 1000 : 0;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(rounded, g_ascii_formatd(text, sizeof text, "%.15g", rounded));
}

static json_object *value_json(const LtrField *field, const void *slot)
{
    switch (field->kind) {
    case LTR_FIELD_STRING:
        return string_json(*(const char *const *)slot);
    case LTR_FIELD_INT:
        return json_object_new_int64(*(const int64_t *)slot);
    case LTR_FIELD_FLOAT:
        return float_json(*(const double *)slot);
    case LTR_FIELD_BOOL:
        return json_object_new_boolean(*(const bool *)slot);
    case LTR_FIELD_BYTES: {
        GBytes *bytes = *(GBytes *const *)slot;
        gsize size = 0;
        const guchar *data = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
        g_autofree char *text = g_base64_encode(data, size);
        return json_object_new_string(text);
    }
    case LTR_FIELD_DIGEST: {
        char hex[LTR_DIGEST_HEX_SIZE];
        digest_to_hex(*(const LtrDigest *)slot, hex);
        return json_object_new_string(hex);
    }
    case LTR_FIELD_ENUM:
        return json_object_new_string(field->words[*(const int *)slot]);
    default:
        return wire_json(*(const LtrRecord *const *)slot);
    }
}

static json_object *list_json(const LtrField *field, const void *slot)
{
    json_object *array = json_object_new_array();
    if (*(void *const *)slot == NULL)
        return array;
    if (field->kind == LTR_FIELD_INT) {
        const GArray *list = *(GArray *const *)slot;
        for (guint i = 0; i < list->len; i++)
            json_object_array_add(array, value_json(field, &g_array_index(list, int64_t, i)));
    } else {
        const GPtrArray *list = *(GPtrArray *const *)slot;
        for (guint i = 0; i < list->len; i++)
            json_object_array_add(array, value_json(field, &list->pdata[i]));
    }
    return array;
}

json_object *wire_json(const void *record)
{
    json_object *object = json_object_new_object();
    if (record == NULL)
        return object;
    const LtrType *type = ((const LtrRecord *)record)->type;
    if (type->tag_name != NULL)
        json_object_object_add(object, "type", json_object_new_string(type->tag_name));
    for (const LtrField *field = type->fields; field->name != NULL; field++) {
        if (wire_field_absent(record, field))
            continue;
        json_object *value =
            (field->list ? list_json : value_json)(field, wire_field(record, field));
        json_object_object_add_ex(object, field->name, value,
                                  JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
    }
    return object;
}

char *wire_to_json(const void *record)
{
    json_object *object = wire_json(record);
    char *text = g_strdup(json_object_to_json_string_ext(
        object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(object);
    return text;
}
