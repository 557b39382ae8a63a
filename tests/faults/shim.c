/* Preloaded into a test's own commands, it makes system calls of ltrctl and the supervisor fail.
 * Each fault holds while a file of its name is in the folder $LTR_FAULT_SWITCHES. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

static bool is_on(const char *fault)
{
    char path[PATH_MAX];
    const char *switches = getenv("LTR_FAULT_SWITCHES");
    return switches != NULL && strncmp(program_invocation_short_name, "ltr", 3) == 0 &&
           snprintf(path, sizeof path, "%s/%s", switches, fault) > 0 && access(path, F_OK) == 0;
}

static bool fails(const char *fault, int number)
{
    bool on = is_on(fault);
    if (on)
        errno = number;
    return on;
}

static bool refuses_change(const char *path)
{
    return strstr(path, ".livetest") != NULL && fails("read-only", EROFS);
}

static bool refuses_bytes(int fd)
{
    char link[64];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".livetest") != NULL &&
           (fails("read-only", EROFS) || fails("full-disk", ENOSPC));
}

ssize_t write(int fd, const void *data, size_t size)
{
    return refuses_bytes(fd) ? -1 : REAL(write)(fd, data, size);
}

ssize_t writev(int fd, const struct iovec *parts, int count)
{
    return refuses_bytes(fd) ? -1 : REAL(writev)(fd, parts, count);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    return refuses_bytes(fd) ? -1 : REAL(pwrite)(fd, data, size, offset);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return (flags & O_ACCMODE) != O_RDONLY && refuses_change(path) ? -1
                                                                   : REAL(open)(path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int rename(const char *from, const char *to)
{
    return refuses_change(to) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    return refuses_change(path) ? -1 : REAL(unlink)(path);
}

int inotify_init1(int flags)
{
    return fails("no-inotify", EMFILE) ? -1 : REAL(inotify_init1)(flags);
}

int inotify_add_watch(int fd, const char *path, uint32_t mask)
{
    if (fails("no-watches", ENOSPC))
        return -1;
    return REAL(inotify_add_watch)(fd, path, is_on("network-disk") ? IN_DELETE_SELF : mask);
}

int statfs(const char *path, struct statfs *system)
{
    int result = REAL(statfs)(path, system);
    if (is_on("network-disk"))
        system->f_type = NFS_SUPER_MAGIC;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
