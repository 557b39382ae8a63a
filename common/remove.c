#include "common/remove.h"

#include "common/error.h"

#include <errno.h>
#include <unistd.h>

bool remove_all(const char *path, GError **error)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    g_autoptr(GDir) listing = errno == EISDIR ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *inside = g_build_filename(path, name, NULL);
        if (!remove_all(inside, error))
            return false;
    }
    return rmdir(path) == 0 || error_errno(error, "cannot remove %s", path);
}
