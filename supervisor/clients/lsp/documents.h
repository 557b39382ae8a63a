/* The texts of the workspace's files: on disk, and in the editor. */
#pragma once

#include "supervisor/clients/lsp/revision.h"
#include "supervisor/clients/rpc/rpc.h"

/* A file that is open in the editor. */
typedef struct {
    char *path;
    char *uri; /* As the editor spells it. */
    LtrRevision *revision;
    bool edited;      /* Its text may never have been on disk. */
    bool drafted;     /* The service has its text. */
    LtrDigest hinted; /* The text that hints were last given for, and those hints. */
    LtrDigest hints;
} LtrDocument;

typedef struct {
    const char *root;
    char *shown_root;  /* The editor's way to the root, which may lead through links. */
    GHashTable *open;  /* Path -> LtrDocument */
    GHashTable *saved; /* Path -> what was last read from disk. */
} LtrDocuments;

/* `folder` is the one that the editor has opened. */
LtrDocuments *documents_new(const char *root, const char *folder);
void documents_free(LtrDocuments *documents);

/* These take the parameters of a message about a text document. They give NULL for one that is not
 * open, or is none of the workspace's files. */
LtrDocument *documents_open(LtrDocuments *documents, const json_object *params);
LtrDocument *documents_find(const LtrDocuments *documents, const json_object *params);

/* Takes the parameters of `didChange`. */
void documents_change(LtrDocument *document, const json_object *params);

/* Both are borrowed until the next call. What cannot be read has an empty text. */
LtrRevision *documents_saved(LtrDocuments *documents, const char *path);
LtrRevision *documents_shown(LtrDocuments *documents, const char *path);

/* For a file that is known to have been written, even if its size and time are as before. */
void documents_forget_saved(const LtrDocuments *documents, const char *path);

bool documents_is_unsaved(LtrDocuments *documents, const LtrDocument *document);
char *documents_uri(const LtrDocuments *documents, const char *path);

/* To and from the protocol's positions, whose lines count from 0. */
LtrPosition position_from_json(const json_object *position);
json_object *position_to_json(LtrPosition position);
json_object *range_to_json(LtrPosition start, LtrPosition end);
