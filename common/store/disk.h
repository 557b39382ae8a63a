/* The digests of inputs, from the disk and the environment. A file is hashed again only when its
 * stat has changed, which includes its ctime, so an edit that restores the mtime is seen. */
#pragma once

#include "common/store/folders.h"
#include "common/store/stamp.h"
#include "common/store/store.h"
#include "common/store/tree.h"
#include "common/store/world.h"

typedef struct {
    LtrWorld world;
    const char *root;
    const LtrConfig *config;
    LtrStore *store;
    const LtrTree *tree;
    char **env;
    LtrFolders *folders;
    GHashTable *drafts; /* A path -> the file with the unsaved text that counts in its place. */
    GHashTable *linked; /* The paths of the sources that had another hard link when last hashed. */
} LtrDisk;

/* It borrows all but `env`. */
LtrDisk *disk_new(const char *root, const LtrConfig *config, LtrStore *store, const LtrTree *tree,
                  char **env);
void disk_free(LtrDisk *disk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrDisk, disk_free)

void disk_set_env(LtrDisk *disk, char **env);

/* The absolute path of the file that has its content. */
char *disk_content_path(const LtrDisk *disk, const char *path);

/* Of a file of any size, and the same whatever folder it is in. */
LtrDigest disk_content_digest(const char *absolute);

/* Of a path's own stat, which any write changes. None if it is absent. */
LtrDigest disk_stamp(const char *path);

/* The file that PATH finds, or NULL. */
char *disk_find_program(const LtrDisk *disk, const char *name);

/* As stamp_changed_since. */
bool disk_changed_since(const LtrDisk *disk, const char *path, struct timespec since);
