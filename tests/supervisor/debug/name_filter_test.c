#include "supervisor/debug/name_filter.h"
#include "supervisor/debug/script_args.h"

#include "common/each.h"
#include "tests/support/unit.h"

static char *joined(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    return g_strjoinv(" ", (char **)words->pdata);
}

static void assert_kept(const char *runner, const char *script, const char *expected)
{
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    for (char **word = words; *word != NULL; word++)
        g_ptr_array_add(args, *word);
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    script_args_keep(debug_runner_find(runner, "99", NULL), args, flags, flags);
    g_autofree char *kept = joined(flags);
    assert_string_equal(kept, expected);
}

static void a_script_keeps_its_flags_and_loses_its_filters(void **state)
{
    assert_kept("jest", "src -w 2 -c my.js lib --silent more --roots a b -t x --coverage",
                "-c my.js --silent --roots a b");
    assert_kept("vitest", "run --globals src --mode test --coverage.all --isolate false -- --mine",
                "--globals --mode test --isolate false -- --mine");
    assert_kept("node:test", "--import=tsx --test-timeout=5 -- test/*.js", "--import=tsx");
    assert_kept("deno", "-A tests --config d.json --parallel more", "-A --config d.json");
    assert_kept("playwright", "--project a b --grep @fast --headed e2e", "--project a b --headed");
}

/* Each name has its titles between slashes. It starts with * if it is chosen. */
static void assert_filter(const char *runner, const char *version, const char *const *names,
                          const char *flags, guint others)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    for (; *names != NULL; names++) {
        g_auto(GStrv) parts = g_strsplit(*names + (**names == '*'), "/", -1);
        LtrCase test = {.titles = g_ptr_array_new_with_free_func(g_free), .chosen = **names == '*'};
        for (char **part = parts; *part != NULL; part++)
            g_ptr_array_add(test.titles, g_strdup(*part));
        test.outer_depth = test.titles->len;
        g_ptr_array_add(owned, test.titles);
        g_ptr_array_add(tests, g_memdup2(&test, sizeof test));
    }
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(LtrNameFilter) filter = name_filter_new(debug_runner_find(runner, version, NULL),
                                                      "a.js", &(LtrChoice){tests, none});
    g_autofree char *made = joined(filter->flags);
    assert_string_equal(made, flags);
    assert_int_equal(filter->others->len, others);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void a_filter_holds_no_line_break(void **state)
{
    assert_filter("jest", "30", NAMES("*a\nb (c)"), "--testNamePattern=^a\\x0ab \\(c\\)$", 0);
}

static void names_that_a_runner_confuses_are_counted(void **state)
{
    const char *const *names = NAMES("*cart/adds", "cart adds", "Cart/adds", "cart/adds up");
    assert_filter("jest", "30", names, "--testNamePattern=^cart adds$", 2);
    assert_filter("vitest", "4.1", names, "--testNamePattern=^cart adds$", 1);
    assert_filter("vitest", "5.0", names, "--testNamePattern=^cart > adds$", 0);
    assert_filter("node:test", "20.20", names, "--test-name-pattern=^adds$", 1);
    assert_filter("deno", "2.5", names, "--filter=/^cart$/", 1);
}

static void a_namesake_in_a_suite_is_skipped(void **state)
{
    assert_filter("node:test", "24.1", NAMES("*adds", "cart/adds"),
                  "--test-name-pattern=^adds$ --test-skip-pattern=^cart adds$", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_keeps_its_flags_and_loses_its_filters),
        cmocka_unit_test(a_filter_holds_no_line_break),
        cmocka_unit_test(names_that_a_runner_confuses_are_counted),
        cmocka_unit_test(a_namesake_in_a_suite_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
