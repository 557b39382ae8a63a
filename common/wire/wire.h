/* Records as msgpack and as JSON. A record is a map from field names, and a message also has its
 * tag under `type`. On a socket, each message follows its size: four bytes, highest first. */
#pragma once

#include "common/each.h"
#include "schema.h"

enum {
    LTR_FRAME_HEADER_SIZE = 4,
    LTR_FRAME_LIMIT = 256 << 20,
};

/* Both append to `out`. */
void wire_pack(const void *record, GByteArray *out);
void wire_pack_frame(const void *message, GByteArray *out);

/* The size that a frame's header announces. Fails above LTR_FRAME_LIMIT. */
bool wire_frame_size(const uint8_t *header, size_t *size, GError **error);

/* Unknown fields are skipped. A required string or bytes field that is missing comes back empty. */
void *wire_unpack(const LtrType *type, const void *data, size_t size, GError **error);

/* `channel` lists the messages that may come, such as ltr_from_service. */
void *wire_unpack_message(const LtrType *const *channel, const void *data, size_t size,
                          GError **error);

/* A counted copy that shares nothing with `record`. */
void *wire_copy(const void *record);

LtrDigest wire_digest(const void *record);

/* One line, without a line break. Always valid UTF-8. */
char *wire_to_json(const void *record);

/* The same as json-c's objects, and back. Bytes and digests have no way back. */
struct json_object *wire_json(const void *record);
void *wire_message_of_json(const LtrType *const *channel, struct json_object *object,
                           GError **error);
