/* checkup.c: the checks of the machine, of the config's settings, and of the stored results. */
#include "supervisor/explain/checkup.h"

#include "common/paths.h"
#include "common/store/selection.h"
#include "common/store/touched.h"
#include "common/string_list.h"
#include "supervisor/watch/watcher.h"

#include <sys/vfs.h>

#define IN_CONFIG " in " LTR_CONFIG_NAME

enum { MOST_LISTED = 3, LEAST_FREE_MB = 200, LONG_WAIT_MS = 200, SLOW_FILE_MS = 10000 };

void checkup_add(LtrCheckup *checkup, const char *name, LtrCheckStatus status, const char *remedy,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *detail = secrets_mask(checkup->secrets, text);
    g_ptr_array_add(checkup->diagnosis->checks,
                    wire_copy(LTR_CHECK(.name = name, .project = checkup->project, .status = status,
                                        .detail = detail, .remedy = remedy)));
}

char *checkup_list(GPtrArray *texts)
{
    string_list_sort(texts);
    GString *list = g_string_new("");
    for (guint i = 0; i < MIN(texts->len, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", (const char *)texts->pdata[i]);
    if (texts->len > MOST_LISTED)
        g_string_append_printf(list, " and %u more", texts->len - MOST_LISTED);
    return g_string_free(list, FALSE);
}

static void warn_of(LtrCheckup *checkup, const char *name, GPtrArray *paths, const char *trait,
                    const char *remedy)
{
    g_autofree char *list = checkup_list(paths);
    if (paths->len > 0)
        checkup_add(checkup, name, LTR_CHECK_STATUS_WARN, remedy, "%u file(s) %s: %s", paths->len,
                    trait, list);
}

void checkup_system(LtrCheckup *checkup)
{
    const LtrContext *context = checkup->context;
    const char *remedy = NULL;
    const char *cause = watcher_why_scanning(context->watcher, &remedy);
    if (cause != NULL)
        checkup_add(checkup, "file watches", LTR_CHECK_STATUS_WARN, remedy,
                    "saves are found by scanning, which is slower: %s", cause);
    struct statfs system;
    if (statfs(context->root, &system) != 0)
        return;
    uint64_t free_mb = (uint64_t)system.f_bavail * (uint64_t)system.f_bsize >> 20;
    if (system.f_blocks > 0 && free_mb < LEAST_FREE_MB)
        checkup_add(checkup, "disk space", LTR_CHECK_STATUS_WARN,
                    "Free some space, or results will be lost when the service stops.",
                    "%" G_GUINT64_FORMAT " MB are free", free_mb);
}

static void check_watched(LtrCheckup *checkup)
{
    const LtrContext *context = checkup->context;
    g_autoptr(GPtrArray) files = tree_files(context->tree, NULL);
    guint watched = 0;
    bool has_code = false;
    bool watches_code = false;
    EACH (const char, path, files) {
        bool watches = config_watches(context->config, path);
        watched += watches;
        has_code |= path_is_code(path);
        watches_code |= watches && path_is_code(path);
    }
    if (has_code && !watches_code)
        checkup_add(checkup, "watched files", LTR_CHECK_STATUS_ERROR,
                    "Widen \"watch\" or narrow \"ignore\"" IN_CONFIG "; globs count from the root.",
                    "no save of a source file starts a batch");
    else
        checkup_add(checkup, "watched files", LTR_CHECK_STATUS_OK, NULL,
                    "%u of %u file(s) start a batch when saved", watched, files->len);

    g_autoptr(GPtrArray) unwatched = g_ptr_array_new();
    g_autoptr(GPtrArray) manual = g_ptr_array_new();
    EACH (const LtrTestFile, file, context->ledger->files) {
        if (config_is_manual(context->config, file->path))
            g_ptr_array_add(manual, file->path);
        else if (watches_code && !config_watches(context->config, file->path))
            g_ptr_array_add(unwatched, file->path);
    }
    warn_of(checkup, "unwatched tests", unwatched, "do not run when they are saved",
            "Widen \"watch\" or narrow \"ignore\"" IN_CONFIG ".");
    warn_of(checkup, "manual", manual, "run only when asked, and are stale until then",
            "`ltrctl run FILE` or `ltrctl run --all` runs them.");
}

void checkup_settings(LtrCheckup *checkup)
{
    check_watched(checkup);
    const LtrConfig *config = checkup->context->config;
    bool narrowed = config->depth != LTR_DEPTH_TRANSITIVE;
    EACH (const LtrDepthOverride, override, config->depth_overrides)
        narrowed |= override->depth != LTR_DEPTH_TRANSITIVE;
    if (narrowed)
        checkup_add(checkup, "depth", LTR_CHECK_STATUS_WARN,
                    "Drop --depth, and \"dependencyDepth\"" IN_CONFIG "; or end with `ltrctl run`.",
                    "a save reruns only some of the tests that it affects");
    int64_t cpus = config_usable_cpus();
    bool fits = config->concurrency * 2 > cpus && config->concurrency <= cpus * 2;
    checkup_add(checkup, "concurrency", fits ? LTR_CHECK_STATUS_OK : LTR_CHECK_STATUS_WARN,
                fits ? NULL : "Drop --concurrency, and \"concurrency\"" IN_CONFIG ".",
                "%d test file(s) at a time, on %d CPU(s)", (int)config->concurrency, (int)cpus);
    int64_t wait_ms = MIN(config->idle_ms, config->max_window_ms);
    if (wait_ms > LONG_WAIT_MS)
        checkup_add(checkup, "debounce", LTR_CHECK_STATUS_WARN,
                    "Lower --idle-ms, or \"debounce.idleMs\"" IN_CONFIG ".",
                    "each save waits %d ms before anything runs", (int)wait_ms);
    if (config->memory_budget_mb == 0)
        checkup_add(checkup, "memory", LTR_CHECK_STATUS_WARN,
                    "Raise \"memoryBudgetMb\"" IN_CONFIG ".",
                    "no test file is started ahead of a save");
}

/* Only once every file has run is it known what none of them reads. */
static void check_untested(LtrCheckup *checkup)
{
    const LtrContext *context = checkup->context;
    bool known = context->ledger->files->len > 0;
    EACH (LtrTestFile, file, context->ledger->files)
        known &= fresh_verdict(context->ledger, file)->freshness == LTR_FRESH;
    g_autoptr(GPtrArray) files = known ? tree_files(context->tree, NULL) : NULL;
    g_autoptr(GRegex) no_source =
        g_regex_new("(^|/)(\\.|(dist|build|out|coverage)/)|\\.(d|config|stories)\\.\\w+$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) untested = g_ptr_array_new();
    EACH (char, path, files) {
        if (path_is_code(path) && config_watches(context->config, path) &&
            !touched_is_input(context->ledger, path) && !g_regex_match(no_source, path, 0, NULL))
            g_ptr_array_add(untested, path);
    }
    warn_of(checkup, "test coverage", untested, "rerun nothing, since no test loads them",
            "`ltrctl why FILE` says where a test would be found.");
}

void checkup_results(LtrCheckup *checkup)
{
    LtrLedger *ledger = checkup->context->ledger;
    g_autoptr(GPtrArray) opaque = g_ptr_array_new();
    g_autoptr(GPtrArray) slow = g_ptr_array_new();
    EACH (LtrTestFile, file, ledger->files) {
        const LtrResult *result = fresh_verdict(ledger, file)->result;
        if (result == NULL || config_is_manual(checkup->context->config, file->path))
            continue;
        if (selection_reads_anything(result))
            g_ptr_array_add(opaque, file->path);
        if (result->file->duration_ms > SLOW_FILE_MS)
            g_ptr_array_add(slow, file->path);
    }
    warn_of(checkup, "opaque tests", opaque, "rerun at every save, since their reads are unseen",
            "`ltrctl why FILE` names the cause. Mock that, or list them under \"manual\"" IN_CONFIG
            ".");
    warn_of(
        checkup, "slow tests", slow, "took over 10 s",
        "Split them, since a file is the unit that runs; or list them under \"manual\"" IN_CONFIG
        ".");
    check_untested(checkup);
}
