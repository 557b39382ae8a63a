#include "supervisor/batch/agenda.h"

#include "common/store/stirred.h"

enum {
    LEAST_BACKLOG = 128,
    WINDOW = 32,
    /* Reviews take one part in this many of the time. */
    REVIEW_SPACING = 50,
};

struct LtrAgenda {
    GHashTable *lanes; /* A group's key -> GQueue of LtrTask. Those in doubt have their own. */
    guint backlog;
    bool review;
    bool listed;
    bool all_undecided; /* At the last review. */
    double began_ms;
    double next_review_ms;
};

LtrAgenda *agenda_new(void)
{
    LtrAgenda *agenda = g_new0(LtrAgenda, 1);
    agenda->lanes = digest_table_new_full(g_free, (GDestroyNotify)g_queue_free);
    return agenda;
}

void agenda_free(LtrAgenda *agenda)
{
    g_hash_table_unref(agenda->lanes);
    g_free(agenda);
}

bool agenda_is_review(const LtrAgenda *agenda)
{
    return agenda->review;
}

/* A request may demand fresh files. The live loop looks again at those that it has planned. */
static GPtrArray *all_candidates(const LtrRound *batch)
{
    const LtrLedger *ledger = batch->context->ledger;
    if (batch->request != NULL)
        return g_ptr_array_ref(ledger->files);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    EACH_VALUE (LtrTestFile, file, ledger->unsettled)
        g_hash_table_add(files, file);
    EACH_VALUE (LtrTask, task, batch->tasks)
        g_hash_table_add(files, task->file);
    return stirred_in_order(ledger, files);
}

static void add_window(const GQueue *lane, guint size, GPtrArray *files)
{
    for (const GList *link = lane->head; link != NULL && size-- > 0; link = link->next) {
        LtrTask *task = link->data;
        task->pending = false;
        if (task->file->listed)
            g_ptr_array_add(files, task->file);
    }
}

static guint window_size(const LtrRound *batch)
{
    return WINDOW + 2 * (guint)batch->concurrency;
}

GPtrArray *agenda_files(LtrRound *batch, bool listed)
{
    LtrAgenda *agenda = batch->agenda;
    agenda->began_ms = clock_ms();
    agenda->review = !listed || !agenda->listed || agenda->backlog < LEAST_BACKLOG ||
                     agenda->began_ms >= agenda->next_review_ms;
    agenda->listed = listed;
    if (agenda->review)
        return all_candidates(batch);
    GPtrArray *files = g_ptr_array_new();
    EACH_VALUE (GQueue, lane, agenda->lanes)
        add_window(lane, window_size(batch), files);
    return files;
}

static void enter(LtrAgenda *agenda, const GPtrArray *tasks, const char *kind)
{
    EACH (LtrTask, task, tasks) {
        LtrDigest key = ledger_key(task->file->project, task->file->group, kind);
        GQueue *lane = g_hash_table_lookup(agenda->lanes, &key);
        if (lane == NULL) {
            lane = g_queue_new();
            g_hash_table_insert(agenda->lanes, g_memdup2(&key, sizeof key), lane);
        }
        g_queue_push_tail(lane, task);
    }
}

/* A task with a job keeps its place, since that may yet be cancelled. */
static void move_on(const LtrRound *batch, GQueue *lane)
{
    guint size = window_size(batch);
    for (GList *link = lane->head, *next = NULL; link != NULL && size-- > 0; link = next) {
        next = link->next;
        const LtrTask *task = link->data;
        if (task->pending || task->job != NULL)
            continue;
        g_queue_delete_link(lane, link);
        batch->agenda->backlog--;
        context_wake(batch->context);
    }
}

bool agenda_note(LtrRound *batch, const GPtrArray *waiting, const GPtrArray *undecided)
{
    LtrAgenda *agenda = batch->agenda;
    if (agenda->review) {
        g_hash_table_remove_all(agenda->lanes);
        enter(agenda, waiting, "waiting");
        enter(agenda, undecided, "undecided");
        agenda->backlog = waiting->len + undecided->len;
        agenda->all_undecided = waiting->len == 0;
        double now = clock_ms();
        agenda->next_review_ms = now + REVIEW_SPACING * (now - agenda->began_ms);
        return true;
    }
    /* The answer to an edit has come, and the file likeliest to fail may be any. */
    if (agenda->all_undecided && waiting->len > 0 && !batch->has_run) {
        agenda->next_review_ms = 0;
        context_wake(batch->context);
        return false;
    }
    EACH (LtrTask, task, waiting)
        task->pending = true;
    EACH (LtrTask, task, undecided)
        task->pending = true;
    EACH_VALUE (GQueue, lane, agenda->lanes)
        move_on(batch, lane);
    return true;
}
