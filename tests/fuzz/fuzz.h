/* What each libFuzzer target defines. A finding is a crash, a sanitizer's report or a failed check.
 */
#pragma once

#include "common/wire/wire.h"

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Up to its first NUL, as text reaches our parsers. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_strndup((const char *)data, size);
}

/* What was read can be shown, and written so that it reads the same. */
static inline void fuzz_check_record(const void *record)
{
    g_autofree char *json = wire_to_json(record);
    g_assert(g_utf8_validate(json, -1, NULL));
    g_autoptr(LtrRecord) copy = wire_copy(record);
    g_assert(copy != NULL && digest_equal(wire_digest(copy), wire_digest(record)));
}
