/* cmd_inspect.c: `ltrctl inspect` shows an expression's values each time a test passes a line. */
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/service.h"
#include "supervisor/clients/ltrctl/view/inspection.h"

bool cmd_inspect(LtrCli *cli, GError **error)
{
    const GPtrArray *arguments = cli->options->arguments;
    if (arguments->len < 2)
        return error_set(error, LTR_ERROR_USAGE,
                         "inspect needs PATH:LINE and an expression, as in "
                         "`ltrctl inspect src/cart.ts:12 'items.length'`");
    if (!cli_check_config(cli, error))
        return false;
    g_autofree char *expression = g_ptr_array_steal_index(cli->options->arguments, 1);
    g_autoptr(LtrScope) scope = cli_scope(cli);
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrInspected) reply =
        service_call(cli, LTR_INSPECT(.env = env, .scope = scope, .expression = expression),
                     &ltr_inspected_type, error);
    if (reply == NULL)
        return false;
    if (cli->options->json)
        screen_json(cli->out, reply->inspection);
    else
        inspection_show(cli->out, reply->inspection, G_MAXUINT);
    return true;
}
