/* What reads a user's source, which may be half typed: its tests, its imports and its coverage. */
#include "tests/fuzz/fuzz.h"

#include "common/syntax/coverage_map.h"
#include "common/syntax/imports.h"
#include "common/syntax/outline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {"a.js",     "a.ts",    "a.tsx",   "a.vue",
                                        "a.svelte", "a.astro", "a.marko", "a.py"};
    const char *path = PATHS[size % G_N_ELEMENTS(PATHS)];
    g_autofree char *text = g_malloc0(size + 1);
    memcpy(text, data, size);
    g_autoptr(LtrOutline) outline = outline_parse(path, text, size);
    fuzz_check_record(outline);
    g_ptr_array_unref(imports_parse(path, text, size));
    g_array_unref(coverage_map_of_file(path, text, size));
    return 0;
}
