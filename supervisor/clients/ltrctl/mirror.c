#include "supervisor/clients/ltrctl/mirror.h"

#include "common/each.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/remove.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTES_PER_CALL = 64 << 20 };

typedef struct {
    const char *source;
    const char *mirror;
    GHashTable *left_out;
} Mirror;

static bool is_own(const char *folder, const char *name)
{
    static const char *const STATE[] = {".", "..", ".git", LTR_STATE_FOLDER, NULL};
    static const char *const CACHES[] = {".cache", ".tmp", ".vite", ".vite-temp", ".vitest", NULL};
    return g_strv_contains(STATE, name) ||
           (g_strv_contains(CACHES, name) && g_str_has_suffix(folder, "/node_modules"));
}

static GHashTable *list_folder(const char *folder)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing != NULL && (item = readdir(listing)) != NULL;)
        if (!is_own(folder, item->d_name))
            g_hash_table_add(names, g_strdup(item->d_name));
    if (listing != NULL)
        closedir(listing);
    return names;
}

static bool copy_bytes(int from, int to)
{
    if (ioctl(to, FICLONE, from) == 0)
        return true;
    ssize_t sent = 0;
    while ((sent = sendfile(to, from, NULL, BYTES_PER_CALL)) > 0)
        continue;
    return sent == 0;
}

/* A copy's mtime is its original's ctime, which no edit can restore. */
static bool copy_file(const char *from, const char *to, const struct stat *original, GError **error)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return true; /* No test could read it either. */
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = (out >= 0 && copy_bytes(in, out) && fchmod(out, original->st_mode & 0777) == 0 &&
                   futimens(out, (struct timespec[]){original->st_atim, original->st_ctim}) == 0) ||
                  error_errno(error, "cannot copy %s to %s", from, to);
    close(in);
    if (out >= 0)
        close(out);
    return copied;
}

static bool update_file(const char *from, const char *to, const struct stat *original,
                        GError **error)
{
    struct stat copy;
    if (lstat(to, &copy) == 0 && copy.st_nlink == 1 && copy.st_size == original->st_size &&
        copy.st_mtim.tv_sec == original->st_ctim.tv_sec &&
        copy.st_mtim.tv_nsec == original->st_ctim.tv_nsec)
        return true;
    return remove_all(to, error) && copy_file(from, to, original, error);
}

static bool update_link(const Mirror *mirror, const char *from, const char *to, GError **error)
{
    g_autofree char *text = g_file_read_link(from, error);
    if (text == NULL)
        return false;
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *target = path_absolute(folder, text);
    g_autofree char *relative = path_relative(mirror->source, target);
    g_autofree char *inside = path_absolute(mirror->mirror, relative);
    const char *wanted = path_is_outside(relative)  ? target
                         : g_path_is_absolute(text) ? inside
                                                    : text;
    g_autofree char *present = g_file_read_link(to, NULL);
    return g_strcmp0(present, wanted) == 0 ||
           (remove_all(to, error) &&
            (symlink(wanted, to) == 0 || error_errno(error, "cannot make %s", to)));
}

static bool update_folder(const Mirror *mirror, const char *from, const char *to, GError **error);

static bool update_entry(const Mirror *mirror, const char *from, const char *to, GError **error)
{
    struct stat original;
    if (g_hash_table_contains(mirror->left_out, from) || lstat(from, &original) != 0)
        return remove_all(to, error);
    if (S_ISDIR(original.st_mode))
        return update_folder(mirror, from, to, error);
    if (S_ISLNK(original.st_mode))
        return update_link(mirror, from, to, error);
    return !S_ISREG(original.st_mode) || update_file(from, to, &original, error);
}

static bool make_folder(const char *path, GError **error)
{
    struct stat status;
    return (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           (remove_all(path, error) &&
            (mkdir(path, 0777) == 0 || error_errno(error, "cannot make %s", path)));
}

static bool update_folder(const Mirror *mirror, const char *from, const char *to, GError **error)
{
    if (!make_folder(to, error))
        return false;
    g_autoptr(GHashTable) originals = list_folder(from);
    g_autoptr(GHashTable) copies = list_folder(to);
    EACH_VALUE (const char, name, originals) {
        g_hash_table_remove(copies, name);
        g_autofree char *original = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        if (!update_entry(mirror, original, copy, error))
            return false;
    }
    EACH_VALUE (const char, name, copies) {
        g_autofree char *extra = g_build_filename(to, name, NULL);
        if (!remove_all(extra, error))
            return false;
    }
    /* It goes only if all that it held was left out. */
    if (!path_is_in_package(from) && g_hash_table_size(originals) > 0)
        (void)rmdir(to);
    return true;
}

bool mirror_update(const char *source, const char *mirror, GHashTable *left_out, GError **error)
{
    return update_folder(&(Mirror){source, mirror, left_out}, source, mirror, error);
}
