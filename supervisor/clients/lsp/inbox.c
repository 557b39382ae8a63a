#include "supervisor/clients/lsp/inbox.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct LtrInbox {
    GAsyncQueue *letters;
    int bell;
};

typedef struct {
    LtrHandler handler;
    void *data;
    GDestroyNotify release;
} Letter;

static void letter_free(void *data)
{
    Letter *letter = data;
    if (letter->release != NULL)
        letter->release(letter->data);
    g_free(letter);
}

LtrInbox *inbox_new(void)
{
    LtrInbox inbox = {g_async_queue_new_full(letter_free), eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    return g_memdup2(&inbox, sizeof inbox);
}

void inbox_free(LtrInbox *inbox)
{
    g_async_queue_unref(inbox->letters);
    close(inbox->bell);
    g_free(inbox);
}

void inbox_post(LtrInbox *inbox, LtrHandler handler, void *data, GDestroyNotify release)
{
    g_async_queue_push(inbox->letters,
                       g_memdup2(&(Letter){handler, data, release}, sizeof(Letter)));
    (void)eventfd_write(inbox->bell, 1);
}

int inbox_descriptor(const LtrInbox *inbox)
{
    return inbox->bell;
}

void inbox_deliver(LtrInbox *inbox, LtrEditor *editor)
{
    eventfd_t count = 0;
    (void)eventfd_read(inbox->bell, &count);
    while (count-- > 0) {
        Letter *letter = g_async_queue_pop(inbox->letters);
        letter->handler(editor, letter->data);
        letter_free(letter);
    }
}
