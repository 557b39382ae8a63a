/* The store's read side: records by table and digest, from LMDB.
 *
 * What is put stays in memory, and is read from there, until supervisor/store commits it. So a
 * reader may put too, and a full disk loses nothing while the service runs. Each value starts with
 * the format's version and a checksum of it and its key. One that fails them, or that LMDB faults
 * on, counts as missing and marks the store as damaged. */
#pragma once

#include "common/wire/wire.h"

#include <lmdb.h>

enum { LTR_STORE_FORMAT = 2 };

/* The numbers are part of the format. */
typedef enum {
    LTR_TABLE_WORKSPACE = 0, /* One Workspace, under no digest. */
    LTR_TABLE_FILES = 1,     /* KnownFile, by its path. */
    LTR_TABLE_TRACES = 2,    /* Trace, by its own digest. */
    LTR_TABLE_ANSWERS = 3,   /* AnswerHistory, by project, group and question. */
    LTR_TABLE_SHAPES = 4,    /* Shape, by the module's digest. */
    LTR_TABLE_SOURCES = 5,   /* Source, likewise. */
    LTR_TABLE_HISTORIES = 6, /* ResultHistory, by project, group and path. */
    LTR_TABLE_RESULTS = 7,   /* Result, by its serial. */
    LTR_TABLE_HITS = 8,      /* ResultHits, likewise. */
    LTR_TABLE_PARSED = 9,    /* Parsed, under the keys of FILES. */
    LTR_TABLE_COUNT,
} LtrTable;

typedef struct {
    uint8_t table;
    uint8_t digest[sizeof(LtrDigest)];
} LtrStoreKey;

typedef struct {
    uint8_t format;
    uint8_t checksum[sizeof(uint64_t)];
} LtrStoreHeader;

typedef struct {
    LtrDigest key;
    void *record; /* NULL for a removal. */
} LtrPending;

typedef struct {
    char *folder;      /* NULL unless it was attached. */
    MDB_env *env;      /* NULL when all is in memory. */
    MDB_txn *snapshot; /* Lasts until the next commit, so that all reads agree. */
    MDB_txn *spare; /* The last one. It keeps our place among the readers, of which LMDB has 126. */
    MDB_dbi dbi;
    GHashTable *pending[LTR_TABLE_COUNT];
    bool damaged;
    LtrDigest
        stamp; /* For the writer: of the file as it last left it. None while it cannot write. */
} LtrStore;

LtrStore *store_new(void);
void store_free(LtrStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrStore, store_free)

/* `flags` are LMDB's. To a reader, a store that does not exist is empty. */
bool store_attach(LtrStore *store, const char *root, unsigned flags, GError **error);
void store_detach(LtrStore *store);

/* Gives back the memory of the pages that were read. They stay in the system's cache. */
void store_release_pages(LtrStore *store);

void store_end_snapshot(LtrStore *store);

/* A new reference, or NULL. */
void *store_get(LtrStore *store, LtrTable table, LtrDigest key);
bool store_has(LtrStore *store, LtrTable table, LtrDigest key);

/* Keeps a reference, and packs the record as it is at the commit. NULL removes. */
void store_put(LtrStore *store, LtrTable table, LtrDigest key, const void *record);

/* Of what is committed. */
int64_t store_size_bytes(const LtrStore *store);

/* The committed keys of a table, as LtrDigest. */
GArray *store_keys(LtrStore *store, LtrTable table);

/* Visits each committed value, in order, up to the first damage. Returns the errno that a visit
 * has returned, or 0. */
typedef int (*LtrStoreVisit)(void *data, MDB_val *key, MDB_val *value);
int store_walk(LtrStore *store, LtrStoreVisit visit, void *data);

LtrStoreKey store_key(LtrTable table, LtrDigest digest);
LtrStoreHeader store_header(uint8_t format, const MDB_val *key, const void *packed, size_t size);

static inline LtrDigest store_serial_key(int64_t serial)
{
    return (LtrDigest){.low = (uint64_t)serial};
}
