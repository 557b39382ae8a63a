/* The instrumenter. compiles.mjs then has Node check what it writes. */
#include "tests/fuzz/fuzz.h"

#include "common/syntax/coverage_map.h"
#include "common/syntax/probes.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *code = fuzz_text(data, size);
    g_autoptr(LtrShape) shape = NULL;
    g_autoptr(LtrSource) source = NULL;
    if (!probes_instrument(
            LTR_MODULE(.path = "/a.js", .code = code, .probe = true, .count_output = true), "a.js",
            NULL, &shape, &source, NULL))
        return 0;
    g_autoptr(GArray) items = coverage_map_of_source(source, "a.js", code, strlen(code), NULL);
    g_assert(items != NULL);
    return 0;
}
