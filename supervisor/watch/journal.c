#include "supervisor/watch/journal.h"

#include "common/store/touched.h"

struct LtrJournal {
    LtrLedger *ledger;
    GPtrArray *changes;
    int64_t first_tick;
};

static void change_free(void *data)
{
    LtrChange *change = data;
    g_free((char *)change->path);
    g_free(change);
}

LtrJournal *journal_new(LtrLedger *ledger)
{
    LtrJournal *journal = g_new(LtrJournal, 1);
    *journal = (LtrJournal){ledger, g_ptr_array_new_with_free_func(change_free), 0};
    return journal;
}

void journal_free(LtrJournal *journal)
{
    g_ptr_array_unref(journal->changes);
    g_free(journal);
}

int64_t journal_tick(const LtrJournal *journal)
{
    return journal->first_tick + journal->changes->len;
}

LtrChange *journal_at(const LtrJournal *journal, int64_t tick)
{
    return tick >= journal->first_tick ? journal->changes->pdata[tick - journal->first_tick] : NULL;
}

void journal_trim(LtrJournal *journal, int64_t tick)
{
    if (tick <= journal->first_tick)
        return;
    g_ptr_array_remove_range(journal->changes, 0, (guint)(tick - journal->first_tick));
    journal->first_tick = tick;
}

void journal_touched(const LtrJournal *journal, const LtrChange *change, GHashTable *facts)
{
    if (change->anything) {
        EACH_VALUE (LtrFact, fact, journal->ledger->facts)
            g_hash_table_add(facts, fact);
    } else {
        touched_by_content(journal->ledger, change->path, !change->unfinished, facts);
        if (change->appeared || change->vanished)
            touched_by_name(journal->ledger, change->path, facts);
    }
    /* pool/unseen.h says when that one changes. */
    g_hash_table_remove(facts, ledger_find_fact(journal->ledger, LTR_INPUT_KIND_UNSEEN, ""));
}

static void append(LtrJournal *journal, LtrChange change)
{
    change.path = g_strdup(change.path);
    g_ptr_array_add(journal->changes, g_memdup2(&change, sizeof change));
}

bool journal_add(LtrJournal *journal, LtrChange change)
{
    g_autoptr(GHashTable) facts = g_hash_table_new(NULL, NULL);
    journal_touched(journal, &change, facts);
    EACH_VALUE (LtrFact, fact, facts)
        change.matters |= node_invalidate(&fact->node);
    if (!change.unfinished || g_hash_table_size(facts) > 0)
        append(journal, change);
    return change.matters;
}

bool journal_verify(LtrJournal *journal, LtrFact *fact)
{
    if (!ledger_verify(journal->ledger, fact))
        return false;
    if (input_is_path(fact->kind))
        append(journal, (LtrChange){.path = fact->key,
                                    .appeared = fact->kind != LTR_INPUT_KIND_FILE,
                                    .matters = true,
                                    .unwatched = true});
    return true;
}

bool journal_verify_reach(LtrJournal *journal, LtrReach reach)
{
    const LtrLedger *ledger = journal->ledger;
    g_autoptr(GList) facts = g_hash_table_get_keys(
        reach == LTR_REACH_WATCHED ? ledger->facts : ledger->unwatched[reach]);
    bool changed = false;
    for (GList *item = facts; item != NULL; item = item->next) {
        LtrFact *fact = item->data;
        if (fact->node.judged && fact->reach == reach && fact->kind != LTR_INPUT_KIND_UNSEEN)
            changed |= journal_verify(journal, fact);
    }
    return changed;
}

GPtrArray *journal_net_changes(const LtrJournal *journal, const LtrTree *tree, int64_t since,
                               bool with_taken_in)
{
    GPtrArray *changes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_CHANGE (change, journal, since) {
        if (change->by_tests || (change->taken_in && !with_taken_in) ||
            (change->unfinished && !change->matters) ||
            !g_hash_table_add(seen, (char *)change->path))
            continue;
        if (!change->appeared || change->unwatched ||
            tree_kind(tree, change->path) != LTR_ENTRY_ABSENT)
            g_ptr_array_add(changes, change);
    }
    return changes;
}
