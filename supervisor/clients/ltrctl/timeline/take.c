#include "supervisor/clients/ltrctl/timeline/take.h"

#include "supervisor/clients/ltrctl/service.h"

LtrRecording *take_recording(const LtrCli *cli, LtrScope *scope, GError **error)
{
    if (!cli_check_config(cli, error))
        return NULL;
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrRecorded) reply =
        service_call(cli, LTR_RECORD_TEST(.env = env, .scope = scope), &ltr_recorded_type, error);
    return reply != NULL ? recording_open(reply->summary->file, error) : NULL;
}
