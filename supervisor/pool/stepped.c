#include "supervisor/pool/stepped.h"

#include "common/config/text_file.h"
#include "common/paths.h"

#include <string.h>

enum { BUDGET_BYTES = 32 << 20 };

struct LtrSteppedCache {
    const LtrContext *context;
    GHashTable *entries;
    size_t bytes;
};

typedef struct {
    LtrSteppedCache *cache;
    LtrDigest key;
    LtrStepOrder order; /* Until it is ready, this owns the module and the code. */
    LtrStepped stepped;
    bool ready;
} Entry;

static void entry_free(void *data)
{
    Entry *entry = data;
    wire_unref(entry->stepped.reply);
    wire_unref(entry->stepped.source);
    g_free(entry);
}

LtrSteppedCache *stepped_new(const LtrContext *context)
{
    LtrSteppedCache *cache = g_new(LtrSteppedCache, 1);
    *cache = (LtrSteppedCache){context, digest_table_new_full(NULL, entry_free), 0};
    return cache;
}

void stepped_free(LtrSteppedCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

static void instrument(void *data)
{
    Entry *entry = data;
    entry->stepped.placed = steps_instrument(&entry->order, entry->stepped.reply);
}

static void finish(void *data)
{
    Entry *entry = data;
    const LtrModule *module = entry->stepped.reply->module;
    if (module != NULL)
        entry->cache->bytes += strlen(module->code) + strlen(module->map) +
                               strlen(entry->order.original) +
                               g_bytes_get_size(entry->stepped.reply->plan);
    wire_unref((void *)entry->order.probed);
    g_free((char *)entry->order.code);
    entry->ready = true;
    context_wake(entry->cache->context);
}

const LtrStepped *stepped_get(LtrSteppedCache *cache, LtrStepOrder order)
{
    g_autofree char *absolute = path_absolute(cache->context->root, order.path);
    g_autofree char *text = text_file_read(absolute, NULL);
    LtrDigest key = digest_chain(order.digest, digest_string(text != NULL ? text : ""));
    if (order.code != NULL)
        key = digest_chain(digest_chain(key, digest_string(order.code)),
                           (LtrDigest){.low = (uint64_t)order.line});
    Entry *entry = g_hash_table_lookup(cache->entries, &key);
    if (entry != NULL)
        return entry->ready ? &entry->stepped : NULL;

    LtrRecordedSource *source = ltr_recorded_source_new();
    order.path = source->path = g_strdup(order.path);
    order.original = source->text = g_utf8_make_valid(text != NULL ? text : "", -1);
    order.probed = wire_ref(order.probed);
    order.code = g_strdup(order.code);
    entry = g_new(Entry, 1);
    *entry = (Entry){cache, key, order, {ltr_reply_new(), source, false}, false};
    g_hash_table_insert(cache->entries, &entry->key, entry);
    threads_run(cache->context->threads, instrument, finish, entry);
    return NULL;
}

static gboolean is_ready(void *key, void *entry, void *data)
{
    return ((const Entry *)entry)->ready;
}

void stepped_trim(LtrSteppedCache *cache)
{
    if (cache->bytes <= BUDGET_BYTES)
        return;
    g_hash_table_foreach_remove(cache->entries, is_ready, NULL);
    cache->bytes = 0;
}
