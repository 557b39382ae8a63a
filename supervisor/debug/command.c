#include "supervisor/debug/command.h"

#include "common/error.h"
#include "common/paths.h"
#include "supervisor/debug/script_args.h"
#include "supervisor/project/node_test.h"
#include "supervisor/project/shell.h"

#include <string.h>

GPtrArray *command_tail(const LtrDebugLaunch *launch)
{
    return launch->program != NULL ? launch->args : launch->runtime_args;
}

void command_set_variable(LtrDebugLaunch *launch, const char *name, const char *value)
{
    EACH (LtrEnvChange, change, launch->env) {
        if (g_str_equal(change->name, name)) {
            wire_set_string(&change->value, value);
            return;
        }
    }
    g_ptr_array_add(launch->env, wire_copy(LTR_ENV_CHANGE(.name = name, .value = value)));
}

static void add_words(GPtrArray *list, char *const *from, char *const *to)
{
    for (; from != to && *from != NULL; from++)
        g_ptr_array_add(list, g_strdup(*from));
}

/* Under Plug'n'Play only Node can find a package's file, so the starter of plain runs does that. */
static void set_program(LtrDebugLaunch *launch, const char *package, const char *file)
{
    g_autofree char *module = g_build_filename("node_modules", package, file, NULL);
    g_autoptr(GPtrArray) folders = config_folders_upwards(launch->cwd);
    EACH (const char, folder, folders) {
        g_autofree char *path = path_absolute(folder, file[0] == '.' ? file : module);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            launch->program = path_real(path);
            return;
        }
    }
    launch->program = path_installed("verify.cjs");
    add_words(launch->args, (char *[]){(char *)package, (char *)file, "all", NULL}, NULL);
}

static char *find_runtime(const LtrDebugSetup *setup, char **env)
{
    const char *name = setup->runner->runtime;
    if (name == NULL)
        return g_strdup(setup->project->node);
    const char *search = g_environ_getenv(env, "PATH");
    g_auto(GStrv) folders = g_strsplit(search != NULL ? search : "", ":", -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (g_path_is_absolute(path) && launch_is_program(path))
            return g_steal_pointer(&path);
    }
    return g_strdup(name);
}

static void begin_with_script(const LtrDebugSetup *setup, LtrDebugLaunch *launch, GPtrArray *rest)
{
    const LtrDebugRunner *runner = setup->runner;
    const LtrLaunch *project = setup->project;
    const LtrDebugRunner node = {.dropped = "--inspect.*"};
    script_args_keep(&node, project->node_args, launch->runtime_args, rest);
    if (project->starter != NULL)
        set_program(launch, "", project->starter);
    else if (runner->package != NULL)
        set_program(launch, runner->package, runner->program);
    if (runner->verb != NULL)
        g_ptr_array_add(command_tail(launch), g_strdup(runner->verb));
    LtrDebugRunner row = *runner;
    g_autofree char *with_groups =
        setup->group == NULL
            ? NULL
            : g_strdup_printf("%s|%.*s", row.dropped, (int)strcspn(row.group, "="), row.group);
    row.dropped = with_groups != NULL ? with_groups : row.dropped;
    script_args_keep(&row, project->args, command_tail(launch), rest);
}

static bool is_runtime(const LtrDebugRunner *runner, const char *executable)
{
    return g_str_equal(path_name(executable), runner->runtime != NULL ? runner->runtime : "node");
}

/* `words` start the runner, and are not empty. */
static void begin_with_words(const LtrDebugSetup *setup, LtrDebugLaunch *launch, char **words)
{
    const LtrDebugRunner *runner = setup->runner;
    bool runtime = is_runtime(runner, words[0]);
    if (!runtime || strchr(words[0], '/') != NULL)
        wire_set_string(&launch->executable, words[0]);
    char **script = runtime && runner->package ? node_flags_end(words + 1) : NULL;
    add_words(launch->runtime_args, words + 1, script);
    if (script != NULL && *script != NULL) {
        launch->program = path_absolute(launch->cwd, *script);
        add_words(launch->args, script + 1, NULL);
    } else if (script != NULL) {
        set_program(launch, runner->package, runner->program);
    }
    const char *last = path_name(words[g_strv_length(words) - 1]);
    if (runner->verb != NULL && (g_str_equal(last, runner->name) || (script && !*script)))
        g_ptr_array_add(command_tail(launch), g_strdup(runner->verb));
}

static bool begin_with_command(const LtrDebugSetup *setup, LtrDebugLaunch *launch, char **env,
                               const char *text, GError **error)
{
    g_autoptr(GPtrArray) inputs = wire_list_new();
    g_autoptr(LtrShell) shell = shell_new(launch->cwd, env, inputs);
    const char *cursor = text;
    g_autoptr(LtrCommand) command = shell_next(shell, &cursor);
    g_autoptr(LtrCommand) second = command != NULL ? shell_next(shell, &cursor) : NULL;
    if (command == NULL || command->words->len == 0 || command->obstacle != NULL || second != NULL)
        return error_set(error, LTR_ERROR_CONFIG,
                         "%s: \"debug.command\" must be one plain command, which `%s` is not",
                         LTR_CONFIG_NAME, text);
    EACH (const char, assignment, command->assignments) {
        g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
        command_set_variable(launch, parts[0], parts[1]);
    }
    g_ptr_array_add(command->words, NULL);
    begin_with_words(setup, launch, (char **)command->words->pdata);
    return true;
}

/* As an editor would, for `ltrctl debug` to start the same. */
static char *expand(const LtrDebugSetup *setup, const char *text)
{
    if (text == NULL)
        return NULL;
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, "${workspaceFolder}", setup->root, 0);
    g_string_replace(expanded, "${workspaceRoot}", setup->root, 0);
    return g_string_free(expanded, FALSE);
}

static void add_expanded(const LtrDebugSetup *setup, GPtrArray *list, const GPtrArray *words)
{
    EACH (const char, word, words)
        g_ptr_array_add(list, expand(setup, word));
}

static void set_path(const LtrDebugSetup *setup, const char **field, const char *written)
{
    g_autofree char *expanded = expand(setup, written);
    g_autofree char *absolute = written != NULL ? path_absolute(setup->root, expanded) : NULL;
    if (absolute != NULL)
        wire_set_string(field, absolute);
}

static void apply_options(const LtrDebugSetup *setup, LtrDebugLaunch *launch,
                          const LtrDebugConfig *debug, json_object *others)
{
    set_path(setup, &launch->cwd, debug->cwd);
    if (setup->runner->package != NULL)
        set_path(setup, &launch->program, debug->program);
    add_expanded(setup, launch->runtime_args, debug->runtime_args);
    add_expanded(setup, command_tail(launch), debug->args);
    EACH (const LtrEnvChange, change, debug->env) {
        g_autofree char *value = expand(setup, change->value);
        command_set_variable(launch, change->name, value);
    }
    json_object_iter entry;
    json_object_object_foreachC (debug->others, entry)
        json_object_object_add(others, entry.key, json_object_get(entry.val));
}

bool command_begin(const LtrDebugSetup *setup, LtrDebugLaunch *launch, GPtrArray *rest,
                   GError **error)
{
    const LtrRunnerConfig *entry = config_runner(setup->config, setup->project->name);
    const LtrDebugConfig *shared = &setup->config->debug;
    const LtrDebugConfig *own = entry != NULL ? &entry->debug : shared;
    const char *command = own->command != NULL ? own->command : shared->command;
    g_autofree char *executable =
        expand(setup, own->executable != NULL ? own->executable : shared->executable);

    g_auto(GStrv) env = launch_environ(setup->project, setup->root, setup->caller);
    launch->cwd = path_absolute(setup->root, setup->project->root);
    launch->executable = find_runtime(setup, env);
    EACH (const LtrEnvChange, change, setup->project->env)
        command_set_variable(launch, change->name, change->value);
    command_set_variable(launch, "PATH", g_environ_getenv(env, "PATH"));
    if (setup->runner->variable != NULL)
        command_set_variable(launch, setup->runner->variable, "1");

    if (executable != NULL && !is_runtime(setup->runner, executable))
        begin_with_words(setup, launch, (char *[]){executable, NULL});
    else if (command == NULL)
        begin_with_script(setup, launch, rest);
    else if (!begin_with_command(setup, launch, env, command, error))
        return false;
    if (executable != NULL)
        wire_set_string(&launch->executable, executable);

    g_autoptr(json_object) others = json_object_new_object();
    apply_options(setup, launch, shared, others);
    if (own != shared)
        apply_options(setup, launch, own, others);
    if (json_object_object_length(others) > 0)
        launch->options = g_strdup(json_object_to_json_string(others));
    return true;
}
