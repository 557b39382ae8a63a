#include "supervisor/store/outlines.h"

#include "common/syntax/outline.h"

struct LtrOutlineCache {
    LtrContext *context;
    GHashTable *parsed; /* Path -> Parsed */
};

typedef struct {
    LtrDigest content;
    LtrOutline *outline; /* NULL while a thread is at it. */
} Parsed;

typedef struct {
    LtrOutlineCache *cache;
    char *path;
    char *absolute;
    Parsed parsed;
} Errand;

static void parsed_free(void *data)
{
    Parsed *parsed = data;
    wire_unref(parsed->outline);
    g_free(parsed);
}

LtrOutlineCache *outlines_new(LtrContext *context)
{
    LtrOutlineCache *cache = g_new(LtrOutlineCache, 1);
    cache->context = context;
    cache->parsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parsed_free);
    return cache;
}

void outlines_free(LtrOutlineCache *cache)
{
    g_hash_table_unref(cache->parsed);
    g_free(cache);
}

static LtrOutline *parse(const char *absolute, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_file_get_contents(absolute, &text, &size, NULL);
    return outline_parse(path, text != NULL ? text : "", size);
}

/* The entry for the file's present content. `*added` tells whether it is new. */
static Parsed *entry_for(LtrOutlineCache *cache, const char *path, bool *added)
{
    LtrLedger *ledger = cache->context->ledger;
    LtrDigest content = ledger_digest(ledger, ledger_fact(ledger, LTR_INPUT_KIND_FILE, path));
    Parsed *parsed = g_hash_table_lookup(cache->parsed, path);
    *added = parsed == NULL || !digest_equal(parsed->content, content);
    if (*added) {
        parsed = g_memdup2(&(Parsed){.content = content}, sizeof *parsed);
        g_hash_table_insert(cache->parsed, g_strdup(path), parsed);
    }
    return parsed;
}

static void parse_errand(void *data)
{
    Errand *errand = data;
    errand->parsed.outline = parse(errand->absolute, errand->path);
}

static void finish_errand(void *data)
{
    g_autofree Errand *errand = data;
    g_autofree char *path = errand->path;
    g_free(errand->absolute);
    g_autoptr(LtrOutline) outline = errand->parsed.outline;
    Parsed *parsed = g_hash_table_lookup(errand->cache->parsed, path);
    if (parsed->outline == NULL && digest_equal(parsed->content, errand->parsed.content))
        parsed->outline = g_steal_pointer(&outline);
    context_wake(errand->cache->context);
}

bool outlines_prepare(LtrOutlineCache *cache, const char *path)
{
    bool added = false;
    const Parsed *parsed = entry_for(cache, path, &added);
    if (added) {
        Errand errand = {cache, g_strdup(path), disk_content_path(cache->context->disk, path),
                         *parsed};
        threads_run(cache->context->threads, parse_errand, finish_errand,
                    g_memdup2(&errand, sizeof errand));
    }
    return parsed->outline != NULL;
}

LtrOutline *outlines_get(LtrOutlineCache *cache, const char *path)
{
    bool added = false;
    Parsed *parsed = entry_for(cache, path, &added);
    if (parsed->outline == NULL) {
        g_autofree char *absolute = disk_content_path(cache->context->disk, path);
        parsed->outline = parse(absolute, path);
    }
    return wire_ref(parsed->outline);
}
