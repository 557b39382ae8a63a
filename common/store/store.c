#include "common/store/store.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/store/guard.h"

#include <errno.h>
#include <sys/stat.h>

static const LtrType *const TABLE_TYPES[LTR_TABLE_COUNT] = {
    [LTR_TABLE_WORKSPACE] = &ltr_workspace_type,
    [LTR_TABLE_FILES] = &ltr_known_file_type,
    [LTR_TABLE_TRACES] = &ltr_trace_type,
    [LTR_TABLE_ANSWERS] = &ltr_answer_history_type,
    [LTR_TABLE_SHAPES] = &ltr_shape_type,
    [LTR_TABLE_SOURCES] = &ltr_source_type,
    [LTR_TABLE_HISTORIES] = &ltr_result_history_type,
    [LTR_TABLE_RESULTS] = &ltr_result_type,
    [LTR_TABLE_HITS] = &ltr_result_hits_type,
    [LTR_TABLE_PARSED] = &ltr_parsed_type,
};

static void pending_free(void *data)
{
    LtrPending *pending = data;
    wire_unref(pending->record);
    g_free(pending);
}

LtrStore *store_new(void)
{
    LtrStore *store = g_new0(LtrStore, 1);
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        store->pending[table] = digest_table_new(pending_free);
    return store;
}

void store_end_snapshot(LtrStore *store)
{
    if (store->snapshot == NULL)
        return;
    mdb_txn_reset(store->snapshot);
    store->spare = g_steal_pointer(&store->snapshot);
}

static int map_anew(void *env)
{
    MDB_envinfo info;
    mdb_env_info(env, &info);
    return mdb_env_set_mapsize(env, info.me_mapsize);
}

void store_release_pages(LtrStore *store)
{
    store_end_snapshot(store);
    if (store->env != NULL)
        guard_call(map_anew, store->env);
}

static int close_env(void *data)
{
    LtrStore *store = data;
    store_end_snapshot(store);
    g_clear_pointer(&store->spare, mdb_txn_abort);
    g_clear_pointer(&store->env, mdb_env_close);
    return 0;
}

void store_detach(LtrStore *store)
{
    guard_call(close_env, store);
    store->env = NULL;
}

void store_free(LtrStore *store)
{
    store_detach(store);
    g_free(store->folder);
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        g_hash_table_unref(store->pending[table]);
    g_free(store);
}

static int begin_snapshot(LtrStore *store)
{
    if (store->snapshot != NULL)
        return 0;
    if (store->spare != NULL && mdb_txn_renew(store->spare) == 0) {
        store->snapshot = g_steal_pointer(&store->spare);
        return 0;
    }
    g_clear_pointer(&store->spare, mdb_txn_abort);
    int code = mdb_txn_begin(store->env, NULL, MDB_RDONLY, &store->snapshot);
    if ((code == MDB_MAP_RESIZED && mdb_env_set_mapsize(store->env, 0) == 0) ||
        (code == MDB_READERS_FULL && mdb_reader_check(store->env, NULL) == 0))
        code = mdb_txn_begin(store->env, NULL, MDB_RDONLY, &store->snapshot);
    return code != 0 ? code : mdb_dbi_open(store->snapshot, NULL, 0, &store->dbi);
}

typedef struct {
    LtrStore *store;
    unsigned flags;
} Opening;

static int open_env(void *data)
{
    const Opening *opening = data;
    LtrStore *store = opening->store;
    int code = mdb_env_create(&store->env);
    if (code == 0)
        code = mdb_env_set_assert(store->env, guard_on_assertion);
    if (code == 0)
        code = mdb_env_open(store->env, store->folder, opening->flags | MDB_NOTLS, 0600);
    return code != 0 ? code : begin_snapshot(store);
}

static int try_to_open(LtrStore *store, unsigned flags)
{
    store_detach(store);
    int code = guard_call(open_env, &(Opening){store, flags});
    if (code != 0)
        store_detach(store);
    return code;
}

bool store_attach(LtrStore *store, const char *root, unsigned flags, GError **error)
{
    guard_arm();
    g_free(store->folder);
    store->folder = path_state(root, "store");
    bool reads = (flags & MDB_RDONLY) != 0;
    int code = try_to_open(store, flags);
    /* The lock file takes writes, which a full or read-only disk refuses. */
    if (code != 0 && reads)
        code = try_to_open(store, flags | MDB_NOLOCK);
    if (code == 0 || (code == ENOENT && reads))
        return true;
    store->damaged |= reads && code != EACCES;
    return error_set(error, LTR_ERROR_FAILED, "cannot open %s: %s", store->folder,
                     mdb_strerror(code));
}

LtrStoreKey store_key(LtrTable table, LtrDigest digest)
{
    LtrStoreKey key = {.table = (uint8_t)table};
    uint64_t halves[] = {GUINT64_TO_BE(digest.high), GUINT64_TO_BE(digest.low)};
    memcpy(key.digest, halves, sizeof halves);
    return key;
}

LtrStoreHeader store_header(uint8_t format, const MDB_val *key, const void *packed, size_t size)
{
    enum { FORMAT_WITHOUT_KEY = 1 };
    LtrStoreHeader header = {.format = format};
    LtrDigest digest = digest_bytes(packed, size);
    if (format != FORMAT_WITHOUT_KEY)
        digest = digest_chain(digest, digest_bytes(key->mv_data, key->mv_size));
    uint64_t checksum = GUINT64_TO_BE(digest.low);
    memcpy(header.checksum, &checksum, sizeof checksum);
    return header;
}

static bool is_whole(const MDB_val *key, const MDB_val *value)
{
    const LtrStoreHeader *header = value->mv_data;
    if (key->mv_size != sizeof(LtrStoreKey) || value->mv_size < sizeof *header ||
        header->format > LTR_STORE_FORMAT)
        return false;
    LtrStoreHeader expected =
        store_header(header->format, key, header + 1, value->mv_size - sizeof *header);
    return memcmp(&expected, header, sizeof expected) == 0;
}

typedef struct {
    LtrStore *store;
    LtrStoreKey key;
    bool decodes;
    void *record;
} Lookup;

static int look_up(void *data)
{
    Lookup *lookup = data;
    LtrStore *store = lookup->store;
    MDB_val key = {sizeof lookup->key, &lookup->key};
    MDB_val value;
    int code = begin_snapshot(store);
    if (code == 0)
        code = mdb_get(store->snapshot, store->dbi, &key, &value);
    if (code != 0 || !lookup->decodes)
        return code;
    if (is_whole(&key, &value))
        lookup->record =
            wire_unpack(TABLE_TYPES[lookup->key.table], (const LtrStoreHeader *)value.mv_data + 1,
                        value.mv_size - sizeof(LtrStoreHeader), NULL);
    return lookup->record != NULL ? 0 : MDB_CORRUPTED;
}

/* MDB_NOTFOUND without a file. */
static int read_guarded(LtrStore *store, int (*read)(void *data), void *data)
{
    int code = store->env != NULL ? guard_call(read, data) : MDB_NOTFOUND;
    store->damaged |= code < 0 && code != MDB_NOTFOUND; /* The system's codes are positive. */
    return code;
}

void *store_get(LtrStore *store, LtrTable table, LtrDigest key)
{
    const LtrPending *pending = g_hash_table_lookup(store->pending[table], &key);
    if (pending != NULL)
        return wire_ref(pending->record);
    Lookup lookup = {store, store_key(table, key), .decodes = true};
    if (read_guarded(store, look_up, &lookup) == MDB_CORRUPTED)
        store_put(store, table, key, NULL); /* So that it is made anew. */
    return lookup.record;
}

bool store_has(LtrStore *store, LtrTable table, LtrDigest key)
{
    const LtrPending *pending = g_hash_table_lookup(store->pending[table], &key);
    if (pending != NULL)
        return pending->record != NULL;
    return read_guarded(store, look_up, &(Lookup){.store = store, .key = store_key(table, key)}) ==
           0;
}

void store_put(LtrStore *store, LtrTable table, LtrDigest key, const void *record)
{
    LtrPending *pending = g_new(LtrPending, 1);
    *pending = (LtrPending){key, wire_ref(record)};
    g_hash_table_replace(store->pending[table], &pending->key, pending);
}

int64_t store_size_bytes(const LtrStore *store)
{
    mdb_filehandle_t fd = -1;
    struct stat status;
    bool known =
        store->env != NULL && mdb_env_get_fd(store->env, &fd) == 0 && fstat(fd, &status) == 0;
    return known ? status.st_size : 0;
}

typedef struct {
    LtrStore *store;
    LtrStoreKey first;
    LtrStoreVisit visit; /* MDB_NOTFOUND ends the walk. */
    void *data;
    MDB_cursor *cursor;
} Walk;

static int take_steps(void *data)
{
    Walk *walk = data;
    LtrStoreKey last = walk->first;
    MDB_val key = {sizeof last, &last};
    MDB_val value;
    int code = begin_snapshot(walk->store);
    if (code == 0)
        code = mdb_cursor_open(walk->store->snapshot, walk->store->dbi, &walk->cursor);
    for (MDB_cursor_op step = MDB_SET_RANGE;
         code == 0 && (code = mdb_cursor_get(walk->cursor, &key, &value, step)) == 0;
         step = MDB_NEXT) {
        /* A damaged tree may lead in a circle. */
        if (key.mv_size != sizeof last ||
            (step == MDB_NEXT && memcmp(key.mv_data, &last, sizeof last) <= 0))
            return MDB_CORRUPTED;
        memcpy(&last, key.mv_data, sizeof last);
        code = walk->visit(walk->data, &key, &value);
    }
    return code;
}

static int walk_from(LtrStore *store, LtrTable table, LtrStoreVisit visit, void *data)
{
    Walk walk = {store, store_key(table, (LtrDigest){0}), visit, data, NULL};
    int code = read_guarded(store, take_steps, &walk);
    g_clear_pointer(&walk.cursor, mdb_cursor_close);
    return code;
}

typedef struct {
    LtrTable table;
    GArray *digests;
} Keys;

static int add_key(void *data, MDB_val *key, MDB_val *value)
{
    const Keys *keys = data;
    const LtrStoreKey *found = key->mv_data;
    if (found->table != keys->table)
        return MDB_NOTFOUND;
    uint64_t halves[2];
    memcpy(halves, found->digest, sizeof halves);
    LtrDigest digest = {GUINT64_FROM_BE(halves[0]), GUINT64_FROM_BE(halves[1])};
    g_array_append_val(keys->digests, digest);
    return 0;
}

GArray *store_keys(LtrStore *store, LtrTable table)
{
    Keys keys = {table, g_array_new(FALSE, FALSE, sizeof(LtrDigest))};
    walk_from(store, table, add_key, &keys);
    return keys.digests;
}

typedef struct {
    LtrStoreVisit visit;
    void *data;
    size_t count;
} Checking;

static int visit_if_whole(void *data, MDB_val *key, MDB_val *value)
{
    Checking *checking = data;
    checking->count++;
    return is_whole(key, value) ? checking->visit(checking->data, key, value) : MDB_CORRUPTED;
}

int store_walk(LtrStore *store, LtrStoreVisit visit, void *data)
{
    Checking checking = {visit, data, 0};
    int code = walk_from(store, LTR_TABLE_WORKSPACE, visit_if_whole, &checking);
    MDB_stat all;
    if (code == MDB_NOTFOUND && store->snapshot != NULL)
        store->damaged |=
            mdb_stat(store->snapshot, store->dbi, &all) != 0 || all.ms_entries != checking.count;
    return MAX(code, 0);
}
