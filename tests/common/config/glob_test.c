#include "common/config/glob.h"
#include "tests/support/unit.h"

static bool matches(const char *glob, const char *path, LtrGlobReach reach)
{
    g_autoptr(LtrGlobs) globs = globs_new(&glob, 1, reach);
    assert_non_null(globs);
    return globs_match(globs, path);
}

static void wildcards_match_as_documented(void **state)
{
    static const struct {
        const char *glob;
        const char *path;
        bool expected;
    } cases[] = {
        {"*.log", "a.log", true},
        {"*.log", ".hidden.log", true},
        {"*.log", "src/a.log", false},
        {"*.log", "a.log\n", false},
        {"**/*.log", "a.log", true},
        {"**/*.log", "x/y/a.log", true},
        {"**/a", "ba", false},
        {"a/**/b", "a/b", true},
        {"a/**/b", "a/x/y/b", true},
        {"a/**", "a", true},
        {"a/**", "ab", false},
        {"a**b", "a/b", false},
        {"**", "x/y", true},
        {"caf?", "café", true},
        {"caf??", "café", false},
        {"a?b", "a/b", false},
        {"*.{js,ts{,x}}", "a.tsx", true},
        {"*.{js,ts{,x}}", "a.jsx", false},
        {"{a/**,**/b}", "x/b", true},
        {"{a/**,**/b}", "a/x/y", true},
        {"a{b,c", "a{b,c", true},
        {"(a)+[b].", "(a)+[b].", true},
        {"*.[ch]", "a.h", true},
        {"*.[ch]", "a.o", false},
        {"app/[id]/*", "app/[id]/a", true},
        {"app/[[...slug]]/*", "app/[[...slug]]/a", true},
        {"v[0-9z-a]", "v7", true},
        {"a[!b]c", "aéc", true},
        {"a[!b]c", "abc", false},
        {"a[!b]c", "a/c", false},
        {"a[]", "a[]", true},
        {"**/?(*.)+(spec|test).[jt]s?(x)", "a/b.test.tsx", true},
        {"**/?(*.)+(spec|test).[jt]s?(x)", "spec.js", true},
        {"**/?(*.)+(spec|test).[jt]s?(x)", "a/btest.js", false},
        {"*.@(c|{h,i})", "a.i", true},
        {"app/(shop)/*", "app/(shop)/a", true},
        {"a+(b", "a+(b", true},
        {"a.c", "abc", false},
        {"\\*", "*", true},
        {"\\*", "a", false},
        {"./dist/", "dist", true},
        {"*", "\xff\xfe", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (matches(cases[i].glob, cases[i].path, LTR_GLOB_EXACT) != cases[i].expected)
            fail_msg("%s on %s", cases[i].glob, cases[i].path);
    }
}

static void folder_match_reaches_below_on_request(void **state)
{
    assert_true(matches("**/dist", "web/dist/a/b.js", LTR_GLOB_AND_BELOW));
    assert_false(matches("**/dist", "web/distant/b.js", LTR_GLOB_AND_BELOW));
    assert_false(matches("**/dist", "web/dist/b.js", LTR_GLOB_EXACT));
}

static void dot_is_the_whole_root(void **state)
{
    assert_true(matches(".", "a/b", LTR_GLOB_AND_BELOW));
    assert_true(matches("./", "a", LTR_GLOB_AND_BELOW));
}

static void escaped_path_matches_only_itself(void **state)
{
    g_autofree char *glob = globs_escape("@(a)/[bc]{d}*");
    assert_true(matches(glob, "@(a)/[bc]{d}*", LTR_GLOB_EXACT));
    assert_false(matches(glob, "@(a)/b{d}*", LTR_GLOB_EXACT));
}

static void deep_nesting_is_plain_text(void **state)
{
    g_autofree char *opening = g_strnfill(200000, '{');
    g_autofree char *closing = g_strnfill(200000, '}');
    g_autofree char *glob = g_strconcat(opening, "a", closing, NULL);
    g_autoptr(LtrGlobs) globs = globs_new((const char *[]){glob}, 1, LTR_GLOB_EXACT);
    assert_false(globs_match(globs, "a"));
}

static void no_globs_match_nothing(void **state)
{
    g_autoptr(LtrGlobs) globs = globs_new(NULL, 0, LTR_GLOB_AND_BELOW);
    assert_false(globs_match(globs, "a"));
    assert_false(globs_match(NULL, "a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wildcards_match_as_documented),
        cmocka_unit_test(folder_match_reaches_below_on_request),
        cmocka_unit_test(dot_is_the_whole_root),
        cmocka_unit_test(escaped_path_matches_only_itself),
        cmocka_unit_test(deep_nesting_is_plain_text),
        cmocka_unit_test(no_globs_match_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
