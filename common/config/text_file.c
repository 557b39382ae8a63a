#include "common/config/text_file.h"

#include "common/error.h"

#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LIMIT_MB = 16 };

char *text_file_read(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LIMIT_MB << 20) {
        error_set(error, LTR_ERROR_CONFIG, "it is over the limit of %d MB", LIMIT_MB);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    if (!g_file_get_contents(path, &bytes, NULL, error))
        return NULL;
    return g_strdup(bytes +
                    (g_str_has_prefix(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
}
