#include "common/coverage/parses.h"

#include "common/store/parsed.h"
#include "common/syntax/output_items.h"

enum { VERSIONS_KEPT = 4 };

typedef struct {
    char *path;
    LtrDigest content;
    LtrDigest module;
    GBytes *text;      /* Until it is in the store. */
    LtrSource *source; /* Until it is made. */
    GArray *items;
    GArray *output;
} Parse;

struct LtrParses {
    GHashTable *by_path; /* To a list of Parse items. */
    GHashTable *missing; /* A set of some of those. */
};

static void parse_free(void *data)
{
    Parse *parse = data;
    g_free(parse->path);
    g_clear_pointer(&parse->text, g_bytes_unref);
    wire_unref(parse->source);
    g_clear_pointer(&parse->items, g_array_unref);
    g_clear_pointer(&parse->output, g_array_unref);
    g_free(parse);
}

LtrParses *parses_new(void)
{
    LtrParses *parses = g_new(LtrParses, 1);
    parses->by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    parses->missing = g_hash_table_new(NULL, NULL);
    return parses;
}

void parses_free(LtrParses *parses)
{
    g_hash_table_unref(parses->missing);
    g_hash_table_unref(parses->by_path);
    g_free(parses);
}

/* Each item as it lies in memory, and then its label. Only the build that wrote them reads them. */
static GBytes *pack(const GArray *items)
{
    if (items == NULL)
        return NULL;
    GByteArray *packed = g_byte_array_new();
    for (guint i = 0; i < items->len; i++) {
        const LtrItem *item = &g_array_index(items, LtrItem, i);
        g_byte_array_append(packed, (const guint8 *)item, sizeof *item);
        if (item->label != NULL)
            g_byte_array_append(packed, (const guint8 *)item->label,
                                (guint)strlen(item->label) + 1);
    }
    return g_byte_array_free_to_bytes(packed);
}

static GArray *unpack(GBytes *packed)
{
    if (packed == NULL)
        return NULL;
    GArray *items = coverage_map_new();
    size_t size = 0;
    const char *data = g_bytes_get_data(packed, &size);
    for (size_t offset = 0; offset + sizeof(LtrItem) <= size;) {
        LtrItem item;
        memcpy(&item, data + offset, sizeof item);
        offset += sizeof item;
        if (item.label != NULL) {
            item.label = g_strndup(data + offset, strnlen(data + offset, size - offset));
            offset += strlen(item.label) + 1;
        }
        g_array_append_val(items, item);
    }
    return items;
}

static void keep(LtrLedger *ledger, Parse *parse)
{
    g_autoptr(GBytes) text = g_steal_pointer(&parse->text);
    if (parse->items == NULL)
        return;
    LtrParsedItems *version = ltr_parsed_items_new();
    version->module = parse->module;
    version->source = pack(parse->items);
    version->output = pack(parse->output);
    g_autoptr(LtrParsed) parsed = parsed_get(ledger, parse->path, text);
    g_ptr_array_insert(parsed->items, 0, version);
    g_ptr_array_set_size(parsed->items, (gint)MIN(parsed->items->len, VERSIONS_KEPT));
    parsed_keep(ledger, parse->path, parsed);
}

static bool recall(LtrLedger *ledger, Parse *parse, GBytes *text)
{
    g_autoptr(LtrParsed) parsed = parsed_get(ledger, parse->path, text);
    EACH (const LtrParsedItems, version, parsed->items) {
        if (digest_equal(version->module, parse->module)) {
            parse->items = unpack(version->source);
            parse->output = unpack(version->output);
            return true;
        }
    }
    return false;
}

GArray *parses_items(LtrParses *parses, LtrLedger *ledger, const char *path, GBytes *text,
                     LtrDigest module)
{
    GPtrArray *known = g_hash_table_lookup(parses->by_path, path);
    if (known == NULL) {
        known = g_ptr_array_new_with_free_func(parse_free);
        g_hash_table_insert(parses->by_path, g_strdup(path), known);
    }
    LtrDigest content = digest_bytes(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    for (guint i = known->len; i-- > 0;) {
        Parse *parse = known->pdata[i];
        if (!digest_equal(parse->content, content)) {
            g_hash_table_remove(parses->missing, parse);
            g_ptr_array_remove_index(known, i);
        } else if (digest_equal(parse->module, module)) {
            if (parse->text != NULL && !g_hash_table_contains(parses->missing, parse))
                keep(ledger, parse);
            return parse->items;
        }
    }
    if (!digest_is_none(module) && !store_has(ledger->store, LTR_TABLE_SOURCES, module))
        return NULL;
    Parse *parse = g_new(Parse, 1);
    *parse = (Parse){.path = g_strdup(path), .content = content, .module = module};
    g_ptr_array_add(known, parse);
    if (recall(ledger, parse, text))
        return parse->items;
    parse->source = store_get(ledger->store, LTR_TABLE_SOURCES, module);
    if (parse->source != NULL || digest_is_none(module)) {
        parse->text = g_bytes_ref(text);
        g_hash_table_add(parses->missing, parse);
    }
    return NULL;
}

GArray *parses_output(const LtrParses *parses, const char *path, LtrDigest module)
{
    EACH (const Parse, parse, (const GPtrArray *)g_hash_table_lookup(parses->by_path, path))
        if (digest_equal(parse->module, module))
            return parse->output;
    return NULL;
}

bool parses_are_missing(const LtrParses *parses)
{
    return g_hash_table_size(parses->missing) > 0;
}

static void make(void *data, void *unused)
{
    Parse *parse = data;
    size_t size = 0;
    const char *text = parsed_text(parse->text, &size);
    parse->items = parse->source != NULL
                       ? coverage_map_of_source(parse->source, parse->path, text, size, NULL)
                       : coverage_map_of_file(parse->path, text, size);
    if (parse->source != NULL && parse->source->output != NULL)
        parse->output = output_items_read(parse->source->output);
    g_clear_pointer(&parse->source, wire_unref);
}

void parses_make_missing(LtrParses *parses)
{
    GThreadPool *pool = g_thread_pool_new(make, NULL, (gint)g_get_num_processors(), TRUE, NULL);
    EACH_VALUE (Parse, parse, parses->missing)
        g_thread_pool_push(pool, parse, NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    g_hash_table_remove_all(parses->missing);
}
