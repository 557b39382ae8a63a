#include "supervisor/clients/ltrctl/timeline/take.h"

#include "supervisor/clients/ltrctl/service.h"

LtrRecording *take_recording(const LtrCli *cli, LtrScope *scope, LtrCanceller *cancel,
                             GError **error)
{
    g_autoptr(LtrService) service = cli_check_config(cli, error) ? service_open(cli, error) : NULL;
    if (service == NULL)
        return NULL;
    g_autoptr(GPtrArray) env = cli_environment();
    cancel_aim(cancel, service->conn);
    g_autoptr(LtrRecorded) reply =
        conn_call(service->conn, LTR_RECORD_TEST(.env = env, .scope = scope), &ltr_recorded_type,
                  LTR_NO_DEADLINE, error);
    cancel_aim(cancel, NULL);
    service_leave(cli, service);
    return reply != NULL ? recording_open(reply->summary->file, error) : NULL;
}
