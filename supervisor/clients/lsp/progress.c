#include "supervisor/clients/lsp/progress.h"

static json_object *token_of(const LtrWorkProgress *progress)
{
    g_autofree char *token = g_strdup_printf("livetest-%d", progress->token);
    return rpc_string(token);
}

static json_object *describe(const LtrEditorState *state)
{
    const LtrTotals *totals = state->status->totals;
    g_autoptr(GString) text = g_string_new(NULL);
    if (state->planned > 0)
        g_string_append_printf(text, "%d/%d files, ", (int)state->done, (int)state->planned);
    if (totals->failed > 0)
        g_string_append_printf(text, "%d failed, ", (int)totals->failed);
    g_string_append_printf(text, "%d passed", (int)totals->passed);
    return rpc_string(text->str);
}

static void report(LtrWorkProgress *progress, const LtrRpc *rpc, const LtrEditorState *state)
{
    bool running = state->planned > 0;
    bool begins = !progress->shown;
    progress->shown = true;
    json_object *value = RPC_OBJECT(
        {"kind", rpc_string(begins    ? "begin"
                            : running ? "report"
                                      : "end")},
        {"title", begins ? rpc_string("Tests") : NULL}, {"message", describe(state)},
        {"percentage", running ? json_object_new_int64(100 * state->done / state->planned) : NULL});
    rpc_notify(rpc, "$/progress", RPC_OBJECT({"token", token_of(progress)}, {"value", value}));
}

void work_progress_tell(LtrWorkProgress *progress, const LtrRpc *rpc, const LtrEditorState *state)
{
    bool running = state->planned > 0;
    if (running && progress->request == 0)
        progress->request = rpc_request(rpc, "window/workDoneProgress/create",
                                        RPC_OBJECT({"token", token_of(progress)}));
    if (running ? progress->granted : progress->shown)
        report(progress, rpc, state);
    /* A token that came too late for its batch serves the next. */
    if (!running && progress->shown)
        *progress = (LtrWorkProgress){.token = progress->token + 1};
}

bool work_progress_take_response(LtrWorkProgress *progress, const LtrRpcMessage *response)
{
    if (progress->request == 0 || json_object_get_int(response->id) != progress->request)
        return false;
    progress->granted = json_object_object_get(response->whole, "error") == NULL;
    return progress->granted;
}
