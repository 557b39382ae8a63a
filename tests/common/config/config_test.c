#include "common/config/config.h"
#include "common/error.h"
#include "common/paths.h"
#include "tests/support/unit.h"

static LtrConfig *load(const char *text, GError **error)
{
    g_autoptr(LtrScratch) root = scratch_new();
    if (text != NULL)
        scratch_write(root, LTR_CONFIG_NAME, text);
    return config_load(root, NULL, error);
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(load(text, &error));
    assert_int_equal(error_exit_code(error), 3);
    assert_string_equal(error->message + strlen(LTR_CONFIG_NAME), message);
}

static void no_file_gives_defaults(void **state)
{
    g_autoptr(LtrConfig) config = load(NULL, NULL);
    assert_true(config->concurrency >= 1);
    assert_int_equal(config->idle_ms, 2);
    assert_int_equal(config->max_window_ms, 500);
    assert_int_equal(config->hang_limit_ms, 300000);
    assert_int_equal(config->memory_budget_mb, 2048);
    assert_false(config_ignores(config, "dist"));
    assert_int_equal(config_depth(config, "a.ts"), LTR_DEPTH_TRANSITIVE);
}

static void every_key_is_read(void **state)
{
    g_autoptr(LtrConfig) config =
        load("{'$schema': 'x', 'concurrency': 3, 'debounce': {'idleMs': 0, 'maxWindowMs': 9},"
             " 'hangLimitMs': 70, 'memoryBudgetMb': 0,"
             " 'ignore': ['dist', '**/*.log'], 'env': {'ignore': ['TERM_*']},"
             " 'dependencyDepth': {'default': 'direct',"
             "   'overrides': {'src/**': 'self', 'src/auth.ts': 'transitive'}},"
             " 'runners': {'web': {'root': './apps/web/', 'command': 'jest', 'node': 'n',"
             "   'env': {'TZ': 'UTC', 'DEBUG': null}}}}",
             NULL);
    assert_int_equal(config->concurrency, 3);
    assert_int_equal(config->idle_ms, 0);
    assert_int_equal(config->max_window_ms, 9);
    assert_int_equal(config->hang_limit_ms, 70);
    assert_int_equal(config->memory_budget_mb, 0);
    assert_true(config_ignores(config, "dist/a.js") && config_ignores(config, "a/b.log"));
    assert_false(config_ignores(config, "src/dist"));
    assert_string_equal(config->env_ignore->pdata[0], "TERM_*");
    assert_int_equal(config_depth(config, "a.ts"), LTR_DEPTH_DIRECT);
    assert_int_equal(config_depth(config, "src/a.ts"), LTR_DEPTH_SELF);
    assert_int_equal(config_depth(config, "src/auth.ts"), LTR_DEPTH_TRANSITIVE);

    const LtrRunnerConfig *web = config->runners->pdata[0];
    assert_string_equal(web->name, "web");
    assert_string_equal(web->root, "apps/web");
    assert_string_equal(web->command, "jest");
    assert_string_equal(web->node, "n");
    assert_string_equal(((LtrEnvChange *)web->env->pdata[0])->value, "UTC");
    assert_null(((LtrEnvChange *)web->env->pdata[1])->value);
}

static void comments_commas_bom_and_crlf_are_fine(void **state)
{
    g_autoptr(LtrConfig) config = load("\xef\xbb\xbf// top\r\n{\r\n /* é */ \"concurrency\": 5,\r\n"
                                       " \"ignore\": [\"été\",],\r\n} // end",
                                       NULL);
    assert_int_equal(config->concurrency, 5);
    assert_true(config_ignores(config, "été/a"));
}

static void unknown_key_names_line_and_nearest(void **state)
{
    assert_refused(
        "{\n// \"concurency\": 1\n\"concurency\": 2}",
        ":3: \"concurency\" is an unknown key; the nearest valid one is \"concurrency\"");
    assert_refused(
        "{\"idleMs\": 2}",
        ":1: \"idleMs\" is an unknown key; the nearest valid one is \"debounce.idleMs\"");
    assert_refused(
        "{\"runners\": {\n\"a\": {\"comand\": \"\"}}}",
        ":2: \"runners.a.comand\" is an unknown key; the nearest valid one is \"command\"");
}

static void wrong_value_names_its_own_line(void **state)
{
    assert_refused("{\"ignore\": [],\r\n\"env\": {\r\n\"ignore\": \"A\"}}",
                   ":3: \"env.ignore\" must be a list of strings, not \"A\"");
    assert_refused("{\"concurrency\": 0}",
                   ":1: \"concurrency\" must be a whole number from 1 to 1024, not 0");
    assert_refused("{\"debounce\": null}", ":1: \"debounce\" must be an object, not null");
    assert_refused("{\"dependencyDepth\": {\"default\": null}}",
                   ":1: \"dependencyDepth.default\" must be self, direct or transitive");
    assert_refused("{\"runners\": {\"a\": {\"root\": \"..\"}}}",
                   ":1: \"runners.a.root\" must be a folder in the workspace");
    assert_refused("{\"ignore\": [\"!a\"]}",
                   ":1: \"ignore\" has a glob that starts with \"!\"; "
                   "globs are relative to the root, and cannot be negated");
    assert_refused("{\"watch\": [\"../a\"]}", ":1: \"watch\" has the glob \"../a\"; "
                                              "globs stay within the root, and cannot be negated");
    assert_refused("{\"watch\": [\"a/!(b)\"]}",
                   ":1: \"watch\" has the glob \"a/!(b)\"; "
                   "globs stay within the root, and cannot be negated");
}

static void broken_json_names_its_line(void **state)
{
    assert_refused("{\n\"a\" 1\n}",
                   ":2: not valid JSON: object property name separator ':' expected");
    assert_refused("{}\n}", ":2: not valid JSON: text follows the closing brace");
    assert_refused("\xff\xfe{", ":1: not valid JSON: it is in another encoding; save it as UTF-8");
    assert_refused("{\n\"watch\": [\"caf\xe9\"]}",
                   ":2: not valid JSON: it is in another encoding; save it as UTF-8");
    assert_refused("// caf\xe9\n[]", ":2: not valid JSON: the file must hold an object");
    assert_refused("[]", ":1: not valid JSON: the file must hold an object");
    assert_refused("", ":1: not valid JSON: unexpected end of data");
}

static void named_file_must_exist(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autofree char *file = path_absolute(root, "other.json");
    g_autoptr(GError) error = NULL;
    assert_null(config_load(root, file, &error));
    assert_int_equal(error_exit_code(error), 3);
    assert_non_null(strstr(error->message, "cannot read other.json"));
}

static void flags_beat_the_file_or_change_nothing(void **state)
{
    g_autoptr(LtrConfig) config =
        load("{'concurrency': 3, 'dependencyDepth': {'overrides': {'a': 'direct'}}}", NULL);
    g_autoptr(GError) error = NULL;
    assert_false(config_override(config, LTR_OVERRIDES(.concurrency = 9, .idle_ms = "x"), &error));
    assert_int_equal(error_exit_code(error), 2);
    assert_false(config_override(config, LTR_OVERRIDES(.depth = "deep"), NULL));

    assert_true(config_override(config, LTR_OVERRIDES(.idle_ms = "0", .depth = "self"), NULL));
    assert_int_equal(config->concurrency, 3);
    assert_int_equal(config->idle_ms, 0);
    assert_int_equal(config_depth(config, "a"), LTR_DEPTH_SELF);
}

static void a_quota_limits_the_cpus(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    g_autofree char *file = path_absolute(root, "cpu.max");
    int64_t unlimited = config_cpus_of_quota(file);
    assert_true(unlimited >= config_usable_cpus());
    scratch_write(root, "cpu.max", "max 100000\n");
    assert_int_equal(config_cpus_of_quota(file), unlimited);
    scratch_write(root, "cpu.max", "250000 100000\n");
    assert_int_equal(config_cpus_of_quota(file), 3);
    scratch_write(root, "cpu.max", "10000 100000\n");
    assert_int_equal(config_cpus_of_quota(file), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_file_gives_defaults),
        cmocka_unit_test(every_key_is_read),
        cmocka_unit_test(comments_commas_bom_and_crlf_are_fine),
        cmocka_unit_test(unknown_key_names_line_and_nearest),
        cmocka_unit_test(wrong_value_names_its_own_line),
        cmocka_unit_test(broken_json_names_its_line),
        cmocka_unit_test(named_file_must_exist),
        cmocka_unit_test(a_quota_limits_the_cpus),
        cmocka_unit_test(flags_beat_the_file_or_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
