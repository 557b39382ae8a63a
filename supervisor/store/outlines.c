#include "supervisor/store/outlines.h"

#include "common/store/parsed.h"
#include "common/syntax/outline.h"

struct LtrOutlineCache {
    LtrContext *context;
    GHashTable *entries; /* Path -> Entry */
};

typedef struct {
    LtrDigest content;
    LtrOutline *outline; /* NULL while a thread is at it. */
} Entry;

typedef struct {
    LtrOutlineCache *cache;
    char *path;
    GBytes *text;
    Entry entry;
} Errand;

static void entry_free(void *data)
{
    Entry *entry = data;
    wire_unref(entry->outline);
    g_free(entry);
}

LtrOutlineCache *outlines_new(LtrContext *context)
{
    LtrOutlineCache *cache = g_new(LtrOutlineCache, 1);
    cache->context = context;
    cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    return cache;
}

void outlines_free(LtrOutlineCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

static LtrOutline *parse(const char *path, GBytes *text)
{
    size_t size = 0;
    const char *data = parsed_text(text, &size);
    return outline_parse(path, data, size);
}

static GBytes *read_text(const LtrOutlineCache *cache, const char *path)
{
    g_autofree char *absolute = disk_content_path(cache->context->disk, path);
    return parsed_read(absolute);
}

static void keep(const LtrOutlineCache *cache, const char *path, GBytes *text, LtrOutline *outline)
{
    g_autoptr(LtrParsed) parsed = parsed_get(cache->context->ledger, path, text);
    wire_set(&parsed->outline, wire_ref(outline));
    parsed_keep(cache->context->ledger, path, parsed);
}

/* The entry for the file's present content. `*text` is set if the entry is new. */
static Entry *entry_for(LtrOutlineCache *cache, const char *path, GBytes **text)
{
    LtrLedger *ledger = cache->context->ledger;
    LtrDigest content = ledger_digest(ledger, ledger_fact(ledger, LTR_INPUT_KIND_FILE, path));
    Entry *entry = g_hash_table_lookup(cache->entries, path);
    if (entry == NULL || !digest_equal(entry->content, content)) {
        *text = read_text(cache, path);
        g_autoptr(LtrParsed) parsed = parsed_get(ledger, path, *text);
        entry = g_memdup2(&(Entry){content, wire_ref(parsed->outline)}, sizeof *entry);
        g_hash_table_insert(cache->entries, g_strdup(path), entry);
    }
    return entry;
}

static void parse_errand(void *data)
{
    Errand *errand = data;
    errand->entry.outline = parse(errand->path, errand->text);
}

static void finish_errand(void *data)
{
    g_autofree Errand *errand = data;
    g_autofree char *path = errand->path;
    g_autoptr(GBytes) text = errand->text;
    g_autoptr(LtrOutline) outline = errand->entry.outline;
    Entry *entry = g_hash_table_lookup(errand->cache->entries, path);
    if (entry->outline == NULL && digest_equal(entry->content, errand->entry.content)) {
        keep(errand->cache, path, text, outline);
        entry->outline = g_steal_pointer(&outline);
    }
    context_wake(errand->cache->context);
}

bool outlines_prepare(LtrOutlineCache *cache, const char *path)
{
    g_autoptr(GBytes) text = NULL;
    const Entry *entry = entry_for(cache, path, &text);
    if (text != NULL && entry->outline == NULL) {
        Errand errand = {cache, g_strdup(path), g_bytes_ref(text), *entry};
        threads_run(cache->context->threads, parse_errand, finish_errand,
                    g_memdup2(&errand, sizeof errand));
    }
    return entry->outline != NULL;
}

LtrOutline *outlines_get(LtrOutlineCache *cache, const char *path)
{
    g_autoptr(GBytes) text = NULL;
    Entry *entry = entry_for(cache, path, &text);
    if (entry->outline == NULL) {
        text = text != NULL ? text : read_text(cache, path);
        entry->outline = parse(path, text);
        keep(cache, path, text, entry->outline);
    }
    return wire_ref(entry->outline);
}
