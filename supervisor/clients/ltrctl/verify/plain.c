#include "supervisor/clients/ltrctl/verify/plain.h"

#include "common/paths.h"
#include "common/remove.h"
#include "supervisor/clients/ltrctl/verify/report.h"
#include "supervisor/clients/ltrctl/verify/verdicts.h"
#include "supervisor/clients/ltrctl/view/text.h"
#include "supervisor/clients/ltrctl/wait.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUOTED_OUTPUT_SIZE = 2000 };

typedef char Scratch;

static void scratch_free(Scratch *folder)
{
    (void)remove_all(folder, NULL);
    g_free(folder);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

static void set_apart(gpointer unused)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Ends all that it started, however the wait ends. */
static bool execute(const LtrCli *cli, const LtrPlainCommand *command, const GPtrArray *argv,
                    const char *variable, const char *log, bool *green, GError **error)
{
    int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(error, "cannot write %s", log);
    g_autoptr(GPtrArray) env = g_ptr_array_new();
    g_ptr_array_extend(env, command->env, NULL, NULL);
    if (variable != NULL)
        g_ptr_array_add(env, (char *)variable);
    g_ptr_array_add(env, NULL);
    GPid pid = 0;
    bool started =
        g_spawn_async_with_fds(command->folder, (char **)argv->pdata, (char **)env->pdata,
                               G_SPAWN_DO_NOT_REAP_CHILD, set_apart, NULL, &pid, -1, fd, fd, error);
    close(fd);
    if (!started)
        return false;
    LtrWait wait = wait_exit(pid, wait_deadline(cli->options->timeout_ms));
    (void)kill(-pid, SIGKILL);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    *green = status == 0;
    return wait == LTR_WAIT_READY ||
           error_set(error, LTR_ERROR_FAILED, "it %s",
                     wait == LTR_WAIT_TIMED_OUT ? "ran out of time" : "was interrupted");
}

static bool has_prefixed(const GPtrArray *words, const char *prefix)
{
    EACH (const char, word, words)
        if (g_str_has_prefix(word, prefix))
            return true;
    return false;
}

static GPtrArray *argv_of(const LtrCli *cli, const LtrPlainCommand *command,
                          const LtrPlainRunner *runner, const char *scratch, const GPtrArray *paths)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    EACH (const char, path, paths)
        g_ptr_array_add(files, path_absolute(cli->root, path));
    GPtrArray *args = g_ptr_array_new_with_free_func(g_free);
    guint own = plain_runner_add_args(runner, command->args, scratch, files, args);
    if (runner->not_ci_switch != NULL && !has_prefixed(command->env, "CI=") &&
        !has_prefixed(command->args, runner->not_ci_switch))
        g_ptr_array_add(args, g_strdup(runner->not_ci_switch));

    bool direct = command->starter == NULL;
    GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, g_strdup(command->node));
    EACH (const char, argument, command->node_args)
        g_ptr_array_add(argv, g_strdup(argument));
    g_ptr_array_add(argv, path_installed("verify.cjs"));
    g_ptr_array_add(argv, g_strdup(direct ? runner->name : ""));
    g_ptr_array_add(argv, g_strdup(direct ? runner->program : command->starter));
    g_ptr_array_add(argv,
                    g_strdup_printf("%u", direct && runner->shows_its_args ? own : args->len));
    g_ptr_array_extend_and_steal(argv, args);
    g_ptr_array_add(argv, NULL);
    return argv;
}

/* The command's environment is left out of its file, since it may hold secrets. */
static GPtrArray *argv_of_adapter(const LtrCli *cli, const LtrPlainCommand *command,
                                  const char *scratch, const GPtrArray *paths, GError **error)
{
    LtrPlainCommand bare = *command;
    bare.env = NULL;
    g_autofree char *json = wire_to_json(&bare);
    g_autofree char *request = g_build_filename(scratch, "command.json", NULL);
    if (!g_file_set_contents(request, json, -1, error))
        return NULL;
    g_autofree char *adapter = path_installed(command->adapter);
    g_autofree char *report = g_build_filename(scratch, LTR_PLAIN_REPORT, NULL);
    const char *words[] = {command->node, adapter, "verify", cli->root, scratch, report, request};
    GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(argv, g_strdup(words[i]));
    EACH (const char, path, paths)
        g_ptr_array_add(argv, path_absolute(cli->root, path));
    g_ptr_array_add(argv, NULL);
    return argv;
}

bool plain_run(const LtrCli *cli, const LtrPlainCommand *command, const GPtrArray *paths,
               GHashTable *verdicts, GError **error)
{
    const LtrPlainRunner *runner = plain_runner_find(command, error);
    g_autoptr(Scratch) scratch = runner ? g_dir_make_tmp("livetest-verify-XXXXXX", error) : NULL;
    if (scratch == NULL)
        return false;
    g_autoptr(GPtrArray) argv = runner->name != NULL
                                    ? argv_of(cli, command, runner, scratch, paths)
                                    : argv_of_adapter(cli, command, scratch, paths, error);
    if (argv == NULL)
        return false;
    g_autofree char *log = g_build_filename(scratch, "output.log", NULL);
    g_autofree char *report = g_build_filename(scratch, LTR_PLAIN_REPORT, NULL);
    g_autofree char *colored = NULL;
    bool green = false;
    if (!execute(cli, command, argv, runner->ci_variable, log, &green, error) ||
        !g_file_get_contents(log, &colored, NULL, error))
        return false;

    g_autofree char *output = text_without_colors(colored);
    if (!g_file_test(report, G_FILE_TEST_EXISTS)) {
        size_t size = strlen(output);
        return error_set(error, LTR_ERROR_FAILED, "it wrote no report, and ended with:\n%s",
                         output + size - MIN(size, QUOTED_OUTPUT_SIZE));
    }
    bool explained = false;
    if (!plain_report_read(&(LtrPlainRun){runner, cli->root, report, output}, verdicts, &explained,
                           error))
        return false;
    if (!green && !explained) {
        g_autofree char *folder = path_relative(cli->root, command->folder);
        verdicts_add_file(verdicts, folder, true);
    }
    return true;
}
