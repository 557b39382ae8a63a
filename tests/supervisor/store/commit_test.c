#include "tests/support/unit.h"

#include "common/paths.h"
#include "common/state_folder.h"
#include "supervisor/store/commit.h"
#include "supervisor/store/sweep.h"
#include "tests/support/made_up.h"

#include <stdio.h>
#include <utime.h>

static void put_file(LtrStore *store, const char *path)
{
    g_autoptr(LtrKnownFile) file = wire_copy(LTR_KNOWN_FILE(.path = path));
    store_put(store, LTR_TABLE_FILES, digest_string("key"), file);
}

static void commit_file(const char *root, const char *path)
{
    g_autoptr(LtrStore) writer = store_new();
    assert_true(state_folder_prepare(root, NULL));
    assert_true(commit_attach(writer, root, NULL));
    put_file(writer, path);
    assert_true(commit_pending(writer, NULL));
    put_file(writer, "never committed");
}

static LtrStore *reader_of(const char *root)
{
    LtrStore *reader = store_new();
    assert_true(store_attach(reader, root, MDB_RDONLY, NULL));
    return reader;
}

static void missing_store_is_empty(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autoptr(LtrStore) reader = reader_of(root);
    assert_null(store_get(reader, LTR_TABLE_FILES, digest_string("key")));
    assert_false(reader->damaged);
}

static void reader_gets_what_was_committed_even_beyond_the_first_map(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autofree char *large = g_strnfill(12 << 20, 'x');
    commit_file(root, large);
    g_autoptr(LtrStore) reader = reader_of(root);
    g_autoptr(LtrKnownFile) file = store_get(reader, LTR_TABLE_FILES, digest_string("key"));
    assert_true(g_str_equal(file->path, large));
    assert_null(store_get(reader, LTR_TABLE_TRACES, digest_string("key")));
}

static void flipped_byte_is_noticed(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    commit_file(root, "needle");
    g_autofree char *path = path_state(root, "store/data.mdb");
    g_autofree char *data = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &data, &size, NULL));
    *(char *)memmem(data, size, "needle", strlen("needle")) = 'N';
    assert_true(g_file_set_contents(path, data, (gssize)size, NULL));

    g_autoptr(LtrStore) reader = reader_of(root);
    assert_null(store_get(reader, LTR_TABLE_FILES, digest_string("key")));
    assert_true(reader->damaged);
}

static guint count_keys(LtrStore *store, LtrTable table)
{
    g_autoptr(GArray) keys = store_keys(store, table);
    return keys->len;
}

enum { MANY = 300, PAGE_SIZE = 4096 };

static void put_many(LtrStore *store)
{
    for (int i = 0; i < MANY; i++) {
        g_autofree char *path = g_strnfill(i % 50 == 0 ? 3 * PAGE_SIZE : i, 'x');
        g_autoptr(LtrKnownFile) file = wire_copy(LTR_KNOWN_FILE(.path = path));
        store_put(store, LTR_TABLE_FILES, store_serial_key(i), file);
    }
}

/* Fails on a record that is not the one that was put. */
static int count_many(LtrStore *store)
{
    int found = 0;
    for (int i = 0; i < MANY; i++) {
        g_autoptr(LtrKnownFile) file = store_get(store, LTR_TABLE_FILES, store_serial_key(i));
        if (file != NULL)
            assert_int_equal(strlen(file->path), i % 50 == 0 ? 3 * PAGE_SIZE : i);
        found += file != NULL;
    }
    return found;
}

static LtrStore *writer_of_many(const char *root)
{
    LtrStore *writer = store_new();
    assert_true(state_folder_prepare(root, NULL));
    assert_true(commit_attach(writer, root, NULL));
    put_many(writer);
    assert_true(commit_pending(writer, NULL));
    return writer;
}

static void crowd_of_readers_is_no_damage(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autoptr(LtrStore) writer = writer_of_many(root);
    g_autoptr(GPtrArray) crowd = g_ptr_array_new_with_free_func((GDestroyNotify)mdb_txn_abort);
    for (MDB_txn *reader = NULL; mdb_txn_begin(writer->env, NULL, MDB_RDONLY, &reader) == 0;)
        g_ptr_array_add(crowd, reader);
    assert_int_equal(count_many(writer), MANY);
    assert_false(writer->damaged);
}

static void no_damage_crashes_or_misleads_and_a_renewal_mends_it(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    store_free(writer_of_many(root));
    g_autofree char *path = path_state(root, "store/data.mdb");
    g_autofree char *whole = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &whole, &size, NULL));
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        g_autofree char *data = g_memdup2(whole, size);
        /* The start of a page has its header and its table of contents. */
        for (int i = 0; i < 8; i++)
            data[g_rand_int(dice) % (size / PAGE_SIZE) * PAGE_SIZE + g_rand_int(dice) % 100] =
                (char)g_rand_int(dice);
        gsize kept = round % 5 == 0 ? g_rand_int(dice) % size : size;
        assert_true(g_file_set_contents_full(path, data, (gssize)kept, 0, 0600, NULL));

        g_autoptr(LtrStore) store = store_new();
        (void)store_attach(store, root, MDB_RDONLY, NULL);
        count_many(store);
        assert_true(commit_attach(store, root, NULL));
        store->damaged = false;
        put_many(store);
        assert_true(commit_pending(store, NULL));
        assert_int_equal(count_many(store), MANY);
    }
}

static void deleted_file_comes_back_with_a_renewal(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autoptr(LtrStore) writer = writer_of_many(root);
    g_autofree char *path = path_state(root, "store/data.mdb");
    assert_int_equal(remove(path), 0);
    assert_false(commit_is_possible(writer));
    assert_true(commit_renew(writer, root, NULL));
    assert_true(commit_is_possible(writer));
    store_detach(writer);
    g_autoptr(LtrStore) reader = reader_of(root);
    assert_int_equal(count_many(reader), MANY);
}

static void sweep_levels_the_store_off_and_keeps_what_results_need(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autoptr(LtrMadeUp) world = made_up_new((const char *[]){"a.test.js", NULL});
    assert_true(state_folder_prepare(root, NULL));
    assert_true(commit_attach(world->store, root, NULL));
    LtrTestFile *file = world->ledger->files->pdata[0];
    int version = 0;
    while (!sweep_is_due(world->ledger)) {
        g_autofree char *body = g_strdup_printf("%d", ++version);
        made_up_save(world, "lib.js", version);
        LtrQuery *lib = made_up_answer(world, "lib.js", (const char *[]){"", body, ""});
        made_up_result(world, file, LTR_FILE_STATUS_PASSED, lib, 1);
    }
    assert_true(commit_pending(world->store, NULL));
    assert_int_equal(count_keys(world->store, LTR_TABLE_SHAPES), version);

    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(LtrDigest));
    sweep_store(world->ledger, none);
    assert_true(commit_pending(world->store, NULL));
    assert_int_equal(count_keys(world->store, LTR_TABLE_SHAPES), file->history->serials->len);
    assert_int_equal(count_keys(world->store, LTR_TABLE_HITS), file->history->serials->len);
    assert_int_equal(count_keys(world->store, LTR_TABLE_RESULTS), file->history->serials->len);
    assert_false(sweep_is_due(world->ledger));
    made_up_save(world, "lib.js", version - 1);
    assert_int_equal(fresh_verdict(world->ledger, file)->freshness, LTR_FRESH);
}

static void folder_is_cut_back_from_its_oldest_file(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    scratch_write(root, "new", "1234");
    scratch_write(root, "deep/old", "1234");
    g_autofree char *old = path_absolute(root, "deep/old");
    g_autofree char *new = path_absolute(root, "new");
    assert_int_equal(utime(old, &(struct utimbuf){1, 1}), 0);
    sweep_folder(root, 8);
    assert_true(g_file_test(old, G_FILE_TEST_EXISTS));
    sweep_folder(root, 7);
    assert_false(g_file_test(old, G_FILE_TEST_EXISTS));
    assert_true(g_file_test(new, G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_store_is_empty),
        cmocka_unit_test(reader_gets_what_was_committed_even_beyond_the_first_map),
        cmocka_unit_test(flipped_byte_is_noticed),
        cmocka_unit_test(crowd_of_readers_is_no_damage),
        cmocka_unit_test(no_damage_crashes_or_misleads_and_a_renewal_mends_it),
        cmocka_unit_test(deleted_file_comes_back_with_a_renewal),
        cmocka_unit_test(sweep_levels_the_store_off_and_keeps_what_results_need),
        cmocka_unit_test(folder_is_cut_back_from_its_oldest_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
