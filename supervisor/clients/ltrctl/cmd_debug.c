/* cmd_debug.c: `ltrctl debug` runs one test under the inspector, or prints how an editor does. */
#include "common/config/json_file.h"
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/debug_configuration.h"
#include "supervisor/clients/ltrctl/handover.h"

#include <inttypes.h>
#include <unistd.h>

static void print_configuration(const LtrCli *cli, const LtrDebugLaunch *launch)
{
    g_autoptr(json_object) configuration = debug_configuration(cli->root, launch);
    int layout = cli->options->json ? 0 : JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
    screen_json_text(cli->out, json_object_to_json_string_ext(
                                   configuration, layout | JSON_C_TO_STRING_NOSLASHESCAPE));
}

static void say_how_to_attach(const LtrCli *cli, const LtrDebugLaunch *launch)
{
    cli_note(cli, "Debugging %s. It waits for a debugger:", launch->name);
    if (launch->port == 0) {
        cli_note(cli,
                 "  attach to each Node process of the command, at the address that it prints");
    } else if (g_str_equal(launch->adapter, "node")) {
        cli_note(cli, "  in a terminal   node inspect 127.0.0.1:%" PRId64, launch->port);
        cli_note(cli, "  in Chrome       open chrome://inspect, and look for that address");
        cli_note(cli, "  in an editor    attach to port %" PRId64, launch->port);
    } else {
        cli_note(cli, "  attach an editor to the address that it prints");
    }
}

static bool start(const LtrCli *cli, const LtrDebugLaunch *launch, GError **error)
{
    say_how_to_attach(cli, launch);
    if (cli->options->json) {
        screen_json(cli->out, LTR_DEBUG_SESSION(.path = launch->path, .host = "127.0.0.1",
                                                .port = launch->port, .pid = getpid()));
        screen_flush(cli->out);
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    if (chdir(launch->cwd) != 0)
        return error_errno(error, "cannot enter %s", launch->cwd);
    EACH (const LtrEnvChange, change, launch->env) {
        if (change->value != NULL)
            g_setenv(change->name, change->value, TRUE);
        else
            g_unsetenv(change->name);
    }
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, (char *)launch->executable);
    g_ptr_array_extend(argv, launch->runtime_args, NULL, NULL);
    if (launch->program != NULL)
        g_ptr_array_add(argv, (char *)launch->program);
    g_ptr_array_extend(argv, launch->args, NULL, NULL);
    g_ptr_array_add(argv, NULL);
    return handover_exec(cli, (char **)argv->pdata, error);
}

bool cmd_debug(LtrCli *cli, GError **error)
{
    const LtrOptions *options = cli->options;
    if (options->arguments->len == 0)
        return error_set(error, LTR_ERROR_USAGE, "name a test file, FILE:LINE or an id to debug");
    g_autoptr(LtrService) service = cli_check_config(cli, error) ? service_open(cli, error) : NULL;
    if (service == NULL)
        return false;
    g_autoptr(LtrScope) scope = cli_scope(cli);
    g_autoptr(GPtrArray) env = cli_environment();
    const LtrDebug *request =
        LTR_DEBUG(.scope = scope, .env = env, .inspect = !options->print, .port = options->port);
    g_autoptr(LtrDebugReply) reply =
        conn_call(service->conn, request, &ltr_debug_reply_type, LTR_NO_DEADLINE, error);
    bool holds = reply != NULL && reply->launch->hold && !options->print;
    if (!holds)
        service_leave(cli, service);
    if (reply == NULL || (holds && !handover_hold(service, reply->launch->path, error)))
        return false;
    EACH (const char, note, reply->launch->notes)
        screen_line(cli->err, LTR_STYLE_YELLOW, LTR_NOTE_PREFIX "%s", note);
    screen_flush(cli->err);
    if (!options->print)
        return start(cli, reply->launch, error);
    print_configuration(cli, reply->launch);
    return true;
}
