/* from_json.c: JSON to messages, by way of msgpack, so that one reader checks all. */
#include "common/wire/wire.h"

#include <json.h>
#include <msgpack.h>

static void pack(msgpack_packer *packer, json_object *value)
{
    switch (json_object_get_type(value)) {
    case json_type_null:
        msgpack_pack_nil(packer);
        break;
    case json_type_boolean:
        (json_object_get_boolean(value) ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case json_type_int:
        msgpack_pack_int64(packer, json_object_get_int64(value));
        break;
    case json_type_double:
        msgpack_pack_double(packer, json_object_get_double(value));
        break;
    case json_type_string:
        msgpack_pack_str_with_body(packer, json_object_get_string(value),
                                   (size_t)json_object_get_string_len(value));
        break;
    case json_type_array:
        msgpack_pack_array(packer, json_object_array_length(value));
        for (size_t i = 0; i < json_object_array_length(value); i++)
            pack(packer, json_object_array_get_idx(value, i));
        break;
    case json_type_object: {
        msgpack_pack_map(packer, (size_t)json_object_object_length(value));
        json_object_iter member;
        json_object_object_foreachC (value, member) {
            msgpack_pack_str_with_body(packer, member.key, strlen(member.key));
            pack(packer, member.val);
        }
    }
    }
}

void *wire_message_of_json(const LtrType *const *channel, json_object *object, GError **error)
{
    msgpack_sbuffer buffer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer packer;
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    pack(&packer, object);
    void *message = wire_unpack_message(channel, buffer.data, buffer.size, error);
    msgpack_sbuffer_destroy(&buffer);
    return message;
}
