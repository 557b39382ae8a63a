#include "common/wire/type.h"

#include <string.h>

GPtrArray *wire_list_new(void)
{
    return g_ptr_array_new_with_free_func(wire_unref);
}

static void *list_new(const LtrField *field)
{
    if (field->kind == LTR_FIELD_INT)
        return g_array_new(FALSE, FALSE, sizeof(int64_t));
    return field->kind == LTR_FIELD_STRING ? g_ptr_array_new_with_free_func(g_free)
                                           : wire_list_new();
}

void *wire_new(const LtrType *type)
{
    /* calloc would pass over the C library's cache of freed blocks. */
    LtrRecord *record = memset(g_atomic_rc_box_alloc(type->size), 0, type->size);
    record->type = type;
    for (const LtrField *field = type->fields; field->name != NULL; field++) {
        void **slot = wire_field(record, field);
        if (field->list)
            *slot = list_new(field);
        else if (field->kind == LTR_FIELD_RECORD && !field->optional)
            *slot = wire_new(field->record);
    }
    return record;
}

void *wire_ref(const void *record)
{
    return record != NULL ? g_atomic_rc_box_acquire((void *)record) : NULL;
}

static void clear_record(void *data)
{
    const LtrRecord *record = data;
    for (const LtrField *field = record->type->fields; field->name != NULL; field++) {
        void *slot = wire_field(record, field);
        if (field->list && field->kind == LTR_FIELD_INT)
            g_clear_pointer((GArray **)slot, g_array_unref);
        else if (field->list)
            g_clear_pointer((GPtrArray **)slot, g_ptr_array_unref);
        else if (field->kind == LTR_FIELD_STRING)
            g_free(*(char **)slot);
        else if (field->kind == LTR_FIELD_BYTES)
            g_bytes_unref(*(GBytes **)slot);
        else if (field->kind == LTR_FIELD_RECORD)
            wire_unref(*(void **)slot);
    }
}

void wire_unref(void *record)
{
    if (record != NULL)
        g_atomic_rc_box_release_full(record, clear_record);
}

void wire_set(void *field, void *record)
{
    void **slot = field;
    wire_unref(*slot);
    *slot = record;
}

void wire_set_string(const char **field, const char *text)
{
    char *copy = g_strdup(text);
    g_free((char *)*field);
    *field = copy;
}

bool wire_field_absent(const void *record, const LtrField *field)
{
    const void *slot = wire_field(record, field);
    if (!field->optional)
        return false;
    if (field->list && field->kind == LTR_FIELD_INT)
        return *(GArray *const *)slot == NULL || (*(GArray *const *)slot)->len == 0;
    if (field->list)
        return *(GPtrArray *const *)slot == NULL || (*(GPtrArray *const *)slot)->len == 0;
    switch (field->kind) {
    case LTR_FIELD_INT:
        return *(const int64_t *)slot == 0;
    case LTR_FIELD_FLOAT:
        return *(const double *)slot == 0;
    case LTR_FIELD_BOOL:
        return !*(const bool *)slot;
    case LTR_FIELD_DIGEST:
        return digest_is_none(*(const LtrDigest *)slot);
    case LTR_FIELD_ENUM:
        return *(const int *)slot == 0;
    default:
        return *(void *const *)slot == NULL;
    }
}
