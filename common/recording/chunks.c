#include "common/recording/chunks.h"

#include <stdlib.h>

enum { FIRST_RECORD = LTR_CHUNK_HEADER_WORDS + LTR_CHUNK_STEPS * sizeof(LtrStoredStep) / 4 };

static int compare_chunks(const void *a, const void *b)
{
    int64_t difference = ((const LtrChunk *)a)->first - ((const LtrChunk *)b)->first;
    return (difference > 0) - (difference < 0);
}

void chunks_read(LtrChunks *chunks, const void *bytes, size_t size)
{
    *chunks = (LtrChunks){.words = bytes, .size = size / 4};
    LtrChunk found[LTR_CHUNK_COUNT];
    int count = 0;
    for (size_t slot = 0; slot < LTR_CHUNK_COUNT; slot++) {
        size_t base = slot * LTR_CHUNK_WORDS;
        if (base + FIRST_RECORD > chunks->size)
            break;
        const LtrChunkHeader *header = (const void *)(chunks->words + base);
        if (header->steps == 0 || header->steps > LTR_CHUNK_STEPS)
            continue;
        found[count++] = (LtrChunk){(const void *)(chunks->words + base + LTR_CHUNK_HEADER_WORDS),
                                    header->first_step, header->steps};
        chunks->used = MIN(base + header->used_words, chunks->size);
    }
    if (count == 0)
        return;
    qsort(found, (size_t)count, sizeof *found, compare_chunks);
    int oldest = count - 1;
    while (oldest > 0 && found[oldest - 1].first + found[oldest - 1].count == found[oldest].first)
        oldest--;
    for (int i = oldest; i < count; i++)
        chunks->chunks[chunks->chunk_count++] = found[i];
    int64_t taken = found[count - 1].first + found[count - 1].count;
    chunks->dropped = MAX(found[oldest].first, taken - LTR_STEP_LIMIT);
    chunks->kept = taken - chunks->dropped;
}

const LtrStoredStep *chunks_step(const LtrChunks *chunks, int64_t index)
{
    if (index < 0 || index >= chunks->kept)
        return NULL;
    int64_t number = chunks->dropped + index;
    int low = 0;
    for (int high = chunks->chunk_count; high - low > 1;) {
        int middle = (low + high) / 2;
        *(chunks->chunks[middle].first <= number ? &low : &high) = middle;
    }
    return &chunks->chunks[low].steps[number - chunks->chunks[low].first];
}

LtrCell chunks_cell(const LtrChunks *chunks, uint32_t reference)
{
    if (reference < FIRST_RECORD || reference >= chunks->size)
        return (LtrCell){0};
    uint32_t head = chunks->words[reference];
    LtrCell cell = {head & 0xFF, head >> 8, chunks->words + reference + 1};
    size_t words = cell.kind < LTR_CELL_OBJECT ? 1 + (cell.size + 3) / 4 : cell.size;
    bool is_whole = cell.kind != LTR_CELL_NONE && cell.kind <= LTR_CELL_CALLER &&
                    words < chunks->size - reference;
    return is_whole ? cell : (LtrCell){0};
}

LtrCell chunks_cell_of(const LtrChunks *chunks, uint32_t reference, LtrCellKind kind, uint32_t size)
{
    LtrCell cell = chunks_cell(chunks, reference);
    return cell.kind == kind && cell.size >= size ? cell : (LtrCell){0};
}

char *chunks_text(const LtrChunks *chunks, uint32_t reference)
{
    LtrCell cell = chunks_cell(chunks, reference);
    if (cell.kind == LTR_CELL_NONE || cell.kind >= LTR_CELL_OBJECT)
        return g_strdup("");
    return g_utf8_make_valid((const char *)(cell.words + 1), cell.size);
}
