/* recording.c: opens a recording, and reads its steps. */
#include "common/recording/chunks.h"

#include "common/error.h"

#include <string.h>

static bool read_index(LtrRecording *recording, GError **error)
{
    const char *bytes = g_mapped_file_get_contents(recording->file);
    size_t size = g_mapped_file_get_length(recording->file);
    LtrRecordingFooter footer = {0};
    if (size >= sizeof footer)
        memcpy(&footer, bytes + (size -= sizeof footer), sizeof footer);
    if (memcmp(footer.magic, LTR_RECORDING_MAGIC, sizeof footer.magic) != 0 ||
        footer.index_size > size) {
        error_set(error, LTR_ERROR_FAILED, "it is damaged, or no recording of this version");
        return false;
    }
    size -= footer.index_size;
    recording->index =
        wire_unpack(&ltr_recording_index_type, bytes + size, footer.index_size, error);
    chunks_read(&recording->chunks, bytes, size);
    return recording->index != NULL;
}

static void index_output(LtrRecording *recording)
{
    EACH (const LtrStepOutput, printed, recording->index->output) {
        if (printed->step < recording->chunks.dropped)
            continue;
        void *key = GSIZE_TO_POINTER(printed->step - recording->chunks.dropped + 1);
        GPtrArray *list = g_hash_table_lookup(recording->output, key);
        if (list == NULL)
            g_hash_table_insert(recording->output, key, list = wire_list_new());
        g_ptr_array_add(list, wire_ref(printed->output));
    }
}

LtrRecording *recording_open(const char *file, GError **error)
{
    g_autoptr(LtrRecording) recording = g_new(LtrRecording, 1);
    *recording = (LtrRecording){
        .file = g_mapped_file_new(file, FALSE, error),
        .names = g_hash_table_new(NULL, NULL),
        .texts = g_string_chunk_new(4096),
        .output = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    if (recording->file == NULL || !read_index(recording, error)) {
        g_prefix_error(error, "cannot read the recording %s: ", file);
        return NULL;
    }
    index_output(recording);
    return g_steal_pointer(&recording);
}

void recording_free(LtrRecording *recording)
{
    g_clear_pointer(&recording->file, g_mapped_file_unref);
    wire_unref(recording->index);
    g_hash_table_unref(recording->names);
    g_string_chunk_free(recording->texts);
    g_hash_table_unref(recording->output);
    g_free(recording);
}

const LtrRecordingSummary *recording_summary(const LtrRecording *recording)
{
    return recording->index->summary;
}

int64_t recording_step_count(const LtrRecording *recording)
{
    return recording->chunks.kept;
}

const char *recording_source(const LtrRecording *recording, const char *path)
{
    EACH (const LtrRecordedSource, source, recording->index->sources)
        if (g_str_equal(source->path, path))
            return source->text;
    return NULL;
}

const char *recording_name(const LtrRecording *recording, uint32_t reference)
{
    char *name = g_hash_table_lookup(recording->names, GUINT_TO_POINTER(reference));
    if (name == NULL) {
        g_autofree char *text = chunks_text(&recording->chunks, reference);
        name = g_string_chunk_insert_const(recording->texts, text);
        g_hash_table_insert(recording->names, GUINT_TO_POINTER(reference), name);
    }
    return name;
}

static LtrStackCall call_at(const LtrRecording *recording, uint32_t reference, int64_t step)
{
    LtrCell site = chunks_cell_of(&recording->chunks, reference, LTR_CELL_SITE, LTR_SITE_WORDS);
    if (site.kind == LTR_CELL_NONE)
        return (LtrStackCall){"", "", 1, 1, step};
    return (LtrStackCall){
        .function = recording_name(recording, site.words[LTR_SITE_FUNCTION]),
        .path = recording_name(recording, site.words[LTR_SITE_PATH]),
        .line = (int)CLAMP(site.words[LTR_SITE_LINE], 1, G_MAXINT32 / 2),
        .column = (int)CLAMP(site.words[LTR_SITE_COLUMN], 1, G_MAXINT32 / 2),
        .step = step,
    };
}

static LtrCell caller_at(const LtrRecording *recording, uint32_t reference)
{
    return chunks_cell_of(&recording->chunks, reference, LTR_CELL_CALLER, LTR_CALLER_WORDS);
}

static int test_of(const LtrRecording *recording, const LtrStoredStep *step)
{
    const GArray *collected = recording->index->tests;
    guint count = MIN(collected->len, recording->index->summary->result->tests->len);
    for (guint i = 0; i < count; i++)
        if (g_array_index(collected, int64_t, i) == (int64_t)(step->state >> 2) - 1)
            return (int)i;
    return -1;
}

bool recording_step(const LtrRecording *recording, int64_t index, LtrStep *step)
{
    const LtrStoredStep *stored = chunks_step(&recording->chunks, index);
    if (stored == NULL)
        return false;
    LtrStackCall place = call_at(recording, stored->site, index);
    LtrCell caller = caller_at(recording, stored->caller);
    *step = (LtrStep){
        .kind = stored->state & 3,
        .path = place.path,
        .line = place.line,
        .column = place.column,
        .function = place.function,
        .depth =
            1 + (caller.size > 0 ? (int)MIN(caller.words[LTR_CALLER_DEPTH], G_MAXINT32 / 2) : 0),
        .call = stored->call,
        .test = test_of(recording, stored),
        .printed = g_hash_table_contains(recording->output, GSIZE_TO_POINTER(index + 1)),
    };
    return true;
}

int64_t recording_next_in_call(const LtrRecording *recording, int64_t index)
{
    const LtrChunks *chunks = &recording->chunks;
    const LtrStoredStep *step = chunks_step(chunks, index);
    if (step == NULL || (step->state & 3) >= LTR_STEP_RETURN)
        return LTR_NO_STEP;
    for (const LtrChunk *chunk = chunks->chunks; chunk < chunks->chunks + chunks->chunk_count;
         chunk++)
        for (int64_t i = MAX(chunks->dropped + index + 1 - chunk->first, 0); i < chunk->count; i++)
            if (chunk->steps[i].call == step->call)
                return chunk->first + i - chunks->dropped;
    return LTR_NO_STEP;
}

/* The test's last step of the statement that has this line, which may have started above it. */
static int64_t last_step_at(const LtrRecording *recording, int test, const LtrFrame *frame)
{
    int64_t found = LTR_NO_STEP;
    int nearest = 0;
    LtrStep step;
    for (int64_t i = recording->chunks.kept - 1;
         nearest < frame->line && recording_step(recording, i, &step); i--) {
        if (step.line > nearest && step.line <= frame->line && (test < 0 || step.test == test) &&
            g_str_equal(step.path, frame->path)) {
            nearest = step.line;
            found = i;
        }
    }
    return found;
}

static int64_t step_of_failure(const LtrRecording *recording, int test, const GPtrArray *errors)
{
    const LtrFailure *failure = errors->len > 0 ? errors->pdata[0] : NULL;
    EACH (const LtrFrame, frame, failure != NULL ? failure->frames : NULL) {
        int64_t found = last_step_at(recording, test, frame);
        if (found != LTR_NO_STEP)
            return found;
    }
    LtrStep step;
    int64_t last = recording->chunks.kept - 1;
    for (int64_t i = last; recording_step(recording, i, &step); i--)
        if (test < 0 || step.test == test)
            return i;
    return last;
}

int64_t recording_failure_step(const LtrRecording *recording)
{
    const LtrFileResult *result = recording->index->summary->result;
    for (guint i = 0; i < result->tests->len; i++) {
        const LtrTestResult *test = result->tests->pdata[i];
        if (test->status == LTR_TEST_STATUS_FAILED)
            return step_of_failure(recording, (int)i, test->errors);
    }
    return result->errors->len > 0 ? step_of_failure(recording, -1, result->errors) : LTR_NO_STEP;
}

GArray *recording_stack(const LtrRecording *recording, int64_t index)
{
    GArray *stack = g_array_new(FALSE, FALSE, sizeof(LtrStackCall));
    const LtrStoredStep *step = chunks_step(&recording->chunks, index);
    if (step == NULL)
        return stack;
    LtrStackCall call = call_at(recording, step->site, index);
    g_array_append_val(stack, call);
    for (LtrCell caller = caller_at(recording, step->caller);
         caller.size > 0 && stack->len < LTR_STACK_LIMIT;
         caller = caller_at(recording, caller.words[LTR_CALLER_NEXT])) {
        int64_t at = caller.words[LTR_CALLER_STEP] - recording->chunks.dropped;
        call = call_at(recording, caller.words[LTR_CALLER_SITE],
                       at >= 0 && at < index ? at : LTR_NO_STEP);
        g_array_append_val(stack, call);
    }
    return stack;
}

GPtrArray *recording_output(const LtrRecording *recording, int64_t index)
{
    GPtrArray *list = g_hash_table_lookup(recording->output, GSIZE_TO_POINTER(index + 1));
    return list != NULL ? g_ptr_array_ref(list) : wire_list_new();
}
