#include "common/lock.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* On the root itself, which outlives a `git clean` that takes .livetest/ away. Returns 0 or the
 * errno. */
static int try_lock(const char *root, int kind, bool keeps)
{
    int fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int failure = fd >= 0 && flock(fd, kind | LOCK_NB) == 0 ? 0 : errno;
    if (fd >= 0 && (failure != 0 || !keeps))
        close(fd);
    return failure;
}

bool lock_take(const char *root, GError **error)
{
    int failure = try_lock(root, LOCK_EX, true);
    if (failure != 0 && failure != EWOULDBLOCK)
        error_set(error, LTR_ERROR_FAILED, "cannot lock %s: %s", root, g_strerror(failure));
    return failure == 0;
}

bool lock_is_held(const char *root)
{
    return try_lock(root, LOCK_SH, false) == EWOULDBLOCK;
}
