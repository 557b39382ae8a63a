/* recorded.c: the tools that say what code did while a test ran. */
#include "supervisor/clients/ltrctl/view/inspection.h"
#include "supervisor/clients/ltrctl/view/timeline.h"
#include "supervisor/clients/mcp/answers.h"

static LtrScope *named_scope(const LtrCall *call)
{
    LtrScope *scope = call_scope(call, "target");
    wire_set_string(&scope->name, call_string(call, "name"));
    return scope;
}

bool answer_timeline(LtrCall *call, LtrScreen *out, GError **error)
{
    const char *root = call->session->cli->root;
    g_autoptr(LtrStepFilter) filter =
        filter_new(root, root, call_string(call, "file"), call_string(call, "steps"), error);
    if (filter == NULL)
        return false;
    g_autoptr(LtrScope) scope = named_scope(call);
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrRecorded) reply = call_ask(call, LTR_RECORD_TEST(.env = env, .scope = scope),
                                            &ltr_recorded_type, LTR_NO_DEADLINE, error);
    g_autoptr(LtrRecording) recording = reply ? recording_open(reply->summary->file, error) : NULL;
    if (recording == NULL || !filter_fit(filter, recording, error))
        return false;
    filter_end_at_failure(filter, recording);
    timeline_show(out, recording, filter,
                  &(LtrTelling){root, call_number(call, "limit", LTR_MCP_STORY_ROWS),
                                "Pass a fold's range as `steps` to open it."});
    return true;
}

bool answer_inspect(LtrCall *call, LtrScreen *out, GError **error)
{
    g_autoptr(LtrScope) scope = named_scope(call);
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrInspected) reply = call_ask(
        call,
        LTR_INSPECT(.env = env, .scope = scope, .expression = call_string(call, "expression")),
        &ltr_inspected_type, LTR_NO_DEADLINE, error);
    if (reply == NULL)
        return false;
    GPtrArray *tests = reply->inspection->tests;
    guint limit = MAX(call_number(call, "limit", LTR_MCP_VALUES), 1);
    guint cut = tests->len - MIN(tests->len, limit);
    g_ptr_array_set_size(tests, (int)(tests->len - cut));
    inspection_show(out, reply->inspection, limit);
    screen_gap(out);
    if (cut > 0)
        screen_line(out, LTR_STYLE_PLAIN, "and %u more tests; pass `name`, or raise `limit`", cut);
    return true;
}
