#include "supervisor/clients/ltrctl/verify/runners.h"

#include "common/error.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char REPORT_FLAG[] = "--outputFile=SCRATCH/" LTR_PLAIN_REPORT;

#define VITEST(version, ...)                                                                       \
    .name = "vitest", .least_version = (version), .program = "vitest.mjs",                         \
    .flags = LIST("--coverage.enabled=false", "--reporter=json", "--reporter=default",             \
                  REPORT_FLAG, __VA_ARGS__, "--run"),                                              \
    .dropped_switches =                                                                            \
        LIST("--run", "--watch", "-w", "--no-watch", "--update", "-u", "--ui", "--coverage",       \
             "--coverage.enabled", "--no-coverage", "--cache", "--no-cache"),                      \
    .dropped_options =                                                                             \
        LIST("--reporter", "--outputFile", "--outputFile.json", "--outputFile.junit"),             \
    .excuse = "Obsolete snapshots found", .blame = "^This error originated in \"(.*)\" test"

/* Before 4.1, --update=none would rewrite every snapshot. */
#define EARLY_VITEST(version, ...)                                                                 \
    VITEST(version, __VA_ARGS__), .ci_variable = "STORMKIT=1", .not_ci_switch = "--allowOnly"

/* The newest version of a runner comes first. Each list of flags ends with a switch, which cannot
 * take the files after it for its values. */
static const LtrPlainRunner RUNNERS[] = {
    {
        .name = "jest",
        .least_version = "26",
        .program = "bin/jest.js",
        /* A Jest that bails writes no report. */
        .flags = LIST("--ci", "--coverage=false", "--bail=false", "--reporters=default", "--json",
                      REPORT_FLAG, "--testResultsProcessor=", "--cacheDirectory=SCRATCH",
                      "--watchAll=false", "--forceExit"),
        .dropped_switches = LIST("--watch", "--watchAll", "--updateSnapshot", "-u", "--coverage",
                                 "--collectCoverage", "--bail", "-b"),
        .dropped_options =
            LIST("--reporters", "--outputFile", "--testResultsProcessor", "--cacheDirectory"),
        .filters_by_regex = true,
        .shows_its_args = true,
    },
    {VITEST("5", "--update=none", "--fsModuleCache=false", "--no-cache")},
    {VITEST("4.1", "--update=none", "--experimental.fsModuleCache=false", "--no-cache")},
    {EARLY_VITEST("2", "--no-cache")},
    {EARLY_VITEST("1", "--no-cache"), .has_root_suite = true},
};

const LtrPlainRunner *plain_runner_find(const LtrPlainCommand *command, GError **error)
{
    static const LtrPlainRunner BY_ADAPTER = {0};
    bool has_rows = false;
    for (size_t i = 0; i < G_N_ELEMENTS(RUNNERS); i++) {
        if (!g_str_equal(RUNNERS[i].name, command->runner))
            continue;
        if (strverscmp(command->version, RUNNERS[i].least_version) >= 0)
            return &RUNNERS[i];
        has_rows = true;
    }
    if (!has_rows)
        return &BY_ADAPTER;
    error_set(error, LTR_ERROR_FAILED, "%s %s is too old to verify with", command->runner,
              command->version);
    return NULL;
}

/* How many words to leave out from this one on. */
static guint words_to_drop(const LtrPlainRunner *runner, const GPtrArray *args, guint index)
{
    const char *word = args->pdata[index];
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    bool alone = g_str_equal(name, word) && index + 1 < args->len;
    if (g_strv_contains(runner->dropped_options, name))
        return alone ? 2 : 1;
    if (!g_strv_contains(runner->dropped_switches, name))
        return 0;
    return alone && g_strv_contains(LIST("true", "false"), args->pdata[index + 1]) ? 2 : 1;
}

guint plain_runner_add_args(const LtrPlainRunner *runner, const GPtrArray *script_args,
                            const char *scratch, const GPtrArray *files, GPtrArray *argv)
{
    for (guint i = 0; i < script_args->len;) {
        guint dropped = words_to_drop(runner, script_args, i);
        if (dropped == 0)
            g_ptr_array_add(argv, g_strdup(script_args->pdata[i]));
        i += MAX(dropped, 1);
    }
    guint kept = argv->len;
    for (const char *const *flag = runner->flags; *flag != NULL; flag++) {
        GString *word = g_string_new(*flag);
        g_string_replace(word, "SCRATCH", scratch, 1);
        g_ptr_array_add(argv, g_string_free(word, FALSE));
    }
    EACH (const char, file, files)
        g_ptr_array_add(argv, runner->filters_by_regex ? g_regex_escape_string(file, -1)
                                                       : g_strdup(file));
    return kept;
}
