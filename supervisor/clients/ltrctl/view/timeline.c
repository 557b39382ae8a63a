#include "supervisor/clients/ltrctl/view/timeline.h"

#include "common/syntax/lines.h"
#include "supervisor/clients/ltrctl/timeline/passes.h"
#include "supervisor/clients/ltrctl/timeline/story.h"
#include "supervisor/clients/ltrctl/view/failure.h"
#include "supervisor/clients/ltrctl/view/text.h"

#include <string.h>

enum {
    MOST_GUIDES = 8,
    MOST_INDENT = 8,
    GAP = 2,
    FEWEST_COLUMNS = 40,
    NARROWEST_VALUE = 16,
    ENOUGH_FOR_VALUES = 44,
    COMPARED_WIDTH = 2000,
    MOST_OUTPUT_LINES = 6,
    ROWS_A_WRITE = 4096,
};

typedef struct {
    GStrv lines;
    guint line_count;
    const char *label; /* Its path, or an end of that. */
} File;

typedef struct {
    LtrScreen *screen;
    LtrRecording *recording;
    GArray *rows;
    GHashTable *files;   /* Path -> File. */
    GHashTable *margins; /* Call -> the least indent of its lines. */
    GHashTable *told;    /* Name -> the text of its last value. */
    int64_t failure_step;
    int least_depth;
    int number_width;
    int place_width;
    int code_width;
    int room; /* For code and values. */
    bool unfolded;
} Page;

static void file_free(void *data)
{
    File *file = data;
    g_strfreev(file->lines);
    g_free(file);
}

static const LtrStoryRow *row_at(const Page *page, guint index)
{
    return &g_array_index(page->rows, LtrStoryRow, index);
}

static char *source_line(const Page *page, const LtrStep *step)
{
    const File *file = g_hash_table_lookup(page->files, step->path);
    bool known = step->line >= 1 && (guint)step->line <= file->line_count;
    return g_strchomp(text_clean(known ? file->lines[step->line - 1] : ""));
}

static void take_in(Page *page, const LtrStep *step)
{
    if (!g_hash_table_contains(page->files, step->path)) {
        const char *source = recording_source(page->recording, step->path);
        GStrv lines = lines_split(source != NULL ? source : "");
        File file = {lines, g_strv_length(lines), step->path};
        g_hash_table_insert(page->files, (char *)step->path, g_memdup2(&file, sizeof file));
    }
    g_autofree char *line = source_line(page, step);
    void *call = GUINT_TO_POINTER(step->call);
    void *margin = NULL;
    int indent = (int)strspn(line, " ");
    if (!g_hash_table_lookup_extended(page->margins, call, NULL, &margin) ||
        indent < GPOINTER_TO_INT(margin))
        g_hash_table_insert(page->margins, call, GINT_TO_POINTER(indent));
    page->least_depth = MIN(page->least_depth, step->depth);
}

/* The fewest last parts of the path that no other file on the page ends with. */
static const char *shortest_label(const Page *page, const char *path)
{
    for (const char *end = path + strlen(path); end > path; end--) {
        if (end[-1] != '/')
            continue;
        guint alike = 0;
        g_autoptr(GList) paths = g_hash_table_get_keys(page->files);
        for (const GList *other = paths; other != NULL; other = other->next)
            alike += g_str_has_suffix(other->data, end - 1) || g_str_equal(other->data, end);
        if (alike == 1)
            return end;
    }
    return path;
}

static char *place_of(const Page *page, const LtrStep *step)
{
    const File *file = g_hash_table_lookup(page->files, step->path);
    g_autofree char *place = g_strdup_printf("%s:%d", file->label, step->line);
    return text_clean(place);
}

/* A bar for each call that the row lies within. */
static char *guides_of(const Page *page, const LtrStep *step)
{
    GString *guides = g_string_new(NULL);
    int depth = step->depth - page->least_depth;
    for (int i = 0; i < MIN(depth, MOST_GUIDES); i++)
        g_string_append(guides, "│ ");
    if (depth > MOST_GUIDES)
        g_string_append_printf(guides, "+%d ", depth - MOST_GUIDES);
    return g_string_free(guides, FALSE);
}

static char *code_of(const Page *page, const LtrStep *step)
{
    g_autofree char *line = source_line(page, step);
    int indent = (int)strspn(line, " ");
    int margin = GPOINTER_TO_INT(g_hash_table_lookup(page->margins, GUINT_TO_POINTER(step->call)));
    return g_strdup_printf("%*s%s%s", CLAMP(indent - margin, 0, MOST_INDENT), "",
                           step->kind == LTR_STEP_RESUME ? "↪ " : "", line + indent);
}

static void measure(Page *page)
{
    int columns = screen_columns(page->screen);
    for (guint i = 0; i < page->rows->len; i++)
        take_in(page, &row_at(page, i)->step);
    bool narrow = false;
    EACH_VALUE (const File, file, page->files)
        narrow |= text_width(file->label) > columns / 6;
    EACH_VALUE (File, file, page->files)
        file->label = narrow ? shortest_label(page, file->label) : file->label;
    for (guint i = 0; i < page->rows->len; i++) {
        const LtrStoryRow *row = row_at(page, i);
        g_autofree char *place = place_of(page, &row->step);
        g_autofree char *guides = guides_of(page, &row->step);
        g_autofree char *code = code_of(page, &row->step);
        page->number_width = g_snprintf(NULL, 0, " %d", (int)row->first + 1);
        page->place_width = MAX(page->place_width, text_width(place));
        page->code_width = MAX(page->code_width, text_width(guides) + text_width(code));
    }
    page->room =
        MAX(columns - 1 - page->number_width - page->place_width - 2 * GAP, FEWEST_COLUMNS);
    page->code_width = MIN(page->code_width, page->room / 2);
}

/* Starts a line that belongs to a row, but has no number or place. */
static void begin_aside(const Page *page, const char *guides)
{
    screen_print(page->screen, LTR_STYLE_DIM, "%*s%s",
                 page->number_width + page->place_width + 2 * GAP, "", guides);
}

static void show_fold(const Page *page, const LtrStoryRow *row, const char *guides)
{
    g_autofree char *place = place_of(page, &row->step);
    begin_aside(page, guides);
    screen_print(page->screen, LTR_STYLE_YELLOW, "⋯ steps %d-%d", (int)row->first + 1,
                 (int)row->last + 1);
    if (row->passes > 1)
        screen_print(page->screen, LTR_STYLE_DIM, ", with %u runs of %s", row->passes, place);
    if (row->prints > 0)
        screen_print(page->screen, LTR_STYLE_DIM, ", %s", text_count(row->prints, "print").text);
    screen_end_line(page->screen);
}

static void show_output(const Page *page, const LtrOutput *output, const char *guides)
{
    g_autofree char *plain = text_without_colors(output->text);
    g_auto(GStrv) lines = text_lines(plain);
    const char *level = ltr_output_level_names[output->level];
    int room = page->room - text_width(guides) - (int)strlen(level) - 2 * GAP;
    guint count = g_strv_length(lines);
    guint shown = page->unfolded || count <= MOST_OUTPUT_LINES + 1 ? count : MOST_OUTPUT_LINES;
    for (guint i = 0; i < MIN(count, shown + 1); i++) {
        g_autofree char *clean = text_clean(lines[i]);
        g_autofree char *cut = text_slice(clean, 0, page->unfolded ? G_MAXINT : room);
        begin_aside(page, guides);
        screen_print(page->screen, LTR_STYLE_DIM, "%*s%s› ", GAP, "", level);
        if (i < shown)
            screen_line(page->screen, LTR_STYLE_GREEN, "%s", cut);
        else
            screen_line(page->screen, LTR_STYLE_DIM, "and %u more lines", count - shown);
    }
}

/* Objects are long, so one is told again only when it has changed. */
static void drop_told(const Page *page, GArray *values)
{
    for (guint i = values->len; i-- > 0;) {
        const LtrVariable *variable = &g_array_index(values, LtrVariable, i);
        char *text = recording_value_text(page->recording, variable->value, COMPARED_WIDTH);
        bool told = g_strcmp0(g_hash_table_lookup(page->told, variable->name), text) == 0;
        g_hash_table_insert(page->told, g_strdup(variable->name), text);
        if (told && *variable->name != '(' &&
            recording_value_has_children(page->recording, variable->value))
            g_array_remove_index(values, i);
    }
}

/* Cuts the values, the longest first, until all fit. */
static char *describe_within(const Page *page, const GArray *values, int room)
{
    for (int each = room;; each = each * 4 / 5) {
        g_autofree char *described = passes_describe(page->recording, values, each);
        g_autofree char *clean = text_clean(described);
        if (text_width(clean) <= room || each <= NARROWEST_VALUE)
            return text_slice(clean, 0, room);
    }
}

/* Beside the code, or below it where that leaves them too little room. */
static void show_values(const Page *page, const GArray *values, const char *guides, int used)
{
    int indent = text_width(guides) + 2 * GAP;
    int column = MAX(page->code_width, used) + GAP;
    g_autofree char *below = describe_within(page, values, page->room - indent);
    if (values->len == 0) {
        screen_end_line(page->screen);
    } else if (page->room - column >= MIN(text_width(below), ENOUGH_FOR_VALUES)) {
        g_autofree char *beside = describe_within(page, values, page->room - column);
        screen_print(page->screen, LTR_STYLE_PLAIN, "%*s", column - used, "");
        screen_line(page->screen, LTR_STYLE_CYAN, "%s", beside);
    } else {
        screen_end_line(page->screen);
        begin_aside(page, guides);
        screen_print(page->screen, LTR_STYLE_PLAIN, "%*s", 2 * GAP, "");
        screen_line(page->screen, LTR_STYLE_CYAN, "%s", below);
    }
}

static void show_pass(const Page *page, const LtrStoryRow *row, const char *guides)
{
    bool failed = row->first <= page->failure_step && page->failure_step <= row->last;
    g_autofree char *place = place_of(page, &row->step);
    g_autofree char *code = code_of(page, &row->step);
    g_autofree char *cut = text_slice(code, 0, page->room - text_width(guides));
    screen_print(page->screen, failed ? LTR_STYLE_BOLD_RED : LTR_STYLE_DIM, "%*d%s%s%*s",
                 page->number_width, (int)row->first + 1, failed ? "× " : "  ", place,
                 page->place_width - text_width(place) + GAP, "");
    screen_print(page->screen, LTR_STYLE_DIM, "%s", guides);
    screen_print(page->screen, failed ? LTR_STYLE_BOLD_RED : LTR_STYLE_PLAIN, "%s", cut);
    g_autoptr(GArray) values = passes_values(page->recording, row->first);
    LtrStep last;
    recording_step(page->recording, row->last, &last);
    if (!failed)
        drop_told(page, values);
    else if (last.kind == LTR_STEP_THROW && values->len > 0) /* The error follows in full. */
        g_array_remove_index(values, values->len - 1);
    show_values(page, values, guides, text_width(guides) + text_width(cut));
    for (int64_t i = row->first; i <= row->last; i++) {
        g_autoptr(GPtrArray) output = recording_output(page->recording, i);
        EACH (const LtrOutput, entry, output)
            show_output(page, entry, guides);
    }
}

static void show_heading(const Page *page, int index)
{
    const LtrFileResult *result = recording_summary(page->recording)->result;
    const LtrTestResult *test =
        index >= 0 && (guint)index < result->tests->len ? result->tests->pdata[index] : NULL;
    screen_gap(page->screen);
    screen_print(page->screen, LTR_STYLE_BOLD, "● ");
    failure_print_name(page->screen, result->path, test ? test->line : 0,
                       test ? test->titles : NULL);
    screen_line(page->screen, LTR_STYLE_DIM, "%s", test != NULL ? "" : ", outside its tests");
    screen_gap(page->screen);
}

/* Returns whether any steps were folded. */
static bool show_rows(Page *page)
{
    bool folded = false;
    int test = G_MININT;
    measure(page);
    for (guint i = 0; i < page->rows->len; i++) {
        const LtrStoryRow *row = row_at(page, i);
        g_autofree char *guides = guides_of(page, &row->step);
        if (i == 0 || (!row->folded && row->step.test != test))
            show_heading(page, test = row->step.test);
        (row->folded ? show_fold : show_pass)(page, row, guides);
        folded |= row->folded;
        if (page->unfolded && i % ROWS_A_WRITE == ROWS_A_WRITE - 1)
            screen_flush(page->screen);
    }
    return folded;
}

/* Only the first failure has its details, and the output stands in the story. */
static void show_verdict(LtrScreen *screen, const char *root, const LtrRecording *recording)
{
    g_autoptr(GPtrArray) failures = story_failures(recording);
    if (failures->len > 0) {
        LtrFailed *first = failures->pdata[0];
        first->output = NULL;
        first->remark = NULL;
        failure_show(screen, root, first);
    }
    if (failures->len > 1)
        screen_line(screen, LTR_STYLE_RED, "%s; name a test by FILE:LINE to see its story.",
                    text_count(failures->len - 1, "more failure").text);
}

void timeline_show(LtrScreen *screen, LtrRecording *recording, const LtrStepFilter *filter,
                   const LtrTelling *telling)
{
    const LtrRecordingSummary *summary = recording_summary(recording);
    g_autoptr(GArray) rows = story_rows(recording, filter, telling->most_rows);
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, file_free);
    g_autoptr(GHashTable) margins = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Page page = {.screen = screen,
                 .recording = recording,
                 .rows = rows,
                 .files = files,
                 .margins = margins,
                 .told = told,
                 .failure_step = recording_failure_step(recording),
                 .least_depth = G_MAXINT,
                 .unfolded = telling->most_rows == LTR_STORY_UNFOLDED};
    bool folded = show_rows(&page);
    if (rows->len == 0)
        screen_line(screen, LTR_STYLE_PLAIN, "No step ran%s%s.", filter->within ? " in " : "",
                    filter->within ? filter->within : "");
    screen_gap(screen);
    show_verdict(screen, telling->root, recording);
    EACH (const char, note, summary->notes)
        failure_show_note(screen, note);
    int64_t count = recording_step_count(recording);
    bool passed = summary->result->status == LTR_FILE_STATUS_PASSED;
    screen_print(screen, passed ? LTR_STYLE_GREEN : LTR_STYLE_BOLD, "%s",
                 ltr_file_status_names[summary->result->status]);
    screen_print(screen, LTR_STYLE_DIM, " after %s.", text_count(count, "step").text);
    if (filter->last - filter->first + 1 < count)
        screen_print(screen, LTR_STYLE_DIM, " These are steps %d-%d.", (int)filter->first + 1,
                     (int)filter->last + 1);
    screen_line(screen, LTR_STYLE_DIM, "%s%s", folded ? " " : "",
                folded ? telling->how_to_unfold : "");
}
