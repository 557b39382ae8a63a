/* The reader of recordings. An input is a file without the unused part of its first chunk's steps,
 * which would take up nearly all mutations. */
#include "tests/fuzz/fuzz.h"

#include "common/recording/format.h"
#include "common/recording/recording.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 2048, /* As in seeds.mjs. */
    RECORDS_AT =
        LTR_CHUNK_HEADER_WORDS * sizeof(uint32_t) + LTR_CHUNK_STEPS * sizeof(LtrStoredStep),
    MOST_STEPS = 80,
    DEEPEST = 2,
    WIDTH = 80,
};

static void read_variables(const LtrRecording *recording, GArray *owned, int depth)
{
    g_autoptr(GArray) variables = owned;
    for (guint i = 0; i < MIN(variables->len, MOST_STEPS); i++) {
        LtrValue value = g_array_index(variables, LtrVariable, i).value;
        g_autofree char *text = recording_value_text(recording, value, WIDTH);
        g_assert(g_utf8_validate(text, -1, NULL));
        g_free(recording_value_type(recording, value));
        if (depth < DEEPEST && recording_value_has_children(recording, value))
            read_variables(recording, recording_value_children(recording, value), depth + 1);
    }
}

static void read_step(LtrRecording *recording, int64_t index)
{
    g_autoptr(GArray) scopes = recording_scopes(recording, index);
    for (guint i = 0; i < scopes->len; i++) {
        LtrValue group = g_array_index(scopes, LtrVariableScope, i).value;
        read_variables(recording, recording_value_children(recording, group), DEEPEST);
    }
    read_variables(recording, recording_line_values(recording, index), 1);
    g_array_unref(recording_stack(recording, index));
    g_ptr_array_unref(recording_output(recording, index));
    recording_next_in_call(recording, index);
    recording_lookup(recording, index, "all.list[0].length", NULL);
    recording_lookup(recording, index, "all.map[\"key\"]", NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t head = MIN(size, HEAD_SIZE);
    int fd = memfd_create("recording", 0);
    g_assert(write(fd, data, head) >= 0 && pwrite(fd, data + head, size - head, RECORDS_AT) >= 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(LtrRecording) recording = recording_open(path, NULL);
    close(fd);
    if (recording == NULL)
        return 0;
    recording_failure_step(recording);
    LtrStep step;
    for (int64_t i = 0; i < MOST_STEPS && recording_step(recording, i, &step); i++) {
        recording_source(recording, step.path);
        read_step(recording, i);
    }
    return 0;
}
