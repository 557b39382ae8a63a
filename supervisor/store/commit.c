#include "supervisor/store/commit.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/store/disk.h"

#include <errno.h>
#include <glib/gstdio.h>

enum { LEAST_MAP_BYTES = 256 << 20, BYTES_PER_COPY = 16 << 20 };

static char *file_of(const LtrStore *store, const char *name)
{
    return g_build_filename(store->folder, name, NULL);
}

static LtrDigest stamp_now(const LtrStore *store)
{
    g_autofree char *data = file_of(store, "data.mdb");
    return disk_stamp(data);
}

bool commit_is_possible(const LtrStore *store)
{
    return !store->damaged && !digest_is_none(store->stamp) &&
           digest_equal(store->stamp, stamp_now(store));
}

static bool refuse(int code, GError **error)
{
    return error_set(error, LTR_ERROR_FAILED, "cannot write the store: %s", mdb_strerror(code));
}

static bool attach_for_writing(LtrStore *store, const char *root, GError **error)
{
    bool attached = store_attach(store, root, MDB_NOMETASYNC, error);
    store->stamp = attached ? stamp_now(store) : (LtrDigest){0};
    if (!attached)
        (void)store_attach(store, root, MDB_RDONLY, NULL);
    return attached;
}

typedef struct {
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi dbi;
    size_t uncommitted_bytes;
} Draft;

static int begin_part(Draft *draft)
{
    draft->uncommitted_bytes = 0;
    int code = mdb_txn_begin(draft->env, NULL, 0, &draft->txn);
    return code != 0 ? code : mdb_dbi_open(draft->txn, NULL, 0, &draft->dbi);
}

/* In parts, since a transaction holds all its pages in memory. */
static int copy_value(void *data, MDB_val *key, MDB_val *value)
{
    Draft *draft = data;
    int code = mdb_put(draft->txn, draft->dbi, key, value, MDB_APPEND);
    draft->uncommitted_bytes += value->mv_size;
    if (code == 0 && draft->uncommitted_bytes > BYTES_PER_COPY &&
        (code = mdb_txn_commit(g_steal_pointer(&draft->txn))) == 0)
        code = begin_part(draft);
    return code;
}

static int write_draft(LtrStore *store, const char *path)
{
    Draft draft = {0};
    int code = mdb_env_create(&draft.env);
    if (code == 0)
        code =
            mdb_env_set_mapsize(draft.env, 2 * (size_t)store_size_bytes(store) + LEAST_MAP_BYTES);
    if (code == 0)
        code = mdb_env_open(draft.env, path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600);
    if (code == 0 && (code = begin_part(&draft)) == 0 &&
        (code = store_walk(store, copy_value, &draft)) == 0 &&
        (code = mdb_txn_commit(g_steal_pointer(&draft.txn))) == 0)
        code = mdb_env_sync(draft.env, 1);
    g_clear_pointer(&draft.txn, mdb_txn_abort);
    g_clear_pointer(&draft.env, mdb_env_close);
    return code;
}

bool commit_renew(LtrStore *store, const char *root, GError **error)
{
    g_autofree char *draft = path_state(root, LTR_STORE_DRAFT);
    g_autofree char *data = file_of(store, "data.mdb");
    g_autofree char *aside = file_of(store, "damaged.mdb");
    g_autofree char *lock = file_of(store, "lock.mdb");
    (void)g_mkdir(store->folder, 0700);
    g_unlink(draft);
    int code = write_draft(store, draft);
    if (code == 0 && store->damaged)
        (void)g_rename(data, aside);
    if (code == 0 && g_rename(draft, data) != 0)
        code = errno;
    if (code != 0) {
        g_unlink(draft);
        return refuse(code, error);
    }
    g_unlink(lock);
    return attach_for_writing(store, root, error);
}

void commit_seal(const LtrStore *store)
{
    g_autofree char *seal = file_of(store, "seal");
    if (commit_is_possible(store))
        (void)g_file_set_contents_full(seal, (const char *)&store->stamp, sizeof store->stamp,
                                       G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* Removes the seal, so that a crash leaves none. True if it held. */
static bool break_seal(const char *root)
{
    g_autofree char *seal = path_state(root, "store/seal");
    g_autofree char *data = path_state(root, "store/data.mdb");
    g_autofree char *sealed = NULL;
    gsize size = 0;
    LtrDigest stamp = disk_stamp(data);
    return g_file_get_contents(seal, &sealed, &size, NULL) && g_unlink(seal) == 0 &&
           size == sizeof stamp && memcmp(sealed, &stamp, size) == 0;
}

bool commit_attach(LtrStore *store, const char *root, GError **error)
{
    if (break_seal(root) && attach_for_writing(store, root, NULL))
        return true;
    (void)store_attach(store, root, MDB_RDONLY, NULL);
    return commit_renew(store, root, error);
}

static int write_one(MDB_txn *txn, MDB_dbi dbi, LtrTable table, const LtrPending *pending,
                     GByteArray *value)
{
    LtrStoreKey key = store_key(table, pending->key);
    MDB_val key_value = {sizeof key, &key};
    if (pending->record == NULL) {
        int code = mdb_del(txn, dbi, &key_value, NULL);
        return code == MDB_NOTFOUND ? 0 : code;
    }
    g_byte_array_set_size(value, sizeof(LtrStoreHeader));
    wire_pack(pending->record, value);
    LtrStoreHeader header = store_header(LTR_STORE_FORMAT, &key_value, value->data + sizeof header,
                                         value->len - sizeof header);
    memcpy(value->data, &header, sizeof header);
    return mdb_put(txn, dbi, &key_value, &(MDB_val){value->len, value->data}, 0);
}

static int write_all(LtrStore *store)
{
    MDB_txn *txn = NULL;
    int code = mdb_txn_begin(store->env, NULL, 0, &txn);
    if (code != 0)
        return code;
    g_autoptr(GByteArray) value = g_byte_array_new();
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        EACH_VALUE (const LtrPending, pending, store->pending[table])
            if (code == 0)
                code = write_one(txn, store->dbi, (LtrTable)table, pending, value);
    if (code == 0)
        return mdb_txn_commit(txn);
    mdb_txn_abort(txn);
    return code;
}

static int grow_map(MDB_env *env)
{
    MDB_envinfo info;
    mdb_env_info(env, &info);
    return mdb_env_set_mapsize(env, MAX(info.me_mapsize * 2, LEAST_MAP_BYTES));
}

bool commit_pending(LtrStore *store, GError **error)
{
    guint count = 0;
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        count += g_hash_table_size(store->pending[table]);
    if (count == 0 || store->folder == NULL)
        return true;
    if (!commit_is_possible(store))
        return error_set(error, LTR_ERROR_FAILED, "cannot write %s", store->folder);

    store_end_snapshot(store);
    mdb_reader_check(store->env, NULL); /* A killed reader would pin its pages for ever. */
    int code = write_all(store);
    while (code == MDB_MAP_FULL && (code = grow_map(store->env)) == 0)
        code = write_all(store);
    store->stamp = stamp_now(store);
    store->damaged |= code == MDB_CORRUPTED || code == MDB_PAGE_NOTFOUND;
    if (code == MDB_PANIC) /* An earlier write failed halfway, and only a renewal helps. */
        store->stamp = (LtrDigest){0};
    if (code != 0)
        return refuse(code, error);
    for (int table = 0; table < LTR_TABLE_COUNT; table++)
        g_hash_table_remove_all(store->pending[table]);
    return true;
}
