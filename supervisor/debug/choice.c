#include "supervisor/debug/choice.h"

#include "common/store/selection.h"
#include "common/syntax/outline.h"

typedef struct {
    const LtrSelection *selection;
    const char *path;
    LtrChoice *choice;
} Walk;

static void case_free(void *data)
{
    LtrCase *test = data;
    g_ptr_array_unref(test->titles);
    g_free(test);
}

static void add_case(GPtrArray *cases, LtrCase test)
{
    g_ptr_array_ref(test.titles);
    g_ptr_array_add(cases, g_memdup2(&test, sizeof test));
}

static void add_nodes(const Walk *walk, const GPtrArray *nodes, const LtrCase *around)
{
    EACH (const LtrOutlineNode, node, nodes) {
        g_autoptr(GPtrArray) titles = g_ptr_array_copy(around->titles, NULL, NULL);
        guint64 blanks = node->template && titles->len < 64 ? UINT64_C(1) << titles->len : 0;
        g_ptr_array_add(titles, (char *)node->title);
        const LtrTestResult *asked =
            LTR_TEST_RESULT(.id = node->id, .titles = titles, .line = node->line);
        bool suite = node->kind == LTR_OUTLINE_KIND_SUITE;
        bool within_test = !around->suite || around->outer_depth < around->titles->len;
        LtrCase test = {
            .titles = titles,
            .templates = around->templates | blanks,
            .outer_depth = within_test ? around->outer_depth : titles->len,
            .line = suite || node->template ? 0 : node->line,
            .suite = suite,
            .chosen = around->chosen || selection_has_test(walk->selection, walk->path, asked),
        };
        if (test.chosen && !around->chosen)
            add_case(walk->choice->written, test);
        if (!suite || node->children->len == 0)
            add_case(walk->choice->tests, test);
        add_nodes(walk, node->children, &test);
    }
}

static guint outer_depth_at(const GPtrArray *nodes, int64_t line, guint depth)
{
    EACH (const LtrOutlineNode, node, nodes) {
        if (line < node->line || line > node->end_line || node->children->len == 0)
            continue;
        return node->kind == LTR_OUTLINE_KIND_TEST
                   ? depth
                   : outer_depth_at(node->children, line, depth + 1);
    }
    return G_MAXUINT;
}

static void take_results(const Walk *walk, const LtrOutline *outline, const LtrResult *result)
{
    g_ptr_array_set_size(walk->choice->tests, 0);
    EACH (const LtrTestResult, ran, result->file->tests) {
        const LtrOutlineNode *node = outline_at(outline, ran->line);
        bool plain = node != NULL && node->kind == LTR_OUTLINE_KIND_TEST && !node->template &&
                     node->line == ran->line;
        guint outer_depth = outer_depth_at(outline->children, ran->line, 1);
        if (ran->titles->len > 0)
            add_case(walk->choice->tests,
                     (LtrCase){.titles = ran->titles,
                               .outer_depth = MIN(outer_depth, ran->titles->len),
                               .line = plain ? ran->line : 0,
                               .chosen = selection_has_test(walk->selection, walk->path, ran)});
    }
}

LtrChoice *choice_new(const LtrSelection *selection, const LtrOutline *outline,
                      const LtrResult *result, bool fresh)
{
    LtrChoice *choice = g_new(LtrChoice, 1);
    choice->tests = g_ptr_array_new_with_free_func(case_free);
    choice->written = g_ptr_array_new_with_free_func(case_free);
    Walk walk = {selection, outline->path, choice};
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    add_nodes(&walk, outline->children, &(LtrCase){.titles = none, .suite = true});
    /* Even an old result is the only one to know the id of a row. */
    if (result != NULL && (fresh || choice->written->len == 0))
        take_results(&walk, outline, result);
    return choice;
}

void choice_free(LtrChoice *choice)
{
    g_ptr_array_unref(choice->tests);
    g_ptr_array_unref(choice->written);
    g_free(choice);
}

GPtrArray *choice_chosen(const LtrChoice *choice)
{
    GPtrArray *chosen = g_ptr_array_new();
    EACH (LtrCase, test, choice->tests)
        if (test->chosen)
            g_ptr_array_add(chosen, test);
    return chosen;
}

char *choice_name(const LtrCase *test)
{
    GString *name = g_string_new("");
    for (guint i = 0; i < test->titles->len; i++)
        g_string_append_printf(name, "%s%s", i > 0 ? " > " : "", (char *)test->titles->pdata[i]);
    return g_string_free(name, FALSE);
}
