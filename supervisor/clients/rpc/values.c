#include "supervisor/clients/rpc/values.h"

#include <stdbool.h>

json_object *rpc_object(const LtrRpcMember *members)
{
    json_object *object = json_object_new_object();
    for (const LtrRpcMember *member = members; member->key != NULL; member++)
        if (member->value != NULL)
            json_object_object_add(object, member->key, member->value);
    return object;
}

json_object *rpc_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *rpc_strings(const char *const *texts)
{
    json_object *array = json_object_new_array();
    for (const char *const *text = texts; *text != NULL; text++)
        json_object_array_add(array, rpc_string(*text));
    return array;
}

void rpc_collect_strings(json_object *value, GPtrArray *texts)
{
    if (json_object_is_type(value, json_type_string))
        g_ptr_array_add(texts, g_strdup(json_object_get_string(value)));
    bool is_list = json_object_is_type(value, json_type_array);
    for (size_t i = 0; is_list && i < json_object_array_length(value); i++)
        rpc_collect_strings(json_object_array_get_idx(value, i), texts);
}
