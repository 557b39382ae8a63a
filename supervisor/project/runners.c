#include "supervisor/project/runners.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define WITH_EXTENSIONS(stem)                                                                      \
    stem ".js", stem ".ts", stem ".mjs", stem ".mts", stem ".cjs", stem ".cts"

const LtrRunner ltr_runners[] = {
    {
        .name = "jest",
        .adapter = "jest.cjs",
        .package = "jest",
        .commands = LIST("jest"),
        .programs = LIST(".bin/jest", "bin/jest", "bin/jest.js"),
        .errands = LIST("--clearCache", "--showConfig", "--listTests", "--version"),
        .script = "jest",
        .configs = LIST(WITH_EXTENSIONS("jest.config"), "jest.config.json"),
    },
    {
        .name = "vitest",
        .adapter = "vitest.cjs",
        .package = "vitest",
        .commands = LIST("vitest"),
        .programs = LIST(".bin/vitest", "vitest/vitest.mjs"),
        .errands = LIST("bench", "list", "--clearCache", "--version"),
        .script = "vitest",
        .configs = LIST(WITH_EXTENSIONS("vitest.config")),
    },
    {
        .name = "node:test",
        .adapter = "node-test.cjs",
        .globs_name_tests = true,
    },
    {
        .name = "rstest",
        .adapter = "rstest.cjs",
        .package = "@rstest/core",
        .commands = LIST("rstest"),
        .programs = LIST(".bin/rstest", "bin/rstest.js"),
        .errands = LIST("list", "init", "merge-reports", "--version"),
        .script = "rstest",
        .configs = LIST(WITH_EXTENSIONS("rstest.config")),
        .is_foreign = true,
        .is_opaque = true,
    },
    {
        .name = "bun",
        .adapter = "bun.cjs",
        .commands = LIST("bun"),
        .programs = LIST("bin/bun", ".bin/bun"),
        .verb = "test",
        .script = "bun test",
        .hints = LIST("bunfig.toml", "bun.lock", "bun.lockb"),
        .tests = LIST("**/*{.,_}{test,spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}"),
        .is_foreign = true,
        .is_opaque = true,
    },
    {
        .name = "deno",
        .adapter = "deno.cjs",
        .commands = LIST("deno"),
        .programs = LIST("bin/deno", ".bin/deno"),
        .verb = "test",
        .script = "deno task test",
        .hints = LIST("deno.json", "deno.jsonc"),
        .homes = LIST("deno.json", "deno.jsonc"),
        .tests = LIST("**/{*_,*.,}test.{js,jsx,ts,tsx,mjs,mts}",
                      "**/__tests__/**/*.{js,jsx,ts,tsx,mjs,mts}"),
        .is_foreign = true,
        .is_opaque = true,
    },
    {
        .name = "playwright",
        .adapter = "playwright.cjs",
        .package = "@playwright/test",
        .commands = LIST("playwright"),
        .programs = LIST(".bin/playwright", "playwright/cli.js", "@playwright/test/cli.js"),
        .verb = "test",
        .errands = LIST("--list", "--help"),
        .script = "playwright test",
        .configs = LIST(WITH_EXTENSIONS("playwright.config")),
        .tests = LIST("**/*.{spec,test}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}", "playwright.config.*"),
        .stands_apart = true,
        .is_foreign = true,
        .is_opaque = true,
        .on_request = true,
    },
    {
        .name = "pytest",
        .adapter = "pytest.cjs",
        .commands = LIST("pytest", "py.test"),
        .programs = LIST("bin/pytest", "bin/py.test"),
        .errands = LIST("--collect-only", "--co", "--version"),
        .script = "python -m pytest",
        .homes = LIST("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini",
                      "setup.cfg", "setup.py", "Pipfile", "requirements.txt"),
        .hints = LIST("conftest.py"),
        .tests = LIST("**/test_*.py", "**/*_test.py"),
        .is_foreign = true,
        .stands_apart = true,
    },
    {
        .name = "command",
        .adapter = "command.cjs",
        .stands_apart = true,
        .is_foreign = true,
        .is_opaque = true,
        .any_command = true,
    },
    {0},
};

bool runner_lists(const char *const *list, const char *word)
{
    return list != NULL && word != NULL && g_strv_contains(list, word);
}

const LtrRunner *runner_named(const char *name)
{
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++)
        if (g_str_equal(runner->name, name))
            return runner;
    return NULL;
}

static bool has_program(const LtrRunner *runner, const char *program)
{
    g_autofree char *path = g_strconcat("/", program, NULL);
    for (const char *const *ending = runner->programs; ending && *ending != NULL; ending++) {
        g_autofree char *segments = g_strconcat("/", *ending, NULL);
        if (g_str_has_suffix(path, segments))
            return true;
    }
    return runner_lists(runner->commands, program);
}

const LtrRunner *runner_of_words(char **words)
{
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++)
        if (has_program(runner, words[0]) &&
            (runner->verb == NULL || g_strcmp0(words[1], runner->verb) == 0))
            return runner;
    return NULL;
}

const LtrRunner *runner_named_in(const char *text)
{
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++) {
        if (runner->commands == NULL || runner->stands_apart)
            continue;
        g_autofree char *word = g_strdup_printf(
            "(^|[\\s/'\"(`])%s(\\.[cm]?js|@\\S*)?%s%s($|[\\s'\")`;&|])", runner->commands[0],
            runner->verb != NULL ? "\\s+" : "", runner->verb != NULL ? runner->verb : "");
        if (g_regex_match_simple(word, text, G_REGEX_RAW, 0))
            return runner;
    }
    return NULL;
}
