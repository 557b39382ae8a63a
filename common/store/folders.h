/* The digests of what folders hold, by names and kinds alone. A folder is read again only when its
 * stat has changed. All paths are absolute. */
#pragma once

#include "common/place.h"

typedef struct LtrFolders LtrFolders;

/* Borrows the place. */
LtrFolders *folders_new(const LtrPlace *place);
void folders_free(LtrFolders *folders);

/* Of the inputs `kind`, `folder` and `stem`. */
LtrDigest folders_kind_digest(const LtrFolders *folders, const char *absolute);
LtrDigest folders_names_digest(LtrFolders *folders, const char *absolute);
LtrDigest folders_stem_digest(LtrFolders *folders, const char *absolute);
