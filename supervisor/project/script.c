#include "supervisor/project/script.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"
#include "supervisor/project/wrappers.h"

#include <string.h>

enum { MOST_NESTED_SCRIPTS = 16 };

static char *describe_obstacle(const LtrStep *step, const char *obstacle)
{
    return g_strdup_printf("cannot follow `%s` because of %s", step->text, obstacle);
}

static void fail(LtrStep *step, const LtrRunner *runner, const char *obstacle)
{
    LtrWalk *walk = step->walk;
    if (walk->error != NULL)
        return;
    walk->error = describe_obstacle(step, obstacle);
    walk->error_runner = runner;
}

static void skip_text(LtrWalk *walk, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(walk->skipped, text, g_str_equal, NULL))
        g_ptr_array_add(walk->skipped, g_strdup(text));
}

void script_skip(LtrStep *step)
{
    skip_text(step->walk, step->text);
}

void script_give_up(LtrStep *step, const char *obstacle)
{
    const LtrRunner *runner = runner_named_in(step->text);
    if (runner != NULL)
        fail(step, runner, step->shell->obstacle != NULL ? step->shell->obstacle : obstacle);
    else
        script_skip(step);
}

void script_doubt(LtrStep *step, const char *obstacle)
{
    if (step->walk->doubt == NULL)
        step->walk->doubt = describe_obstacle(step, obstacle);
    script_give_up(step, obstacle);
}

LtrLaunch *script_start(LtrStep *step, const LtrRunner *runner, char **command, char **args)
{
    g_autofree char *folder = path_relative(step->walk->root, step->shell->cwd);
    const char *obstacle = step->shell->obstacle;
    if (obstacle == NULL && path_is_outside(folder))
        obstacle = "a folder outside the workspace";
    /* One that stands apart is found by its files, and must not take the unit tests down. */
    if (runner_lists(runner->errands, args[0]) || (obstacle != NULL && runner->stands_apart)) {
        script_skip(step);
        return NULL;
    }
    if (obstacle != NULL) {
        fail(step, runner, obstacle);
        return NULL;
    }
    LtrLaunch *launch = launch_new(folder, runner);
    for (char **word = command; word < args; word++)
        g_ptr_array_add(launch->settings->command, g_strdup(*word));
    for (char **arg = args; *arg != NULL; arg++)
        g_ptr_array_add(launch->args, g_strdup(*arg));
    EACH (const LtrEnvChange, change, step->shell->exported)
        g_ptr_array_add(launch->env, wire_ref(change));
    g_ptr_array_add(step->walk->launches, launch);
    return launch;
}

void script_start_runner(LtrStep *step, char **program, char **node_args, size_t node_arg_count)
{
    const LtrRunner *runner = runner_of_words(program);
    LtrLaunch *launch = script_start(step, runner, program, program + 1 + (runner->verb != NULL));
    for (size_t i = 0; launch != NULL && i < node_arg_count; i++)
        g_ptr_array_add(launch->node_args, g_strdup(node_args[i]));
}

void script_run_words(LtrStep *step, char **words)
{
    step->words = words;
    if (words[0] == NULL)
        script_give_up(step, "a missing command");
    else if (runner_of_words(words) != NULL)
        script_start_runner(step, words, NULL, 0);
    else
        wrappers_follow(step);
}

static void change_folder(LtrShell *shell, char **words)
{
    if (words[1] == NULL || words[1][0] == '-') {
        shell->obstacle = "`cd` without a plain folder";
        return;
    }
    g_autofree char *before = shell->cwd;
    shell->cwd = path_absolute(before, words[1]);
    shell_export(shell, "PWD", shell->cwd);
}

static void export_words(LtrShell *shell, char **words)
{
    for (char **word = words + 1; *word != NULL; word++) {
        if (shell_is_assignment(*word))
            shell_assign(shell, *word, true);
        else
            shell_export(shell, *word, shell_get(shell, *word));
    }
}

/* Returns false unless the command is one that only changes the shell. */
static bool run_builtin(LtrShell *shell, const LtrCommand *command, char **words)
{
    if (words[0] == NULL) {
        EACH (const char, assignment, command->assignments)
            shell_assign(shell, assignment, false);
    } else if (g_str_equal(words[0], "export")) {
        export_words(shell, words);
    } else if (g_str_equal(words[0], "unset")) {
        for (char **word = words + 1; *word != NULL; word++)
            shell_export(shell, *word, NULL);
    } else if (g_str_equal(words[0], "cd")) {
        change_folder(shell, words);
    } else if (g_str_equal(words[0], "set")) {
        if (g_regex_match_simple("\\s-\\w*[af]|allexport|noglob", command->text, G_REGEX_RAW, 0))
            shell->obstacle = "an option of `set`";
    } else {
        return false;
    }
    return true;
}

/* What makes the rest of a script unknowable, when a command starts with this word. */
static const char *lasting_obstacle(const char *word)
{
    static const char *const control[] = {"if", "for", "while", "until", "case", "{", NULL};
    static const char *const loading[] = {".", "source", "eval", NULL};
    if (word != NULL && g_strv_contains(control, word))
        return "the shell's control flow";
    return word != NULL && g_strv_contains(loading, word) ? "shell code that it loads" : NULL;
}

static void run_command(LtrWalk *walk, LtrShell *shell, LtrCommand *command)
{
    g_ptr_array_add(command->words, NULL);
    char **words = (char **)command->words->pdata;
    const char *obstacle = command->conditional ? "the `||` before it" : command->obstacle;
    if (lasting_obstacle(words[0]) != NULL)
        shell->obstacle = lasting_obstacle(words[0]);
    bool builtin = run_builtin(shell, command, words);
    if (builtin && obstacle == NULL)
        return;
    if (builtin)
        shell->obstacle = obstacle;

    g_autoptr(LtrShell) own = shell_child(shell);
    if (obstacle != NULL)
        own->obstacle = obstacle;
    EACH (const char, assignment, command->assignments)
        shell_assign(own, assignment, true);
    script_run_words(&(LtrStep){walk, own, command->text, words}, words);
}

void script_run_text(LtrStep *step, const char *script)
{
    LtrWalk *walk = step->walk;
    if (walk->depth == MOST_NESTED_SCRIPTS)
        fail(step, NULL, "scripts that call each other without end");
    g_autoptr(LtrShell) shell = shell_child(step->shell);
    walk->depth++;
    while (walk->error == NULL) {
        g_autoptr(LtrCommand) command = shell_next(shell, &script);
        if (command == NULL)
            break;
        run_command(walk, shell, command);
    }
    walk->depth--;
}

static void skip_hook(LtrWalk *walk, const char *prefix, const char *event)
{
    g_autofree char *name = g_strconcat(prefix, event, NULL);
    if (package_script(walk->package, name) != NULL)
        skip_text(walk, name);
}

char *script_with_args(const char *script, char **args)
{
    GString *text = g_string_new(script);
    for (char **arg = args; arg != NULL && *arg != NULL; arg++) {
        g_autofree char *quoted = g_shell_quote(*arg);
        g_string_append_printf(text, " %s", quoted);
    }
    return g_string_free(text, FALSE);
}

static void run_event(LtrStep *step, const char *event, const char *script, char **args)
{
    g_autofree char *text = script_with_args(script, args);
    skip_hook(step->walk, "pre", event);
    package_enter(step->walk->package, event, script, step->shell);
    script_run_text(step, text);
    skip_hook(step->walk, "post", event);
}

void script_run_named(LtrStep *step, const char *name, char **args)
{
    const LtrPackage *package = step->walk->package;
    const char *script = package_script(package, name);
    /* After a `cd`, the script is another package's, which is looked at in its own right. */
    if (script == NULL || !g_str_equal(step->shell->cwd, package->folder))
        script_skip(step);
    else
        run_event(step, name, script, args);
}

static char *describe_skipped(const LtrWalk *walk)
{
    g_autoptr(GString) note = g_string_new("");
    EACH (const char, text, walk->skipped)
        g_string_append_printf(note, "%s`%s`", note->len > 0 ? ", " : "", text);
    return g_strdup_printf("%s: only the test runner is started, not %s",
                           walk->package->manifest_path, note->str);
}

/* The script of a workspace's root is likelier to start those of its members. */
static void settle_doubt(LtrWalk *walk, GPtrArray *inputs)
{
    g_autofree char *doubt = g_steal_pointer(&walk->doubt);
    const LtrPackage *package = walk->package;
    bool started = false;
    EACH (const LtrLaunch, launch, walk->launches)
        started |= !launch_stands_apart(launch);
    if (doubt == NULL || started || package->members != NULL)
        return;
    for (const LtrRunner *runner = ltr_runners; runner->name != NULL; runner++) {
        if (walk->error != NULL || runner->stands_apart)
            continue;
        if (package_depends_on(package, runner) || package_configures(package, runner, inputs)) {
            walk->error = g_steal_pointer(&doubt);
            walk->error_runner = runner;
        }
    }
}

/* Each result depends on them. Only globs look at folders and at what exists. */
static void add_inputs(LtrLaunch *launch, const GPtrArray *inputs)
{
    bool spares_globs = launch->error == NULL && launch->runner->globs_name_tests;
    EACH (const LtrInput, input, inputs)
        if (!spares_globs ||
            (input->kind != LTR_INPUT_KIND_FOLDER && input->kind != LTR_INPUT_KIND_KIND))
            looked_at(launch->inputs, input->kind, input->key);
}

void script_launches(const char *root, const LtrPackage *package, const char *script, char **env,
                     GPtrArray *launches, GPtrArray *inputs)
{
    g_autoptr(GPtrArray) found = launch_list_new();
    g_autoptr(GPtrArray) skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(LtrLaunch) bare = launch_new(package->path, NULL);
    g_auto(GStrv) inherited = launch_environ(bare, root, env);
    g_autofree char *manifest = path_absolute(root, package->manifest_path);
    looked_at(bare->inputs, LTR_INPUT_KIND_FILE, manifest);

    g_autoptr(LtrShell) shell = shell_new(package->folder, inherited, bare->inputs);
    LtrWalk walk = {.root = root, .package = package, .launches = found, .skipped = skipped};
    run_event(&(LtrStep){&walk, shell, script, NULL}, "test", script, NULL);
    settle_doubt(&walk, bare->inputs);
    g_free(walk.measuring);

    if (walk.error != NULL) {
        LtrLaunch *failed = launch_new(package->path, walk.error_runner);
        failed->error = walk.error;
        g_ptr_array_set_size(found, 0);
        g_ptr_array_add(found, failed);
    } else if (found->len > 0 && skipped->len > 0) {
        g_ptr_array_add(((LtrLaunch *)found->pdata[0])->notes, describe_skipped(&walk));
    }
    EACH (LtrLaunch, launch, found)
        add_inputs(launch, bare->inputs);
    looked_at_all(inputs, bare->inputs);
    g_ptr_array_extend_and_steal(launches, g_steal_pointer(&found));
}
