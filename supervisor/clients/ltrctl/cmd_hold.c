/* cmd_hold.c: `ltrctl hold` runs a command while the service keeps off a test file. */
#include "common/paths.h"
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/handover.h"

bool cmd_hold(LtrCli *cli, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_extend(words, cli->options->arguments, NULL, NULL);
    if (words->len < 2)
        return error_set(error, LTR_ERROR_USAGE, "hold takes a test file, then -- and a command");
    g_ptr_array_add(words, NULL);
    g_autofree char *typed = path_absolute(cli->cwd, words->pdata[0]);
    g_autofree char *path = path_real(typed);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, LTR_ERROR_USAGE, "%s is no file", (char *)words->pdata[0]);

    /* One that we started would inherit the debugger's hook from our environment. */
    g_autoptr(GError) cause = NULL;
    g_autoptr(LtrService) service = service_find(cli, &cause);
    if (service == NULL && !g_error_matches(cause, LTR_ERROR, LTR_ERROR_NO_SERVICE)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return (service == NULL || handover_hold(service, path, error)) &&
           handover_exec(cli, (char **)words->pdata + 1, error);
}
