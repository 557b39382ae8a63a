#include "supervisor/watch/scanner.h"

#include "common/paths.h"
#include "supervisor/watch/journal.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* These give no inotify event for a change that is made on their other side. */
static const struct {
    uint32_t magic;
    const char *name;
} SHARED_SYSTEMS[] = {
    {V9FS_MAGIC, "9p, as Windows' drives are in WSL"},
    {NFS_SUPER_MAGIC, "NFS"},
    {0xff534d42, "CIFS"},
    {0xfe534d42, "SMB"},
    {0x786f4256, "a VirtualBox share"},
    {0x7c7c6673, "a Parallels share"},
    {0x65735546, "FUSE or virtiofs"},
    {0x00c36400, "CephFS"},
    {0x0bd00bd0, "Lustre"},
    {AFS_SUPER_MAGIC, "AFS"},
};

/* Of npm, pnpm and the two Yarns. */
static const char *const INSTALL_MARKS[] = {".package-lock.json", ".modules.yaml",
                                            ".yarn-integrity", ".yarn-state.yml", NULL};

typedef struct {
    LtrDigest stamp;
    bool recent; /* Within one tick of the clock, a second write could have left the same stat. */
} Sighting;

struct LtrScanner {
    const LtrContext *context;
    void (*written)(void *data, const char *path);
    void *data;
    GHashTable *sightings; /* By path. */
};

LtrScanner *scanner_new(const LtrContext *context, void (*written)(void *data, const char *path),
                        void *data)
{
    LtrScanner *scanner = g_new(LtrScanner, 1);
    *scanner = (LtrScanner){context, written, data,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return scanner;
}

void scanner_free(LtrScanner *scanner)
{
    g_hash_table_unref(scanner->sightings);
    g_free(scanner);
}

static LtrDigest stamp_of(const LtrScanner *scanner, const char *path)
{
    g_autofree char *absolute = g_build_filename(scanner->context->root, path, NULL);
    return disk_stamp(absolute);
}

void scanner_take(LtrScanner *scanner, const char *path)
{
    struct timespec now = stamp_clock();
    Sighting sighting = {stamp_of(scanner, path),
                         disk_changed_since(scanner->context->disk, path, now)};
    if (digest_is_none(sighting.stamp) && !scanner_ends_install(path_name(path)))
        g_hash_table_remove(scanner->sightings, path);
    else
        g_hash_table_insert(scanner->sightings, g_strdup(path),
                            g_memdup2(&sighting, sizeof sighting));
}

void scanner_check(LtrScanner *scanner, const char *path)
{
    const LtrContext *context = scanner->context;
    const Sighting *last = g_hash_table_lookup(scanner->sightings, path);
    bool differs = last != NULL && !digest_equal(last->stamp, stamp_of(scanner, path));
    bool recent = last != NULL && last->recent;
    if (last == NULL || differs || recent)
        scanner_take(scanner, path);
    LtrFact *fact = recent ? ledger_find_fact(context->ledger, LTR_INPUT_KIND_FILE, path) : NULL;
    if (differs || (fact != NULL && journal_verify(context->journal, fact)))
        scanner->written(scanner->data, path);
}

void scanner_check_all(LtrScanner *scanner)
{
    g_autoptr(GPtrArray) paths = tree_files(scanner->context->tree, NULL);
    EACH (const char, path, paths) {
        scanner_check(scanner, path);
        if (!g_str_equal(path_name(path), "package.json"))
            continue;
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *packages = path_join(folder, "node_modules");
        for (const char *const *name = INSTALL_MARKS; *name != NULL; name++) {
            g_autofree char *mark = path_join(packages, *name);
            scanner_check(scanner, mark);
        }
    }
}

const char *scanner_shared_system(const char *absolute)
{
    struct statfs system;
    if (statfs(absolute, &system) != 0)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SHARED_SYSTEMS); i++)
        if ((uint32_t)system.f_type == SHARED_SYSTEMS[i].magic)
            return SHARED_SYSTEMS[i].name;
    return NULL;
}

const char *const *scanner_install_marks(void)
{
    return INSTALL_MARKS;
}

bool scanner_ends_install(const char *name)
{
    return g_strv_contains(INSTALL_MARKS, name);
}
