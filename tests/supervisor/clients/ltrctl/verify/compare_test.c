#include "tests/supervisor/clients/ltrctl/view/capture.h"

#include "supervisor/clients/ltrctl/verify/compare.h"
#include "supervisor/clients/ltrctl/verify/verdicts.h"

/* One run of a file that passes, with one test: 'p' passed, 'f' failed, '-' absent. */
static GHashTable *run_of(char letter)
{
    GHashTable *verdicts = verdicts_new();
    verdicts_add_file(verdicts, "a.js", false);
    if (letter != '-')
        verdicts_add_test(verdicts, "a.js", LIST("t"),
                          letter == 'p' ? LTR_TEST_STATUS_PASSED : LTR_TEST_STATUS_FAILED);
    return verdicts;
}

/* The store says "passed", from `batch`. `plain` has one run more than our `reruns`. */
static void assert_finding(const char *batch, const char *reruns, const char *plain,
                           LtrFinding finding, LtrVerificationStatus status)
{
    GPtrArray *tests = LIST(LTR_TEST_RESULT(.titles = LIST("t")));
    g_autoptr(GPtrArray) no_errors = g_ptr_array_new();
    LtrResults *results =
        LTR_RESULTS(.files =
                        LIST(LTR_FILE_RESULT(.path = "a.js", .status = LTR_FILE_STATUS_PASSED,
                                             .fresh = true, .batch = batch, .tests = tests,
                                             .errors = no_errors, .snapshots = LTR_SNAPSHOTS())));
    g_autoptr(GHashTable) first = run_of(plain[0]);
    LtrSides sides = {results, "now", first, NULL};
    g_autoptr(LtrVerification) verification = compare_new(&sides);
    for (size_t i = 0; reruns[i] != '\0'; i++) {
        g_autoptr(GHashTable) ours = run_of(reruns[i]);
        g_autoptr(GHashTable) theirs = run_of(plain[i + 1]);
        compare_add_rerun(verification, &sides, ours, theirs);
    }
    assert_int_equal(verification->differences->len, 1);
    assert_int_equal(((LtrDifference *)verification->differences->pdata[0])->finding, finding);
    assert_int_equal(verification->status, status);
}

static void steady_disagreement_is_wrong(void **state)
{
    assert_finding("now", "pp", "fff", LTR_FINDING_WRONG, LTR_VERIFICATION_STATUS_DIFFERENT);
    assert_finding("now", "pp", "---", LTR_FINDING_WRONG, LTR_VERIFICATION_STATUS_DIFFERENT);
}

static void overturned_reuse_is_outdated(void **state)
{
    assert_finding("old", "ff", "fff", LTR_FINDING_OUTDATED, LTR_VERIFICATION_STATUS_DIFFERENT);
}

static void side_that_wavers_is_flaky(void **state)
{
    assert_finding("old", "pp", "ffp", LTR_FINDING_FLAKY, LTR_VERIFICATION_STATUS_FLAKY);
    assert_finding("old", "fp", "fff", LTR_FINDING_FLAKY, LTR_VERIFICATION_STATUS_FLAKY);
    assert_finding("now", "ff", "fff", LTR_FINDING_FLAKY, LTR_VERIFICATION_STATUS_FLAKY);
}

static void equal_titles_are_counted(void **state)
{
    g_autoptr(GHashTable) verdicts = run_of('p');
    verdicts_add_test(verdicts, "a.js", LIST("t"), LTR_TEST_STATUS_FAILED);
    verdicts_add_test(verdicts, "a.js", LIST("t"), LTR_TEST_STATUS_PASSED);
    g_autofree char *text = verdicts_describe(verdicts, "a.js", LIST("t"));
    assert_string_equal(text, "2 passed and failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_disagreement_is_wrong),
        cmocka_unit_test(overturned_reuse_is_outdated),
        cmocka_unit_test(side_that_wavers_is_flaky),
        cmocka_unit_test(equal_titles_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
