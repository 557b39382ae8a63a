#include "supervisor/clients/ltrctl/timeline/story.h"

#include "supervisor/clients/ltrctl/timeline/passes.h"
#include "supervisor/clients/ltrctl/view/failure.h"

enum {
    SHORT_STORY = 40, /* Up to this many passes read well as they are. */
    KEPT_PASSES = 2,  /* Of each place, at either end. */
    SMALLEST_FOLD = 4,
    ENDING_PASSES = 12,
};

typedef struct {
    const char *path;
    int line;
    int column;
    guint passes;
    guint counted; /* Scratch, for one fold at a time. */
} Place;

typedef struct {
    Place *place;
    guint32 step;
    guint32 number; /* Among those of its place, from 0. */
    int depth;
} Pass;

typedef struct {
    bool repeats;
    int depth;   /* Deeper passes are folded. */
    guint first; /* As are those before this one. */
} Folding;

/* Passes that are folded, or with `end` at `start`, one that is shown. */
typedef struct {
    guint start;
    guint end;
} Span;

static guint hash_place(const void *key)
{
    const Place *place = key;
    return g_direct_hash(place->path) + (guint)place->line * 1021 + (guint)place->column;
}

static gboolean equal_places(const void *one, const void *other)
{
    const Place *a = one;
    const Place *b = other;
    return a->path == b->path && a->line == b->line && a->column == b->column;
}

static GArray *find_passes(const LtrRecording *recording, const LtrStepFilter *filter,
                           GHashTable *places)
{
    GArray *passes = g_array_new(FALSE, FALSE, sizeof(Pass));
    LtrStep step;
    for (int64_t i = filter->first; i <= filter->last && recording_step(recording, i, &step); i++) {
        /* What a call returns is told beside its last statement. */
        bool told = step.kind == LTR_STEP_RETURN && !step.printed;
        bool begins = i == filter->first || (!told && passes_begins(recording, i, &step));
        if (!begins || !filter_takes(filter, &step))
            continue;
        Place wanted = {.path = step.path, .line = step.line, .column = step.column};
        Place *place = g_hash_table_lookup(places, &wanted);
        if (place == NULL) {
            place = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(places, place);
        }
        g_array_append_vals(passes, &(Pass){place, (guint32)i, place->passes++, step.depth}, 1);
    }
    return passes;
}

static bool is_folded(const GArray *passes, guint index, Folding folding)
{
    const Pass *pass = &g_array_index(passes, Pass, index);
    bool repeat = pass->number >= KEPT_PASSES && pass->number + KEPT_PASSES < pass->place->passes;
    bool deep = pass->depth > folding.depth && index + ENDING_PASSES < passes->len;
    return (folding.repeats && repeat) || deep || index < folding.first;
}

static GArray *lay_out(const GArray *passes, Folding folding)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    for (guint start = 0; start < passes->len;) {
        guint end = start;
        while (end < passes->len && is_folded(passes, end, folding))
            end++;
        if (end - start < SMALLEST_FOLD && start >= folding.first)
            end = start;
        g_array_append_vals(spans, &(Span){start, end}, 1);
        start = MAX(end, start + 1);
    }
    return spans;
}

static GArray *fold_to_fit(const GArray *passes, guint most_rows)
{
    bool whole = most_rows == LTR_STORY_UNFOLDED || passes->len <= MIN(most_rows, SHORT_STORY);
    Folding folding = {.repeats = !whole, .depth = 1};
    int deepest = 1;
    for (guint i = 0; i < passes->len; i++)
        deepest = MAX(deepest, g_array_index(passes, Pass, i).depth);
    /* The greatest depth that fits, by halving. */
    while (folding.depth < deepest) {
        Folding deeper = {folding.repeats, (folding.depth + deepest + 1) / 2, 0};
        g_autoptr(GArray) spans = lay_out(passes, deeper);
        if (spans->len <= most_rows)
            folding = deeper;
        else
            deepest = deeper.depth - 1;
    }
    g_autoptr(GArray) spans = lay_out(passes, folding);
    if (spans->len <= most_rows)
        return g_steal_pointer(&spans);
    folding.first = g_array_index(spans, Span, spans->len - most_rows + 1).start;
    return lay_out(passes, folding);
}

static LtrStoryRow fold_of(const LtrRecording *recording, const GArray *passes, Span span)
{
    const Pass *first = &g_array_index(passes, Pass, span.start);
    const Pass *last = &g_array_index(passes, Pass, span.end - 1);
    const Pass *busiest = first;
    int depth = first->depth;
    for (const Pass *pass = first; pass <= last; pass++)
        pass->place->counted = 0;
    for (const Pass *pass = first; pass <= last; pass++) {
        if (++pass->place->counted > busiest->place->counted)
            busiest = pass;
        depth = MIN(depth, pass->depth);
    }
    LtrStoryRow row = {.first = first->step,
                       .last = passes_end(recording, last->step),
                       .folded = true,
                       .passes = busiest->place->counted};
    for (int64_t i = row.first; i <= row.last && recording_step(recording, i, &row.step); i++)
        row.prints += row.step.printed;
    recording_step(recording, busiest->step, &row.step);
    row.step.depth = depth;
    return row;
}

GArray *story_rows(const LtrRecording *recording, const LtrStepFilter *filter, guint most_rows)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(hash_place, equal_places, g_free, NULL);
    g_autoptr(GArray) passes = find_passes(recording, filter, places);
    g_autoptr(GArray) spans = fold_to_fit(passes, MAX(most_rows, 2));
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(LtrStoryRow), spans->len);
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        LtrStoryRow row = {.first = g_array_index(passes, Pass, span.start).step};
        if (span.end > span.start) {
            row = fold_of(recording, passes, span);
        } else {
            row.last = passes_end(recording, row.first);
            recording_step(recording, row.first, &row.step);
        }
        g_array_append_val(rows, row);
    }
    return rows;
}

GPtrArray *story_failures(const LtrRecording *recording)
{
    const LtrFileResult *result = recording_summary(recording)->result;
    GPtrArray *failures = g_ptr_array_new_with_free_func(g_free);
    failure_collect(result, failures);
    if (result->errors->len > 0)
        g_ptr_array_add(failures, g_ptr_array_steal_index(failures, 0));
    return failures;
}
