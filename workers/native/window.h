/* A window on a file: memory whose writes outlive the process, however that ends. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Shows that part of the file, always at the same address and of the same size. The disk space is
 * taken first, since a write to the memory could not report a full disk. NULL with errno. */
void *window_move(const char *path, off_t offset, size_t size);
