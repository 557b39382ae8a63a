#include "supervisor/debug/runners.h"

#include "common/error.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The longest wait that a timer takes, for runners to which 0 means their default. */
static const char JEST_FOREVER[] = "--testTimeout=2147483647";
static const char BUN_FOREVER[] = "--timeout=2147483647";

#define VITEST(version, ...)                                                                       \
    .name = "vitest", .least_version = (version), .title = "Vitest", .package = "vitest",          \
    .program = "vitest.mjs", .verb = "run",                                                        \
    .dropped = "-[tuw]|--(no-)?(run|watch|update|ui|open|api.*|coverage.*|changed|shard|"          \
               "test-?[Nn]ame-?[Pp]attern|(test|hook)-?[Tt]imeout|file-?[Pp]arallelism|"           \
               "(max|min)-?[Ww]orkers|reporters?|outputFile.*|inspect.*)",                         \
    .switches = "--no-.*|--(globals|dom|isolate|silent|browser|cache|clearScreen|standalone|"      \
                "(typecheck|browser)\\.(enabled|only|headless)|typecheck|passWithNoTests|"         \
                "allowOnly|logHeapUsage|hideSkippedTests|includeTaskLocation|expandSnapshotDiff|"  \
                "disableConsoleIntercept|printConsoleTrace|dangerouslyIgnoreUnhandledErrors|"      \
                "sequence\\.(shuffle.*|concurrent)|poolOptions\\.\\w+\\.(single\\w+|isolate))",    \
    .flags = LIST("--run", "--no-file-parallelism", "--testTimeout=0", "--hookTimeout=0",          \
                  "--coverage.enabled=false", __VA_ARGS__),                                        \
    .inspect = "--inspect-brk={}", .group = "--project={}", .exclude = "--exclude={}",             \
    .takes_rest = true, .naming.flag = "--testNamePattern={}"

/* Before 4.1, Vitest writes new snapshots unless it thinks that it is on CI. */
#define EARLY_VITEST(version) VITEST(version, "--allowOnly"), .variable = "STORMKIT"

#define NODE_TEST(version)                                                                         \
    .name = "node:test", .least_version = (version), .title = "node:test",                         \
    .dropped = "--(test|watch.*|inspect.*|experimental-test-coverage|test-(name-pattern|"          \
               "skip-pattern|timeout|shard|coverage.*|reporter.*|update-snapshots|rerun.*))",      \
    .flags = LIST("--test"), .inspect = "--inspect-brk={}",                                        \
    .naming.flag = "--test-name-pattern={}", .naming.inherited = true

/* Playwright puts the tags of a suite or a test after its title. */
#define TAGS "(?: @\\S+)*"

#define PLAYWRIGHT(version, ...)                                                                   \
    .name = "playwright", .least_version = (version), .title = "Playwright",                       \
    .package = "@playwright/test", .program = "cli.js", .verb = "test",                            \
    .dropped = "-[gju]|--(grep.*|workers|(global-)?timeout|retries|repeat-each|shard|reporter|"    \
               "output|ui.*|last-failed|only-changed|test-list.*|update-snapshots|"                \
               "fully-parallel)",                                                                  \
    .switches = "-x|--no-.*|--(headed|debug|quiet|forbid-only|ignore-snapshots|"                   \
                "pass-with-no-tests|fail-on-flaky-tests)",                                         \
    .lists = "--project",                                                                          \
    .flags = LIST(                                                                                 \
        "--workers=1", "--timeout=0", "--global-timeout=0", "--retries=0", "--output={}",          \
        __VA_ARGS__), /* It has no flag for its worker, which it forks with its own `execArgv`. */ \
        .inspect = "--import=data:text/javascript,process.execArgv.push('--inspect-brk={}')",      \
    .inspect_is_nodes = true, .group = "--project={}", .file_syntax = LTR_FILE_AS_REGEX,           \
    .takes_lines = true,                                                                           \
    .naming = {.flag = "--grep=/{}/",                                                              \
               .joint = " ",                                                                       \
               .start = "(?:^|[ /])",                                                              \
               .separator = TAGS " ",                                                              \
               .end = TAGS "$",                                                                    \
               .file_first = true}

/* The newest version of a runner comes first. */
static const LtrDebugRunner RUNNERS[] = {
    {
        .name = "jest",
        .title = "Jest",
        .package = "jest",
        .program = "bin/jest.js",
        .dropped = "-[fiotuw]|--(no-)?(watch(All)?|ci|runInBand|maxWorkers|workerThreads|shard|"
                   "updateSnapshot|coverage|collectCoverage|testTimeout|testNamePattern|"
                   "testPathPatterns?|runTestsByPath|findRelatedTests|only(Changed|Failures)|"
                   "lastCommit|changed\\w+|json|outputFile|reporters|testResultsProcessor)",
        .switches = "-[be]|--no-.*|--(all|automock|bail|cache|colors?|expand|forceExit|silent|"
                    "verbose|noStackTrace|detect\\w+|logHeapUsage|passWithNoTests|randomize|"
                    "showSeed|useStderr|watchman|injectGlobals|errorOnDeprecated|"
                    "(clear|reset|restore)Mocks|resetModules|testLocationInResults)",
        .lists = "--(projects|(select|ignore)Projects|roots|setupFiles\\w*|testMatch|testRegex|"
                 "\\w+Patterns|module(Directories|FileExtensions|Paths)|snapshotSerializers)",
        .flags = LIST("--runInBand", JEST_FOREVER, "--watchAll=false", "--ci", "--coverage=false",
                      "--runTestsByPath"),
        .inspect = "--inspect-brk={}",
        .inspect_is_nodes = true,
        .group = "--selectProjects={}",
        .naming = {.flag = "--testNamePattern={}", .joint = " ", .caseless = true},
    },
    {VITEST("5", "--update=none"), .naming.joint = " > ", .takes_lines = true},
    {VITEST("4.1", "--update=none"), .naming.joint = " ", .takes_lines = true},
    {EARLY_VITEST("3"), .naming.joint = " ", .takes_lines = true},
    /* Vitest 1 has a suite without a title around each file. */
    {EARLY_VITEST("1"), .naming.joint = " ", .naming.start = "^ ?"},
    {
        .name = "rstest",
        .title = "Rstest",
        .package = "@rstest/core",
        .program = "bin/rstest.js",
        .verb = "run",
        .dropped = "-[tuw]|--(no-)?(watch|update|coverage.*|changed|related|findRelatedTests|"
                   "shard|testNamePattern|(test|hook)Timeout|reporters?)",
        .switches = "--no-.*|--(globals|isolate|passWithNoTests|printConsoleTrace|logHeapUsage|"
                    "disableConsoleIntercept|detectAsyncLeaks|hideSkipped\\w+|unstub\\w+|"
                    "(clear|reset|restore)Mocks|includeTaskLocation|browser(\\.enabled)?)",
        .flags = LIST("--testTimeout=0", "--hookTimeout=0", "--no-coverage"),
        .inspect = "--pool.execArgv=--inspect-brk={}",
        .group = "--project={}",
        .exclude = "--exclude={}",
        .naming = {.flag = "--testNamePattern={}", .joint = " ", .separator = " (?:> )?"},
    },
    {PLAYWRIGHT("1.50", "--reporter=list", "--update-snapshots=none")},
    {PLAYWRIGHT(NULL, "--reporter=list")},
    {NODE_TEST("22.1"), .file_syntax = LTR_FILE_AS_GLOB, .naming.joint = " ",
     .naming.skip = "--test-skip-pattern={}"},
    {NODE_TEST(NULL)},
    {
        .name = "bun",
        .title = "Bun",
        .adapter = "bun",
        .runtime = "bun",
        .verb = "test",
        .dropped = "-[tu]|--(watch|hot|coverage.*|timeout|test-name-pattern|grep|rerun-each|shard|"
                   "changed|parallel|update-snapshots|reporter.*|inspect.*)",
        .switches = "--no-.*|--(bail|only.*|todo|smol|bun|concurrent|randomize|dots|isolate|"
                    "pass-with-no-tests)",
        .flags = LIST(BUN_FOREVER),
        .inspect = "--inspect-wait={}",
        .naming = {.flag = "--test-name-pattern={}", .joint = " ", .start = "^ ?"},
    },
    {
        .name = "deno",
        .title = "Deno",
        .runtime = "deno",
        .verb = "test",
        .dropped = "--(watch.*|coverage.*|clean|filter|parallel|doc|junit-path|reporter|inspect.*)",
        .switches = "(?!(-[cL]|--(config|import-map|log-level|lock|cert|location|seed|ext|"
                    "preload|import|conditions))$).*",
        .flags = LIST(NULL),
        .inspect = "--inspect-brk={}",
        .always_inspects = true,
        .takes_rest = true,
        .naming = {.flag = "--filter=/{}/", .inherited = true, .outermost = true},
    },
};

const LtrDebugRunner *debug_runner_find(const char *name, const char *version, GError **error)
{
    version += version[0] == 'v';
    for (size_t i = 0; i < G_N_ELEMENTS(RUNNERS); i++) {
        const char *least = RUNNERS[i].least_version;
        if (g_str_equal(RUNNERS[i].name, name) && (!least || strverscmp(version, least) >= 0))
            return &RUNNERS[i];
    }
    error_set(error, LTR_ERROR_USAGE, "the runner \"%s\" has no launch configuration", name);
    return NULL;
}

char *debug_runner_fill(const char *flag, const char *value)
{
    GString *word = g_string_new(flag);
    g_string_replace(word, "{}", value, 1);
    return g_string_free(word, FALSE);
}
