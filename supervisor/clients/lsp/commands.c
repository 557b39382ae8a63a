/* commands.c: what `workspace/executeCommand` does. */
#include "supervisor/clients/lsp/errand.h"

#include "common/test_id.h"
#include "supervisor/clients/lsp/consent.h"
#include "supervisor/clients/lsp/link.h"
#include "supervisor/clients/lsp/nodes.h"
#include "supervisor/clients/lsp/publisher.h"
#include "supervisor/clients/lsp/replay.h"
#include "supervisor/clients/ltrctl/debug_configuration.h"
#include "supervisor/clients/ltrctl/focus.h"
#include "supervisor/clients/ltrctl/git.h"

#include <sys/wait.h>

/* A command, with its one argument, which may be NULL. */
typedef struct {
    LtrEditor *editor;
    const LtrRpcMessage *request;
    const json_object *argument;
} Order;

static void *reap(void *pid)
{
    (void)waitpid(GPOINTER_TO_INT(pid), NULL, 0);
    return NULL;
}

/* A supervisor that this starts is our child, and may end long before we do. */
static LtrService *open_service(const LtrErrand *errand, GError **error)
{
    const LtrCli *cli = errand->editor->cli;
    LtrService *service = cli_check_config(cli, error) ? service_open(cli, error) : NULL;
    if (service != NULL)
        g_thread_unref(g_thread_new("reaper", reap, GINT_TO_POINTER(conn_pid(service->conn))));
    return service;
}

static bool start_service(LtrErrand *errand, GError **error)
{
    const LtrCli *cli = errand->editor->cli;
    const char *project = ((const LtrSetProject *)errand->message)->name;
    g_autoptr(LtrService) service = open_service(errand, error);
    g_autoptr(LtrSubscription) subscription =
        service != NULL ? subscription_open(errand->editor, error) : NULL;
    if (subscription == NULL)
        return false;
    g_autoptr(GPtrArray) env = cli_environment();
    const LtrServe *serve =
        LTR_SERVE(.env = env, .publish = true, .while_used = true, .project = project);
    /* Opening an editor must not start the projects that someone has stopped. */
    bool asks = !service->serving || errand->id != NULL;
    const void *request = service->serving ? errand->message : serve;
    if (asks && (errand->reply =
                     errand_ask(errand, service->conn, request, LTR_NO_DEADLINE, error)) == NULL)
        return false;
    if (!service->serving)
        focus_send(cli, service->conn);
    link_offer(g_steal_pointer(&subscription));
    return true;
}

static bool restart_service(LtrErrand *errand, GError **error)
{
    int pid = 0;
    return cli_check_config(errand->editor->cli, error) &&
           service_stop(errand->editor->cli, &pid, error) && start_service(errand, error);
}

static void end_start(LtrEditor *editor, LtrErrand *errand)
{
    const char *project = ((const LtrSetProject *)errand->message)->name;
    g_autoptr(GError) error = NULL;
    link_end_start(editor, errand->error);
    g_autofree char *given = project != NULL ? consent_read(editor->cli->root) : NULL;
    if (errand->error == NULL && errand->id != NULL && given == NULL &&
        !consent_give(editor->cli->root, project, &error)) {
        g_prefix_error(&error, "they will not start by themselves next time: ");
        publisher_say(editor, LTR_SAY_WARNING, error->message);
    }
}

static const LtrErrandKind START = {start_service, end_start, true};
static const LtrErrandKind RESTART = {restart_service, end_start, true};

static void begin_start(LtrEditor *editor, const LtrErrandKind *kind, const LtrRpcMessage *request,
                        const char *project)
{
    link_begin_start(editor);
    errand_begin(editor, kind, request, LTR_SET_PROJECT(.name = project, .started = true));
}

void commands_resume_session(LtrEditor *editor)
{
    g_autofree char *project = consent_read(editor->cli->root);
    link_refresh(editor);
    if (project != NULL && editor->wishes.trusted && editor->wishes.auto_start)
        begin_start(editor, &START, NULL, *project != '\0' ? project : NULL);
}

static const char *project_of(const Order *order)
{
    return json_member_string(order->argument, "project");
}

static void start(const Order *order)
{
    begin_start(order->editor, &START, order->request, project_of(order));
}

static void restart(const Order *order)
{
    begin_start(order->editor, &RESTART, order->request, NULL);
}

static bool tell_service(LtrErrand *errand, GError **error)
{
    errand->reply = errand_ask_service(errand, LTR_NO_DEADLINE, error);
    return errand->reply != NULL;
}

static const LtrErrandKind TELL = {.work = tell_service, .changes_state = true};

static bool stop_service(LtrErrand *errand, GError **error)
{
    int pid = 0;
    return service_stop(errand->editor->cli, &pid, error);
}

static void stop(const Order *order)
{
    static const LtrErrandKind STOP = {.work = stop_service, .changes_state = true};
    if (project_of(order) != NULL) {
        errand_begin(order->editor, &TELL, order->request,
                     LTR_SET_PROJECT(.name = project_of(order)));
        return;
    }
    consent_withdraw(order->editor->cli->root);
    errand_begin(order->editor, &STOP, order->request, NULL);
}

static void pause_tests(const Order *order)
{
    errand_begin(order->editor, &TELL, order->request, LTR_PAUSE());
}

static void resume_tests(const Order *order)
{
    errand_begin(order->editor, &TELL, order->request, LTR_RESUME());
}

/* Without a service, a private supervisor works for this request alone, and we follow its events.
 */
static bool ask_any_supervisor(LtrErrand *errand, GError **error)
{
    if (errand->attached)
        return tell_service(errand, error);
    const LtrCli *cli = errand->editor->cli;
    g_autoptr(LtrService) service = open_service(errand, error);
    g_autoptr(LtrConn) conn = service ? service_subscribe(cli, service, NULL, error) : NULL;
    if (conn != NULL)
        errand->reply = errand_ask(errand, conn, errand->message, LTR_NO_DEADLINE, error);
    return errand->reply != NULL;
}

static bool run_tests(LtrErrand *errand, GError **error)
{
    if (ask_any_supervisor(errand, error))
        errand->answer = wire_json(((const LtrRan *)errand->reply)->result);
    return errand->answer != NULL;
}

static bool run_affected_tests(LtrErrand *errand, GError **error)
{
    LtrScope *scope = ((LtrRun *)errand->message)->scope;
    scope->changes = git_changes(errand->editor->cli->root, NULL, false, error);
    return scope->changes != NULL && run_tests(errand, error);
}

/* FILE:LINE in the saved file. NULL for what is no node, or has no line. */
static char *place_of(const LtrEditor *editor, const char *id)
{
    const LtrTreeNode *node = NULL;
    const LtrTracked *file = nodes_find(editor->model, id, &node);
    if (node == NULL || node->line == 0)
        return NULL;
    g_autoptr(LtrRevision) shown = revision_ref(documents_shown(editor->documents, file->path));
    LtrRevision *saved = documents_saved(editor->documents, file->path);
    LtrPosition at = {(int32_t)node->line, 0};
    revision_move(shown, saved, &at);
    return g_strdup_printf("%s:%" G_GINT64_FORMAT, file->path, revision_code_line(saved, at.line));
}

/* The service knows a node that has no id of its own by its place. */
static char *target_of(const LtrEditor *editor, const char *id)
{
    g_autofree char *path = test_id_path(id);
    char *place = path == NULL ? place_of(editor, id) : NULL;
    return place != NULL ? place : g_strdup(id);
}

static bool flag_of(const Order *order, const char *name)
{
    return json_object_get_boolean(json_member(order->argument, name, json_type_boolean));
}

static LtrScope *scope_of(const Order *order)
{
    LtrScope *scope =
        wire_copy(LTR_SCOPE(.cwd = order->editor->cli->root, .project = project_of(order),
                            .failed = flag_of(order, "failed")));
    const json_object *ids = json_member(order->argument, "ids", json_type_array);
    for (size_t i = 0; ids != NULL && i < json_object_array_length(ids); i++)
        g_ptr_array_add(
            scope->targets,
            target_of(order->editor, json_object_get_string(json_object_array_get_idx(ids, i))));
    return scope;
}

static void begin_run(const Order *order, const LtrErrandKind *kind, bool updates)
{
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrScope) scope = scope_of(order);
    errand_begin(order->editor, kind, order->request,
                 LTR_RUN(.env = env, .scope = scope, .all = flag_of(order, "all"),
                         .update_snapshots = updates));
}

static const LtrErrandKind RUN = {.work = run_tests, .changes_state = true};

static void run(const Order *order)
{
    begin_run(order, &RUN, false);
}

static void run_affected(const Order *order)
{
    static const LtrErrandKind RUN_AFFECTED = {.work = run_affected_tests, .changes_state = true};
    begin_run(order, &RUN_AFFECTED, false);
}

static void update_snapshots(const Order *order)
{
    begin_run(order, &RUN, true);
}

static void end_debug(LtrEditor *editor, LtrErrand *errand)
{
    if (errand->reply == NULL)
        return;
    const LtrDebugLaunch *launch = ((const LtrDebugReply *)errand->reply)->launch;
    errand->answer = debug_configuration(editor->cli->root, launch);
    EACH (const char, note, launch->notes)
        publisher_say(editor, LTR_SAY_WARNING, note);
    if (editor->wishes.debugs)
        return;
    g_autofree char *target =
        g_shell_quote(((const LtrDebug *)errand->message)->scope->targets->pdata[0]);
    g_autofree char *advice = g_strdup_printf("to debug it, run: ltrctl debug %s", target);
    publisher_say(editor, LTR_SAY_INFO, advice);
}

/* The cases of a template are several tests in one place. */
static bool narrow_to_one(const LtrEditor *editor, GPtrArray *targets)
{
    if (targets->len <= 1)
        return targets->len == 1;
    g_autofree char *place = place_of(editor, targets->pdata[0]);
    EACH (const char, target, targets) {
        g_autofree char *other = place_of(editor, target);
        if (place == NULL || g_strcmp0(place, other) != 0)
            return false;
    }
    g_ptr_array_set_size(targets, 0);
    g_ptr_array_add(targets, g_steal_pointer(&place));
    return true;
}

static void debug(const Order *order)
{
    static const LtrErrandKind DEBUG = {.work = ask_any_supervisor, .finish = end_debug};
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrScope) scope = scope_of(order);
    if (narrow_to_one(order->editor, scope->targets))
        errand_begin(order->editor, &DEBUG, order->request, LTR_DEBUG(.scope = scope, .env = env));
    else
        rpc_fail(&order->editor->rpc, order->request, LTR_RPC_INVALID_PARAMS,
                 "choose one test, suite or file to debug", NULL);
}

static void timeline(const Order *order)
{
    static const LtrErrandKind STORY = {.work = ask_any_supervisor, .finish = replay_open_story};
    LtrEditor *editor = order->editor;
    g_autoptr(GPtrArray) env = cli_environment();
    g_autoptr(LtrScope) scope = scope_of(order);
    if (scope->targets->len == 0)
        rpc_fail(&editor->rpc, order->request, LTR_RPC_INVALID_PARAMS,
                 "`ids` must name the test to record", NULL);
    else if (editor->wishes.own_views)
        rpc_respond(&editor->rpc, order->request, replay_configuration(editor, scope));
    else
        errand_begin(editor, &STORY, order->request, LTR_RECORD_TEST(.env = env, .scope = scope));
}

static const struct {
    const char *name;
    void (*execute)(const Order *order);
} COMMANDS[] = {
    {"livetest.start", start},
    {"livetest.stop", stop},
    {"livetest.restart", restart},
    {"livetest.pause", pause_tests},
    {"livetest.resume", resume_tests},
    {"livetest.run", run},
    {"livetest.runAffected", run_affected},
    {"livetest.updateSnapshots", update_snapshots},
    {"livetest.debug", debug},
    {"livetest.timeline", timeline},
};

json_object *commands_names(void)
{
    json_object *names = json_object_new_array();
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        json_object_array_add(names, rpc_string(COMMANDS[i].name));
    return names;
}

/* What is left out means everything, so a slip must not pass for that. */
static bool is_well_formed(const json_object *argument)
{
    if (argument == NULL)
        return true;
    if (!json_object_is_type(argument, json_type_object))
        return false;
    const json_object *ids = json_object_object_get(argument, "ids");
    if (ids != NULL && !json_object_is_type(ids, json_type_array))
        return false;
    for (size_t i = 0; ids != NULL && i < json_object_array_length(ids); i++)
        if (!json_object_is_type(json_object_array_get_idx(ids, i), json_type_string))
            return false;
    return true;
}

void commands_execute(LtrEditor *editor, const LtrRpcMessage *request)
{
    const json_object *arguments = json_member(request->params, "arguments", json_type_array);
    const Order order = {editor, request,
                         arguments ? json_object_array_get_idx(arguments, 0) : NULL};
    const char *fault = "there is no such command";
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_strcmp0(json_member_string(request->params, "command"), COMMANDS[i].name) != 0)
            continue;
        if (is_well_formed(order.argument)) {
            COMMANDS[i].execute(&order);
            return;
        }
        fault = "the argument must be an object, and its `ids` a list of strings";
    }
    rpc_fail(&editor->rpc, request, LTR_RPC_INVALID_PARAMS, fault, NULL);
}
