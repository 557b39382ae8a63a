/* inquiries.c: requests that run no test, but may have to wait for a host. */
#include "supervisor/batch/thresholds.h"
#include "supervisor/batch/unloaded.h"
#include "supervisor/service/service.h"

#include "common/paths.h"
#include "common/store/part.h"
#include "common/store/stirred.h"
#include "supervisor/explain/explain.h"
#include "supervisor/store/measuring.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

static const LtrScope *scope_of(const void *message)
{
    switch (wire_tag(message)) {
    case LTR_TAG_RUN:
        return ((const LtrRun *)message)->scope;
    case LTR_TAG_AFFECTED:
        return ((const LtrAffected *)message)->scope;
    case LTR_TAG_WHY:
        return ((const LtrWhy *)message)->scope;
    case LTR_TAG_GET_OUTLINES:
        return ((const LtrGetOutlines *)message)->scope;
    case LTR_TAG_DEBUG:
        return ((const LtrDebug *)message)->scope;
    case LTR_TAG_GET_COMMANDS:
        return ((const LtrGetCommands *)message)->scope;
    case LTR_TAG_GET_COVERAGE:
        return ((const LtrGetCoverage *)message)->query->scope;
    default: {
        static const LtrScope EVERYTHING = {0};
        return &EVERYTHING;
    }
    }
}

static bool resolve_doubts(const LtrService *service, const char *part, int64_t tick)
{
    LtrLedger *ledger = service->context.ledger;
    bool resolved = true;
    g_autoptr(GPtrArray) unsettled = stirred_since(ledger, ledger->stirs);
    EACH (LtrTestFile, file, unsettled) {
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        LtrCrew *crew = roster_crew(service->roster, file->project);
        if (verdict->freshness == LTR_IN_DOUBT && !crew->errored && part_has_file(part, file)) {
            crew_ask_in_turn(crew, verdict->query, tick);
            resolved = false;
        }
    }
    return resolved;
}

static bool is_named(const LtrCrew *crew, const LtrScope *scope)
{
    return part_has_project(scope->project,
                            ledger_project(crew->context->ledger, crew->launch->name));
}

static void reply_commands(const LtrService *service, LtrClient *client,
                           const LtrGetCommands *request)
{
    const char *root = service->context.root;
    g_auto(GStrv) caller = service_env_of(request->env);
    g_autoptr(LtrCommandsReply) reply = ltr_commands_reply_new();
    EACH (const LtrCrew, crew, service->roster->crews) {
        const LtrLaunch *launch = crew->launch;
        if (crew->errored || launch->error != NULL || !is_named(crew, request->scope) ||
            (launch->runner->on_request && request->scope->project == NULL))
            continue;
        g_autofree char *folder = path_absolute(root, launch->root);
        const LtrProject *project = ledger_project(service->context.ledger, launch->name);
        LtrPlainCommand *command = wire_copy(
            LTR_PLAIN_COMMAND(.project = launch->name, .runner = launch->runner->name,
                              .version = project->version != NULL ? project->version : "",
                              .folder = folder, .node = launch->node,
                              .adapter = launch->runner->adapter, .settings = launch->settings,
                              .node_args = launch->node_args, .starter = launch->starter,
                              .args = launch->args));
        g_autoptr(GPtrArray) files = crew_files(crew, NULL);
        EACH (const LtrTestFile, file, files)
            g_ptr_array_add(command->files, path_absolute(root, file->path));
        g_autofree char **env = launch_environ(launch, root, caller);
        for (char **entry = env; *entry != NULL; entry++)
            g_ptr_array_add(command->env, *entry);
        g_ptr_array_add(reply->commands, command);
    }
    server_reply(client, reply);
}

/* A report or an export that was written into the tree puts in doubt whether `prepare` is due and
 * the thresholds are met. It takes no run to tell. */
static bool settle_project(const LtrService *service, LtrCrew *crew, int64_t tick)
{
    if (service->batch != NULL || crew->errored)
        return true;
    g_autoptr(LtrFailure) failure = NULL;
    if (!preparation_is_running(crew->preparation))
        (void)preparation_advance(crew->preparation, false, &failure);
    return thresholds_check(crew, tick, NULL);
}

static bool reply_coverage(const LtrService *service, const LtrRequest *request)
{
    const LtrContext *context = &service->context;
    bool ready = true;
    EACH (LtrCrew, crew, service->roster->crews)
        if (is_named(crew, scope_of(request->message)))
            ready &= crew_cover(crew, request->tick) && unloaded_transform(crew, request->tick) &&
                     settle_project(service, crew, request->tick);
    if (!ready)
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrCoverage) coverage =
        measuring_coverage(context->measuring, ((LtrGetCoverage *)request->message)->query, &error);
    if (coverage != NULL)
        server_reply(request->client, LTR_COVERAGE_REPLY(.coverage = coverage));
    else if (error != NULL)
        server_refuse(request->client, error);
    return coverage != NULL || error != NULL;
}

static void reply_explanation(const LtrContext *context, const LtrRequest *request)
{
    const void *message = request->message;
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrExplanation) explanation =
        wire_tag(message) == LTR_TAG_WHY        ? explain_why(context, message, &error)
        : wire_tag(message) == LTR_TAG_AFFECTED ? explain_affected(context, message, &error)
                                                : explain_run(context, message, &error);
    if (explanation != NULL)
        server_reply(request->client, LTR_EXPLAINED(.explanation = explanation));
    else
        server_refuse(request->client, error);
}

/* NULL for one that the service's own will do for. */
static char **env_of_inquiry(const void *message)
{
    const LtrAffected *affected = wire_tag(message) == LTR_TAG_AFFECTED ? message : NULL;
    if (affected != NULL && affected->env->len > 0)
        return service_env_of_run(LTR_RUN(.env = affected->env, .ci = affected->ci));
    return wire_tag(message) == LTR_TAG_RUN ? service_env_of_run(message) : NULL;
}

/* False while it has to wait. */
static bool answer(LtrService *service, LtrRequest *request)
{
    if (!watcher_in_burst(service->context.watcher))
        request->tick = journal_tick(service->context.journal);
    if (wire_tag(request->message) == LTR_TAG_HAND_OVER) {
        service_hand_over(service, request->client);
        return true;
    }
    if (wire_tag(request->message) == LTR_TAG_IMPORT) {
        if (service->batch == NULL)
            service_import(service, request->client, request->message);
        return service->batch == NULL;
    }
    g_auto(GStrv) env = env_of_inquiry(request->message);
    if (env != NULL) {
        if (service->batch != NULL)
            return false;
        service_use_env(service, env);
    }
    const LtrScope *scope = scope_of(request->message);
    if (!roster_list(service->roster, scope, request->tick))
        return false;
    if (wire_tag(request->message) == LTR_TAG_GET_OUTLINES)
        return service_answer_list(service, request->client, scope);
    if (wire_tag(request->message) == LTR_TAG_GET_COMMANDS) {
        reply_commands(service, request->client, request->message);
        return true;
    }
    if (wire_tag(request->message) == LTR_TAG_DEBUG) {
        service_answer_debug(service, request->client, request->message);
        return true;
    }
    if (wire_tag(request->message) == LTR_TAG_DIAGNOSE)
        return service_answer_diagnose(service, request);
    if (!resolve_doubts(service, scope->project, request->tick))
        return false;
    if (wire_tag(request->message) == LTR_TAG_GET_COVERAGE)
        return reply_coverage(service, request);
    reply_explanation(&service->context, request);
    return true;
}

void service_answer_inquiries(LtrService *service)
{
    while (service->inquiries.length > 0 &&
           answer(service, g_queue_peek_head(&service->inquiries))) {
        request_free(g_queue_pop_head(&service->inquiries));
        if (service->batch == NULL && service->context.serving)
            service_use_env(service, service->env);
    }
}
