#include "common/paths.h"
#include "supervisor/project/script.h"
#include "tests/support/unit.h"

static char *caller[] = {"PATH=/usr/bin", "TWO=a b", "EMPTY=", "HOME=/home/u", NULL};

static LtrScratch *new_package(void)
{
    LtrScratch *root = scratch_new();
    scratch_write(
        root, "package.json",
        "{\"name\": \"shop\", \"version\": \"1.2.3\", \"config\": {\"port\": 80},"
        " \"scripts\": {\"unit\": \"TZ=UTC jest --ci\", \"lint\": \"eslint .\","
        " \"check:a\": \"tsc\", \"check:b\": \"vitest run\", \"loop\": \"npm run loop\"}}");
    scratch_write(root, "src/b.test.js", "");
    scratch_write(root, "src/a.test.js", "");
    scratch_write(root, "src/.c.test.js", "");
    scratch_write(root, "src/deep/d.test.js", "");
    return root;
}

static GPtrArray *follow(const char *root, const char *script)
{
    g_autoptr(LtrPackage) package = package_read(root, ".");
    g_autoptr(GPtrArray) inputs = wire_list_new();
    GPtrArray *launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    script_launches(root, package, script, caller, launches, inputs);
    return launches;
}

/* Such as "TZ=UTC [--node-flag] jest [arg]", without what npm sets. */
static void describe(const LtrLaunch *launch, GString *text)
{
    if (!g_str_equal(launch->root, "."))
        g_string_append_printf(text, "in %s: ", launch->root);
    EACH (const LtrEnvChange, change, launch->env) {
        if (!g_regex_match_simple("^(npm_|PWD|INIT_CWD)", change->name, 0, 0))
            g_string_append_printf(text, "%s=%s ", change->name,
                                   change->value ? change->value : "-");
    }
    EACH (const char, arg, launch->node_args)
        g_string_append_printf(text, "[%s] ", arg);
    g_string_append(text, launch->error != NULL ? launch->error : launch->runner->name);
    if (launch->starter != NULL)
        g_string_append_printf(text, " by %s", launch->starter);
    EACH (const char, arg, launch->args)
        g_string_append_printf(text, " [%s]", arg);
}

static int set_up(void **state)
{
    *state = new_package();
    return 0;
}

static int tear_down(void **state)
{
    scratch_free(*state);
    return 0;
}

static void check(void **state, const char *script, const char *expected)
{
    g_autoptr(GPtrArray) launches = follow(*state, script);
    g_autoptr(GString) text = g_string_new("");
    EACH (const LtrLaunch, launch, launches) {
        g_string_append(text, text->len > 0 ? " + " : "");
        describe(launch, text);
    }
    if (!g_str_equal(text->str, expected))
        fail_msg("%s\n  gave %s\n  not  %s", script, text->str, expected);
}

static void check_refused(void **state, const char *script, const char *cause)
{
    g_autoptr(GPtrArray) launches = follow(*state, script);
    const char *error = launches->len == 1 ? ((LtrLaunch *)launches->pdata[0])->error : NULL;
    if (error == NULL || strstr(error, cause) == NULL)
        fail_msg("%s\n  gave %s", script, error != NULL ? error : "no error");
}

static void words_are_expanded_as_by_sh(void **state)
{
    check(state, "jest -t 'a  b' \"c\\\"\\d\" e\\ f '' é",
          "jest [-t] [a  b] [c\"\\d] [e f] [] [é]");
    check(state, "jest $TWO \"$TWO\" x${TWO}y $NONE \"$NONE\" '$TWO' a$",
          "jest [a] [b] [a b] [xa] [by] [] [$TWO] [a$]");
    check(state, "jest ${EMPTY:-1} ${EMPTY-2} ${NONE-3} ~/x \"$@\"", "jest [1] [3] [/home/u/x]");
    check(state, "jest $npm_package_config_port $npm_package_version", "jest [80] [1.2.3]");
    check(state, "jest --ci >log 2>&1 -i # --watch", "jest [--ci] [-i]");
}

static void only_unquoted_globs_expand(void **state)
{
    check(state, "jest src/*.test.js", "jest [src/a.test.js] [src/b.test.js]");
    check(state, "jest ./src/**/*.js", "jest [./src/deep/d.test.js]");
    check(state, "jest 'src/*.js' src/\\*.js none/*.js", "jest [src/*.js] [src/*.js] [none/*.js]");
}

static void variables_reach_as_far_as_in_sh(void **state)
{
    check(state, "A=$TWO B='*' jest $A", "A=a b B=* jest");
    check(state, "A=1 tsc && jest", "jest");
    check(state, "A=1; export B=$TWO && jest $A", "B=a b jest [1]");
    check(state, "TWO=2; unset HOME; jest", "TWO=2 HOME=- jest");
    check(state, "set -e; cd src && vitest", "in src: vitest");
}

static void node_test_gets_each_flag_as_one_word(void **state)
{
    check(state, "node --test", "node:test [--]");
    check(state, "c8 node -r ./a.js --test --test-timeout 5 --loader=b src/*.test.js 'c/*'",
          "node:test [--require=./a.js] [--test-timeout=5] [--experimental-loader=b] [--] "
          "[src/a.test.js] [src/b.test.js] [c/*]");
    check(state, "npx tsx --tsconfig t.json --test a.ts",
          "TSX_TSCONFIG_PATH=t.json node:test [--import=tsx] [--enable-source-maps] [--] [a.ts]");
    check(state, "node build.js --test", "");
}

static void starters_stand_for_jest(void **state)
{
    check(state, "react-scripts --expose-gc test --env=node",
          "[--expose-gc] jest by react-scripts/scripts/test.js [--env=node]");
    check(state, "react-scripts build && CI=1 craco test",
          "CI=1 jest by @craco/craco/dist/scripts/test.js");
    scratch_write(*state, "scripts/test.js", "jest.run(argv);");
    check(state, "node scripts/test.js -i", "jest by ./scripts/test.js [-i]");
}

static void wrappers_are_peeled_off(void **state)
{
    check(state, "cross-env A=1 B=\"x y\" jest -i", "A=1 B=x y jest [-i]");
    check(state, "cross-env-shell A=1 'tsc && jest $A'", "A=1 jest [1]");
    check(state, "/usr/bin/env -u HOME A=1 npx --no-install vitest run", "HOME=- A=1 vitest [run]");
    check(state, "pnpm exec vitest && yarn -s jest -i", "vitest + jest [-i]");
    check(state, "nyc --all -r lcov --lines=80 npm run unit && nyc report", "TZ=UTC jest [--ci]");
    check(state, "c8 -c rc.json --clean false vitest run -r x", "vitest [run] [-r] [x]");
    check(state, "npm exec -- jest -i", "jest [-i]");
    check(state, "sh -c 'A=1 ./node_modules/.bin/jest | tee log'", "A=1 jest");
    check(state, "node --expose-gc -r ./setup node_modules/jest/bin/jest.js -i",
          "[--expose-gc] [-r] [./setup] jest [-i]");
    check(state, "yarn node --experimental-vm-modules $(yarn bin jest)",
          "[--experimental-vm-modules] jest");
}

static void called_scripts_get_their_arguments(void **state)
{
    check(state, "npm run -s unit -- -t \"it's\"", "TZ=UTC jest [--ci] [-t] [it's]");
    check(state, "yarn unit -- -i", "TZ=UTC jest [--ci] [-i]");
    check(state, "pnpm run unit -i && vitest", "TZ=UTC jest [--ci] [-i] + vitest");
    check(state, "node --run unit", "TZ=UTC jest [--ci]");
    check(state, "run-s lint check:*", "vitest [run]");
    check(state, "pnpm run --sequential '/^(check:.*|unit)$/'",
          "TZ=UTC jest [--ci] + vitest [run]");
}

static void other_tools_and_fan_outs_start_nothing(void **state)
{
    const char *scripts[] = {
        "mocha",
        "echo jest",
        "eslint jest.config.js",
        "jest --clearCache",
        "npm test --workspaces",
        "npm run unit -w web",
        "pnpm -r test",
        "pnpm -r exec vitest",
        "yarn workspaces foreach run test",
        "turbo run test",
        "lerna exec -- jest",
        "cd src && npm run unit",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        check(state, scripts[i], "");
}

static void what_cannot_be_followed_is_an_error(void **state)
{
    check_refused(state, "jest $(cat list)",
                  "`jest $(cat list)` because of a command substitution");
    check_refused(state, "export A=`date` && jest", "a command substitution");
    check_refused(state, "nyc -i ./hook jest", "a module that nyc preloads");
    check_refused(state, "c8 --new-flag 3 jest", "cannot follow");
    check_refused(state, "with-secrets npm run unit", "`with-secrets`");
    check_refused(state, ". ./env.sh && jest", "shell code that it loads");
    check_refused(state, "if [ -n \"$CI\" ]; then jest --ci; else jest; fi", "control flow");
    check_refused(state, "is-ci && jest --ci || jest", "`||`");
    check_refused(state, "(cd src && jest)", "parentheses");
    check_refused(state, "node scripts/jest.js", "a program of its own");
    check_refused(state, "npx -p jest@27 jest", "a flag of the package manager");
    check_refused(state, "concurrently npm:lint npm:unit", "`concurrently`");
    check_refused(state, "jest 'open", "not closed");
    check_refused(state, "cd .. && jest", "outside the workspace");
    check_refused(state, "npm run loop", "without end");
    check(state, "echo $(date) && jest || true", "jest");
}

static void own_code_may_hide_the_runner_that_a_package_has(void **state)
{
    void *root = scratch_new();
    scratch_write(root, "package.json", "{\"devDependencies\": {\"jest\": \"30\"}}");
    check_refused(&root, "node tools/test.mjs", "a program of its own");
    check_refused(&root, "./run-tests.sh", "`./run-tests.sh`");
    check_refused(&root, "ng test", "`ng`");
    check(&root, "node tools/build.mjs && jest", "jest");
    check(&root, "mocha test && playwright install", "");
    check(state, "node tools/test.mjs", "");
    scratch_free(root);
}

static void other_steps_are_named_once(void **state)
{
    g_autoptr(LtrScratch) root = scratch_new();
    scratch_write(root, "package.json", "{\"scripts\": {\"pretest\": \"make\"}}");
    g_autoptr(GPtrArray) launches = follow(root, "tsc -b && jest && tsc -b && vitest");
    const LtrLaunch *first = launches->pdata[0];
    assert_int_equal(first->notes->len, 1);
    assert_string_equal(first->notes->pdata[0],
                        "package.json: only the test runner is started, not `pretest`, `tsc -b`");
    assert_int_equal(((LtrLaunch *)launches->pdata[1])->notes->len, 0);
}

static void npmrc_sets_node_options(void **state)
{
    void *root = scratch_new();
    scratch_write(root, "package.json", "{}");
    scratch_write(root, ".npmrc",
                  "node-options=--a\r\nnode-options = --b=${HOME} ; why\r\n#node-options=--c");
    check(&root, "jest", "NODE_OPTIONS=--b=/home/u jest");
    scratch_remove(root, ".npmrc");
    scratch_write(root, ".npmrc", "fund=false\rnode-options=\"--a --b\"");
    check(&root, "NODE_OPTIONS=\"$NODE_OPTIONS --c\" jest", "NODE_OPTIONS=--a --b --c jest");
    scratch_free(root);
}

static void dotenv_sets_what_is_not_set(void **state)
{
    void *root = scratch_new();
    scratch_write(root, "package.json", "{}");
    scratch_write(root, ".env",
                  "\xef\xbb\xbf# note\r\nA=0\r\nexport A = é b # why\r\nTWO=2\r\nB='#${A}'\r\nC=");
    scratch_write(root, ".env.test", "A=\"t\"");
    scratch_write(root, "odd", "A=\"one\r\n#two\\n\"\nB: `'b'`\nC='\\n'");
    scratch_write(root, "refs", "A=$B/${NONE:-d}$NONE\\$B\nB=${TWO}");
    scratch_write(root, "open", "A=\"one\n");
    scratch_write(root, "money", "A=pa$$word");
    check(&root, "dotenv jest", "A=é b B=#é b C= jest");
    check(&root, "dotenv -c test -v C=3 -- jest -i", "A=t B=#t C=3 jest [-i]");
    check(&root, "A=1 dotenv -e none -e .env.test -o -- npx jest", "A=t jest");
    check(&root, "dotenv -e money --no-expand -- jest", "A=pa$$word jest");
    check_refused(&root, "dotenv -e money -- jest", "a `$`");
    check(&root, "dotenv -e odd -- jest", "A=one\n#two\n B='b' C=\\n jest");
    check(&root, "dotenv -e refs -- jest", "A=a b/d$B B=a b jest");
    check_refused(&root, "dotenv -e open -- jest", "no NAME=value");
    check_refused(&root, "dotenv jest -i", "without a `--`");
    scratch_free(root);
}

static bool has_input(const LtrLaunch *launch, LtrInputKind kind, const char *ending)
{
    EACH (const LtrInput, input, launch->inputs) {
        if (input->kind == kind && g_str_has_suffix(input->key, ending))
            return true;
    }
    return false;
}

static void all_that_was_read_is_an_input(void **state)
{
    g_autoptr(GPtrArray) launches = follow(*state, "jest $NONE src/*.js");
    assert_true(has_input(launches->pdata[0], LTR_INPUT_KIND_ENV, "NONE"));
    assert_true(has_input(launches->pdata[0], LTR_INPUT_KIND_FOLDER, "/src"));
    assert_true(has_input(launches->pdata[0], LTR_INPUT_KIND_FILE, "/.npmrc"));
    assert_true(has_input(launches->pdata[0], LTR_INPUT_KIND_FILE, "/package.json"));
}

static void environment_is_that_of_a_fresh_npm_test(void **state)
{
    g_autoptr(GPtrArray) launches = follow(*state, "npm run unit");
    char *inside_npm[] = {"PATH=/x/node_modules/.bin:/npm/node-gyp-bin:/usr/bin",
                          "KEPT=1",
                          "npm_config_x=1",
                          "_=/bin/ltrctl",
                          "SHLVL=2",
                          "OLDPWD=/",
                          "PWD=/",
                          NULL};
    g_auto(GStrv) env = launch_environ(launches->pdata[0], *state, inside_npm);
    const char *gone[] = {"npm_config_x", "_", "SHLVL", "OLDPWD"};
    for (size_t i = 0; i < G_N_ELEMENTS(gone); i++)
        assert_null(g_environ_getenv(env, gone[i]));
    assert_string_equal(g_environ_getenv(env, "KEPT"), "1");
    assert_string_equal(g_environ_getenv(env, "PWD"), *state);
    assert_string_equal(g_environ_getenv(env, "INIT_CWD"), *state);
    assert_string_equal(g_environ_getenv(env, "npm_lifecycle_event"), "unit");
    assert_string_equal(g_environ_getenv(env, "npm_package_name"), "shop");
    g_autofree char *bin = path_absolute(*state, "node_modules/.bin:");
    assert_true(g_str_has_prefix(g_environ_getenv(env, "PATH"), bin));
    assert_true(g_str_has_suffix(g_environ_getenv(env, "PATH"), ":/node_modules/.bin:/usr/bin"));
}

static void random_scripts_end_without_harm(void **state)
{
    static const char *const pieces[] = {
        "jest", "npm",    "run", "unit", "node",  "env",       "yarn",   "npx", "sh", "-c",
        "cd",   "export", "--",  "-u",   "-r",    "A=",        " ",      " ",   " ",  " ",
        " ",    "'",      "\"",  "\\",   "$",     "{",         "}",      "(",   ")",  "`",
        "&",    "|",      ";",   "<",    ">",     "#",         "s*",     "[",   "~/", "\n",
        "\r",   "\xff",   "2",   ":-",   "run-s", "cross-env", "dotenv",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) script = g_string_new("");
        for (int left = g_rand_int_range(random, 1, 12); left > 0; left--)
            g_string_append(script, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GPtrArray) launches = follow(*state, script->str);
        EACH (const LtrLaunch, launch, launches)
            assert_true(launch->runner != NULL || launch->error != NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_expanded_as_by_sh),
        cmocka_unit_test(only_unquoted_globs_expand),
        cmocka_unit_test(variables_reach_as_far_as_in_sh),
        cmocka_unit_test(node_test_gets_each_flag_as_one_word),
        cmocka_unit_test(starters_stand_for_jest),
        cmocka_unit_test(wrappers_are_peeled_off),
        cmocka_unit_test(called_scripts_get_their_arguments),
        cmocka_unit_test(other_tools_and_fan_outs_start_nothing),
        cmocka_unit_test(what_cannot_be_followed_is_an_error),
        cmocka_unit_test(own_code_may_hide_the_runner_that_a_package_has),
        cmocka_unit_test(other_steps_are_named_once),
        cmocka_unit_test(npmrc_sets_node_options),
        cmocka_unit_test(dotenv_sets_what_is_not_set),
        cmocka_unit_test(all_that_was_read_is_an_input),
        cmocka_unit_test(environment_is_that_of_a_fresh_npm_test),
        cmocka_unit_test(random_scripts_end_without_harm),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
