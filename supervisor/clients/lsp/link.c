#include "supervisor/clients/lsp/link.h"

#include "common/paths.h"
#include "common/wire/code.h"
#include "supervisor/clients/lsp/errand.h"
#include "supervisor/clients/lsp/lookout.h"
#include "supervisor/clients/lsp/publisher.h"
#include "supervisor/clients/lsp/survey.h"

/* What the next `results` of the service holds. */
typedef enum { AWAITS_NOTHING, AWAITS_LISTING, AWAITS_RESULTS } Awaited;

struct LtrLink {
    LtrSubscription *current;   /* Or NULL. */
    LtrSubscription *successor; /* It waits for the last messages of the current one. */
    LtrLookout lookout;
    Awaited awaited;
    int64_t mark;  /* Of the last listing, or 0. */
    bool looking;  /* For a service, and else at the store. */
    bool again;    /* The state may have changed since it was asked for. */
    bool farewell; /* The service has said that it stops. */
    int starts;    /* Those under way. */
    char *problem;
    bool look_failed; /* That is the problem, so the next look may end it. */
    GPtrArray *project_failures;
};

LtrLink *link_new(LtrEditor *editor)
{
    LtrLink *link = g_new0(LtrLink, 1);
    link->project_failures = wire_list_new();
    g_autoptr(GError) error = NULL;
    if (!lookout_open(&link->lookout, editor->cli->root, &error))
        publisher_say(editor, LTR_SAY_LOG, error->message);
    return link;
}

void link_free(LtrLink *link)
{
    g_clear_pointer(&link->current, subscription_free);
    g_clear_pointer(&link->successor, subscription_free);
    lookout_close(&link->lookout);
    g_ptr_array_unref(link->project_failures);
    g_free(link->problem);
    g_free(link);
}

LtrAttachment link_attachment(const LtrLink *link)
{
    if (link->current != NULL)
        return LTR_ATTACHMENT_ATTACHED;
    return link->starts > 0 ? LTR_ATTACHMENT_STARTING : LTR_ATTACHMENT_DETACHED;
}

const char *link_problem(const LtrLink *link)
{
    return link->problem;
}

const GPtrArray *link_project_failures(const LtrLink *link)
{
    return link->project_failures;
}

bool link_is_settled(const LtrLink *link)
{
    return link->awaited == AWAITS_NOTHING && !link->looking && link->successor == NULL;
}

static void set_problem(LtrEditor *editor, const char *problem)
{
    if (problem != NULL && g_strcmp0(problem, editor->link->problem) != 0)
        publisher_say(editor, LTR_SAY_WARNING, problem);
    wire_set_string((const char **)&editor->link->problem, problem);
    editor->link->look_failed = false;
}

static void end_refresh(LtrEditor *editor)
{
    editor->link->awaited = AWAITS_NOTHING;
    if (editor->link->again)
        link_refresh(editor);
}

/* Returns the paths whose results are wanted. */
static GPtrArray *take_listing(const LtrEditor *editor, const LtrResultsReply *listing)
{
    const LtrResults *results = listing->results;
    g_ptr_array_unref(editor->link->project_failures);
    editor->link->project_failures = g_ptr_array_ref(results->problems);
    /* A service that has not yet listed any test file leaves the survey's in sight. */
    bool unlisted = !listing->partial && results->files->len == 0 &&
                    editor->model->status->status != LTR_WORKSPACE_STATUS_EMPTY;
    editor->link->mark = unlisted ? 0 : listing->mark;
    return unlisted ? g_ptr_array_new() : model_take_listing(editor->model, listing);
}

static void take_results(LtrEditor *editor, const LtrResultsReply *reply)
{
    LtrLink *link = editor->link;
    g_autoptr(GPtrArray) wanted =
        link->awaited == AWAITS_LISTING ? take_listing(editor, reply) : NULL;
    if (wanted == NULL)
        model_take_results(editor->model, reply->results->files);
    if (wanted == NULL || wanted->len == 0) {
        end_refresh(editor);
        return;
    }
    link->awaited = AWAITS_RESULTS;
    conn_send(link->current->conn, LTR_GET_RESULTS(.paths = wanted));
}

static bool changes_the_files(const LtrEditor *editor, const GPtrArray *paths)
{
    EACH (const char, path, paths) {
        g_autofree char *absolute = path_absolute(editor->cli->root, path);
        if (!g_hash_table_contains(editor->model->files, path) ||
            !g_file_test(absolute, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static void take_event(LtrEditor *editor, void *event)
{
    model_take_event(editor->model, event);
    publisher_take_event(editor, event);
    int tag = wire_tag(event);
    editor->link->farewell |= tag == LTR_TAG_DAEMON_STOPPED;
    if (tag == LTR_TAG_BATCH_FINISHED || tag == LTR_TAG_DAEMON_STATE ||
        (tag == LTR_TAG_OUTLINE_CHANGED &&
         changes_the_files(editor, ((const LtrOutlineChanged *)event)->paths)))
        link_refresh(editor);
}

void link_take_passing_event(LtrEditor *editor, void *event)
{
    if (editor->link->current == NULL && ((const LtrRecord *)event)->type->event)
        take_event(editor, event);
}

static void on_message(LtrEditor *editor, void *message)
{
    switch (wire_tag(message)) {
    case LTR_TAG_STATUS_REPLY:
        model_take_status(editor->model, ((const LtrStatusReply *)message)->status);
        break;
    case LTR_TAG_RESULTS_REPLY:
        take_results(editor, message);
        break;
    case LTR_TAG_DRAFTED:
        model_take_drafts(editor->model, ((const LtrDrafted *)message)->files);
        publisher_hurry(editor->publisher);
        break;
    case LTR_TAG_REFUSED:
        publisher_say(editor, LTR_SAY_WARNING, ((const LtrRefused *)message)->message);
        break;
    default:
        take_event(editor, message);
    }
}

static void attach(LtrEditor *editor, LtrSubscription *subscription);

static void on_end(LtrEditor *editor, void *subscription)
{
    LtrLink *link = editor->link;
    g_clear_pointer(&link->current, subscription_free);
    link->awaited = AWAITS_NOTHING;
    model_take_drafts(editor->model, NULL);
    if (link->successor != NULL) {
        attach(editor, g_steal_pointer(&link->successor));
        return;
    }
    if (!link->farewell && link->starts == 0)
        set_problem(editor,
                    "the service has ended abruptly; " LTR_STATE_FOLDER "/service.log may say why");
    link_refresh(editor);
}

static void attach(LtrEditor *editor, LtrSubscription *subscription)
{
    LtrLink *link = editor->link;
    link->current = subscription;
    link->farewell = false;
    link->mark = 0;
    set_problem(editor, NULL);
    subscription_listen(subscription, on_message, on_end);
    link_refresh(editor);
    EACH_VALUE (LtrDocument, document, editor->documents->open) {
        document->drafted = false;
        link_focus(editor, document);
        link_draft(editor, document);
    }
}

/* A workspace has one supervisor at a time, so one that is not the current one's has replaced it.
 */
static void on_offer(LtrEditor *editor, void *data)
{
    LtrSubscription **offered = data;
    LtrLink *link = editor->link;
    if (link->current == NULL)
        attach(editor, g_steal_pointer(offered));
    else if (link->successor == NULL && conn_pid(link->current->conn) != conn_pid((*offered)->conn))
        link->successor = g_steal_pointer(offered);
}

static void offer_free(void *data)
{
    g_clear_pointer((LtrSubscription **)data, subscription_free);
    g_free(data);
}

void link_offer(LtrSubscription *subscription)
{
    inbox_post(subscription->editor->inbox, on_offer, g_memdup2(&subscription, sizeof subscription),
               offer_free);
}

static bool look(LtrErrand *errand, GError **error)
{
    LtrEditor *editor = errand->editor;
    bool trusted = editor->wishes.trusted;
    g_autofree char *record = path_state(editor->cli->root, "daemon.json");
    g_autoptr(GError) cause = NULL;
    g_autoptr(LtrSubscription) found = trusted && g_file_test(record, G_FILE_TEST_EXISTS)
                                           ? subscription_open(editor, &cause)
                                           : NULL;
    if (found != NULL && found->serving) {
        link_offer(g_steal_pointer(&found));
        return true;
    }
    g_clear_pointer(&found, subscription_free);
    errand->reply = survey_workspace(editor->cli, trusted, error);
    if (errand->reply != NULL && cause != NULL && !conn_error_is(cause, LTR_CONN_CLOSED))
        g_propagate_error(error, g_steal_pointer(&cause));
    return *error == NULL;
}

/* The store knows nothing of its run yet, and is looked at again after it. */
static bool command_is_under_way(const LtrEditor *editor)
{
    EACH (const LtrErrand, errand, editor->errands)
        if (errand->kind->changes_state && errand->id != NULL)
            return true;
    return false;
}

static void end_look(LtrEditor *editor, LtrErrand *errand)
{
    const LtrSurveyed *surveyed = errand->reply;
    editor->link->looking = false;
    if (editor->link->current == NULL && (errand->error != NULL || editor->link->look_failed)) {
        set_problem(editor, errand->error != NULL ? errand->error->message : NULL);
        editor->link->look_failed = errand->error != NULL;
    }
    if (editor->link->current == NULL && surveyed != NULL && !command_is_under_way(editor)) {
        model_take_status(editor->model, surveyed->status);
        g_ptr_array_unref(take_listing(editor, LTR_RESULTS_REPLY(.results = surveyed->results)));
        model_take_results(editor->model, surveyed->results->files);
    }
    if (editor->link->again)
        link_refresh(editor);
}

void link_refresh(LtrEditor *editor)
{
    static const LtrErrandKind LOOK = {.work = look, .finish = end_look};
    LtrLink *link = editor->link;
    link->again = link->current != NULL ? link->awaited != AWAITS_NOTHING : link->looking;
    if (link->again)
        return;
    if (link->current == NULL) {
        link->looking = true;
        errand_begin(editor, &LOOK, NULL, NULL);
        return;
    }
    conn_send(link->current->conn, LTR_GET_STATUS());
    g_autoptr(GPtrArray) unsure = link->mark > 0 ? model_unsure_paths(editor->model) : NULL;
    link->awaited = AWAITS_LISTING;
    conn_send(link->current->conn,
              LTR_GET_RESULTS(.brief = true, .since = link->mark, .paths = unsure));
}

int link_descriptor(const LtrLink *link)
{
    return link->lookout.fd;
}

void link_take_news(LtrEditor *editor)
{
    if (lookout_read(&editor->link->lookout) &&
        link_attachment(editor->link) == LTR_ATTACHMENT_DETACHED)
        link_refresh(editor);
}

void link_begin_start(LtrEditor *editor)
{
    editor->link->starts++;
    set_problem(editor, NULL);
    publisher_hurry(editor->publisher);
}

void link_end_start(LtrEditor *editor, const GError *error)
{
    editor->link->starts--;
    if (error != NULL && editor->link->current == NULL)
        set_problem(editor, error->message);
}

void link_focus(const LtrEditor *editor, const LtrDocument *document)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, document->path);
    if (editor->link->current != NULL)
        conn_send(editor->link->current->conn, LTR_FOCUS(.paths = paths));
}

void link_draft(const LtrEditor *editor, LtrDocument *document)
{
    bool wanted = editor->wishes.run_on_type && documents_is_unsaved(editor->documents, document);
    const LtrRevision *revision = document->revision;
    g_autofree char *text = wanted ? code_from_bytes(revision->text, revision->size) : NULL;
    if (editor->link->current != NULL && (wanted || document->drafted))
        conn_send(editor->link->current->conn, LTR_DRAFT(.path = document->path, .text = text));
    document->drafted = wanted;
}
