#include "common/store/stamp.h"

struct timespec stamp_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

bool stamp_changed_since(const struct stat *status, struct timespec since)
{
    /* Where times have no fraction, as on FAT, the whole of two seconds is in doubt. */
    if (status->st_ctim.tv_nsec == 0)
        return status->st_ctim.tv_sec + 2 >= since.tv_sec;
    return status->st_ctim.tv_sec != since.tv_sec ? status->st_ctim.tv_sec > since.tv_sec
                                                  : status->st_ctim.tv_nsec >= since.tv_nsec;
}

LtrDigest stamp_digest(const struct stat *status)
{
    int64_t fields[] = {(int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
                        status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return digest_bytes(fields, sizeof fields);
}
