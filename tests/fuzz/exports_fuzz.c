/* An export: read and checked, then imported and reported on. It runs in the seeds' workspace. */
#include "tests/fuzz/fuzz.h"

#include "common/exchange/export_file.h"
#include "common/exchange/merged.h"
#include "common/store/view.h"
#include "supervisor/store/import.h"

#include <sys/mman.h>
#include <unistd.h>

static LtrExport *read_file(GBytes *bytes, const char *root)
{
    int fd = memfd_create("export", 0);
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    g_assert(write(fd, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    LtrExport *export = export_file_read(path, root, NULL);
    close(fd);
    return export;
}

static void report(LtrDisk *disk, LtrExport *export)
{
    g_autoptr(GPtrArray) exports = g_ptr_array_new();
    g_ptr_array_add(exports, export);
    g_autoptr(LtrScope) scope = wire_copy(LTR_SCOPE(.cwd = disk->root));
    wire_unref(merged_report(disk, exports, export->sources, scope, NULL));
}

static void import(LtrDisk *disk, LtrExport *export)
{
    g_autoptr(LtrLedger) ledger = ledger_new(disk->store, &disk->world);
    import_export(ledger, export, false);
    wire_unref(view_status(ledger, disk->root, NULL));
}

static void use(GBytes *file, void (*action)(LtrDisk *disk, LtrExport *export))
{
    g_autofree char *root = g_get_current_dir();
    g_autoptr(LtrExport) export = read_file(file, root);
    if (export == NULL)
        return;
    g_autoptr(LtrConfig) config = config_load(root, NULL, NULL);
    g_autoptr(LtrStore) store = store_new();
    g_autoptr(LtrTree) tree = tree_new(root);
    tree_refresh(tree, ".", NULL);
    g_autoptr(LtrDisk) disk = disk_new(root, config, store, tree, environ);
    action(disk, export);
}

/* An input that is a bare record gets the right checksum, which no mutation would find. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(LtrExport) bare = wire_unpack(&ltr_export_type, data, size, NULL);
    g_autoptr(GBytes) file = bare != NULL ? export_file_pack(bare, NULL) : g_bytes_new(data, size);
    use(file, report);
    use(file, import);
    return 0;
}
