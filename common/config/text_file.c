#include "common/config/text_file.h"

#include "common/error.h"

#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LIMIT_MB = 16 };

GString *text_file_read_exactly(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LIMIT_MB << 20) {
        error_set(error, LTR_ERROR_CONFIG, "it is over the limit of %d MB", LIMIT_MB);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    gsize start = g_str_has_prefix(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return g_string_new_len(bytes + start, (gssize)(size - start));
}

char *text_file_read(const char *path, GError **error)
{
    g_autoptr(GString) exact = text_file_read_exactly(path, error);
    if (exact == NULL)
        return NULL;
    GString *text = g_string_new(exact->str);
    for (gsize at = text->len; at < exact->len; at += 1 + strlen(exact->str + at + 1))
        g_string_append(g_string_append(text, "\uFFFD"), exact->str + at + 1);
    return g_string_free(text, FALSE);
}
