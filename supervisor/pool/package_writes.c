#include "supervisor/pool/package_writes.h"

#include "common/paths.h"

#include <dirent.h>

static const char *const NOT_OUTPUTS[] = {".", "..", ".cache", ".tmp", ".vite", ".vite-temp", NULL};

static void add_below(const LtrDisk *disk, const char *folder, struct timespec since,
                      GPtrArray *paths)
{
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return;
    for (const struct dirent *item; (item = readdir(listing)) != NULL;) {
        if (item->d_type == DT_LNK || g_strv_contains(NOT_OUTPUTS, item->d_name))
            continue;
        g_autofree char *path = g_strconcat(folder, "/", item->d_name, NULL);
        if (item->d_type != DT_REG && entry_kind_at(path) == LTR_ENTRY_FOLDER)
            add_below(disk, path, since, paths);
        else if (disk_changed_since(disk, path, since))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    closedir(listing);
}

GPtrArray *package_writes_since(const LtrContext *context, struct timespec since)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) manifests = tree_files(context->tree, "package.json");
    EACH (const char, manifest, manifests) {
        g_autofree char *folder = g_path_get_dirname(manifest);
        g_autofree char *packages = g_build_filename(context->root, folder, "node_modules", NULL);
        add_below(context->disk, packages, since, paths);
    }
    return paths;
}
