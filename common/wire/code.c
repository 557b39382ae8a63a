#include "common/wire/code.h"

#include <string.h>

#define LONG_NUL "\xc0\x80"

char *code_from_bytes(const char *bytes, size_t size)
{
    const char *end = bytes + size;
    GString *code = g_string_sized_new(size);
    for (const char *nul; (nul = memchr(bytes, '\0', end - bytes)) != NULL; bytes = nul + 1)
        g_string_append(g_string_append_len(code, bytes, nul - bytes), LONG_NUL);
    return g_string_free(g_string_append_len(code, bytes, end - bytes), FALSE);
}

GString *code_to_bytes(const char *code)
{
    GString *bytes = g_string_new(NULL);
    for (const char *nul; (nul = strstr(code, LONG_NUL)) != NULL; code = nul + strlen(LONG_NUL))
        g_string_append_c(g_string_append_len(bytes, code, nul - code), '\0');
    return g_string_append(bytes, code);
}

bool code_has_nul(const char *code)
{
    return strstr(code, LONG_NUL) != NULL;
}
