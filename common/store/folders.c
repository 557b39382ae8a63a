#include "common/store/folders.h"

#include "common/paths.h"
#include "common/store/stamp.h"
#include "common/store/tree.h"
#include "common/store/world.h"

#include <dirent.h>

struct LtrFolders {
    const LtrPlace *place;
    GHashTable *listings; /* By path. */
};

/* One folder's names, kept while its stat stands. */
typedef struct {
    LtrDigest stat;
    LtrDigest names;
    LtrDigest entry_points; /* Its index.* and package.json. */
    GHashTable *stems;      /* The hash of a stem -> its place in `by_stem`, from 1. */
    GArray *by_stem;        /* LtrDigest */
    GPtrArray *links;       /* Their names. What they lead to can change while the stat stands. */
} Listing;

static void listing_free(void *data)
{
    Listing *listing = data;
    g_hash_table_unref(listing->stems);
    g_array_unref(listing->by_stem);
    g_ptr_array_unref(listing->links);
    g_free(listing);
}

LtrFolders *folders_new(const LtrPlace *place)
{
    LtrFolders *folders = g_new(LtrFolders, 1);
    *folders =
        (LtrFolders){place, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, listing_free)};
    return folders;
}

void folders_free(LtrFolders *folders)
{
    g_hash_table_unref(folders->listings);
    g_free(folders);
}

LtrDigest folders_kind_digest(const LtrFolders *folders, const char *absolute, LtrLinks *links)
{
    LtrEntryKind kind = entry_kind_at(absolute);
    if (kind != LTR_ENTRY_LINK)
        return world_marker(kind);
    g_autofree char *target = g_file_read_link(absolute, NULL);
    g_autofree char *real = path_real(absolute);
    LtrEntryKind end = entry_kind_at(real);
    bool dangles = end == LTR_ENTRY_ABSENT || end == LTR_ENTRY_LINK;
    *links = MAX(*links, dangles ? LTR_LINKS_DANGLING : LTR_LINKS_WHOLE);
    return digest_chain(place_text_digest(folders->place, target != NULL ? target : ""),
                        world_marker(end));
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

static void add_name(Listing *listing, const char *folder, const struct dirent *item)
{
    const char *name = item->d_name;
    LtrEntryKind kind = item->d_type == DT_DIR ? LTR_ENTRY_FOLDER : LTR_ENTRY_FILE;
    if (item->d_type != DT_DIR && item->d_type != DT_REG) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        kind = entry_kind_at(path);
    }
    if (kind == LTR_ENTRY_LINK)
        g_ptr_array_add(listing->links, g_strdup(name));
    LtrDigest member = digest_chain(digest_string(name), world_marker(kind));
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

static const Listing *list_folder(LtrFolders *folders, const char *absolute)
{
    struct timespec now = stamp_clock();
    struct stat status;
    if (stat(absolute, &status) != 0 || !S_ISDIR(status.st_mode))
        return NULL;
    Listing *listing = g_hash_table_lookup(folders->listings, absolute);
    if (listing != NULL && digest_equal(listing->stat, stamp_digest(&status)))
        return listing;

    DIR *folder = opendir(absolute);
    if (folder == NULL)
        return NULL;
    listing = g_new0(Listing, 1);
    listing->stems = g_hash_table_new(NULL, NULL);
    listing->by_stem = g_array_new(FALSE, FALSE, sizeof(LtrDigest));
    listing->links = g_ptr_array_new_with_free_func(g_free);
    if (!stamp_changed_since(&status, now))
        listing->stat = stamp_digest(&status);
    for (const struct dirent *item; (item = readdir(folder)) != NULL;)
        add_name(listing, absolute, item);
    closedir(folder);
    g_hash_table_replace(folders->listings, g_strdup(absolute), listing);
    return listing;
}

static void add_link(const LtrFolders *folders, LtrDigest *all, const char *folder,
                     const char *name, LtrLinks *links)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    digest_toggle(all,
                  digest_chain(digest_string(name), folders_kind_digest(folders, path, links)));
}

LtrDigest folders_names_digest(LtrFolders *folders, const char *absolute, LtrLinks *links)
{
    const Listing *listing = list_folder(folders, absolute);
    if (listing == NULL)
        return world_marker(0);
    LtrDigest all = listing->names;
    EACH (const char, link, listing->links)
        add_link(folders, &all, absolute, link, links);
    return all;
}

static bool has_stem(const char *name, const char *stem)
{
    size_t length = strlen(stem);
    return strncmp(name, stem, length) == 0 &&
           (name[length] == '\0' || entry_stem_length(name) == length);
}

LtrDigest folders_stem_digest(LtrFolders *folders, const char *absolute, LtrLinks *links)
{
    g_autofree char *folder = g_path_get_dirname(absolute);
    const Listing *beside = list_folder(folders, folder);
    const char *name = path_name(absolute);
    const LtrDigest *found =
        beside != NULL ? find_stem(beside, stem_key(name, strlen(name))) : NULL;
    if (found == NULL)
        return world_marker(0);
    LtrDigest all = *found;
    EACH (const char, link, beside->links)
        if (has_stem(link, name))
            add_link(folders, &all, folder, link, links);
    const Listing *inside = list_folder(folders, absolute);
    if (inside == NULL)
        return all;
    EACH (const char, link, inside->links)
        if (entry_opens_folder(link))
            add_link(folders, &all, absolute, link, links);
    return digest_chain(all, inside->entry_points);
}
