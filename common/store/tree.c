#include "common/store/tree.h"

#include "common/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

typedef struct Entry {
    char *path;
    LtrEntryKind kind;
    struct Entry *parent;
    GHashTable *children; /* A set of entries, for a folder. */
    LtrDigest below;
} Entry;

struct LtrTree {
    char *root;
    GHashTable *entries;   /* By path. */
    GHashTable *namesakes; /* Stem -> LtrDigest */
};

static const char *const EXCLUDED_NAMES[] = {
    "node_modules", LTR_STATE_FOLDER, ".git",        ".hg",           ".jj",         ".svn",
    "4913",         "site-packages",  "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
    NULL,
};

/* What Vim, Emacs and JetBrains' editors write beside a file while it is edited or saved. Each
 * starts with a dot, or has one of ~#_. */
static const char *const SCRATCH_PATTERNS[] = {"*~", ".*.sw[a-px]", ".#*", "#*#", "*___jb_*___"};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->children, g_hash_table_unref);
    g_free(entry->path);
    g_free(entry);
}

LtrTree *tree_new(const char *root)
{
    LtrTree *tree = g_new(LtrTree, 1);
    tree->root = g_strdup(root);
    tree->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    tree->namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return tree;
}

void tree_free(LtrTree *tree)
{
    g_hash_table_unref(tree->entries);
    g_hash_table_unref(tree->namesakes);
    g_free(tree->root);
    g_free(tree);
}

LtrEntryKind entry_kind_at(const char *absolute)
{
    struct stat status;
    if (lstat(absolute, &status) != 0)
        return LTR_ENTRY_ABSENT;
    if (S_ISLNK(status.st_mode))
        return LTR_ENTRY_LINK;
    return S_ISDIR(status.st_mode) ? LTR_ENTRY_FOLDER : LTR_ENTRY_FILE;
}

size_t entry_stem_length(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return dot != NULL && dot != name ? (size_t)(dot - path) : strlen(path);
}

bool tree_excludes(const char *path)
{
    const char *name = path_name(path);
    if (g_strv_contains(EXCLUDED_NAMES, name))
        return true;
    if (name[0] != '.' && strpbrk(name, "~#_") == NULL)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(SCRATCH_PATTERNS); i++)
        if (fnmatch(SCRATCH_PATTERNS[i], name, 0) == 0)
            return true;
    return false;
}

bool entry_opens_folder(const char *path)
{
    const char *name = path_name(path);
    return g_str_equal(name, "package.json") ||
           (g_str_has_prefix(name, "index") && entry_stem_length(name) == strlen("index"));
}

static void toggle_digests(LtrTree *tree, const Entry *entry)
{
    LtrDigest member = digest_string(entry->path);
    member.low += entry->kind;
    for (Entry *folder = entry->parent; folder != NULL; folder = folder->parent)
        digest_toggle(&folder->below, member);

    const char *name = path_name(entry->path);
    digest_toggle_named(tree->namesakes, name, entry_stem_length(name), member);
    if (entry->parent != NULL && entry_opens_folder(name)) {
        const char *folder = path_name(entry->parent->path);
        digest_toggle_named(tree->namesakes, folder, strlen(folder), digest_chain(member, member));
    }
}

static void remove_entry(LtrTree *tree, Entry *entry, const LtrTreeObserver *observer)
{
    if (entry->children != NULL) {
        g_autoptr(GList) children = g_hash_table_get_keys(entry->children);
        for (GList *child = children; child != NULL; child = child->next)
            remove_entry(tree, child->data, observer);
    }
    toggle_digests(tree, entry);
    if (entry->parent != NULL)
        g_hash_table_remove(entry->parent->children, entry);
    g_hash_table_steal(tree->entries, entry->path);
    if (observer != NULL)
        observer->differs(observer->data, entry->path, entry->kind, LTR_ENTRY_ABSENT);
    entry_free(entry);
}

static Entry *add_entry(LtrTree *tree, Entry *parent, const char *path, LtrEntryKind kind)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.path = g_strdup(path), .kind = kind, .parent = parent};
    if (kind == LTR_ENTRY_FOLDER)
        entry->children = g_hash_table_new(NULL, NULL);
    if (parent != NULL)
        g_hash_table_add(parent->children, entry);
    g_hash_table_insert(tree->entries, entry->path, entry);
    toggle_digests(tree, entry);
    return entry;
}

static Entry *reconcile(LtrTree *tree, Entry *parent, const char *path, LtrEntryKind kind,
                        const LtrTreeObserver *observer);

static LtrEntryKind listed_kind(const LtrTree *tree, const char *path, const struct dirent *item)
{
    if (item->d_type == DT_REG || item->d_type == DT_DIR)
        return item->d_type == DT_REG ? LTR_ENTRY_FILE : LTR_ENTRY_FOLDER;
    g_autofree char *absolute = path_absolute(tree->root, path);
    return entry_kind_at(absolute);
}

static void list_folder(LtrTree *tree, Entry *folder, const LtrTreeObserver *observer)
{
    if (observer != NULL)
        observer->enters(observer->data, folder->path);
    g_autoptr(GList) before = g_hash_table_get_keys(folder->children);
    g_autoptr(GHashTable) gone = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (GList *child = before; child != NULL; child = child->next)
        g_hash_table_add(gone, g_strdup(((Entry *)child->data)->path));

    g_autofree char *absolute = path_absolute(tree->root, folder->path);
    DIR *listing = opendir(absolute);
    for (const struct dirent *item; listing != NULL && (item = readdir(listing)) != NULL;) {
        if (g_str_equal(item->d_name, ".") || g_str_equal(item->d_name, ".."))
            continue;
        g_autofree char *path = path_join(folder->path, item->d_name);
        if (tree_excludes(path))
            continue;
        g_hash_table_remove(gone, path);
        reconcile(tree, folder, path, listed_kind(tree, path, item), observer);
    }
    if (listing != NULL)
        closedir(listing);
    EACH_VALUE (const char, path, gone)
        reconcile(tree, folder, path, LTR_ENTRY_ABSENT, observer);
}

static Entry *reconcile(LtrTree *tree, Entry *parent, const char *path, LtrEntryKind kind,
                        const LtrTreeObserver *observer)
{
    Entry *entry = g_hash_table_lookup(tree->entries, path);
    if (entry != NULL && entry->kind != kind) {
        remove_entry(tree, entry, observer);
        entry = NULL;
    }
    if (entry == NULL && kind != LTR_ENTRY_ABSENT) {
        entry = add_entry(tree, parent, path, kind);
        if (observer != NULL)
            observer->differs(observer->data, path, LTR_ENTRY_ABSENT, kind);
    }
    if (kind == LTR_ENTRY_FOLDER)
        list_folder(tree, entry, observer);
    return entry;
}

void tree_refresh(LtrTree *tree, const char *path, const LtrTreeObserver *observer)
{
    Entry *parent = NULL;
    if (!g_str_equal(path, ".")) {
        g_autofree char *folder = g_path_get_dirname(path);
        parent = g_hash_table_lookup(tree->entries, folder);
        if (parent == NULL || parent->kind != LTR_ENTRY_FOLDER || tree_excludes(path))
            return;
    }
    g_autofree char *absolute = path_absolute(tree->root, path);
    reconcile(tree, parent, path, entry_kind_at(absolute), observer);
}

LtrEntryKind tree_kind(const LtrTree *tree, const char *path)
{
    const Entry *entry = g_hash_table_lookup(tree->entries, path);
    return entry != NULL ? entry->kind : LTR_ENTRY_ABSENT;
}

bool tree_covers(const LtrTree *tree, const char *path)
{
    if (path_is_outside(path))
        return false;
    LtrEntryKind kind = tree_kind(tree, path);
    if (kind != LTR_ENTRY_ABSENT || g_str_equal(path, "."))
        return kind == LTR_ENTRY_FILE || kind == LTR_ENTRY_FOLDER;
    g_autofree char *folder = g_path_get_dirname(path);
    return !tree_excludes(path) && tree_covers(tree, folder);
}

LtrDigest tree_digest(const LtrTree *tree, const char *folder)
{
    const Entry *entry = g_hash_table_lookup(tree->entries, folder);
    if (entry != NULL && entry->kind == LTR_ENTRY_FOLDER)
        return entry->below;
    if (tree_covers(tree, folder))
        return (LtrDigest){0};
    g_autofree char *absolute = path_absolute(tree->root, folder);
    g_autofree char *real = path_real(absolute);
    g_autoptr(LtrTree) other = tree_new(real);
    const Entry *top = reconcile(other, NULL, ".", entry_kind_at(real), NULL);
    return top != NULL ? top->below : (LtrDigest){0};
}

LtrDigest tree_namesakes(const LtrTree *tree, const char *stem)
{
    const LtrDigest *digest = g_hash_table_lookup(tree->namesakes, stem);
    return digest != NULL ? *digest : (LtrDigest){0};
}

GPtrArray *tree_files(const LtrTree *tree, const char *name)
{
    GPtrArray *paths = g_ptr_array_new();
    EACH_VALUE (const Entry, entry, tree->entries)
        if (entry->kind != LTR_ENTRY_FOLDER &&
            (name == NULL || g_str_equal(path_name(entry->path), name)))
            g_ptr_array_add(paths, entry->path);
    return paths;
}

GPtrArray *tree_matching(const LtrTree *tree, const char *lines)
{
    g_autoptr(LtrGlobs) globs = globs_of_lines(lines);
    GPtrArray *paths = g_ptr_array_new();
    EACH_VALUE (const Entry, entry, tree->entries)
        if (entry->kind != LTR_ENTRY_FOLDER && globs_match(globs, entry->path))
            g_ptr_array_add(paths, entry->path);
    return paths;
}
