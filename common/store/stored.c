#include "common/store/stored.h"

#include "common/error.h"
#include "common/exchange/export.h"
#include "common/store/disk.h"
#include "common/store/part.h"
#include "common/store/selection.h"
#include "common/store/view.h"

#include <unistd.h>

typedef struct {
    LtrStore *store;
    LtrTree *tree;
    LtrDisk *disk;
    LtrLedger *ledger;
} Reader;

static void reader_clear(Reader *reader)
{
    g_clear_pointer(&reader->ledger, ledger_free);
    g_clear_pointer(&reader->disk, disk_free);
    g_clear_pointer(&reader->tree, tree_free);
    g_clear_pointer(&reader->store, store_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static bool reader_open(Reader *reader, const char *root, const LtrConfig *config, GError **error)
{
    reader->store = store_new();
    g_autoptr(GError) refused = NULL;
    /* A damaged store has no results to trust. The next supervisor sets it aside. */
    if (!store_attach(reader->store, root, MDB_RDONLY, &refused) && !reader->store->damaged) {
        g_propagate_error(error, g_steal_pointer(&refused));
        return false;
    }
    reader->tree = tree_new(root);
    reader->disk = disk_new(root, config, reader->store, reader->tree, environ);
    reader->ledger = ledger_new(reader->store, &reader->disk->world);
    reader->ledger->judges_once = true;
    if (!digest_is_none(reader->ledger->workspace->trace))
        tree_refresh(reader->tree, ".", NULL);
    return true;
}

LtrStatus *stored_status(const char *root, const LtrConfig *config, const char *part,
                         GError **error)
{
    g_auto(Reader) reader = {0};
    if (!reader_open(&reader, root, config, error))
        return NULL;
    if (!part_check(reader.ledger, part, error))
        return NULL;
    LtrStatus *status = view_status(reader.ledger, root, part);
    status->source = LTR_STATUS_SOURCE_STORE;
    status->state = LTR_SERVICE_STATE_STOPPED;
    return status;
}

LtrExport *stored_export(const char *root, const LtrConfig *config, GError **error)
{
    g_auto(Reader) reader = {0};
    return reader_open(&reader, root, config, error) ? export_gather(reader.ledger) : NULL;
}

bool stored_lists_hold(const char *root, const LtrConfig *config)
{
    g_auto(Reader) reader = {0};
    return reader_open(&reader, root, config, NULL) && export_lists_hold(reader.ledger);
}

LtrResults *stored_results(const char *root, const LtrConfig *config, const LtrScope *scope,
                           GError **error)
{
    g_auto(Reader) reader = {0};
    if (!reader_open(&reader, root, config, error))
        return NULL;
    return selection_results(reader.ledger, root, scope, error);
}
