#include "supervisor/pool/unseen.h"

#include "common/paths.h"
#include "supervisor/pool/writes.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

#include <unistd.h>

struct LtrUnseen {
    LtrContext *context;
    char *epoch_file;
    int64_t reviewed_tick;
    GPtrArray *outputs; /* LtrWrittenFile: what has changed only while such code ran. */
    GHashTable *during; /* By path: those that did so since the last review. */
};

LtrUnseen *unseen_new(LtrContext *context)
{
    LtrUnseen *unseen = g_new(LtrUnseen, 1);
    *unseen =
        (LtrUnseen){.context = context,
                    .epoch_file = path_state(context->root, LTR_EPOCH_FILE),
                    .outputs = wire_list_new(),
                    .during = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, wire_unref)};
    return unseen;
}

void unseen_free(LtrUnseen *unseen)
{
    g_hash_table_unref(unseen->during);
    g_ptr_array_unref(unseen->outputs);
    g_free(unseen->epoch_file);
    g_free(unseen);
}

static LtrFact *fact_of(const LtrUnseen *unseen)
{
    return ledger_find_fact(unseen->context->ledger, LTR_INPUT_KIND_UNSEEN, "");
}

/* A save may have crossed such code, so not even an undo brings back what stood on it. */
static void begin_epoch(const LtrUnseen *unseen)
{
    g_autofree char *name = g_uuid_string_random();
    if (unseen->context->overlay == NULL)
        g_file_set_contents_full(unseen->epoch_file, name, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                 NULL);
    if (fact_of(unseen) != NULL)
        ledger_verify(unseen->context->ledger, fact_of(unseen));
}

static bool has_epoch(const LtrUnseen *unseen)
{
    return access(unseen->epoch_file, F_OK) == 0;
}

static void forget_output(const LtrUnseen *unseen, const char *path)
{
    for (guint i = unseen->outputs->len; i-- > 0;)
        if (g_str_equal(((const LtrWrittenFile *)unseen->outputs->pdata[i])->path, path))
            g_ptr_array_remove_index_fast(unseen->outputs, i);
}

void unseen_ran(LtrUnseen *unseen, int64_t since_tick)
{
    watcher_scan(unseen->context->watcher);
    if (!has_epoch(unseen))
        begin_epoch(unseen);
    g_autoptr(GPtrArray) outputs = wire_list_new();
    LtrWrites *writes = writes_new(unseen->context, since_tick);
    writes_claim_unseen(writes, unseen->outputs, outputs);
    writes_free(writes);
    EACH (LtrWrittenFile, output, outputs) {
        output->made = true; /* As a log, which is older than this service. */
        g_hash_table_insert(unseen->during, g_strdup(output->path), wire_ref(output));
    }
}

bool unseen_review(LtrUnseen *unseen)
{
    const LtrContext *context = unseen->context;
    int64_t since_tick = unseen->reviewed_tick;
    unseen->reviewed_tick = journal_tick(context->journal);
    if (fact_of(unseen) == NULL)
        return false;
    g_autoptr(GPtrArray) changes =
        journal_net_changes(context->journal, context->tree, since_tick, false);
    EACH (const LtrChange, change, changes)
        forget_output(unseen, change->path);
    EACH_VALUE (LtrWrittenFile, output, unseen->during) {
        forget_output(unseen, output->path);
        g_ptr_array_add(unseen->outputs, wire_ref(output));
    }
    g_hash_table_remove_all(unseen->during);
    if (changes->len > 0)
        begin_epoch(unseen);
    return changes->len > 0;
}

void unseen_renew(LtrUnseen *unseen)
{
    if (fact_of(unseen) != NULL || has_epoch(unseen))
        begin_epoch(unseen);
}
