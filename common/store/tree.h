/* The names in the workspace: every file and folder but for packages, version control and
 * editors' scratch files. Links are listed, not followed. */
#pragma once

#include "common/config/config.h"

typedef enum { LTR_ENTRY_ABSENT, LTR_ENTRY_FILE, LTR_ENTRY_FOLDER, LTR_ENTRY_LINK } LtrEntryKind;

typedef struct {
    /* Called before the folder is listed, so that a watch misses nothing. */
    void (*enters)(void *data, const char *folder);
    void (*differs)(void *data, const char *path, LtrEntryKind was, LtrEntryKind is);
    void *data;
} LtrTreeObserver;

typedef struct LtrTree LtrTree;

/* Empty until "." is refreshed. */
LtrTree *tree_new(const char *root);
void tree_free(LtrTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrTree, tree_free)

/* Brings the path, and all below it, in line with the disk. The observer may be NULL. */
void tree_refresh(LtrTree *tree, const char *path, const LtrTreeObserver *observer);

LtrEntryKind tree_kind(const LtrTree *tree, const char *path);
bool tree_excludes(const char *path);

/* True if watches on the tree's folders see every change of this path, its creation included. */
bool tree_covers(const LtrTree *tree, const char *path);

/* Of all paths below a folder, and of all paths whose name, less one extension, is `stem`. */
LtrDigest tree_digest(const LtrTree *tree, const char *folder);
LtrDigest tree_namesakes(const LtrTree *tree, const char *stem);

/* The borrowed paths of all files, or of those with this name, in no order. */
GPtrArray *tree_files(const LtrTree *tree, const char *name);

/* Likewise of those that match, as for globs_of_lines. */
GPtrArray *tree_matching(const LtrTree *tree, const char *lines);

LtrEntryKind entry_kind_at(const char *absolute);

/* True for an index.* or a package.json, to which an import of its folder may lead. */
bool entry_opens_folder(const char *path);

/* The length of a name or a path without its last extension. */
size_t entry_stem_length(const char *path);
