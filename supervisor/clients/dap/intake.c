#include "supervisor/clients/dap/intake.h"

#include "common/log.h"
#include "supervisor/clients/dap/adapter.h"

struct LtrIntake {
    GThread *reader;
    LtrDapRequest *current;
    GMutex lock;
    GCond arrived;
    GQueue requests; /* Those not yet answered. One without a message is the end. */
};

static void request_free(void *data)
{
    LtrDapRequest *request = data;
    json_object_put(request->message);
    g_free(request->progress_id);
    g_free(request);
}

static bool is_command(const json_object *message, const char *command)
{
    return g_strcmp0(json_member_string(message, "command"), command) == 0;
}

static bool calls_off(const json_object *message, const LtrDapRequest *launch)
{
    json_object *arguments = json_member(message, "arguments", json_type_object);
    if (!is_command(message, "cancel"))
        return message == NULL || is_command(message, "disconnect") ||
               is_command(message, "terminate");
    return adapter_number(arguments, "requestId", -1) == launch->seq ||
           g_strcmp0(json_member_string(arguments, "progressId"), launch->progress_id) == 0;
}

/* Takes over the message. */
static void add_request(LtrIntake *intake, json_object *message)
{
    LtrDapRequest *request = g_new(LtrDapRequest, 1);
    *request = (LtrDapRequest){.message = message, .seq = adapter_number(message, "seq", 0)};
    if (is_command(message, "launch"))
        request->progress_id = g_strdup_printf("recording-%d", request->seq);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&intake->lock);
    for (const GList *item = intake->requests.head; item != NULL; item = item->next) {
        LtrDapRequest *earlier = item->data;
        if (earlier->progress_id != NULL && calls_off(message, earlier))
            cancel_now(&earlier->cancel);
    }
    g_queue_push_tail(&intake->requests, request);
    g_cond_signal(&intake->arrived);
}

static void *read_requests(void *intake)
{
    for (bool over = false; !over;) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (!rpc_headers.read(stdin, text))
            break;
        g_autoptr(json_object) message =
            text->len <= LTR_RPC_LIMIT ? json_tokener_parse(text->str) : NULL;
        /* Without its number it cannot be answered. */
        if (g_strcmp0(json_member_string(message, "type"), "request") != 0) {
            log_write(LTR_LOG_WARN,
                      "skipped a message that is no request in JSON, or is above %d MB",
                      LTR_RPC_LIMIT_MB);
            continue;
        }
        over = is_command(message, "disconnect");
        add_request(intake, g_steal_pointer(&message));
    }
    add_request(intake, NULL);
    return NULL;
}

LtrIntake *intake_new(void)
{
    LtrIntake *intake = g_new0(LtrIntake, 1);
    g_mutex_init(&intake->lock);
    g_cond_init(&intake->arrived);
    intake->reader = g_thread_new("client", read_requests, intake);
    return intake;
}

void intake_free(LtrIntake *intake)
{
    g_thread_join(intake->reader);
    g_queue_clear_full(&intake->requests, request_free);
    g_cond_clear(&intake->arrived);
    g_mutex_clear(&intake->lock);
    g_free(intake);
}

LtrDapRequest *intake_next(LtrIntake *intake)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&intake->lock);
    if (intake->current != NULL)
        request_free(g_queue_pop_head(&intake->requests));
    while ((intake->current = g_queue_peek_head(&intake->requests)) == NULL)
        g_cond_wait(&intake->arrived, &intake->lock);
    return intake->current->message != NULL ? intake->current : NULL;
}
