/* The timeline's instrumenter. compiles.mjs then has Node check what it writes. */
#include "tests/fuzz/fuzz.h"

#include "tests/fuzz/steps.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *code = fuzz_text(data, size);
    g_autofree char *inspected = steps_code_of(size % 2 == 0 ? code : "a + b", NULL);
    g_autoptr(LtrReply) reply = steps_of(code, inspected);
    g_assert(reply->module != NULL);
    return 0;
}
