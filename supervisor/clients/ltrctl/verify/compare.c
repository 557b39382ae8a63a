#include "supervisor/clients/ltrctl/verify/compare.h"

#include "common/paths.h"
#include "supervisor/clients/ltrctl/verify/verdicts.h"

#include <string.h>

const LtrFileResult *compare_stored_file(const LtrSides *sides, const char *path)
{
    EACH (const LtrFileResult, file, sides->results->files) {
        if (g_str_equal(file->path, path))
            return file;
    }
    return NULL;
}

static const char *why_unchecked(const LtrFileResult *file)
{
    if (file != NULL && file->status == LTR_FILE_STATUS_PENDING)
        return "it has not run; `manual` files run only when asked";
    if (file != NULL && !file->fresh)
        return "its result is stale; `manual` files run only when asked";
    if (file != NULL && file->snapshots->unwritten > 0)
        return "it lacks snapshots, which `ltrctl run -u` writes";
    return NULL;
}

static void add_unchecked(LtrVerification *verification, const char *path, const char *reason)
{
    EACH (const LtrDifference, difference, verification->differences) {
        if (g_str_equal(difference->path, path))
            return;
    }
    g_ptr_array_add(verification->differences,
                    wire_copy(LTR_DIFFERENCE(.finding = LTR_FINDING_UNCHECKED, .path = path,
                                             .reason = reason)));
}

/* A process that dies may take the reports of its tests with it. Both sides then fail the file. */
static bool is_lost_in_crash(const LtrSides *sides, const LtrVerdict *subject, const char *plain)
{
    const LtrFileResult *file = compare_stored_file(sides, subject->path);
    g_autofree char *whole = verdicts_describe(sides->plain, subject->path, NULL);
    return file != NULL && file->errors->len > 0 && g_str_equal(plain, "absent") &&
           g_str_equal(whole, ltr_test_status_names[LTR_TEST_STATUS_FAILED]);
}

static bool is_left_out(const LtrSides *sides, GHashTable *ours, const char *path)
{
    EACH (const char, folder, sides->partial)
        if (path_is_within(folder, path))
            return verdicts_count(sides->plain, path, NULL) > verdicts_count(ours, path, NULL);
    return false;
}

static void add_if_different(LtrVerification *verification, const LtrSides *sides, GHashTable *ours,
                             const LtrVerdict *subject)
{
    g_autofree char *stored = verdicts_describe(ours, subject->path, subject->titles);
    g_autofree char *plain = verdicts_describe(sides->plain, subject->path, subject->titles);
    if (g_str_equal(stored, plain) || is_lost_in_crash(sides, subject, plain))
        return;
    const char *reason = is_left_out(sides, ours, subject->path)
                             ? "a browser runs it, and `ltrctl status` says how to include that"
                             : why_unchecked(compare_stored_file(sides, subject->path));
    if (reason != NULL) {
        add_unchecked(verification, subject->path, reason);
        return;
    }
    LtrDifference *difference =
        wire_copy(LTR_DIFFERENCE(.finding = LTR_FINDING_WRONG, .path = subject->path,
                                 .titles = subject->titles));
    g_ptr_array_add(difference->ours, g_steal_pointer(&stored));
    g_ptr_array_add(difference->plain, g_steal_pointer(&plain));
    g_ptr_array_add(verification->differences, difference);
}

static int by_name(gconstpointer left, gconstpointer right)
{
    const LtrDifference *a = *(const LtrDifference *const *)left;
    const LtrDifference *b = *(const LtrDifference *const *)right;
    int order = strcmp(a->path, b->path);
    for (guint i = 0; order == 0 && i < MIN(a->titles->len, b->titles->len); i++)
        order = strcmp(a->titles->pdata[i], b->titles->pdata[i]);
    return order != 0 ? order : (int)a->titles->len - (int)b->titles->len;
}

static bool is_our_fault(const LtrDifference *difference)
{
    return difference->finding == LTR_FINDING_WRONG || difference->finding == LTR_FINDING_OUTDATED;
}

static void conclude(LtrVerification *verification)
{
    verification->status = LTR_VERIFICATION_STATUS_EQUAL;
    EACH (const LtrDifference, difference, verification->differences) {
        if (is_our_fault(difference)) {
            verification->status = LTR_VERIFICATION_STATUS_DIFFERENT;
            return;
        }
        if (difference->finding == LTR_FINDING_FLAKY)
            verification->status = LTR_VERIFICATION_STATUS_FLAKY;
    }
}

LtrVerification *compare_new(const LtrSides *sides)
{
    LtrVerification *verification = ltr_verification_new();
    EACH (const LtrFileResult, file, sides->results->files) {
        verification->files += file->status != LTR_FILE_STATUS_PENDING;
        verification->tests += file->tests->len;
    }
    g_autoptr(GHashTable) ours = verdicts_of_results(sides->results);
    EACH_VALUE (const LtrVerdict, verdict, ours)
        add_if_different(verification, sides, ours, verdict);
    g_autoptr(GList) keys = g_hash_table_get_keys(sides->plain);
    for (const GList *key = keys; key != NULL; key = key->next) {
        if (!g_hash_table_contains(ours, key->data))
            add_if_different(verification, sides, ours,
                             g_hash_table_lookup(sides->plain, key->data));
    }
    g_ptr_array_sort(verification->differences, by_name);
    conclude(verification);
    return verification;
}

GPtrArray *compare_suspects(const LtrVerification *verification)
{
    GPtrArray *paths = g_ptr_array_new();
    EACH (const LtrDifference, difference, verification->differences) {
        if (is_our_fault(difference) &&
            !g_ptr_array_find_with_equal_func(paths, difference->path, g_str_equal, NULL))
            g_ptr_array_add(paths, (char *)difference->path);
    }
    return paths;
}

static bool is_steady(const GPtrArray *verdicts, guint from)
{
    for (guint i = from + 1; i < verdicts->len; i++) {
        if (!g_str_equal(verdicts->pdata[i], verdicts->pdata[from]))
            return false;
    }
    return true;
}

static LtrFinding judge(const LtrDifference *difference, bool reused)
{
    if (!is_steady(difference->plain, 0) || !is_steady(difference->ours, 1))
        return LTR_FINDING_FLAKY;
    if (!g_str_equal(difference->ours->pdata[1], difference->plain->pdata[0]))
        return LTR_FINDING_WRONG;
    /* Our reruns agree with the plain runner. Only a reused result can have missed a change. */
    return reused ? LTR_FINDING_OUTDATED : LTR_FINDING_FLAKY;
}

void compare_add_rerun(LtrVerification *verification, const LtrSides *first, GHashTable *ours,
                       GHashTable *plain)
{
    EACH (LtrDifference, difference, verification->differences) {
        if (!is_our_fault(difference))
            continue;
        const char *path = difference->path;
        g_ptr_array_add(difference->ours, verdicts_describe(ours, path, difference->titles));
        g_ptr_array_add(difference->plain, verdicts_describe(plain, path, difference->titles));
        const LtrFileResult *file = compare_stored_file(first, path);
        difference->finding =
            judge(difference, file != NULL && g_strcmp0(file->batch, first->batch) != 0);
    }
    conclude(verification);
}
