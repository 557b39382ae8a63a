#include "common/store/stirred.h"

void stirred_forget(LtrTestFile *file)
{
    if (file->stir.data != NULL)
        g_queue_unlink(&file->ledger->stirred, &file->stir);
    g_hash_table_remove(file->ledger->unsettled, file);
    g_hash_table_remove(file->ledger->failing, file);
}

void stirred_note(LtrTestFile *file)
{
    LtrLedger *ledger = file->ledger;
    if (file->stir.data != NULL)
        g_queue_unlink(&ledger->stirred, &file->stir);
    file->stir.data = file;
    file->stirred_at = ++ledger->stirs;
    g_queue_push_head_link(&ledger->stirred, &file->stir);
    g_hash_table_add(ledger->unsettled, file);
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    guint first = (*(LtrTestFile *const *)a)->place;
    guint second = (*(LtrTestFile *const *)b)->place;
    return (first > second) - (first < second);
}

static void add_listed(GPtrArray *list, GHashTable *files, int64_t up_to)
{
    EACH_VALUE (LtrTestFile, file, files)
        if (file->listed && file->stirred_at <= up_to)
            g_ptr_array_add(list, file);
}

GPtrArray *stirred_since(const LtrLedger *ledger, int64_t mark)
{
    if (mark < ledger->listed_at)
        return g_ptr_array_copy(ledger->files, NULL, NULL);
    GPtrArray *files = g_ptr_array_new();
    for (const GList *link = ledger->stirred.head; link != NULL; link = link->next) {
        LtrTestFile *file = link->data;
        if (file->stirred_at <= mark)
            break;
        if (file->listed)
            g_ptr_array_add(files, file);
    }
    add_listed(files, ledger->unsettled, mark);
    g_ptr_array_sort(files, compare_places);
    return files;
}

GPtrArray *stirred_in_order(const LtrLedger *ledger, GHashTable *files)
{
    GPtrArray *list = g_ptr_array_new();
    add_listed(list, files, ledger->stirs);
    g_ptr_array_sort(list, compare_places);
    return list;
}
