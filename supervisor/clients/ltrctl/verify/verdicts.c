#include "supervisor/clients/ltrctl/verify/verdicts.h"

#include <string.h>

static void verdict_free(gpointer data)
{
    LtrVerdict *verdict = data;
    g_free(verdict->path);
    g_ptr_array_unref(verdict->titles);
    g_free(verdict);
}

GHashTable *verdicts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, verdict_free);
}

static char *key_of(const char *path, const GPtrArray *titles)
{
    GString *key = g_string_new(path);
    EACH (const char, title, titles)
        g_string_append_printf(key, "\n%zu:%s", strlen(title), title);
    return g_string_free(key, FALSE);
}

void verdicts_add_test(GHashTable *verdicts, const char *path, const GPtrArray *titles,
                       LtrTestStatus status)
{
    g_autofree char *key = key_of(path, titles);
    LtrVerdict *verdict = g_hash_table_lookup(verdicts, key);
    if (verdict == NULL) {
        verdict = g_new0(LtrVerdict, 1);
        verdict->path = g_strdup(path);
        verdict->titles = g_ptr_array_new_with_free_func(g_free);
        EACH (const char, title, titles)
            g_ptr_array_add(verdict->titles, g_strdup(title));
        g_hash_table_insert(verdicts, g_steal_pointer(&key), verdict);
    }
    verdict->counts[status]++;
}

void verdicts_add_file(GHashTable *verdicts, const char *path, bool failed)
{
    verdicts_add_test(verdicts, path, NULL,
                      failed ? LTR_TEST_STATUS_FAILED : LTR_TEST_STATUS_PASSED);
}

GHashTable *verdicts_of_results(const LtrResults *results)
{
    GHashTable *verdicts = verdicts_new();
    EACH (const LtrFileResult, file, results->files) {
        if (file->status == LTR_FILE_STATUS_PENDING)
            continue;
        verdicts_add_file(verdicts, file->path,
                          file->status == LTR_FILE_STATUS_FAILED ||
                              file->status == LTR_FILE_STATUS_ERRORED);
        EACH (const LtrTestResult, test, file->tests)
            verdicts_add_test(verdicts, file->path, test->titles, test->status);
    }
    return verdicts;
}

int verdicts_count(GHashTable *verdicts, const char *path, const GPtrArray *titles)
{
    g_autofree char *key = key_of(path, titles);
    const LtrVerdict *verdict = g_hash_table_lookup(verdicts, key);
    int count = 0;
    for (size_t status = 0; verdict != NULL && status < G_N_ELEMENTS(verdict->counts); status++)
        count += verdict->counts[status];
    return count;
}

char *verdicts_describe(GHashTable *verdicts, const char *path, const GPtrArray *titles)
{
    g_autofree char *key = key_of(path, titles);
    const LtrVerdict *verdict = g_hash_table_lookup(verdicts, key);
    if (verdict == NULL)
        return g_strdup("absent");
    GString *text = g_string_new("");
    for (size_t status = 0; status < G_N_ELEMENTS(verdict->counts); status++) {
        if (verdict->counts[status] == 0)
            continue;
        g_string_append(text, text->len > 0 ? " and " : "");
        if (verdict->counts[status] > 1)
            g_string_append_printf(text, "%d ", verdict->counts[status]);
        g_string_append(text, ltr_test_status_names[status]);
    }
    return g_string_free(text, FALSE);
}
