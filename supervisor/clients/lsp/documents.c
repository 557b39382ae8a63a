#include "supervisor/clients/lsp/documents.h"

#include "common/config/text_file.h"
#include "common/paths.h"

#include <sys/stat.h>

enum { TEXT_LIMIT = 16 << 20 };

typedef struct {
    LtrDigest stamp;
    LtrRevision *revision;
} Saved;

static void document_free(void *data)
{
    LtrDocument *document = data;
    revision_unref(document->revision);
    g_free(document->uri);
    g_free(document->path);
    g_free(document);
}

static void saved_free(void *data)
{
    revision_unref(((Saved *)data)->revision);
    g_free(data);
}

static char *way_to_root(const char *root, const char *folder)
{
    g_autofree char *real_folder = path_real(folder);
    g_autofree char *steps = path_relative(real_folder, root);
    g_autofree char *way = path_absolute(folder, steps);
    g_autofree char *end = path_real(way);
    return g_strdup(g_str_equal(end, root) ? way : root);
}

LtrDocuments *documents_new(const char *root, const char *folder)
{
    LtrDocuments documents = {
        .root = root,
        .shown_root = way_to_root(root, folder),
        .open = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, document_free),
        .saved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, saved_free),
    };
    return g_memdup2(&documents, sizeof documents);
}

void documents_free(LtrDocuments *documents)
{
    g_hash_table_unref(documents->saved);
    g_hash_table_unref(documents->open);
    g_free(documents->shown_root);
    g_free(documents);
}

static const json_object *document_in(const json_object *params)
{
    return json_member(params, "textDocument", json_type_object);
}

/* NULL if it has none. */
static const char *text_of(const json_object *holder, size_t *size)
{
    json_object *text = json_member(holder, "text", json_type_string);
    *size = (size_t)json_object_get_string_len(text);
    return json_object_get_string(text);
}

static char *path_of(const LtrDocuments *documents, const char *uri)
{
    g_autofree char *absolute = uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    g_autofree char *real = absolute != NULL ? path_real(absolute) : NULL;
    g_autofree char *path = real != NULL ? path_relative(documents->root, real) : NULL;
    return path != NULL && !path_is_outside(path) ? g_steal_pointer(&path) : NULL;
}

LtrDocument *documents_open(LtrDocuments *documents, const json_object *params)
{
    const char *uri = json_member_string(document_in(params), "uri");
    size_t size = 0;
    const char *text = text_of(document_in(params), &size);
    char *path = text != NULL ? path_of(documents, uri) : NULL;
    if (path == NULL)
        return NULL;
    LtrDocument *document = g_new(LtrDocument, 1);
    *document = (LtrDocument){path, g_strdup(uri), revision_new(text, size), .edited = true};
    g_hash_table_replace(documents->open, path, document);
    document->edited = documents_is_unsaved(documents, document);
    return document;
}

LtrDocument *documents_find(const LtrDocuments *documents, const json_object *params)
{
    const char *uri = json_member_string(document_in(params), "uri");
    EACH_VALUE (LtrDocument, document, documents->open)
        if (g_strcmp0(document->uri, uri) == 0)
            return document;
    return NULL;
}

static LtrRevision *apply(LtrRevision *revision, const json_object *change)
{
    size_t size = 0;
    const char *text = text_of(change, &size);
    const json_object *range = json_member(change, "range", json_type_object);
    if (text == NULL)
        return revision_ref(revision);
    if (range == NULL)
        return revision_new(text, size);
    return revision_edit(revision, position_from_json(json_object_object_get(range, "start")),
                         position_from_json(json_object_object_get(range, "end")), text, size);
}

void documents_change(LtrDocument *document, const json_object *params)
{
    const json_object *changes = json_member(params, "contentChanges", json_type_array);
    for (size_t i = 0; changes != NULL && i < json_object_array_length(changes); i++) {
        g_autoptr(LtrRevision) before = document->revision;
        document->revision = apply(before, json_object_array_get_idx(changes, i));
    }
    document->edited = true;
}

/* None for what is not to be read: a stack may name any path. */
static LtrDigest stamp_of(const char *absolute)
{
    struct stat status;
    if (stat(absolute, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > TEXT_LIMIT)
        return (LtrDigest){0};
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    return digest_bytes(facts, sizeof facts);
}

LtrRevision *documents_saved(LtrDocuments *documents, const char *path)
{
    g_autofree char *absolute = path_absolute(documents->root, path);
    LtrDigest stamp = stamp_of(absolute);
    const Saved *known = g_hash_table_lookup(documents->saved, path);
    if (known != NULL && digest_equal(known->stamp, stamp))
        return known->revision;
    g_autoptr(GString) text = digest_is_none(stamp) ? NULL : text_file_read_exactly(absolute, NULL);
    Saved saved = {stamp, text != NULL ? revision_new(text->str, text->len) : revision_new("", 0)};
    if (text != NULL)
        saved.revision->content = digest_file(absolute);
    g_hash_table_insert(documents->saved, g_strdup(path), g_memdup2(&saved, sizeof saved));
    return saved.revision;
}

LtrRevision *documents_shown(LtrDocuments *documents, const char *path)
{
    const LtrDocument *document = g_hash_table_lookup(documents->open, path);
    return document != NULL ? document->revision : documents_saved(documents, path);
}

void documents_forget_saved(const LtrDocuments *documents, const char *path)
{
    g_hash_table_remove(documents->saved, path);
}

bool documents_is_unsaved(LtrDocuments *documents, const LtrDocument *document)
{
    return document->edited && !digest_equal(document->revision->digest,
                                             documents_saved(documents, document->path)->digest);
}

char *documents_uri(const LtrDocuments *documents, const char *path)
{
    const LtrDocument *document = g_hash_table_lookup(documents->open, path);
    if (document != NULL)
        return g_strdup(document->uri);
    g_autofree char *absolute =
        path_absolute(path_is_outside(path) ? documents->root : documents->shown_root, path);
    return g_filename_to_uri(absolute, NULL, NULL);
}

static int32_t count_in(const json_object *position, const char *key)
{
    int32_t count = json_object_get_int(json_member(position, key, json_type_int));
    return CLAMP(count, 0, G_MAXINT32 - 1);
}

LtrPosition position_from_json(const json_object *position)
{
    return (LtrPosition){count_in(position, "line") + 1, count_in(position, "character")};
}

json_object *position_to_json(LtrPosition position)
{
    return RPC_OBJECT({"line", json_object_new_int(position.line - 1)},
                      {"character", json_object_new_int(position.column)});
}

json_object *range_to_json(LtrPosition start, LtrPosition end)
{
    return RPC_OBJECT({"start", position_to_json(start)}, {"end", position_to_json(end)});
}
