/* What lies at a line of an outline, and the cases that a run gives to its templates. */
#include "common/syntax/outline.h"

#include "common/test_id.h"

#include <string.h>

/* Siblings are in the order of their lines. */
static LtrOutlineNode *sibling_at(const GPtrArray *siblings, int64_t line)
{
    guint low = 0;
    for (guint high = siblings->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (((const LtrOutlineNode *)siblings->pdata[middle])->line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    LtrOutlineNode *node = low > 0 ? siblings->pdata[low - 1] : NULL;
    return node != NULL && line <= node->end_line ? node : NULL;
}

/* The nodes around a line, outermost first. */
static GPtrArray *nodes_around(const LtrOutline *outline, int64_t line)
{
    GPtrArray *around = g_ptr_array_new();
    for (LtrOutlineNode *node = sibling_at(outline->children, line); node != NULL;
         node = sibling_at(node->children, line))
        g_ptr_array_add(around, node);
    return around;
}

const LtrOutlineNode *outline_at(const LtrOutline *outline, int64_t line)
{
    g_autoptr(GPtrArray) around = nodes_around(outline, line);
    return around->len > 0 ? around->pdata[around->len - 1] : NULL;
}

/* The case for a test's title at `depth`. A suite's is shared with the test before it. */
static LtrOutlineNode *add_case(GPtrArray *cases, const LtrOutlineNode *written, const char *path,
                                const LtrTestResult *test, guint depth)
{
    bool suite = depth + 1 < test->titles->len;
    const char *title = test->titles->pdata[depth];
    LtrOutlineNode *last = cases->len > 0 ? cases->pdata[cases->len - 1] : NULL;
    g_autofree char *id =
        suite ? test_id_of_suite(path, test->titles, depth + 1) : g_strdup(test->id);
    if (suite && last != NULL && g_strcmp0(last->id, id) == 0)
        return last;
    /* A subtest comes after the test that defined it, but maybe also after that one's siblings. */
    for (guint i = suite ? cases->len : 0; i-- > 0;) {
        LtrOutlineNode *parent = cases->pdata[i];
        if (parent->kind == LTR_OUTLINE_KIND_TEST && written->kind == LTR_OUTLINE_KIND_TEST &&
            g_str_equal(parent->title, title))
            return parent;
    }

    LtrOutlineNode *node = ltr_outline_node_new();
    node->kind = suite ? LTR_OUTLINE_KIND_SUITE : LTR_OUTLINE_KIND_TEST;
    node->id = g_steal_pointer(&id);
    node->title = g_strdup(title);
    node->line = written->line;
    node->end_line = written->end_line;
    node->modifier = g_strdup(written->modifier);
    g_ptr_array_add(cases, node);
    return node;
}

static void add_test(const LtrOutline *outline, const LtrTestResult *test)
{
    g_autoptr(GPtrArray) around = nodes_around(outline, test->line);
    if (around->len == 0 || around->len > test->titles->len)
        return;
    /* A helper's tests also have the titles of the suites that called it. */
    const LtrOutlineNode *innermost = around->pdata[around->len - 1];
    guint callers = innermost->kind == LTR_OUTLINE_KIND_TEST ? test->titles->len - around->len : 0;

    for (guint level = 0; level < around->len; level++) {
        const LtrOutlineNode *template = around->pdata[level];
        if (!template->template)
            continue;
        GPtrArray *cases = template->cases;
        for (guint depth = level + callers; depth < test->titles->len; depth++) {
            const LtrOutlineNode *written = around->pdata[MIN(depth - callers, around->len - 1)];
            cases = add_case(cases, written, outline->path, test, depth)->children;
        }
    }
}

LtrOutline *outline_fill(const LtrOutline *outline, const GPtrArray *tests)
{
    LtrOutline *filled = wire_copy(outline);
    EACH (const LtrTestResult, test, tests)
        add_test(filled, test);
    return filled;
}
