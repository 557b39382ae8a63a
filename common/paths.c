#include "common/paths.h"

#include "common/digest.h"
#include "common/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No segment after its first is empty, or starts with a dot. */
static bool is_plain(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')) != NULL; slash++)
        if (slash[1] == '/' || slash[1] == '.' || slash[1] == '\0')
            return false;
    return true;
}

char *path_absolute(const char *root, const char *path)
{
    /* Most are plain already, and every input of every result comes through here. */
    bool plain =
        path[0] != '\0' && path[0] != '.' && path[0] != '/' && is_plain(path) && is_plain(root);
    return plain ? g_strconcat(root, "/", path, NULL) : g_canonicalize_filename(path, root);
}

/* Plug'n'Play shows BASE/../../FILE as BASE/__virtual__/NAME-virtual-HASH/2/FILE. */
static char *without_virtual(char *absolute)
{
    g_autofree char *path = absolute;
    const char *mark = strstr(path, "/__virtual__/");
    g_auto(GStrv) parts = mark != NULL ? g_strsplit(mark + 1, "/", 4) : NULL;
    guint64 depth = 0;
    if (parts == NULL || g_strv_length(parts) < 3 || strstr(parts[1], "-virtual-") == NULL ||
        !g_ascii_string_to_unsigned(parts[2], 10, 0, PATH_MAX, &depth, NULL))
        return g_steal_pointer(&path);
    g_autoptr(GString) real = g_string_new_len(path, mark + 1 - path);
    while (depth-- > 0)
        g_string_append(real, "../");
    return path_absolute("/", g_string_append(real, parts[3] != NULL ? parts[3] : "")->str);
}

char *path_relative(const char *root, const char *path)
{
    g_autofree char *absolute = without_virtual(path_absolute(root, path));
    g_autoptr(GString) relative = g_string_new("");
    size_t length = g_str_equal(root, "/") ? 0 : strlen(root);
    while (strncmp(absolute, root, length) != 0 ||
           (absolute[length] != '/' && absolute[length] != '\0')) {
        g_string_append(relative, "../");
        length = (size_t)((const char *)memrchr(root, '/', length) - root);
    }
    if (length == 0 && relative->len > 0)
        return g_steal_pointer(&absolute);
    if (absolute[length] == '/' && absolute[length + 1] != '\0')
        g_string_append(relative, absolute + length + 1);
    else if (relative->len > 0)
        g_string_truncate(relative, relative->len - 1);
    else
        g_string_append_c(relative, '.');
    return g_string_free(g_steal_pointer(&relative), FALSE);
}

bool path_is_outside(const char *path)
{
    return path[0] == '/' || (g_str_has_prefix(path, "..") && (path[2] == '/' || path[2] == '\0'));
}

bool path_is_within(const char *folder, const char *path)
{
    if (g_str_equal(folder, "."))
        return !path_is_outside(path);
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static bool has_segment(const char *path, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = path; (at = strstr(at, name)) != NULL; at += length)
        if ((at == path || at[-1] == '/') && (at[length] == '/' || at[length] == '\0'))
            return true;
    return false;
}

bool path_is_in_package(const char *path)
{
    return has_segment(path, "node_modules") || has_segment(path, "site-packages") ||
           has_segment(path, "dist-packages");
}

bool path_is_lockfile(const char *path)
{
    static const char *const NAMES[] = {"package-lock.json", "npm-shrinkwrap.json",
                                        "pnpm-lock.yaml",    "yarn.lock",
                                        "bun.lock",          "bun.lockb",
                                        "deno.lock",         "uv.lock",
                                        "poetry.lock",       "pdm.lock",
                                        "Pipfile.lock",      NULL};
    return g_strv_contains(NAMES, path_name(path));
}

bool path_is_code(const char *path)
{
    static const char *const EXTENSIONS[] = {".js",    ".cjs",   ".mjs", ".jsx", ".ts",
                                             ".cts",   ".mts",   ".tsx", ".vue", ".svelte",
                                             ".astro", ".marko", NULL};
    const char *dot = strrchr(path_name(path), '.');
    return dot != NULL && g_strv_contains(EXTENSIONS, dot);
}

char *path_join(const char *folder, const char *name)
{
    return g_str_equal(folder, ".") ? g_strdup(name) : g_strconcat(folder, "/", name, NULL);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

char *path_real(const char *path)
{
    char *real = realpath(path, NULL);
    if (real != NULL || g_str_equal(path, "/"))
        return real != NULL ? real : g_strdup(path);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *real_parent = path_real(parent);
    return g_build_filename(real_parent, path_name(path), NULL);
}

char *path_state(const char *root, const char *name)
{
    return g_build_filename(root, LTR_STATE_FOLDER, name, NULL);
}

char *path_socket(const char *root, GError **error)
{
    /* Not under TMPDIR or the root: every client must find it, and it must fit in 108 bytes. */
    g_autofree char *folder = g_strdup_printf("/tmp/livetest-%u", (unsigned)geteuid());
    struct stat status;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &status) != 0) {
        error_errno(error, "cannot make %s", folder);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077) != 0) {
        error_set(error, LTR_ERROR_FAILED, "%s is not a folder of yours with mode 0700; remove it",
                  folder);
        return NULL;
    }
    char hex[LTR_DIGEST_HEX_SIZE];
    digest_to_hex(digest_string(root), hex);
    return g_strdup_printf("%s/%s.sock", folder, hex);
}

char *path_installed(const char *name)
{
    /* Programs live in bin/ or in libexec/, side by side. */
    static char *program;
    /* Once, since an upgrade moves the old folder away. */
    if (g_once_init_enter(&program))
        g_once_init_leave(&program, g_file_read_link(LTR_OWN_PROGRAM, NULL));
    g_autofree char *relative = g_build_filename("..", "..", "libexec", name, NULL);
    return g_canonicalize_filename(relative, program);
}

char *path_require_option(const char *path)
{
    g_autoptr(GString) quoted = g_string_new(path);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_strdup_printf("--require \"%s\"", quoted->str);
}
