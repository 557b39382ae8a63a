#include "common/store/disk.h"

#include "common/paths.h"

#include <dirent.h>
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

/* Shells and npm change these from call to call. A project's processes get their own values. */
static const char *const VOLATILE_VARIABLES[] = {"_",        "OLDPWD", "PWD",  "SHLVL",
                                                 "INIT_CWD", "NODE",   "npm_*"};

/* CI systems set these, and Node reads none of them. */
static const char *const NOT_NODES_OWN[] = {"NODE_AUTH_TOKEN", "NODE_NAME", "NODE_LABELS"};

/* One folder's names, kept while its stat stands. */
typedef struct {
    LtrDigest stat;
    LtrDigest names;
    LtrDigest entry_points; /* Its index.* and package.json. */
    GHashTable *stems;      /* The hash of a stem -> its place in `by_stem`, from 1. */
    GArray *by_stem;        /* LtrDigest */
} Listing;

struct timespec disk_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static bool changed_since(const struct stat *status, struct timespec since)
{
    /* Where times have no fraction, as on FAT, the whole of two seconds is in doubt. */
    if (status->st_ctim.tv_nsec == 0)
        return status->st_ctim.tv_sec + 2 >= since.tv_sec;
    return status->st_ctim.tv_sec != since.tv_sec ? status->st_ctim.tv_sec > since.tv_sec
                                                  : status->st_ctim.tv_nsec >= since.tv_nsec;
}

bool disk_changed_since(const LtrDisk *disk, const char *path, struct timespec since)
{
    g_autofree char *absolute = path_absolute(disk->root, path);
    struct stat status;
    return stat(absolute, &status) == 0 && changed_since(&status, since);
}

static LtrDigest stat_digest(const struct stat *status)
{
    int64_t fields[] = {(int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
                        status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return digest_bytes(fields, sizeof fields);
}

LtrDigest disk_stamp(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? stat_digest(&status) : (LtrDigest){0};
}

/* For what has no content to hash. No content's digest is this small. */
static LtrDigest marker(uint64_t number)
{
    return (LtrDigest){.low = LTR_DIGEST_ABSENT.low + number};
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
    struct timespec now = disk_now();
    struct stat status;
    if (stat(absolute, &status) != 0)
        return marker(0);
    if (!S_ISREG(status.st_mode))
        return marker(status.st_mode & S_IFMT);
    if (!installed && status.st_nlink > 1)
        g_hash_table_add(disk->linked, g_strdup(path));
    LtrDigest stamp = digest_chain(stat_digest(&status), place_digest(disk->world.place));
    if (status.st_size > (installed ? INSTALLED_HASH_LIMIT_BYTES : HASH_LIMIT_BYTES))
        return stamp;

    LtrDigest key = digest_string(path);
    g_autoptr(LtrKnownFile) known = store_get(disk->store, LTR_TABLE_FILES, key);
    if (known != NULL && digest_equal(known->stat, stamp))
        return known->content;

    LtrDigest content = installed ? digest_file(absolute) : hash_source(disk, absolute);
    if (digest_is_none(content))
        return marker(EACCES);
    content.low ^= status.st_mode & S_IXUSR;
    /* Within one tick of the clock, a second write could leave the same stat. */
    if (!changed_since(&status, now)) {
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
        return marker(EACCES);
    content.low ^= status.st_mode & S_IXUSR;
    return content;
}

static LtrDigest kind_digest(const LtrDisk *disk, const char *absolute)
{
    LtrEntryKind kind = entry_kind_at(absolute);
    if (kind != LTR_ENTRY_LINK)
        return marker(kind);
    g_autofree char *target = g_file_read_link(absolute, NULL);
    g_autofree char *real = path_real(absolute);
    return digest_chain(place_text_digest(disk->world.place, target != NULL ? target : ""),
                        marker(entry_kind_at(real)));
}

/* Of a link, both its own and its target's. Reads, ours too, change the time of access. */
static LtrDigest attributes_digest(LtrInputKind kind, const char *absolute)
{
    LtrDigest all = marker(0);
    struct stat status;
    for (int flags = AT_SYMLINK_NOFOLLOW; fstatat(AT_FDCWD, absolute, &status, flags) == 0;
         flags = 0) {
        uint64_t owner[] = {status.st_uid, status.st_gid, status.st_nlink};
        all = digest_chain(
            all, kind == LTR_INPUT_KIND_MODE
                     ? marker(status.st_mode)
                     : digest_chain(stat_digest(&status), digest_bytes(owner, sizeof owner)));
        if (!S_ISLNK(status.st_mode))
            break;
    }
    return all;
}

static void listing_free(void *data)
{
    Listing *listing = data;
    g_hash_table_unref(listing->stems);
    g_array_unref(listing->by_stem);
    g_free(listing);
}

/* A package's folder may have ten thousand names, so none is copied. */
static gpointer stem_key(const char *name, size_t length)
{
    return GSIZE_TO_POINTER(digest_bytes(name, length).low);
}

static LtrDigest *find_stem(const Listing *listing, gpointer key)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(listing->stems, key));
    return place > 0 ? &g_array_index(listing->by_stem, LtrDigest, place - 1) : NULL;
}

static void add_to_stem(Listing *listing, gpointer key, LtrDigest member)
{
    LtrDigest *found = find_stem(listing, key);
    if (found != NULL) {
        digest_toggle(found, member);
        return;
    }
    g_array_append_val(listing->by_stem, member);
    g_hash_table_insert(listing->stems, key, GUINT_TO_POINTER(listing->by_stem->len));
}

static void add_name(const LtrDisk *disk, Listing *listing, const char *folder,
                     const struct dirent *item)
{
    const char *name = item->d_name;
    LtrDigest kind = marker(item->d_type == DT_DIR ? LTR_ENTRY_FOLDER : LTR_ENTRY_FILE);
    if (item->d_type != DT_DIR && item->d_type != DT_REG) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        kind = kind_digest(disk, path);
    }
    LtrDigest member = digest_chain(digest_string(name), kind);
    digest_toggle(&listing->names, member);
    if (g_str_has_suffix(name, "~"))
        return; /* An editor's backup, which no import finds. */
    size_t length = entry_stem_length(name);
    add_to_stem(listing, stem_key(name, length), member);
    if (name[length] != '\0')
        add_to_stem(listing, stem_key(name, strlen(name)), member);
    if (entry_opens_folder(name))
        digest_toggle(&listing->entry_points, member);
}

static const Listing *list_folder(LtrDisk *disk, const char *absolute)
{
    struct timespec now = disk_now();
    struct stat status;
    if (stat(absolute, &status) != 0 || !S_ISDIR(status.st_mode))
        return NULL;
    Listing *listing = g_hash_table_lookup(disk->listings, absolute);
    if (listing != NULL && digest_equal(listing->stat, stat_digest(&status)))
        return listing;

    DIR *folder = opendir(absolute);
    if (folder == NULL)
        return NULL;
    listing = g_new0(Listing, 1);
    listing->stems = g_hash_table_new(NULL, NULL);
    listing->by_stem = g_array_new(FALSE, FALSE, sizeof(LtrDigest));
    if (!changed_since(&status, now))
        listing->stat = stat_digest(&status);
    for (const struct dirent *item; (item = readdir(folder)) != NULL;)
        add_name(disk, listing, absolute, item);
    closedir(folder);
    g_hash_table_replace(disk->listings, g_strdup(absolute), listing);
    return listing;
}

static LtrDigest stem_digest(LtrDisk *disk, const char *absolute)
{
    g_autofree char *folder = g_path_get_dirname(absolute);
    const Listing *beside = list_folder(disk, folder);
    const char *name = path_name(absolute);
    const LtrDigest *found =
        beside != NULL ? find_stem(beside, stem_key(name, strlen(name))) : NULL;
    if (found == NULL)
        return marker(0);
    LtrDigest siblings = *found;
    const Listing *inside = list_folder(disk, absolute);
    return inside != NULL ? digest_chain(siblings, inside->entry_points) : siblings;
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
    return digest_chain(marker(0), contents_digest(disk, tree_digest(disk->tree, "."),
                                                   tree_files(disk->tree, NULL)));
}

static LtrDigest names_digest(const LtrDisk *disk, const char *globs)
{
    LtrDigest all = marker(0);
    g_autoptr(GPtrArray) paths = tree_matching(disk->tree, globs);
    EACH (const char, path, paths)
        digest_toggle(&all, digest_string(path));
    return all;
}

/* `entry` is NAME=VALUE, and `pattern` a name or a prefix with "*". */
static bool names_variable(const char *pattern, const char *entry)
{
    size_t length = strlen(pattern);
    if (length > 0 && pattern[length - 1] == '*')
        return strncmp(entry, pattern, length - 1) == 0;
    return strncmp(entry, pattern, length) == 0 && entry[length] == '=';
}

static bool ignores_variable(const LtrDisk *disk, const char *key, const char *entry)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NOT_NODES_OWN); i++)
        if (g_str_equal(key, "NODE_*") && names_variable(NOT_NODES_OWN[i], entry))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(VOLATILE_VARIABLES); i++)
        if (names_variable(VOLATILE_VARIABLES[i], entry))
            return true;
    EACH (const char, pattern, disk->config->env_ignore)
        if (names_variable(pattern, entry))
            return true;
    return false;
}

LtrDigest disk_env_digest(const LtrDisk *disk, char **env, const char *key)
{
    LtrDigest all = marker(0);
    for (char **entry = env; *entry != NULL; entry++)
        if (names_variable(key, *entry) && !ignores_variable(disk, key, *entry))
            digest_toggle(&all, digest_string(*entry));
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
    return path != NULL ? hash_file(disk, name, path, true) : marker(0);
}

static LtrDigest runners_digest(const LtrConfig *config)
{
    LtrDigest all = config->python_path != NULL ? digest_string(config->python_path) : marker(0);
    EACH (const LtrRunnerConfig, runner, config->runners) {
        const GPtrArray *lists[] = {runner->args, runner->inputs, runner->test_match};
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
            EACH (const char, text, lists[i])
                all = digest_chain(digest_chain(all, marker(i)), digest_string(text));
        const char *texts[] = {runner->name,
                               runner->adapter,
                               runner->report,
                               runner->root,
                               runner->command,
                               runner->node,
                               runner->prepare_command,
                               runner->enabled ? "" : NULL,
                               runner->prepare_inputs ? g_regex_get_pattern(runner->prepare_inputs)
                                                      : NULL};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            all = digest_chain(all, texts[i] != NULL ? digest_string(texts[i]) : marker(0));
        EACH (const LtrEnvChange, change, runner->env)
            all = digest_chain(all, wire_digest(change));
    }
    return all;
}

char *disk_content_path(const LtrDisk *disk, const char *path)
{
    const char *draft = g_hash_table_lookup(disk->drafts, path);
    return draft != NULL ? g_strdup(draft) : path_absolute(disk->root, path);
}

static LtrDigest path_digest(LtrDisk *disk, LtrInputKind kind, const char *path)
{
    g_autofree char *absolute = kind == LTR_INPUT_KIND_FILE ? disk_content_path(disk, path)
                                                            : path_absolute(disk->root, path);
    switch (kind) {
    case LTR_INPUT_KIND_FILE:
        return file_digest(disk, path, absolute);
    case LTR_INPUT_KIND_KIND:
        return kind_digest(disk, absolute);
    case LTR_INPUT_KIND_FOLDER: {
        const Listing *listing = list_folder(disk, absolute);
        return listing != NULL ? listing->names : marker(0);
    }
    case LTR_INPUT_KIND_STEM:
        return stem_digest(disk, absolute);
    case LTR_INPUT_KIND_MODE:
    case LTR_INPUT_KIND_STATUS:
        return attributes_digest(kind, absolute);
    default:
        return digest_chain(marker(0), tree_digest(disk->tree, path));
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

static LtrDigest observe(LtrWorld *world, LtrInputKind kind, const char *key, LtrReach *reach)
{
    LtrDisk *disk = (LtrDisk *)world;
    *reach = LTR_REACH_WATCHED;
    switch (kind) {
    case LTR_INPUT_KIND_NAMESAKE:
        return digest_chain(marker(0), tree_namesakes(disk->tree, key));
    case LTR_INPUT_KIND_WORKSPACE:
        return workspace_digest(disk);
    case LTR_INPUT_KIND_UNSEEN: {
        g_autofree char *epoch = path_state(disk->root, LTR_EPOCH_FILE);
        return digest_chain(workspace_digest(disk), digest_file(epoch));
    }
    case LTR_INPUT_KIND_CONTENTS:
        return contents_digest(disk, marker(0), tree_matching(disk->tree, key));
    case LTR_INPUT_KIND_NAMES:
        return names_digest(disk, key);
    case LTR_INPUT_KIND_ENV:
        *reach = LTR_REACH_LOOSE;
        return disk_env_digest(disk, disk->env, key);
    case LTR_INPUT_KIND_RUNNERS:
        *reach = LTR_REACH_LOOSE;
        return runners_digest(disk->config);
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
        if (path_is_in_package(key))
            *reach = LTR_REACH_PACKAGE;
        else if (!tree_covers(disk->tree, key))
            *reach = LTR_REACH_LOOSE;
        LtrDigest digest = path_digest(disk, kind, key);
        return digest_equal(digest, marker(0)) && is_found_on_the_way(disk, key) ? marker(ENOTDIR)
                                                                                 : digest;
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
        .listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, listing_free),
        .drafts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .linked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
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
    g_hash_table_unref(disk->listings);
    g_hash_table_unref(disk->drafts);
    g_hash_table_unref(disk->linked);
    place_free(disk->world.place);
    g_free(disk);
}
