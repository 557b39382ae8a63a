#include "workers/native/window.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void *window_move(const char *path, off_t offset, size_t size)
{
    static void *window;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    int failure = posix_fallocate(file, offset, (off_t)size);
    if (failure == 0) {
        window = mmap(window, size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (window != NULL ? MAP_FIXED : 0), file, offset);
        failure = window == MAP_FAILED ? errno : 0;
    }
    close(file);
    errno = failure;
    return failure == 0 ? window : NULL;
}
