#include "common/paths.h"
#include "supervisor/project/detect.h"
#include "tests/support/unit.h"

#include <glib/gstdio.h>

typedef struct {
    LtrScratch *root;
    GPtrArray *manifests;
    GPtrArray *launches;
} Workspace;

/* Writes JSON, given with single quotes. */
static void put(Workspace *workspace, const char *path, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    scratch_write(workspace->root, path, json);
    g_autofree char *lines = detect_globs();
    g_autoptr(LtrGlobs) globs = globs_of_lines(lines);
    if (globs_match(globs, path) && !path_is_in_package(path) &&
        !g_ptr_array_find_with_equal_func(workspace->manifests, path, g_str_equal, NULL))
        g_ptr_array_insert(workspace->manifests, 0, (char *)path);
}

static void put_program(Workspace *workspace, const char *path)
{
    put(workspace, path, "");
    g_autofree char *file = path_absolute(workspace->root, path);
    assert_int_equal(g_chmod(file, 0755), 0);
}

static int set_up(void **state)
{
    Workspace *workspace = *state = g_new(Workspace, 1);
    *workspace = (Workspace){scratch_new(), g_ptr_array_new(), g_ptr_array_new()};
    put_program(workspace, "bin/node");
    return 0;
}

static int tear_down(void **state)
{
    Workspace *workspace = *state;
    scratch_free(workspace->root);
    g_ptr_array_unref(workspace->manifests);
    g_ptr_array_unref(workspace->launches);
    g_free(workspace);
    return 0;
}

/* `expected` lists NAME@ROOT=RUNNER, with "error" for the runner of one that cannot run. */
static const LtrLaunch *check(Workspace *workspace, const char *expected)
{
    g_autoptr(LtrConfig) config = config_load(workspace->root, NULL, NULL);
    g_autoptr(GPtrArray) inputs = wire_list_new();
    g_autofree char *path = g_strdup_printf("PATH=/nowhere:%s/bin", workspace->root);
    g_autofree char *home = g_strdup_printf("HOME=%s/home", workspace->root);
    g_autofree char *prefix = g_strdup_printf("N_PREFIX=%s/home", workspace->root);
    g_ptr_array_unref(workspace->launches);
    workspace->launches = detect_projects(workspace->root, config, workspace->manifests,
                                          (char *[]){path, home, prefix, NULL}, inputs);
    g_autoptr(GString) text = g_string_new("");
    EACH (const LtrLaunch, launch, workspace->launches)
        g_string_append_printf(text, "%s%s@%s=%s", text->len > 0 ? " " : "", launch->name,
                               launch->root, launch->error ? "error" : launch->runner->name);
    assert_string_equal(text->str, expected);
    return workspace->launches->len > 0 ? workspace->launches->pdata[0] : NULL;
}

static void script_makes_a_project_without_an_install(void **state)
{
    put(*state, "package.json", "\xef\xbb\xbf{'name': 'shop',\r\n'scripts': {'test': 'jest'}}");
    const LtrLaunch *launch = check(*state, "shop@.=jest");
    assert_string_equal(launch->runner->adapter, "jest.cjs");
    assert_true(g_str_has_suffix(launch->node, "/bin/node"));
    bool watches_node = false;
    EACH (const LtrInput, input, launch->inputs)
        watches_node |= input->kind == LTR_INPUT_KIND_PROGRAM && g_str_equal(input->key, "node");
    assert_true(watches_node);
}

static void two_runners_make_two_projects(void **state)
{
    put(*state, "package.json", "{'scripts': {'test': 'jest && vitest run && jest -c e2e.js'}}");
    check(*state, "root:jest@.=jest root:vitest@.=vitest root:jest:2@.=jest");
}

static void without_a_script_config_beats_dependency(void **state)
{
    put(*state, "package.json",
        "{'scripts': {'test': 'echo \\'Error: no test specified\\' && exit 1'},"
        " 'devDependencies': {'jest': '29'}}");
    check(*state, "root@.=jest");
    put(*state, "vitest.config.mts", "");
    check(*state, "root@.=vitest");
}

static void other_tool_is_no_project_and_is_named(void **state)
{
    Workspace *workspace = *state;
    put(workspace, "package.json",
        "{'scripts': {'test': 'ava'}, 'devDependencies': {'jest': '1'}}");
    check(workspace, "");
    g_autofree char *why = detect_explain_none(workspace->root, workspace->manifests);
    assert_non_null(strstr(why, "the test script of package.json is `ava`"));
}

static void members_are_projects_and_their_root_is_not(void **state)
{
    put(*state, "package.json", "{'workspaces': ['p/*'], 'scripts': {'test': 'npm test -ws'}}");
    put(*state, "p/a/package.json", "{'name': 'x', 'scripts': {'test': 'jest'}}");
    put(*state, "p/b/package.json", "{'name': 'x', 'devDependencies': {'vitest': '4'}}");
    put(*state, "p/c/package.json", "{}");
    put(*state, "examples/e/package.json", "{'scripts': {'test': 'jest'}}");
    put(*state, "node_modules/jest/package.json", "{}");
    put(*state, ".npmrc", "node-options=--a");
    const LtrLaunch *launch = check(*state, "x@p/a=jest p/b@p/b=vitest");
    const LtrEnvChange *last = launch->env->pdata[launch->env->len - 1];
    assert_string_equal(last->value, "--a");

    put(*state, "package.json",
        "{'name': 'all', 'workspaces': ['p/*'], 'devDependencies': {'jest': '29'}}");
    check(*state, "x@p/a=jest p/b@p/b=vitest");
}

static void root_runner_covers_members_without_scripts(void **state)
{
    put(*state, "package.json", "{'workspaces': ['p/*'], 'scripts': {'test': 'jest'}}");
    put(*state, "p/a/package.json", "{'jest': {}}");
    check(*state, "root@.=jest");
}

static void nested_package_is_a_fixture_until_installed(void **state)
{
    put(*state, "package.json", "{'scripts': {'test': 'jest'}}");
    put(*state, "node_modules/jest/package.json", "{}");
    put(*state, "fixtures/broken/package.json", "{");
    put(*state, "client/package.json", "{'scripts': {'test': 'jest'}}");
    put(*state, "site/package.json", "{'scripts': {'test': 'vitest'}}");
    check(*state, "root@.=jest");
    put(*state, "client/node_modules/jest/package.json", "{}");
    put(*state, "node_modules/vitest/package.json", "{}");
    check(*state, "root@.=jest client@client=jest site@site=vitest");
}

static void packages_side_by_side_need_no_workspace(void **state)
{
    put(*state, "web/package.json", "{'scripts': {'test': 'vitest'}}");
    put(*state, "api/package.json", "{'scripts': {'test': 'jest'}}");
    check(*state, "api@api=jest web@web=vitest");
}

static void broken_manifest_is_named(void **state)
{
    put(*state, "a/package.json", "{\n'name': 'a',\n}");
    assert_true(g_str_has_prefix(check(*state, "a@a=error")->error, "a/package.json:3: "));
}

static void error_names_the_key_that_mends_it(void **state)
{
    put(*state, "web/package.json", "{'name': 'web', 'scripts': {'test': 'wrap jest'}}");
    assert_non_null(strstr(check(*state, "web@web=error")->error, "\"runners.web.command\""));
    put(*state, LTR_CONFIG_NAME, "{'runners': {'web': {'command': 'jest -i'}}}");
    assert_string_equal(check(*state, "web@web=jest")->args->pdata[0], "-i");
}

static void config_replaces_what_its_folder_had(void **state)
{
    put(*state, "package.json", "{'scripts': {'test': 'jest'}}");
    put(*state, LTR_CONFIG_NAME,
        "{'runners': {'a': {'command': 'vitest'}, 'b': {'root': '.', 'command': 'jest -i'},"
        " 'c': {'root': 'tools', 'command': 'jest'}, 'd': {'root': 'tools', 'command': 'ava'},"
        " 'e': {'root': 'gone', 'command': 'jest'}}}");
    put(*state, "tools/a.test.js", "");
    check(*state, "a@.=vitest b@.=jest e@gone=error c@tools=jest d@tools=error");
}

static void config_sets_node_and_has_the_last_word_on_variables(void **state)
{
    Workspace *workspace = *state;
    put(workspace, "package.json", "{'name': 'shop', 'scripts': {'test': 'TZ=A jest'}}");
    put(workspace, LTR_CONFIG_NAME,
        "{'runners': {'shop': {'node': 'n/node', 'env': {'TZ': 'B'}}}}");
    assert_non_null(strstr(check(workspace, "shop@.=error")->error, "\"runners.shop.node\""));
    put_program(workspace, "n/node");
    const LtrLaunch *launch = check(workspace, "shop@.=jest");
    assert_true(g_str_has_suffix(launch->node, "/n/node"));
    g_auto(GStrv) env = launch_environ(launch, workspace->root, (char *[]){NULL});
    assert_string_equal(g_environ_getenv(env, "TZ"), "B");
}

static void runners_that_stand_apart_leave_the_unit_tests_alone(void **state)
{
    put(*state, "package.json", "{'name': 'web', 'scripts': {'test': 'jest'}}");
    put(*state, "playwright.config.ts", "");
    put(*state, "scripts/test_by_hand.py", "");
    put(*state, "deno.json", "{}");
    check(*state, "web@.=jest");
    put(*state, "node_modules/@playwright/test/package.json", "{}");
    put(*state, "api/pyproject.toml", "");
    check(*state, "web@.=jest web:playwright@.=playwright");
    put(*state, "api/tests/test_a.py", "");
    put(*state, LTR_CONFIG_NAME, "{'runners': {'go': {'adapter': 'command', 'command': 'go'}}}");
    check(*state, "web@.=jest web:playwright@.=playwright go@.=command api@api=pytest");
}

static void python_folder_below_a_project_needs_a_config_of_its_own(void **state)
{
    put(*state, "tests/test_a.py", "");
    put(*state, ".tox/copy/pytest.ini", "");
    put(*state, "plugin/pyproject.toml", "[project]\ndependencies = ['pytest']");
    put(*state, "plugin/test_b.py", "");
    check(*state, "root@.=pytest");
    put(*state, "plugin/pyproject.toml", "\xef\xbb\xbf[tool.pytest.ini_options]\r\n");
    check(*state, "root@.=pytest plugin@plugin=pytest");
}

static void bun_and_deno_need_no_script(void **state)
{
    put(*state, "a/package.json", "{}");
    put(*state, "a/bun.lock", "");
    put(*state, "b/deno.jsonc", "{'tasks': {'test': 'deno lint && deno test -A'}}");
    put(*state, "c/package.json", "{'devDependencies': {'vitest': '4'}}");
    put(*state, "c/bun.lock", "");
    put(*state, "d/package.json", "{'scripts': {'test': 'uv run pytest -q'}}");
    check(*state, "a@a=bun b@b=deno c@c=vitest d@d=pytest");
    const LtrLaunch *deno = ((Workspace *)*state)->launches->pdata[1];
    assert_string_equal(deno->args->pdata[0], "-A");
}

static void adapter_names_the_project_that_was_found(void **state)
{
    put(*state, "package.json", "{'scripts': {'test': 'vitest --globals'}}");
    put(*state, "py/pytest.ini", "");
    put(*state, LTR_CONFIG_NAME,
        "{'runners': {'js': {'adapter': 'vitest', 'match': ['src/**']},"
        " 'python': {'adapter': 'pytest', 'args': ['-q']}}}");
    assert_string_equal(check(*state, "js@.=vitest python@py=pytest")->args->pdata[0], "--globals");
    put(*state, LTR_CONFIG_NAME, "{'runners': {'x': {'adapter': 'nose', 'cwd': 'py'}}}");
    check(*state, "root@.=vitest py@py=pytest x@py=error");
}

static void check_node(Workspace *workspace, const char *wanted, const char *expected)
{
    put(workspace, ".nvmrc", wanted);
    g_autofree char *node = path_relative(workspace->root, check(workspace, "a@a=jest")->node);
    assert_string_equal(node, expected);
}

static void version_file_picks_the_newest_installed_node_that_fits(void **state)
{
    const char *installed[] = {
        "home/.nvm/versions/node/v20.9.0/bin/node",
        "home/.local/share/fnm/node-versions/v20.10.0/installation/bin/node",
        "home/.volta/tools/image/node/22.1.0/bin/node",
        "home/.asdf/installs/nodejs/23.0.0/bin/node",
        "home/.local/share/mise/installs/node/24.1.0/bin/node",
        "home/n/versions/node/25.0.0/bin/node",
        "home/.nvm/versions/node/v18.0.0/bin/node",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(installed); i++)
        put_program(*state, installed[i]);
    put(*state, "a/package.json", "{'name': 'a', 'scripts': {'test': 'jest'}}");
    check_node(*state, "v20.9", installed[0]);
    check_node(*state, "\xef\xbb\xbf# which\r\n 20 # why\r\n", installed[1]);
    check_node(*state, "lts/jod", installed[2]);
    check_node(*state, "23.x\r\n", installed[3]);
    check_node(*state, "lts/*", installed[4]);
    check_node(*state, "node", installed[5]);
    const char *unmet[] = {"18", "2", "22.1.1", "system", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(unmet); i++)
        check_node(*state, unmet[i], "bin/node");
    put(*state, "a/.node-version", "22.1.0");
    check_node(*state, "20", installed[2]);
    put(*state, LTR_CONFIG_NAME, "{'runners': {'a': {'node': '24'}}}");
    check_node(*state, "20", installed[4]);
}

#define IN_WORKSPACE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(script_makes_a_project_without_an_install),
        IN_WORKSPACE(two_runners_make_two_projects),
        IN_WORKSPACE(without_a_script_config_beats_dependency),
        IN_WORKSPACE(other_tool_is_no_project_and_is_named),
        IN_WORKSPACE(members_are_projects_and_their_root_is_not),
        IN_WORKSPACE(root_runner_covers_members_without_scripts),
        IN_WORKSPACE(nested_package_is_a_fixture_until_installed),
        IN_WORKSPACE(packages_side_by_side_need_no_workspace),
        IN_WORKSPACE(broken_manifest_is_named),
        IN_WORKSPACE(error_names_the_key_that_mends_it),
        IN_WORKSPACE(config_replaces_what_its_folder_had),
        IN_WORKSPACE(config_sets_node_and_has_the_last_word_on_variables),
        IN_WORKSPACE(runners_that_stand_apart_leave_the_unit_tests_alone),
        IN_WORKSPACE(python_folder_below_a_project_needs_a_config_of_its_own),
        IN_WORKSPACE(bun_and_deno_need_no_script),
        IN_WORKSPACE(adapter_names_the_project_that_was_found),
        IN_WORKSPACE(version_file_picks_the_newest_installed_node_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
