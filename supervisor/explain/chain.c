#include "supervisor/explain/chain.h"

#include "common/paths.h"
#include "common/store/parsed.h"
#include "common/store/tree.h"
#include "common/store/uses.h"
#include "common/syntax/imports.h"

struct LtrChains {
    LtrLedger *ledger;
    const char *root;
    GHashTable *imports; /* Path -> LtrParsedImports */
};

LtrChains *chains_new(LtrLedger *ledger, const char *root)
{
    LtrChains *chains = g_new(LtrChains, 1);
    *chains = (LtrChains){ledger, root,
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, wire_unref)};
    return chains;
}

void chains_free(LtrChains *chains)
{
    g_hash_table_unref(chains->imports);
    g_free(chains);
}

static LtrParsedImports *read_imports(const LtrChains *chains, const char *path)
{
    g_autofree char *absolute = path_absolute(chains->root, path);
    g_autoptr(GBytes) text = parsed_read(absolute);
    g_autoptr(LtrParsed) parsed = parsed_get(chains->ledger, path, text);
    if (parsed->imports == NULL) {
        size_t size = 0;
        const char *data = parsed_text(text, &size);
        g_autoptr(GPtrArray) specifiers = imports_parse(path, data, size);
        parsed->imports = wire_copy(LTR_PARSED_IMPORTS(.specifiers = specifiers));
        parsed_keep(chains->ledger, path, parsed);
    }
    return wire_ref(parsed->imports);
}

static const GPtrArray *imports_of(LtrChains *chains, const char *path)
{
    LtrParsedImports *imports = g_hash_table_lookup(chains->imports, path);
    if (imports == NULL) {
        imports = read_imports(chains, path);
        g_hash_table_insert(chains->imports, g_strdup(path), imports);
    }
    return imports->specifiers;
}

/* Under each tail of its stem, for aliases; under the whole stem with "/" in front, for relative
 * imports. An index also goes under its folder's. */
static void index_stem(GHashTable *modules, const char *stem, const char *path)
{
    g_hash_table_insert(modules, g_strconcat("/", stem, NULL), (char *)path);
    g_hash_table_insert(modules, g_strdup(stem), (char *)path);
    for (const char *slash = strchr(stem, '/'); slash != NULL; slash = strchr(slash + 1, '/'))
        g_hash_table_insert(modules, g_strdup(slash + 1), (char *)path);
}

static GHashTable *loaded_modules(const LtrChains *chains, const LtrResult *result)
{
    GHashTable *modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LtrUse use;
    for (size_t offset = 0; uses_next(result->uses, &offset, &use);) {
        const LtrQuery *query = ledger_find_query(chains->ledger, use.question);
        const char *path = query != NULL ? query->history->path : NULL;
        if (path == NULL)
            continue;
        g_autofree char *stem = g_strndup(path, entry_stem_length(path));
        g_autofree char *folder = g_path_get_dirname(path);
        index_stem(modules, stem, path);
        if (g_str_equal(path_name(stem), "index"))
            index_stem(modules, folder, path);
    }
    return modules;
}

static const char *look_up(GHashTable *modules, const char *name)
{
    const char *path = g_hash_table_lookup(modules, name);
    g_autofree char *stem = g_strndup(name, entry_stem_length(name));
    return path != NULL ? path : g_hash_table_lookup(modules, stem);
}

static const char *resolve(const LtrChains *chains, GHashTable *modules, const char *importer,
                           const char *specifier)
{
    if (specifier[0] == '.') {
        g_autofree char *beside = g_build_filename(importer, "..", specifier, NULL);
        g_autofree char *path = path_relative(chains->root, beside);
        g_autofree char *name = g_strconcat("/", path, NULL);
        return look_up(modules, name);
    }
    const char *path = look_up(modules, specifier);
    const char *after_alias = strchr(specifier, '/');
    return path != NULL || after_alias == NULL ? path : look_up(modules, after_alias + 1);
}

static GPtrArray *way_to(GHashTable *importers, const char *start, const char *path)
{
    GPtrArray *way = g_ptr_array_new();
    for (char *step = g_hash_table_lookup(importers, path); !g_str_equal(step, start);
         step = g_hash_table_lookup(importers, step))
        g_ptr_array_insert(way, 0, step);
    return way;
}

GPtrArray *chains_find(LtrChains *chains, const LtrResult *result, const char *path)
{
    char *start = (char *)result->file->path;
    g_autoptr(GHashTable) modules = loaded_modules(chains, result);
    g_autoptr(GHashTable) importers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_hash_table_insert(importers, start, start);
    g_ptr_array_add(reached, start);
    EACH (char, importer, reached) {
        if (g_hash_table_contains(importers, path))
            break;
        EACH (const char, specifier, imports_of(chains, importer)) {
            char *imported = (char *)resolve(chains, modules, importer, specifier);
            if (imported == NULL || g_hash_table_contains(importers, imported))
                continue;
            g_hash_table_insert(importers, imported, importer);
            g_ptr_array_add(reached, imported);
        }
    }
    return g_hash_table_contains(importers, path) ? way_to(importers, start, path) : NULL;
}

bool chains_within(LtrChains *chains, const LtrResult *result, const char *path, LtrDepth depth)
{
    if (depth == LTR_DEPTH_TRANSITIVE || result == NULL || path == NULL)
        return true;
    g_autoptr(GPtrArray) between = chains_find(chains, result, path);
    return between == NULL || between->len <= (depth == LTR_DEPTH_DIRECT ? 1 : 0);
}
