#include "common/recording/seal.h"

#include "common/error.h"
#include "common/recording/chunks.h"

#include <stdio.h>
#include <unistd.h>

static void add_path(const LtrChunks *chunks, uint32_t reference, GHashTable *seen,
                     GHashTable *paths)
{
    if (!g_hash_table_add(seen, GUINT_TO_POINTER(reference)))
        return;
    LtrCell site = chunks_cell_of(chunks, reference, LTR_CELL_SITE, LTR_SITE_WORDS);
    if (site.size > 0)
        g_hash_table_add(paths, chunks_text(chunks, site.words[LTR_SITE_PATH]));
}

static void keep_used_sources(const LtrChunks *chunks, GPtrArray *sources)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int64_t i = 0; i < chunks->kept; i++)
        add_path(chunks, chunks_step(chunks, i)->site, seen, paths);
    for (guint i = sources->len; i-- > 0;)
        if (!g_hash_table_contains(paths, ((LtrRecordedSource *)sources->pdata[i])->path))
            g_ptr_array_remove_index(sources, i);
}

static bool append(const char *path, const GByteArray *bytes)
{
    FILE *file = fopen(path, "ae");
    if (file == NULL)
        return false;
    bool written = fwrite(bytes->data, 1, bytes->len, file) == bytes->len;
    return fclose(file) == 0 && written;
}

bool seal_recording(LtrRecordingIndex *index, void (*complete)(LtrRecordingSummary *summary),
                    GError **error)
{
    LtrRecordingSummary *summary = index->summary;
    g_autoptr(GMappedFile) file = g_mapped_file_new(summary->file, FALSE, error);
    if (file == NULL)
        return false;
    LtrChunks chunks;
    chunks_read(&chunks, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    summary->steps = chunks.kept;
    summary->dropped = chunks.dropped;
    keep_used_sources(&chunks, index->sources);
    complete(summary);

    g_autoptr(GByteArray) end = g_byte_array_new();
    wire_pack(index, end);
    LtrRecordingFooter footer = {.index_size = end->len};
    memcpy(footer.magic, LTR_RECORDING_MAGIC, sizeof footer.magic);
    g_byte_array_append(end, (const uint8_t *)&footer, sizeof footer);
    if (truncate(summary->file, (off_t)chunks.used * 4) != 0 || !append(summary->file, end))
        return error_errno(error, "cannot write %s", summary->file);
    return true;
}
