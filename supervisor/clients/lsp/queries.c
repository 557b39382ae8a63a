/* queries.c: the requests that are this server's own. */
#include "supervisor/clients/lsp/errand.h"

#include "supervisor/clients/lsp/nodes.h"

#define REPORT_TIMEOUT_MS "30000"

void queries_results(LtrEditor *editor, const LtrRpcMessage *request)
{
    const char *id = json_member_string(request->params, "id");
    g_autoptr(LtrFileResult) result = id != NULL ? nodes_results(editor->model, id) : NULL;
    rpc_respond(&editor->rpc, request, result != NULL ? wire_json(result) : NULL);
}

static bool pass_on(LtrErrand *errand, GError **error)
{
    g_autoptr(LtrRecord) reply = errand_ask_service(errand, LTR_NO_DEADLINE, error);
    errand->answer = reply != NULL ? wire_json(reply) : NULL;
    return reply != NULL;
}

static void fill_in(void *record, const char *root)
{
    for (const LtrField *field = ((LtrRecord *)record)->type->fields; field->name != NULL;
         field++) {
        void **slot = wire_field(record, field);
        bool is_list_of_strings = field->list && field->kind == LTR_FIELD_STRING;
        if (is_list_of_strings && g_str_equal(field->name, "env") && ((GPtrArray *)*slot)->len == 0)
            g_ptr_array_extend_and_steal(*slot, cli_environment());
        else if (!field->list && field->kind == LTR_FIELD_RECORD && *slot != NULL)
            fill_in(*slot, root);
    }
    LtrScope *scope = record;
    if (scope->type == &ltr_scope_type && !g_path_is_absolute(scope->cwd))
        wire_set_string(&scope->cwd, root);
}

static bool has_answer(const void *message)
{
    int tag = wire_tag(message);
    return tag != LTR_TAG_FOCUS && tag != LTR_TAG_DRAFT && tag != LTR_TAG_STOP;
}

void queries_pass_on(LtrEditor *editor, const LtrRpcMessage *request)
{
    static const LtrErrandKind PASS_ON = {.work = pass_on};
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrRecord) message = wire_message_of_json(ltr_to_service, request->params, &error);
    if (message == NULL || !has_answer(message)) {
        rpc_fail(&editor->rpc, request, LTR_RPC_INVALID_PARAMS,
                 message == NULL ? error->message : "that message has no answer", NULL);
        return;
    }
    fill_in(message, editor->cli->root);
    errand_begin(editor, &PASS_ON, request, message);
}

/* In a process of its own, since it changes what the log hides. */
static bool write_report(LtrErrand *errand, GError **error)
{
    const LtrCli *cli = errand->editor->cli;
    const char *argv[] = {
        "/proc/self/exe",  "doctor", "--report", "--timeout",
        REPORT_TIMEOUT_MS, "--root", cli->root,  cli->config_file ? "--config" : NULL,
        cli->config_file,  NULL};
    g_autofree char *report = NULL;
    if (!g_spawn_sync(cli->root, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &report, NULL,
                      NULL, error))
        return false;
    errand->answer = RPC_OBJECT({"report", rpc_string(report)});
    return true;
}

void queries_report(LtrEditor *editor, const LtrRpcMessage *request)
{
    static const LtrErrandKind REPORT = {.work = write_report};
    errand_begin(editor, &REPORT, request, NULL);
}
