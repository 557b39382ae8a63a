/* A source map: alone, and as that of a module which gets probes. */
#include "tests/fuzz/fuzz.h"

#include "common/syntax/coverage_map.h"
#include "common/syntax/probes.h"
#include "common/syntax/source_map.h"

#include <string.h>

static const char CODE[] = "const a = (b = 1) => b ? 1 : 2;\n"
                           "function f(x) {\n  if (x) return a() || x;\n}\n"
                           "class K { m() { switch (f) { case 1: } } }\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(LtrSourceMap) map = source_map_parse(text, "/a.ts", NULL);
    if (map == NULL)
        return 0;
    g_autofree char *written = source_map_to_json(map);
    g_autoptr(LtrSourceMap) again = source_map_parse(written, "/a.ts", NULL);
    g_assert(again != NULL && again->segments->len == map->segments->len);

    g_autoptr(LtrShape) shape = NULL;
    g_autoptr(LtrSource) source = NULL;
    g_assert(probes_instrument(
        LTR_MODULE(.path = "/a.ts", .code = CODE, .map = text, .probe = true, .count_output = true),
        "a.ts", NULL, &shape, &source, NULL));
    g_autoptr(GArray) items = coverage_map_of_source(source, "a.ts", CODE, strlen(CODE), NULL);
    g_assert(items != NULL);
    return 0;
}
