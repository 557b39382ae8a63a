#include "common/config/keys.h"

#include "common/config/debug_keys.h"
#include "common/paths.h"

#include <string.h>

#define GLOB_SCHEMA "{'type': 'string', 'pattern': '^[^!/]'}"
#define DEPTH_SCHEMA "{'enum': ['self', 'direct', 'transitive']}"

enum { TERABYTE_MB = 1 << 20 };

bool keys_parse_depth(const char *word, LtrDepth *depth)
{
    static const char *const words[] = {[LTR_DEPTH_TRANSITIVE] = "transitive",
                                        [LTR_DEPTH_DIRECT] = "direct",
                                        [LTR_DEPTH_SELF] = "self"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_strcmp0(word, words[i]) == 0) {
            *depth = (LtrDepth)i;
            return true;
        }
    }
    return false;
}

static bool read_depth(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    return keys_parse_depth(json_object_get_string(value), field) ||
           reader_fail(reader, "must be " LTR_DEPTH_CHOICES);
}

static bool compile_globs(LtrReader *reader, const char *const *globs, size_t count,
                          LtrGlobs **compiled)
{
    for (size_t i = 0; i < count; i++) {
        if (globs[i][0] == '!' || globs[i][0] == '/')
            return reader_fail(reader, "has a glob that starts with \"%c\"; %s", globs[i][0],
                               "globs are relative to the root, and cannot be negated");
        if (g_str_has_prefix(globs[i], "../") || strstr(globs[i], "!(") != NULL)
            return reader_fail(reader, "has the glob \"%s\"; %s", globs[i],
                               "globs stay within the root, and cannot be negated");
    }
    *compiled = globs_new(globs, count, LTR_GLOB_AND_BELOW);
    return *compiled != NULL || reader_fail(reader, "has too many globs, or too long a one");
}

static bool read_globs(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    return reader_strings.read(reader, key, value, &globs) &&
           compile_globs(reader, (const char *const *)globs->pdata, globs->len, field);
}

static bool read_glob_list(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    const GPtrArray *globs = *(GPtrArray **)field;
    g_autoptr(LtrGlobs) compiled = NULL;
    return reader_strings.read(reader, key, value, field) &&
           compile_globs(reader, (const char *const *)globs->pdata, globs->len, &compiled);
}

static bool read_override(LtrReader *reader, const LtrKey *key, json_object *value, void *list)
{
    const char *glob = reader_key(reader);
    LtrDepthOverride *override = g_new0(LtrDepthOverride, 1);
    g_ptr_array_add(list, override);
    return compile_globs(reader, &glob, 1, &override->paths) &&
           read_depth(reader, key, value, &override->depth);
}

static bool read_overrides(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    return reader_entries(reader, key, value, read_override, *(GPtrArray **)field);
}

static bool read_variable(LtrReader *reader, const LtrKey *key, json_object *value, void *list)
{
    const char *name = reader_key(reader);
    if (name[0] == '\0' || strchr(name, '=') != NULL)
        return reader_fail(reader, "cannot be the name of a variable");
    if (value != NULL && !json_object_is_type(value, json_type_string))
        return reader_fail(reader, "must be a string, or null to remove the variable");
    g_ptr_array_add(
        list, wire_copy(LTR_ENV_CHANGE(.name = name, .value = json_object_get_string(value))));
    return true;
}

static bool read_variables(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    return reader_entries(reader, key, value, read_variable, *(GPtrArray **)field);
}

static bool read_folder(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    g_autofree char *written = NULL;
    if (!reader_string.read(reader, key, value, &written))
        return false;
    g_free(*(char **)field);
    char *folder = *(char **)field = path_relative(reader->root, written);
    return !path_is_outside(folder) || reader_fail(reader, "must be a folder in the workspace");
}

static bool read_runner(LtrReader *reader, const LtrKey *key, json_object *value, void *list)
{
    LtrRunnerConfig *runner = g_new0(LtrRunnerConfig, 1);
    runner->name = g_strdup(reader_key(reader));
    runner->env = wire_list_new();
    runner->debug = debug_keys_empty();
    runner->args = g_ptr_array_new_with_free_func(g_free);
    runner->inputs = g_ptr_array_new_with_free_func(g_free);
    runner->test_match = g_ptr_array_new_with_free_func(g_free);
    reader_set_defaults(key, runner);
    g_ptr_array_add(list, runner);
    return reader_object.read(reader, key, value, runner);
}

static bool read_runners(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    return reader_entries(reader, key, value, read_runner, *(GPtrArray **)field);
}

static bool read_for_editors(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    g_autofree char *text = NULL;
    return reader_string.read(reader, key, value, &text);
}

static bool read_unused(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    return true;
}

static const LtrKind unused = {read_unused, "{}"};
static const LtrKind glob_list = {read_glob_list, "{'type': 'array', 'items': " GLOB_SCHEMA "}"};
static const LtrKind depth = {read_depth, DEPTH_SCHEMA};
static const LtrKind globs = {read_globs, "{'type': 'array', 'items': " GLOB_SCHEMA "}"};
static const LtrKind folder = {read_folder, LTR_TEXT_SCHEMA};
static const LtrKind for_editors = {read_for_editors, LTR_TEXT_SCHEMA};
static const LtrKind runners = {read_runners, "{'type': 'object'}"};
static const LtrKind depth_by_glob = {read_overrides,
                                      "{'type': 'object', 'propertyNames': " GLOB_SCHEMA
                                      ", 'additionalProperties': " DEPTH_SCHEMA "}"};
const LtrKind keys_variables = {
    read_variables, "{'type': 'object', 'propertyNames': {'pattern': '^[^=]+$'},"
                    " 'additionalProperties': {'anyOf': [{'type': 'string'}, {'type': 'null'}]}}"};

#define NO_EFFECT "Has no effect. It is taken so that a config of livetest loads."
#define IN_CONFIG(field) .offset = offsetof(LtrConfig, field)
#define IN_RUNNER(field) .offset = offsetof(LtrRunnerConfig, field)

static const LtrKey debounce_keys[] = {
    {"idleMs", &reader_integer, "The quiet after a save before its batch starts.",
     IN_CONFIG(idle_ms), .most = LTR_DAY_MS, .fallback = "2"},
    {"maxWindowMs", &reader_integer, "The longest wait for that quiet.", IN_CONFIG(max_window_ms),
     .most = LTR_DAY_MS, .fallback = "500"},
    {0},
};

static const LtrKey env_keys[] = {
    {"ignore", &reader_strings, "Variables whose change reruns nothing. A name may end in *.",
     IN_CONFIG(env_ignore), .example = "['TERM_SESSION_ID', 'VSCODE_*']"},
    {0},
};

static const LtrKey depth_keys[] = {
    {"default", &depth, "For any file: " LTR_DEPTH_CHOICES ".", IN_CONFIG(depth),
     .fallback = "'transitive'"},
    {"overrides", &depth_by_glob, "For the saved files that match a glob. The last match wins.",
     IN_CONFIG(depth_overrides), .example = "{'src/util/**': 'self'}"},
    {0},
};

static const LtrKey prepare_keys[] = {
    {"command", &reader_string, "For /bin/sh, in the project's folder.", IN_RUNNER(prepare_command),
     .required = true, .example = "'npm run codegen'"},
    {"inputs", &globs, "Globs of the files that it reads. By default, all in the workspace.",
     IN_RUNNER(prepare_inputs), .example = "['schema/**']"},
    {0},
};

static const LtrKey runner_keys[] = {
    {"root", &folder, "The project's folder, from the workspace's root.", IN_RUNNER(root),
     .example = "'.'"},
    {"adapter", &reader_string, "The runner, such as pytest; or command, for any program.",
     IN_RUNNER(adapter), .example = "'jest'"},
    {"command", &reader_string, "Starts the runner, in place of the test script.",
     IN_RUNNER(command), .example = "'jest'"},
    {"args", &reader_strings, "Further arguments, each passed as it is.", IN_RUNNER(args),
     .example = "['--runInBand']"},
    {"inputs", &glob_list, "For a runner that is not traced: globs of all that it reads.",
     IN_RUNNER(inputs), .example = "['src', 'test']"},
    {"testMatch", &glob_list, "For the adapter command: globs of files that it runs one by one.",
     IN_RUNNER(test_match), .example = "['test/*.sh']"},
    {"report", &reader_string, "For the adapter command: its JUnit or TRX file, or their folder.",
     IN_RUNNER(report), .example = "'build/junit.xml'"},
    {"env", &keys_variables, "Variables, set after the script's own. null removes one.",
     IN_RUNNER(env), .example = "{'TZ': 'UTC'}"},
    {"node", &reader_string, "An installed version of Node, a command or a path.", IN_RUNNER(node),
     .example = "'22'"},
    {"prepare", &reader_object, "A step that runs before the tests, whenever its inputs change.",
     .keys = prepare_keys},
    {"debug", &reader_object, "For debugging this project, after the workspace's `debug`.",
     IN_RUNNER(debug), .keys = ltr_debug_keys},
    {"enabled", &reader_boolean, "false takes the project out of the workspace.",
     IN_RUNNER(enabled), .fallback = "true"},
    {"cwd", &folder, "Another name for root.", IN_RUNNER(root)},
    {"match", &glob_list, "Another name for inputs.", IN_RUNNER(inputs)},
    {"graph", &unused, .summary = NO_EFFECT},
    {"testPatterns", &unused, .summary = NO_EFFECT},
    {"testExtensions", &unused, .summary = NO_EFFECT},
    {"timeoutMs", &unused, .summary = NO_EFFECT},
    {0},
};

static const LtrKey top_keys[] = {
    {"$schema", &for_editors, .summary = "The JSON Schema, for your editor."},
    {"watch", &globs, "Only a change that matches one of these globs starts a batch.",
     IN_CONFIG(watch), .example = "['src', 'test']"},
    {"ignore", &globs, "A change that matches one of these globs starts no batch.",
     IN_CONFIG(ignore), .example = "['**/dist', '**/*.log']"},
    {"manual", &globs, "Test files that run only when they are named, or with `run --all`.",
     IN_CONFIG(manual), .example = "['**/*.e2e.test.ts']"},
    {"dependencyDepth", &reader_object, "How far a save reaches. What is left out stays stale.",
     .keys = depth_keys},
    {"concurrency", &reader_integer, "Test files that run at a time. By default, one for each CPU.",
     IN_CONFIG(concurrency), .least = 1, .most = LTR_MOST_WORKERS, .example = "4"},
    {"debounce", &reader_object, "The wait for more saves, in milliseconds.",
     .keys = debounce_keys},
    {"hangLimitMs", &reader_integer, "After this long in one test, or in one step, it fails.",
     IN_CONFIG(hang_limit_ms), .least = 1, .most = LTR_DAY_MS, .fallback = "300000"},
    {"memoryBudgetMb", &reader_integer,
     "The memory that the service may hold, running tests aside.", IN_CONFIG(memory_budget_mb),
     .most = TERABYTE_MB, .fallback = "2048"},
    {"projectIdleMs", &reader_integer, "After this long without work, a project's processes leave.",
     IN_CONFIG(project_idle_ms), .least = 1, .most = LTR_DAY_MS, .fallback = "600000"},
    {"env", &reader_object, "The environment variables that tests read.", .keys = env_keys},
    {"pythonPath", &reader_string, "The Python of pytest. By default, the project's own.",
     IN_CONFIG(python_path), .example = "'.venv/bin/python'"},
    {"debug", &reader_object, "Changes to how a debugger starts a test.", IN_CONFIG(debug),
     .keys = ltr_debug_keys},
    {"runners", &runners, "By name: changes to a project that was found, or further projects.",
     IN_CONFIG(runners), .keys = runner_keys},
    {0},
};

const LtrKey ltr_config_key = {LTR_CONFIG_NAME, &reader_object, "The settings of Live Test Runner.",
                               .keys = top_keys};
