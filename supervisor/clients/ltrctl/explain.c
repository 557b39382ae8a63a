#include "supervisor/clients/ltrctl/explain.h"

#include "supervisor/clients/ltrctl/service.h"
#include "supervisor/clients/ltrctl/view/explanation.h"

static void show(const LtrCli *cli, const LtrExplanation *explanation)
{
    if (cli->options->json)
        screen_json(cli->out, explanation);
    else
        explanation_show(cli->out, explanation);
}

bool explain_request(const LtrCli *cli, const void *request, GError **error)
{
    if (!cli_check_config(cli, error))
        return false;
    g_autoptr(LtrExplained) reply = service_call(cli, request, &ltr_explained_type, error);
    if (reply == NULL)
        return false;
    show(cli, reply->explanation);
    return true;
}

bool explain_run(const LtrCli *cli, bool all, GError **error)
{
    g_autoptr(LtrRun) request = cli_run_request(cli, all);
    return explain_request(cli, request, error);
}
