/* cmd_report.c: `ltrctl report` writes reports from the stored results, or from exports. */
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/exports.h"
#include "supervisor/clients/ltrctl/report/report.h"
#include "supervisor/clients/ltrctl/service.h"

/* A project can be stale although each of its files is fresh. */
static void add_staleness(LtrResults *results, const LtrStatus *status)
{
    if (status->status != LTR_WORKSPACE_STATUS_STALE || status->totals->stale > 0)
        return;
    const char *message = "`prepare`, a global setup or the check of the coverage thresholds has "
                          "not run on these sources; `ltrctl run` does that";
    g_ptr_array_add(results->problems,
                    wire_copy(LTR_FAILURE_SUMMARY(.path = ".", .message = message)));
}

/* The coverage comes first: for it, the supervisor settles which results are fresh. */
static LtrReport *ask(LtrConn *conn, LtrScope *scope, bool detail, GError **error)
{
    g_autoptr(LtrCoverageReply) covered = conn_call(
        conn, LTR_GET_COVERAGE(.query = LTR_COVERAGE_QUERY(.scope = scope, .detail = detail)),
        &ltr_coverage_reply_type, LTR_NO_DEADLINE, error);
    if (covered == NULL)
        return NULL;
    g_autoptr(LtrResultsReply) stored = conn_call(conn, LTR_GET_RESULTS(.scope = scope),
                                                  &ltr_results_reply_type, LTR_NO_DEADLINE, error);
    if (stored == NULL)
        return NULL;
    g_autoptr(LtrStatusReply) now = conn_call(conn, LTR_GET_STATUS(.project = scope->project),
                                              &ltr_status_reply_type, LTR_NO_DEADLINE, error);
    if (now == NULL)
        return NULL;
    add_staleness(stored->results, now->status);
    LtrReport *report = ltr_report_new();
    wire_set(&report->results, wire_ref(stored->results));
    wire_set(&report->coverage, wire_ref(covered->coverage));
    return report;
}

static LtrReport *stored_report(const LtrCli *cli, GError **error)
{
    g_autoptr(LtrService) service = cli_check_config(cli, error) ? service_open(cli, error) : NULL;
    if (service == NULL)
        return NULL;
    g_autoptr(LtrScope) scope = cli_scope(cli);
    const LtrOptions *options = cli->options;
    bool shows_lines = options->lcov != NULL || options->html != NULL || options->json;
    LtrReport *report = ask(service->conn, scope, shows_lines, error);
    service_leave(cli, service);
    return report;
}

bool cmd_report(LtrCli *cli, GError **error)
{
    const LtrOptions *options = cli->options;
    if (!options->from && options->arguments->len > 0)
        return error_set(error, LTR_ERROR_USAGE, "to report from exports, put --from before them");
    g_autoptr(LtrReport) report =
        options->from ? exports_report(cli, error) : stored_report(cli, error);
    return report != NULL && report_write(cli, report, error);
}
