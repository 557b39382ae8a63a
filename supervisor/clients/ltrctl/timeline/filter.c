#include "supervisor/clients/ltrctl/timeline/filter.h"

#include "common/error.h"
#include "common/paths.h"
#include "supervisor/clients/ltrctl/view/text.h"

static bool read_range(LtrStepFilter *filter, const char *steps, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(steps, "-", 2);
    int64_t from = 0;
    int64_t to = G_MAXINT;
    const char *end = ends[0] != NULL && ends[1] != NULL ? ends[1] : ends[0];
    if (end == NULL || !g_ascii_string_to_signed(ends[0], 10, 1, G_MAXINT, &from, NULL) ||
        (*end != '\0' && !g_ascii_string_to_signed(end, 10, from, G_MAXINT, &to, NULL)))
        return error_set(error, LTR_ERROR_USAGE,
                         "a range of steps is N, FROM-TO or FROM-, counted from 1, not \"%s\"",
                         steps);
    filter->first = from - 1;
    filter->last = to - 1;
    filter->ranged = true;
    return true;
}

LtrStepFilter *filter_new(const char *root, const char *cwd, const char *file, const char *steps,
                          GError **error)
{
    g_autofree char *absolute = file != NULL ? path_absolute(cwd, file) : g_strdup(root);
    if (!g_file_test(absolute, G_FILE_TEST_EXISTS)) {
        error_set(error, LTR_ERROR_USAGE, "there is no file or folder %s to show the steps of",
                  file);
        return NULL;
    }
    g_autofree char *real = path_real(absolute);
    g_autoptr(LtrStepFilter) filter = g_new(LtrStepFilter, 1);
    *filter = (LtrStepFilter){.last = G_MAXINT,
                              .within = file != NULL ? path_relative(root, real) : NULL};
    return steps == NULL || read_range(filter, steps, error) ? g_steal_pointer(&filter) : NULL;
}

void filter_free(LtrStepFilter *filter)
{
    g_free(filter->within);
    g_free(filter);
}

bool filter_fit(LtrStepFilter *filter, const LtrRecording *recording, GError **error)
{
    int64_t count = recording_step_count(recording);
    filter->last = MIN(filter->last, count - 1);
    return !filter->ranged || filter->first < count ||
           error_set(error, LTR_ERROR_USAGE, "there is no step %d: the recording has %s",
                     (int)filter->first + 1, text_count(count, "step").text);
}

void filter_end_at_failure(LtrStepFilter *filter, const LtrRecording *recording)
{
    int64_t failure = recording_failure_step(recording);
    LtrStep failed;
    if (filter->ranged || !recording_step(recording, failure, &failed))
        return;
    filter->last = failure;
    if (recording_summary(recording)->result->tests->len == 1)
        return;
    LtrStep step;
    while (recording_step(recording, filter->first, &step) && step.test != failed.test)
        filter->first++;
}

bool filter_takes(const LtrStepFilter *filter, const LtrStep *step)
{
    return filter->within == NULL || path_is_within(filter->within, step->path);
}
