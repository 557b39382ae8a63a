#include "supervisor/clients/ltrctl/view/inspection.h"

#include "supervisor/clients/ltrctl/view/failure.h"
#include "supervisor/clients/ltrctl/view/text.h"

static bool are_equal(const LtrInspectedValue *a, const LtrInspectedValue *b)
{
    return a->threw == b->threw && g_str_equal(a->text, b->text);
}

static void show_values(LtrScreen *screen, const LtrInspectedTest *test, guint most_lines)
{
    const GPtrArray *values = test->values;
    guint next = 0;
    for (guint lines = 0; next < values->len && lines < most_lines; lines++) {
        guint first = next;
        const LtrInspectedValue *value = values->pdata[first];
        while (next < values->len && are_equal(value, values->pdata[next]))
            next++;
        g_autofree char *passes = next > first + 1 ? g_strdup_printf("#%u-%u", first + 1, next)
                                                   : g_strdup_printf("#%u", next);
        screen_print(screen, LTR_STYLE_DIM, "%8s  ", passes);
        screen_line(screen, value->threw ? LTR_STYLE_RED : LTR_STYLE_CYAN, "%s%s",
                    value->threw ? "threw " : "", value->text);
    }
    if (test->passes > next)
        screen_line(screen, LTR_STYLE_DIM, "%8s  and %d more", "", (int)(test->passes - next));
}

void inspection_show(LtrScreen *screen, const LtrInspection *inspection, guint most_lines)
{
    screen_print(screen, LTR_STYLE_DIM, "At %s:%d, ", inspection->path, (int)inspection->line);
    screen_print(screen, LTR_STYLE_BOLD, "%s", inspection->expression);
    screen_line(screen, LTR_STYLE_DIM, "%s",
                inspection->tests->len > 0 ? " is:" : " has no value: no test passes that line.");
    EACH (const LtrInspectedTest, test, inspection->tests) {
        bool failed = test->status == LTR_TEST_STATUS_FAILED;
        screen_gap(screen);
        screen_print(screen, failed ? LTR_STYLE_RED : LTR_STYLE_GREEN, " %s ",
                     test->id == NULL ? " " : (failed ? "×" : "✓"));
        failure_print_name(screen, test->path, 0, test->titles);
        screen_line(screen, LTR_STYLE_DIM, "%s", test->id == NULL ? ", outside its tests" : "");
        show_values(screen, test, most_lines);
    }
    if (inspection->notes->len > 0)
        screen_gap(screen);
    EACH (const char, note, inspection->notes)
        failure_show_note(screen, note);
}
