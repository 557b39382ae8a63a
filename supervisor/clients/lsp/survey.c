#include "supervisor/clients/lsp/survey.h"

#include "common/store/stored.h"
#include "supervisor/clients/ltrctl/process.h"

enum { SURVEY_TIMEOUT_MS = 30000 };

static LtrSurveyed *read_store(const LtrCli *cli, GError **error)
{
    g_autoptr(LtrConfig) config = cli_load_config(cli, error);
    g_autoptr(LtrStatus) status = config ? stored_status(cli->root, config, NULL, error) : NULL;
    g_autoptr(LtrScope) everything = wire_copy(LTR_SCOPE(.cwd = cli->root));
    LtrResults *results = status ? stored_results(cli->root, config, everything, error) : NULL;
    if (results == NULL)
        return NULL;
    LtrSurveyed *surveyed = ltr_surveyed_new();
    wire_set(&surveyed->status, g_steal_pointer(&status));
    wire_set(&surveyed->results, results);
    return surveyed;
}

LtrSurveyed *survey_workspace(const LtrCli *cli, bool trusted, GError **error)
{
    g_autoptr(LtrSurveyed) stored = trusted ? read_store(cli, error) : NULL;
    if (trusted && (stored == NULL || stored->results->files->len > 0))
        return g_steal_pointer(&stored);
    g_autoptr(LtrConn) conn = process_launch_survey(cli, error);
    if (conn == NULL)
        return NULL;
    LtrSurveyed *surveyed = conn_receive(conn, wait_deadline(SURVEY_TIMEOUT_MS), error);
    if (surveyed == NULL)
        (void)process_end(conn, LTR_END_KILL, wait_deadline(SURVEY_TIMEOUT_MS), NULL);
    else
        (void)process_reap(conn, NULL);
    return surveyed;
}
