/* How other threads hand work to the main thread, which alone holds the server's state. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct LtrEditor LtrEditor;
typedef struct LtrInbox LtrInbox;

typedef void (*LtrHandler)(LtrEditor *editor, void *data);

LtrInbox *inbox_new(void);
void inbox_free(LtrInbox *inbox);

/* From any thread. The handler borrows `data`, which is then given to `release`, if there is one.
 */
void inbox_post(LtrInbox *inbox, LtrHandler handler, void *data, GDestroyNotify release);

/* Readable while something waits. */
int inbox_descriptor(const LtrInbox *inbox);

/* Handles what waits now, in the order of its coming. */
void inbox_deliver(LtrInbox *inbox, LtrEditor *editor);
