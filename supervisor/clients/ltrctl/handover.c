#include "supervisor/clients/ltrctl/handover.h"

#include <unistd.h>

bool handover_hold(LtrService *service, const char *path, GError **error)
{
    g_autoptr(LtrFileHeld) held = conn_call(service->conn, LTR_HOLD_FILE(.path = path),
                                            &ltr_file_held_type, LTR_NO_DEADLINE, error);
    conn_keep_across_exec(service->conn);
    return held != NULL;
}

bool handover_exec(const LtrCli *cli, char **argv, GError **error)
{
    screen_flush(cli->out);
    screen_flush(cli->err);
    execvp(argv[0], argv);
    return error_errno(error, "cannot start %s", argv[0]);
}
