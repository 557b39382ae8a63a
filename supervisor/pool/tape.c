#include "supervisor/pool/tape.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/store/uses.h"
#include "supervisor/pool/answers.h"
#include "supervisor/pool/stepped.h"
#include "supervisor/store/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define FOLDER "recordings"

enum { BUDGET_BYTES = 500 << 20 };

LtrTape *tape_new_for_stem(const LtrContext *context)
{
    LtrTape *tape = g_new(LtrTape, 1);
    *tape = (LtrTape){
        .context = context,
        .order = ltr_recording_order_new(),
        .index = ltr_recording_index_new(),
        .hang_limit_ms = context->config->hang_limit_ms,
    };
    return tape;
}

void tape_inherit(LtrTape *tape, const LtrTape *stem)
{
    EACH (const LtrRecordedSource, source, stem->index->sources)
        g_ptr_array_add(tape->index->sources, wire_ref(source));
    EACH (const char, note, stem->index->summary->notes)
        tape_note(tape->index->summary->notes, "%s", note);
}

LtrTape *tape_new(const LtrContext *context, const LtrInspectedLine *inspected, GError **error)
{
    g_autofree char *folder = path_state(context->root, FOLDER);
    g_autofree char *file = g_build_filename(folder, "XXXXXX.steps", NULL);
    /* Values may be secrets, so the file is the user's alone. */
    bool has_folder = g_mkdir(folder, 0700) == 0 || errno == EEXIST;
    int descriptor = has_folder ? g_mkstemp_full(file, O_RDWR | O_CLOEXEC, 0600) : -1;
    if (descriptor < 0) {
        error_errno(error, "cannot make a recording in %s", folder);
        return NULL;
    }
    close(descriptor);
    LtrTape *tape = tape_new_for_stem(context);
    tape->inspected = inspected;
    tape->order->file = g_strdup(file);
    tape->order->expression = g_strdup(inspected != NULL ? inspected->code : NULL);
    tape->index->summary->file = g_steal_pointer(&file);
    return tape;
}

void tape_free(LtrTape *tape)
{
    if (!tape->is_kept && tape->order->file != NULL)
        g_unlink(tape->order->file);
    wire_unref(tape->order);
    wire_unref(tape->index);
    g_free(tape);
}

static bool wants(const LtrTape *tape, const char *path)
{
    return path != NULL && (tape->inspected == NULL || g_str_equal(path, tape->inspected->path));
}

static const LtrStepped *stepped_for(const LtrTape *tape, const char *path, const LtrModule *module,
                                     LtrDigest digest)
{
    LtrStepOrder order = {.probed = module, .digest = digest, .path = path};
    if (tape->inspected != NULL) {
        order.line = tape->inspected->line;
        order.code = tape->inspected->code;
    }
    return stepped_get(tape->context->stepped, order);
}

void tape_prepare(LtrTape *tape, const LtrResult *result)
{
    const LtrContext *context = tape->context;
    LtrUse use;
    for (size_t offset = 0; result != NULL && uses_next(result->uses, &offset, &use);) {
        LtrQuery *query = ledger_find_query(context->ledger, use.question);
        const LtrAnswer *answer = query != NULL && wants(tape, query->history->path)
                                      ? fresh_answer(context->ledger, query)
                                      : NULL;
        const LtrShape *shape =
            answer != NULL ? ledger_shape(context->ledger, answer->module) : NULL;
        if (shape == NULL || shape->probe_count == 0)
            continue;
        g_autoptr(LtrSource) source = store_get(context->store, LTR_TABLE_SOURCES, answer->module);
        if (source != NULL && answers_can_serve(context, answer, source))
            stepped_for(tape, query->history->path, source->module, answer->module);
    }
}

void tape_note(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&note));
}

bool tape_serve(LtrTape *tape, const char *path, LtrReply *reply)
{
    if (reply->module == NULL || !wants(tape, path))
        return true;
    const LtrStepped *stepped = NULL;
    if (reply->probe_count > 0 &&
        (stepped = stepped_for(tape, path, reply->module, reply->digest)) == NULL)
        return false;
    if (stepped == NULL || stepped->reply->module == NULL) {
        if (reply->module->probe)
            tape_note(tape->index->summary->notes, "%s cannot take probes, so it has no steps.",
                      path);
        return true;
    }
    tape->loaded = true;
    tape->placed |= stepped->placed;
    if (!g_ptr_array_find(tape->index->sources, stepped->source, NULL))
        g_ptr_array_add(tape->index->sources, wire_ref(stepped->source));
    reply->module = stepped->reply->module;
    reply->plan = stepped->reply->plan;
    reply->probe_count = stepped->reply->probe_count;
    return true;
}

void tape_take_output(LtrTape *tape, const LtrPrinted *printed)
{
    if (printed->step == 0)
        return;
    LtrStepOutput *output = ltr_step_output_new();
    output->step = printed->step - 1;
    wire_set(&output->output, wire_ref(printed->output));
    g_ptr_array_add(tape->index->output, output);
}

void tape_evict(const LtrContext *context)
{
    g_autofree char *folder = path_state(context->root, FOLDER);
    sweep_folder(folder, BUDGET_BYTES);
    stepped_trim(context->stepped);
}
