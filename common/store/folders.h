/* The digests of what folders hold, by names and kinds alone. A folder is read again only when its
 * stat has changed. All paths are absolute. */
#pragma once

#include "common/place.h"

typedef struct LtrFolders LtrFolders;

/* Borrows the place. */
LtrFolders *folders_new(const LtrPlace *place);
void folders_free(LtrFolders *folders);

/* The worst of the links that a digest has followed. */
typedef enum { LTR_LINKS_NONE, LTR_LINKS_WHOLE, LTR_LINKS_DANGLING } LtrLinks;

/* Of the inputs `kind`, `folder` and `stem`. Each raises `links`. */
LtrDigest folders_kind_digest(const LtrFolders *folders, const char *absolute, LtrLinks *links);
LtrDigest folders_names_digest(LtrFolders *folders, const char *absolute, LtrLinks *links);
LtrDigest folders_stem_digest(LtrFolders *folders, const char *absolute, LtrLinks *links);
