#include "supervisor/project/wrappers.h"

#include "common/paths.h"
#include "supervisor/project/coverage_tools.h"
#include "supervisor/project/deno_tasks.h"
#include "supervisor/project/dotenv.h"
#include "supervisor/project/node_test.h"
#include "supervisor/project/starters.h"

#include <string.h>

#define IS_ONE_OF(word, ...)                                                                       \
    ((word) != NULL && g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word))

static bool is_flag(const char *word)
{
    return word != NULL && word[0] == '-';
}

static char **skip_dashes(char **words)
{
    return words + IS_ONE_OF(words[0], "--");
}

static void follow_prefix(LtrStep *step, char **args)
{
    script_run_words(step, args);
}

static void follow_env(LtrStep *step, char **args)
{
    for (; IS_ONE_OF(args[0], "-u", "--unset") && args[1] != NULL; args += 2)
        shell_export(step->shell, args[1], NULL);
    for (args = skip_dashes(args); *args != NULL && shell_is_assignment(*args); args++)
        shell_assign(step->shell, *args, true);
    if (is_flag(*args))
        step->shell->obstacle = "an option of `env`";
    script_run_words(step, args);
}

static char **assign_as_cross_env(LtrStep *step, char **args)
{
    for (; *args != NULL && shell_is_assignment(*args); args++) {
        /* It rewrites variables, quotes and lists of paths that the shell has left. */
        if (g_regex_match_simple("\\$[\\w{]|['\\\\]|=\"|PATH=.*;", *args, G_REGEX_RAW, 0))
            step->shell->obstacle = "a value that cross-env rewrites";
        shell_assign(step->shell, *args, true);
    }
    return args;
}

static void follow_cross_env(LtrStep *step, char **args)
{
    args = assign_as_cross_env(step, args);
    for (char **arg = args; *arg != NULL; arg++) {
        if (g_regex_match_simple("'|\\\\[$\"\\\\]", *arg, G_REGEX_RAW, 0))
            step->shell->obstacle = "an argument that cross-env rewrites";
    }
    script_run_words(step, args);
}

static void follow_cross_env_shell(LtrStep *step, char **args)
{
    g_autofree char *script = g_strjoinv(" ", assign_as_cross_env(step, args));
    script_run_text(step, script);
}

static void follow_dotenv(LtrStep *step, char **args)
{
    script_run_words(step, dotenv_apply(step->shell, args));
}

static void follow_shell(LtrStep *step, char **args)
{
    if (IS_ONE_OF(args[0], "-c", "-ec") && args[1] != NULL && args[2] == NULL)
        script_run_text(step, args[1]);
    else
        script_doubt(step, "a shell script of its own");
}

static void follow_node(LtrStep *step, char **args)
{
    if (IS_ONE_OF(args[0], "--run") && args[1] != NULL) {
        script_run_named(step, args[1], skip_dashes(args + 2));
        return;
    }
    if (node_test_follow_node(step, args))
        return;
    char **program = node_flags_end(args);
    size_t flag_count = (size_t)(program - args);
    program = skip_dashes(program);
    if (*program != NULL && strchr(*program, '/') != NULL && runner_of_words(program) != NULL)
        script_start_runner(step, program, args, flag_count);
    else if (!starters_follow_file(step, program, args, flag_count))
        script_doubt(step, "a program of its own");
}

static void follow_tsx(LtrStep *step, char **args)
{
    if (!node_test_follow_tsx(step, args))
        script_doubt(step, "`tsx`");
}

/* Whether a package manager's flag sends the command to other packages. */
static bool fans_out(const char *flag)
{
    return g_regex_match_simple(
        "^(-[wrFC]|--?ws|--(workspaces?|workspace-root|prefix|recursive|filter|dir|cwd))(=|$)",
        flag, G_REGEX_RAW, 0);
}

static bool is_harmless(const char *flag)
{
    return IS_ONE_OF(flag, "-s", "--silent", "-q", "--quiet", "--if-present", "-y", "--yes", "--no",
                     "--no-install", "--offline", "--prefer-offline", "-T", "--top-level",
                     "--sequential", "--aggregate-output", "--no-bail");
}

/* Moves past a package manager's own flags. Returns NULL if the step is for other packages. */
static char **skip_manager_flags(LtrStep *step, char **args)
{
    for (; is_flag(*args) && !IS_ONE_OF(*args, "--"); args++) {
        if (fans_out(*args))
            return NULL;
        if (!is_harmless(*args))
            step->shell->obstacle = "a flag of the package manager";
    }
    return args;
}

static void follow_npx(LtrStep *step, char **args)
{
    args = skip_manager_flags(step, args);
    if (args == NULL)
        script_skip(step);
    else if (step->shell->obstacle != NULL && runner_named_in(step->text) != NULL)
        script_give_up(step, step->shell->obstacle);
    else
        script_run_words(step, skip_dashes(args));
}

/* npm takes every flag before `--` for itself, wherever it stands. */
static void follow_npm(LtrStep *step, char **args)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    while ((args = skip_manager_flags(step, args)) != NULL && *args && !IS_ONE_OF(*args, "--"))
        g_ptr_array_add(kept, *args++);
    for (args = args != NULL ? skip_dashes(args) : NULL; args != NULL && *args != NULL; args++)
        g_ptr_array_add(kept, *args);
    g_ptr_array_add(kept, NULL);

    char **words = (char **)kept->pdata;
    const char *verb = args != NULL ? words[0] : NULL;
    if (IS_ONE_OF(verb, "run", "run-script") && words[1] != NULL)
        script_run_named(step, words[1], words + 2);
    else if (IS_ONE_OF(verb, "test", "t"))
        script_run_named(step, "test", words + 1);
    else if (IS_ONE_OF(verb, "exec", "x"))
        script_run_words(step, words + 1);
    else
        script_skip(step);
}

/* `as_paths` is for globs, in which colons part the names of scripts as slashes part paths. */
static void run_scripts_like(LtrStep *step, const GRegex *pattern, bool as_paths, char **args)
{
    json_object *scripts = json_member(step->walk->package->manifest, "scripts", json_type_object);
    if (scripts == NULL || pattern == NULL)
        return;
    g_autofree char *running = g_strdup(shell_get(step->shell, "npm_lifecycle_event"));
    json_object_iter entry;
    json_object_object_foreachC (scripts, entry) {
        g_autofree char *name = g_strdelimit(g_strdup(entry.key), ":", as_paths ? '/' : ':');
        g_autoptr(LtrShell) shell = shell_child(step->shell);
        if (g_regex_match(pattern, name, 0, NULL) && g_strcmp0(entry.key, running) != 0)
            script_run_named(&(LtrStep){step->walk, shell, step->text, NULL}, entry.key, args);
    }
}

/* pnpm takes /REGEX/ for all scripts that match it. */
static bool run_scripts_by_regex(LtrStep *step, char **args)
{
    size_t length = strlen(*args);
    if (length < 3 || (*args)[0] != '/' || (*args)[length - 1] != '/')
        return false;
    g_autofree char *source = g_strndup(*args + 1, length - 2);
    g_autoptr(GRegex) pattern = g_regex_new(source, G_REGEX_RAW, 0, NULL);
    run_scripts_like(step, pattern, false, args + 1);
    return true;
}

/* pnpm and Yarn run a script of that name, else a program. Only pnpm passes a `--` on. */
static void follow_pnpm_or_yarn(LtrStep *step, char **args)
{
    bool yarn = g_str_equal(path_name(step->words[0]), "yarn");
    args = skip_manager_flags(step, args);
    bool exec = args != NULL && IS_ONE_OF(*args, "exec");
    if (exec || (args != NULL && IS_ONE_OF(*args, "run", "run-script")))
        args = skip_manager_flags(step, args + 1);
    if (args == NULL || *args == NULL || IS_ONE_OF(*args, "workspace", "workspaces", "recursive"))
        script_skip(step);
    else if (!exec && package_script(step->walk->package, *args) != NULL)
        script_run_named(step, *args, yarn ? skip_dashes(args + 1) : args + 1);
    else if (exec || yarn || !run_scripts_by_regex(step, args))
        script_run_words(step, skip_dashes(args));
}

static void follow_bun(LtrStep *step, char **args)
{
    if (IS_ONE_OF(args[0], "run"))
        follow_pnpm_or_yarn(step, args);
    else
        script_give_up(step, "Bun");
}

static void run_matching_scripts(LtrStep *step, const char *pattern)
{
    g_autofree char *glob = g_strdelimit(g_strdup(pattern), ":", '/');
    g_autoptr(LtrGlobs) globs = globs_new((const char *[]){glob}, 1, LTR_GLOB_EXACT);
    run_scripts_like(step, globs, true, NULL);
}

static void follow_run_all(LtrStep *step, char **args)
{
    for (char **arg = args; *arg != NULL; arg++) {
        if (strchr(*arg, ' ') != NULL || IS_ONE_OF(*arg, "--"))
            step->shell->obstacle = "arguments that npm-run-all passes on";
    }
    for (; *args != NULL; args++) {
        g_autofree char *pattern = g_strndup(*args, strcspn(*args, " "));
        if (!is_flag(pattern))
            run_matching_scripts(step, pattern);
    }
}

/* Its commands cannot be told from the values of its flags, so this only finds out if one runs
 * tests. */
static void follow_concurrently(LtrStep *step, char **args)
{
    step->shell->obstacle = "`concurrently`";
    for (; *args != NULL; args++) {
        if (g_regex_match_simple("^(npm|pnpm|yarn):", *args, G_REGEX_RAW, 0))
            run_matching_scripts(step, strchr(*args, ':') + 1);
        else if (!is_flag(*args))
            script_run_text(step, *args);
    }
}

/* Python, or a tool that runs a command in the project's virtual environment. The adapter starts
 * the interpreter in the same way. */
static void follow_python(LtrStep *step, char **args)
{
    char **word = args;
    while (*word != NULL && !(IS_ONE_OF(*word, "pytest") && IS_ONE_OF(word[-1], "-m", "run")))
        word++;
    if (*word != NULL)
        script_start(step, runner_named(*word), step->words, word + 1);
    else
        script_skip(step);
}

static void follow_nothing(LtrStep *step, char **args)
{
    script_skip(step);
}

static const struct {
    const char *program;
    void (*follow)(LtrStep *step, char **args);
} wrappers[] = {
    {"exec", follow_prefix},
    {"time", follow_prefix},
    {"env", follow_env},
    {"cross-env", follow_cross_env},
    {"cross-env-shell", follow_cross_env_shell},
    {"dotenv", follow_dotenv},
    {"nyc", coverage_tools_follow},
    {"c8", coverage_tools_follow},
    {"sh", follow_shell},
    {"bash", follow_shell},
    {"node", follow_node},
    {"tsx", follow_tsx},
    {"npx", follow_npx},
    {"npm", follow_npm},
    {"pnpm", follow_pnpm_or_yarn},
    {"yarn", follow_pnpm_or_yarn},
    {"bun", follow_bun},
    {"deno", deno_tasks_follow},
    {"python", follow_python},
    {"python3", follow_python},
    {"uv", follow_python},
    {"poetry", follow_python},
    {"pipenv", follow_python},
    {"pdm", follow_python},
    {"npm-run-all", follow_run_all},
    {"run-s", follow_run_all},
    {"run-p", follow_run_all},
    {"concurrently", follow_concurrently},
    /* These may name a runner, but start none in this package. */
    {"turbo", follow_nothing},
    {"nx", follow_nothing},
    {"lerna", follow_nothing},
    {"echo", follow_nothing},
    {"printf", follow_nothing},
    {"rm", follow_nothing},
    {"rimraf", follow_nothing},
    {"mkdir", follow_nothing},
    {"eslint", follow_nothing},
    {"prettier", follow_nothing},
    {"tsc", follow_nothing},
    {"playwright", follow_nothing},
    {"cargo", follow_nothing},
    {"go", follow_nothing},
};

/* A file of the package, a task runner, or a toolkit's `test`, as in `ng test`. */
static bool may_hide_a_runner(char **words)
{
    return (strchr(words[0], '/') != NULL && !path_is_in_package(words[0])) ||
           IS_ONE_OF(words[0], "ts-node", "babel-node", "zx", "make", "just", "gulp", "grunt",
                     "wireit", "nps") ||
           (words[1] != NULL && g_regex_match_simple("^test(:|$)", words[1], G_REGEX_RAW, 0) &&
            !IS_ONE_OF(words[0], "mocha", "ava", "tap", "uvu"));
}

/* A program that we do not know may still hand on to a script that runs tests. */
static void follow_unknown(LtrStep *step)
{
    g_autofree char *obstacle = g_strdup_printf("`%s`", step->words[0]);
    if (step->shell->obstacle == NULL)
        step->shell->obstacle = obstacle;
    char **manager = step->words + 1;
    while (*manager != NULL && !IS_ONE_OF(*manager, "npm", "pnpm", "yarn"))
        manager++;
    if (*manager != NULL)
        script_run_words(step, manager);
    else if (may_hide_a_runner(step->words))
        script_doubt(step, obstacle);
    else
        script_give_up(step, obstacle);
    step->shell->obstacle = NULL;
}

void wrappers_follow(LtrStep *step)
{
    const char *name = path_name(step->words[0]);
    if (g_str_has_prefix(name, "python3."))
        name = "python3";
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        if (g_str_equal(wrappers[i].program, name)) {
            wrappers[i].follow(step, step->words + 1);
            return;
        }
    }
    if (!starters_follow_command(step))
        follow_unknown(step);
}
