#include "tests/support/unit.h"

#include "common/paths.h"
#include "common/store/disk.h"
#include "common/store/settings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    LtrScratch *root;
    LtrConfig *config;
    LtrStore *store;
    LtrTree *tree;
    LtrDisk *disk;
    LtrReach reach;
} Fixture;

static int set_up(void **state)
{
    Fixture *it = *state = g_new0(Fixture, 1);
    it->root = scratch_new();
    it->config = config_load(it->root, NULL, NULL);
    it->store = store_new();
    it->tree = tree_new(it->root);
    it->disk = disk_new(it->root, it->config, it->store, it->tree, (char *[]){"TZ=UTC", NULL});
    return 0;
}

static int tear_down(void **state)
{
    g_autofree Fixture *it = *state;
    disk_free(it->disk);
    tree_free(it->tree);
    store_free(it->store);
    config_free(it->config);
    scratch_free(it->root);
    return 0;
}

static LtrDigest observe(Fixture *it, LtrInputKind kind, const char *key)
{
    tree_refresh(it->tree, ".", NULL);
    LtrDigest digest = it->disk->world.observe(&it->disk->world, kind, key, &it->reach);
    assert_false(digest_is_none(digest));
    return digest;
}

static bool notices(Fixture *it, LtrInputKind kind, const char *key, const char *written)
{
    LtrDigest before = observe(it, kind, key);
    scratch_write(it->root, written, written);
    return !digest_equal(before, observe(it, kind, key));
}

static void edit_that_keeps_size_and_mtime_is_seen(void **state)
{
    Fixture *it = *state;
    g_autofree char *path = path_absolute(it->root, "a.js");
    scratch_write(it->root, "a.js", "one");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    LtrDigest before = observe(it, LTR_INPUT_KIND_FILE, "a.js");

    int fd = open(path, O_WRONLY);
    assert_int_equal(write(fd, "two", 3), 3);
    assert_int_equal(futimens(fd, (struct timespec[]){status.st_atim, status.st_mtim}), 0);
    close(fd);
    assert_false(digest_equal(before, observe(it, LTR_INPUT_KIND_FILE, "a.js")));
    scratch_write(it->root, "a.js", "one");
    assert_true(digest_equal(before, observe(it, LTR_INPUT_KIND_FILE, "a.js")));
}

static void stem_notices_only_what_could_win_the_import(void **state)
{
    Fixture *it = *state;
    scratch_write(it->root, "src/util/index.js", "");
    assert_false(notices(it, LTR_INPUT_KIND_STEM, "src/util", "src/util.test.js"));
    assert_false(notices(it, LTR_INPUT_KIND_STEM, "src/util", "src/util/helper.js"));
    assert_false(notices(it, LTR_INPUT_KIND_STEM, "src/util", "src/util.js~"));
    assert_false(notices(it, LTR_INPUT_KIND_STEM, "src/util", "lib/util.js"));
    assert_true(notices(it, LTR_INPUT_KIND_STEM, "src/util", "src/util/index.ts"));
    assert_true(notices(it, LTR_INPUT_KIND_STEM, "src/util", "src/util/package.json"));
    assert_true(notices(it, LTR_INPUT_KIND_STEM, "src/util", "src/util.js"));
}

static void namesake_notices_its_name_anywhere_but_in_packages(void **state)
{
    Fixture *it = *state;
    assert_true(notices(it, LTR_INPUT_KIND_NAMESAKE, "axios", "__mocks__/axios.js"));
    assert_true(notices(it, LTR_INPUT_KIND_NAMESAKE, "axios", "src/axios/other.js"));
    assert_true(notices(it, LTR_INPUT_KIND_NAMESAKE, "axios", "src/axios/index.js"));
    assert_false(notices(it, LTR_INPUT_KIND_NAMESAKE, "axios", "src/axios.test.js"));
    assert_false(notices(it, LTR_INPUT_KIND_NAMESAKE, "axios", "node_modules/axios.js"));
}

static void tree_has_names_and_workspace_has_contents_too(void **state)
{
    Fixture *it = *state;
    scratch_write(it->root, "src/a.js", "");
    scratch_write(it->root, "src/b.js", "");
    assert_false(notices(it, LTR_INPUT_KIND_TREE, "src", "src/a.js"));
    assert_false(notices(it, LTR_INPUT_KIND_TREE, "src", "src/.a.js.swp"));
    assert_false(notices(it, LTR_INPUT_KIND_TREE, "src", "docs/a.md"));
    assert_true(notices(it, LTR_INPUT_KIND_TREE, "src", "src/deep/er/a.js"));
    assert_true(notices(it, LTR_INPUT_KIND_WORKSPACE, "", "src/b.js"));
    assert_false(notices(it, LTR_INPUT_KIND_WORKSPACE, "", ".livetest/run.log"));
}

static void reach_tells_what_no_watch_covers(void **state)
{
    Fixture *it = *state;
    scratch_write(it->root, "src/a.js", "");
    g_autofree char *link = path_absolute(it->root, "link");
    assert_int_equal(symlink("src", link), 0);
    static const struct {
        const char *path;
        LtrReach reach;
    } CASES[] = {
        {"src/a.js", LTR_REACH_WATCHED}, {"not/yet/there.js", LTR_REACH_WATCHED},
        {"link/a.js", LTR_REACH_LOOSE},  {"../outside.js", LTR_REACH_LOOSE},
        {".git/HEAD", LTR_REACH_LOOSE},  {"node_modules/a/index.js", LTR_REACH_PACKAGE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        observe(it, LTR_INPUT_KIND_FILE, CASES[i].path);
        assert_int_equal(it->reach, CASES[i].reach);
    }
}

static void env_covers_names_and_prefixes_but_not_the_shells_own(void **state)
{
    Fixture *it = *state;
    char *other[] = {"TZ=UTC", "TZDIR=x", "LC_ALL=C", "SHLVL=3", NULL};
    assert_true(digest_equal(observe(it, LTR_INPUT_KIND_ENV, "TZ"),
                             settings_env_digest(it->disk->config, other, "TZ")));
    assert_false(digest_equal(observe(it, LTR_INPUT_KIND_ENV, "LC_*"),
                              settings_env_digest(it->disk->config, other, "LC_*")));
    assert_true(digest_equal(observe(it, LTR_INPUT_KIND_ENV, "SH*"),
                             settings_env_digest(it->disk->config, other, "SH*")));
}

static void program_counts_by_its_bytes_wherever_it_is(void **state)
{
    Fixture *it = *state;
    static const char *const PLACES[][2] = {{"a", "one"}, {"b", "one"}, {"c", "two"}};
    LtrDigest digests[G_N_ELEMENTS(PLACES)];
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        g_autofree char *path = path_join(PLACES[i][0], "node");
        g_autofree char *absolute = path_absolute(it->root, path);
        scratch_write(it->root, path, PLACES[i][1]);
        assert_int_equal(chmod(absolute, 0755), 0);
        g_autofree char *search = g_strdup_printf("PATH=%s/%s", it->root, PLACES[i][0]);
        disk_set_env(it->disk, (char *[]){search, NULL});
        digests[i] = observe(it, LTR_INPUT_KIND_PROGRAM, "node");
    }
    assert_true(digest_equal(digests[0], digests[1]));
    assert_false(digest_equal(digests[0], digests[2]));
}

static void search_that_reached_the_top_sees_folders_on_the_way(void **state)
{
    Fixture *it = *state;
    g_autofree char *deeper = path_absolute(it->root, "a/b");
    g_autoptr(LtrDisk) disk = disk_new(deeper, it->config, it->store, it->tree, (char *[]){NULL});
    LtrWorld *world = &disk->world;
    LtrDigest before = world->observe(world, LTR_INPUT_KIND_KIND, "/.ltrrc", &it->reach);
    scratch_write(it->root, "a/.ltrrc", "");
    assert_false(
        digest_equal(before, world->observe(world, LTR_INPUT_KIND_KIND, "/.ltrrc", &it->reach)));
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(edit_that_keeps_size_and_mtime_is_seen),
        CASE(program_counts_by_its_bytes_wherever_it_is),
        CASE(search_that_reached_the_top_sees_folders_on_the_way),
        CASE(stem_notices_only_what_could_win_the_import),
        CASE(namesake_notices_its_name_anywhere_but_in_packages),
        CASE(tree_has_names_and_workspace_has_contents_too),
        CASE(reach_tells_what_no_watch_covers),
        CASE(env_covers_names_and_prefixes_but_not_the_shells_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
