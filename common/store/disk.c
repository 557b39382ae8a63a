#include "common/store/disk.h"

#include "common/paths.h"
#include "common/store/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A larger file is known by its stat alone, so that hashing never holds up the loop. Programs and
 * packages may be larger, as they seldom change and every result from elsewhere stands on them. */
enum { HASH_LIMIT_BYTES = 16 << 20, INSTALLED_HASH_LIMIT_BYTES = 512 << 20 };

/* Set in the digest of a file that names the workspace's folder, such as a snapshot. The same bytes
 * mean something else in another folder. */
#define NAMES_PLACE ((uint64_t)1 << 63)

bool disk_changed_since(const LtrDisk *disk, const char *path, struct timespec since)
{
    g_autofree char *absolute = path_absolute(disk->root, path);
    struct stat status;
    return stat(absolute, &status) == 0 && stamp_changed_since(&status, since);
}

LtrDigest disk_stamp(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? stamp_digest(&status) : (LtrDigest){0};
}

static LtrDigest hash_source(const LtrDisk *disk, const char *absolute)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(absolute, &text, &size, NULL))
        return (LtrDigest){0};
    LtrDigest digest = digest_bytes(text, size);
    digest.low &= ~NAMES_PLACE;
    if (place_starts_a_path(disk->world.place, text, size))
        digest.low |= NAMES_PLACE;
    return digest;
}

/* `path` is the key of its input, under which the digest is kept. */
static LtrDigest hash_file(LtrDisk *disk, const char *path, const char *absolute, bool installed)
{
    struct timespec now = stamp_clock();
    struct stat status;
    if (stat(absolute, &status) != 0)
        return world_marker(0);
    if (!S_ISREG(status.st_mode))
        return world_marker(status.st_mode & S_IFMT);
    if (!installed && status.st_nlink > 1)
        g_hash_table_add(disk->linked, g_strdup(path));
    LtrDigest stamp = digest_chain(stamp_digest(&status), place_digest(disk->world.place));
    if (status.st_size > (installed ? INSTALLED_HASH_LIMIT_BYTES : HASH_LIMIT_BYTES))
        return stamp;

    LtrDigest key = digest_string(path);
    g_autoptr(LtrKnownFile) known = store_get(disk->store, LTR_TABLE_FILES, key);
    if (known != NULL && digest_equal(known->stat, stamp))
        return known->content;

    LtrDigest content = installed ? digest_file(absolute) : hash_source(disk, absolute);
    if (digest_is_none(content))
        return world_marker(EACCES);
    content.low ^= status.st_mode & S_IXUSR;
    /* Within one tick of the clock, a second write could leave the same stat. */
    if (!stamp_changed_since(&status, now)) {
        g_autoptr(LtrKnownFile) hashed = ltr_known_file_new();
        *hashed = *LTR_KNOWN_FILE(.path = g_strdup(path), .stat = stamp, .content = content);
        store_put(disk->store, LTR_TABLE_FILES, key, hashed);
    }
    return content;
}

static LtrDigest file_digest(LtrDisk *disk, const char *path, const char *absolute)
{
    return hash_file(disk, path, absolute, path_is_in_package(path) || path_is_outside(path));
}

LtrDigest disk_content_digest(const char *absolute)
{
    struct stat status;
    LtrDigest content = digest_file(absolute);
    if (digest_is_none(content) || stat(absolute, &status) != 0)
        return world_marker(EACCES);
    content.low ^= status.st_mode & S_IXUSR;
    return content;
}

/* Of a link, both its own and its target's. Reads, ours too, change the time of access. */
static LtrDigest attributes_digest(LtrInputKind kind, const char *absolute)
{
    LtrDigest all = world_marker(0);
    struct stat status;
    for (int flags = AT_SYMLINK_NOFOLLOW; fstatat(AT_FDCWD, absolute, &status, flags) == 0;
         flags = 0) {
        uint64_t owner[] = {status.st_uid, status.st_gid, status.st_nlink};
        all = digest_chain(
            all, kind == LTR_INPUT_KIND_MODE
                     ? world_marker(status.st_mode)
                     : digest_chain(stamp_digest(&status), digest_bytes(owner, sizeof owner)));
        if (!S_ISLNK(status.st_mode))
            break;
    }
    return all;
}

/* Takes over the paths, and adds them with their bytes to `all`. */
static LtrDigest contents_digest(LtrDisk *disk, LtrDigest all, GPtrArray *files)
{
    g_autoptr(GPtrArray) paths = files;
    EACH (const char, path, paths) {
        g_autofree char *absolute = path_absolute(disk->root, path);
        digest_toggle(&all, digest_chain(digest_string(path), file_digest(disk, path, absolute)));
    }
    return all;
}

static LtrDigest workspace_digest(LtrDisk *disk)
{
    return digest_chain(world_marker(0), contents_digest(disk, tree_digest(disk->tree, "."),
                                                         tree_files(disk->tree, NULL)));
}

static LtrDigest names_digest(const LtrDisk *disk, const char *globs)
{
    LtrDigest all = world_marker(0);
    g_autoptr(GPtrArray) paths = tree_matching(disk->tree, globs);
    EACH (const char, path, paths)
        digest_toggle(&all, digest_string(path));
    return all;
}

char *disk_find_program(const LtrDisk *disk, const char *name)
{
    const char *search = g_environ_getenv(disk->env, "PATH");
    g_auto(GStrv) folders = g_strsplit(search != NULL ? search : "", ":", -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return g_canonicalize_filename(path, disk->root);
    }
    return NULL;
}

/* Takes over the path, which may be NULL. Where it is installed does not count. */
static LtrDigest program_digest(LtrDisk *disk, const char *name, char *found)
{
    g_autofree char *path = found;
    return path != NULL ? hash_file(disk, name, path, true) : world_marker(0);
}

char *disk_content_path(const LtrDisk *disk, const char *path)
{
    const char *draft = g_hash_table_lookup(disk->drafts, path);
    return draft != NULL ? g_strdup(draft) : path_absolute(disk->root, path);
}

static LtrDigest path_digest(LtrDisk *disk, LtrInputKind kind, const char *path, LtrLinks *links)
{
    g_autofree char *absolute = kind == LTR_INPUT_KIND_FILE ? disk_content_path(disk, path)
                                                            : path_absolute(disk->root, path);
    switch (kind) {
    case LTR_INPUT_KIND_FILE:
        return file_digest(disk, path, absolute);
    case LTR_INPUT_KIND_KIND:
        return folders_kind_digest(disk->folders, absolute, links);
    case LTR_INPUT_KIND_FOLDER:
        return folders_names_digest(disk->folders, absolute, links);
    case LTR_INPUT_KIND_STEM:
        return folders_stem_digest(disk->folders, absolute, links);
    case LTR_INPUT_KIND_MODE:
    case LTR_INPUT_KIND_STATUS:
        return attributes_digest(kind, absolute);
    default:
        return digest_chain(world_marker(0), tree_digest(disk->tree, path));
    }
}

/* A search upwards that came as far as "/" would pass more folders from a deeper root. */
static bool is_found_on_the_way(const LtrDisk *disk, const char *key)
{
    if (key[0] != '/' || (strchr(key + 1, '/') != NULL && !g_str_has_prefix(key, "/node_modules/")))
        return false;
    for (const char *end = disk->root; key[1] != '\0' && (end = strchr(end + 1, '/')) != NULL;) {
        g_autofree char *path = g_strdup_printf("%.*s%s", (int)(end - disk->root), disk->root, key);
        if (entry_kind_at(path) != LTR_ENTRY_ABSENT)
            return true;
    }
    return false;
}

/* An event names a link's target, and not the link. Adapters name the target of a linked package
 * themselves, if there is one. */
static LtrDigest observe_path(LtrDisk *disk, LtrInputKind kind, const char *key, LtrReach *reach)
{
    LtrLinks links = LTR_LINKS_NONE;
    LtrDigest digest = path_digest(disk, kind, key, &links);
    if (path_is_in_package(key) && links != LTR_LINKS_DANGLING)
        *reach = LTR_REACH_PACKAGE;
    else if (links != LTR_LINKS_NONE || !tree_covers(disk->tree, key))
        *reach = LTR_REACH_LOOSE;
    return digest_equal(digest, world_marker(0)) && is_found_on_the_way(disk, key)
               ? world_marker(ENOTDIR)
               : digest;
}

static LtrDigest observe(LtrWorld *world, LtrInputKind kind, const char *key, LtrReach *reach)
{
    LtrDisk *disk = (LtrDisk *)world;
    *reach = LTR_REACH_WATCHED;
    switch (kind) {
    case LTR_INPUT_KIND_NAMESAKE:
        return digest_chain(world_marker(0), tree_namesakes(disk->tree, key));
    case LTR_INPUT_KIND_WORKSPACE:
        return workspace_digest(disk);
    case LTR_INPUT_KIND_UNSEEN: {
        g_autofree char *epoch = path_state(disk->root, LTR_EPOCH_FILE);
        return digest_chain(workspace_digest(disk), digest_file(epoch));
    }
    case LTR_INPUT_KIND_CONTENTS:
        return contents_digest(disk, world_marker(0), tree_matching(disk->tree, key));
    case LTR_INPUT_KIND_NAMES:
        return names_digest(disk, key);
    case LTR_INPUT_KIND_ENV:
        *reach = LTR_REACH_LOOSE;
        return settings_env_digest(disk->config, disk->env, key);
    case LTR_INPUT_KIND_RUNNERS:
        *reach = LTR_REACH_LOOSE;
        return settings_runners_digest(disk->config);
    case LTR_INPUT_KIND_PROGRAM:
        *reach = LTR_REACH_LOOSE;
        return program_digest(disk, key, disk_find_program(disk, key));
    case LTR_INPUT_KIND_TOOL:
        *reach = LTR_REACH_LOOSE;
        /* A result is of the supervisor that made it, whatever was installed since it started. */
        return program_digest(disk, key,
                              g_str_equal(key, program_invocation_short_name)
                                  ? g_strdup(LTR_OWN_PROGRAM)
                                  : path_installed(key));
    case LTR_INPUT_KIND_PLACE:
        return *key == '\0' ? place_digest(world->place) : place_copy_digest(world->place);
    default:
        return observe_path(disk, kind, key, reach);
    }
}

LtrDisk *disk_new(const char *root, const LtrConfig *config, LtrStore *store, const LtrTree *tree,
                  char **env)
{
    LtrDisk *disk = g_new(LtrDisk, 1);
    *disk = (LtrDisk){
        .world = {observe, place_new(root)},
        .root = root,
        .config = config,
        .store = store,
        .tree = tree,
        .env = g_strdupv(env),
        .drafts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .linked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    disk->folders = folders_new(disk->world.place);
    return disk;
}

void disk_set_env(LtrDisk *disk, char **env)
{
    char **copy = g_strdupv(env);
    g_strfreev(disk->env);
    disk->env = copy;
}

void disk_free(LtrDisk *disk)
{
    g_strfreev(disk->env);
    folders_free(disk->folders);
    g_hash_table_unref(disk->drafts);
    g_hash_table_unref(disk->linked);
    place_free(disk->world.place);
    g_free(disk);
}
