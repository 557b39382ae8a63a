#include "supervisor/watch/silent_writes.h"

#include "supervisor/watch/journal.h"

/* Each input costs about one stat. */
enum { MOST_FACTS_TO_VERIFY = 20000 };

bool silent_writes_find(const LtrContext *context)
{
    if (g_hash_table_size(context->ledger->facts) <= MOST_FACTS_TO_VERIFY)
        return journal_verify_reach(context->journal, LTR_REACH_WATCHED);
    g_autoptr(GHashTable) facts = g_hash_table_new(NULL, NULL);
    EACH_VALUE (const char, path, context->disk->linked)
        journal_touched(context->journal, &(LtrChange){.path = path}, facts);
    bool changed = false;
    EACH_VALUE (LtrFact, fact, facts)
        changed |= fact->node.judged && journal_verify(context->journal, fact);
    return changed;
}
