#include "supervisor/clients/lsp/nodes.h"

#include "common/store/view.h"
#include "common/syntax/outline.h"
#include "common/test_id.h"

#include <string.h>

enum { SLOW_MS = 100, SLOWEST_MS = 500 };

typedef struct {
    const LtrTracked *file;
    const LtrPinned *pinned;
    LtrRevision *text;
    LtrTreeFile *tree;
    GHashTable *nodes;  /* Id -> LtrTreeNode */
    GHashTable *filled; /* The templates that have a case. */
} Builder;

/* Suites of one title share an id, and a template has none. Theirs here is the nearest id, a tilde
 * and a count. */
static char *unique_id(const Builder *builder, const char *id, const char *parent)
{
    char *unique = g_strdup(id);
    for (int count = 1; unique == NULL || g_hash_table_contains(builder->nodes, unique); count++) {
        g_free(unique);
        unique = g_strdup_printf("%s~%d", id != NULL ? id : parent, count);
    }
    return unique;
}

static LtrTreeNode *add_node(const Builder *builder, GPtrArray *siblings, char *id,
                             LtrOutlineKind kind, const char *title)
{
    LtrTreeNode *node = ltr_tree_node_new();
    node->id = id;
    node->kind = kind;
    node->title = g_strdup(title);
    g_ptr_array_add(siblings, node);
    g_hash_table_insert(builder->nodes, g_strdup(id), node);
    return node;
}

static void add_written(const Builder *builder, const GPtrArray *written, GPtrArray *siblings,
                        const char *parent)
{
    EACH (const LtrOutlineNode, each, written) {
        LtrTreeNode *node =
            add_node(builder, siblings, unique_id(builder, each->id, parent),
                     each->template ? LTR_OUTLINE_KIND_SUITE : each->kind, each->title);
        node->template = each->template;
        node->line = revision_from_code(builder->text, each->line, 1).line;
        node->end_line = revision_from_code(builder->text, each->end_line, 1).line;
        add_written(builder, each->children, node->children, node->id);
    }
}

static bool holds_line(const LtrTreeNode *node, int64_t line)
{
    return node->line <= line && line <= node->end_line;
}

/* For a suite or a test that only the run has told of. */
static LtrTreeNode *add_case(const Builder *builder, GPtrArray *siblings, const char *id,
                             LtrOutlineKind kind, const char *title, int64_t line)
{
    LtrTreeNode *template = NULL;
    EACH (LtrTreeNode, sibling, siblings)
        if (sibling->template && holds_line(sibling, line))
            template = sibling;
    if (template != NULL && g_hash_table_add(builder->filled, template))
        g_ptr_array_set_size(template->children, 0);
    LtrTreeNode *node = add_node(builder, template != NULL ? template->children : siblings,
                                 g_strdup(id), kind, title);
    node->line = template != NULL ? template->line : line;
    node->end_line = template != NULL ? template->end_line : line;
    return node;
}

static void add_unwritten(const Builder *builder, const LtrTestResult *test, int64_t line)
{
    const GPtrArray *titles = test->titles;
    GPtrArray *siblings = builder->tree->children;
    for (guint depth = 1; depth < titles->len; depth++) {
        g_autofree char *id = test_id_of_suite(builder->file->path, titles, depth);
        const LtrTreeNode *suite = g_hash_table_lookup(builder->nodes, id);
        if (suite == NULL)
            suite = add_case(builder, siblings, id, LTR_OUTLINE_KIND_SUITE,
                             titles->pdata[depth - 1], line);
        siblings = suite->children;
    }
    add_case(builder, siblings, test->id, LTR_OUTLINE_KIND_TEST,
             titles->len > 0 ? titles->pdata[titles->len - 1] : "", line);
}

static int64_t line_now(const Builder *builder, int64_t located, int64_t stored)
{
    if (located > 0)
        return revision_from_code(builder->text, located, 1).line;
    if (stored == 0)
        return 0;
    LtrPosition position = revision_from_code(builder->pinned->text, stored, 1);
    revision_move(builder->pinned->text, builder->text, &position);
    return position.line;
}

/* Their titles tell where they are written now, whichever text the run saw. */
static void add_all_unwritten(const Builder *builder, const LtrOutline *outline)
{
    const GPtrArray *tests = builder->pinned->result->tests;
    bool all_written = true;
    EACH (const LtrTestResult, test, tests)
        all_written &= g_hash_table_contains(builder->nodes, test->id);
    if (all_written)
        return;
    g_autoptr(GPtrArray) located = g_ptr_array_new_with_free_func(g_free);
    EACH (const LtrTestResult, test, tests)
        g_ptr_array_add(located, g_memdup2(LTR_TEST_RESULT(.titles = test->titles), sizeof *test));
    outline_locate(outline, located);
    for (guint i = 0; i < tests->len; i++) {
        const LtrTestResult *test = tests->pdata[i];
        if (!g_hash_table_contains(builder->nodes, test->id))
            add_unwritten(
                builder, test,
                line_now(builder, ((LtrTestResult *)located->pdata[i])->line, test->line));
    }
}

/* The assertion is the innermost call within the test, or else within its file. */
static LtrFrame *find_assertion(const Builder *builder, const GPtrArray *frames,
                                const LtrTreeNode *test)
{
    const LtrFrame *in_file = NULL;
    EACH (const LtrFrame, frame, frames) {
        if (!g_str_equal(frame->path, builder->file->path))
            continue;
        if (test != NULL && holds_line(test, frame->line))
            return wire_ref(frame);
        in_file = in_file != NULL ? in_file : frame;
    }
    if (in_file != NULL)
        return wire_ref(in_file);
    LtrPosition start = revision_line_start(builder->text, test != NULL ? test->line : 1);
    return wire_copy(
        LTR_FRAME(.path = builder->file->path, .line = start.line, .column = start.column + 1));
}

static LtrTreeFailure *place_failure(const Builder *builder, const LtrFailure *failure,
                                     const LtrTreeNode *test)
{
    LtrTreeFailure *placed =
        wire_copy(LTR_TREE_FAILURE(.message = failure->message, .diff = failure->diff,
                                   .expected = failure->expected, .actual = failure->actual));
    EACH (const LtrFrame, frame, failure->frames) {
        LtrPosition position = {1, 0};
        pinned_place(builder->pinned, frame, &position);
        g_ptr_array_add(placed->frames,
                        wire_copy(LTR_FRAME(.path = frame->path, .line = position.line,
                                            .column = position.column + 1, .name = frame->name)));
    }
    placed->at = find_assertion(builder, placed->frames, test);
    return placed;
}

static void give_verdict(const Builder *builder, const LtrTestResult *test)
{
    static const LtrTreeState STATES[] = {
        [LTR_TEST_STATUS_PASSED] = LTR_TREE_STATE_PASSED,
        [LTR_TEST_STATUS_FAILED] = LTR_TREE_STATE_FAILED,
        [LTR_TEST_STATUS_SKIPPED] = LTR_TREE_STATE_SKIPPED,
        [LTR_TEST_STATUS_TODO] = LTR_TREE_STATE_TODO,
    };
    LtrTreeNode *node = g_hash_table_lookup(builder->nodes, test->id);
    node->state = STATES[test->status];
    node->duration_ms = test->duration_ms;
    node->pace = test->duration_ms >= SLOWEST_MS ? LTR_PACE_SLOWEST
                 : test->duration_ms >= SLOW_MS  ? LTR_PACE_SLOW
                                                 : LTR_PACE_FAST;
    EACH (const LtrFailure, failure, test->errors)
        g_ptr_array_add(node->failures, place_failure(builder, failure, node));
}

/* `unknown` unless it waits for a verdict. */
static LtrTreeState waiting_state(const LtrTracked *file, const char *id)
{
    if (file->drafting)
        return LTR_TREE_STATE_RUNNING;
    if (file->draft != NULL)
        return LTR_TREE_STATE_UNKNOWN;
    if (file->runs > 0)
        return g_hash_table_contains(file->ended, id) ? LTR_TREE_STATE_UNKNOWN
                                                      : LTR_TREE_STATE_RUNNING;
    return file->queued ? LTR_TREE_STATE_QUEUED : LTR_TREE_STATE_UNKNOWN;
}

/* Gives each suite the sum of what it holds, and `sum` that of all these nodes. */
static void sum_up(const Builder *builder, const GPtrArray *nodes, LtrTreeNode *sum)
{
    EACH (LtrTreeNode, node, nodes) {
        LtrTreeState waiting = waiting_state(builder->file, node->id);
        if (node->children->len == 0 && waiting != LTR_TREE_STATE_UNKNOWN)
            node->state = waiting;
        sum_up(builder, node->children, node);
        sum->state = MAX(sum->state, node->state);
        sum->pace = MAX(sum->pace, node->pace);
        sum->duration_ms += node->duration_ms;
    }
}

static void judge_file(const Builder *builder)
{
    const LtrFileResult *result = builder->pinned->result;
    LtrTreeFile *tree = builder->tree;
    EACH (const LtrFailure, failure, result->errors)
        g_ptr_array_add(tree->failures, place_failure(builder, failure, NULL));
    g_autoptr(GPtrArray) obsolete = wire_list_new();
    if (!view_is_red(result))
        view_failures(result, obsolete);
    EACH (const LtrFailureSummary, summary, obsolete)
        g_ptr_array_add(tree->failures,
                        place_failure(builder, LTR_FAILURE(.message = summary->message), NULL));

    LtrTreeState waiting = waiting_state(builder->file, "");
    LtrTreeNode sum = {.state = waiting};
    sum_up(builder, tree->children, &sum);
    tree->state = sum.state;
    if (waiting == LTR_TREE_STATE_UNKNOWN && tree->failures->len > 0)
        tree->state = result->status == LTR_FILE_STATUS_ERRORED ? LTR_TREE_STATE_ERRORED
                                                                : LTR_TREE_STATE_FAILED;
    view_count(result, tree->totals);
    tree->totals->stale = !result->fresh;
}

static LtrTreeFile *tree_without_nodes(const LtrModel *model, const LtrTracked *file)
{
    const LtrFileResult *result = tracked_shown(file)->result;
    LtrTreeFile *tree = wire_copy(
        LTR_TREE_FILE(.path = file->path, .project = result->project, .group = result->group,
                      .stale = file->draft == NULL && !result->fresh &&
                               result->status != LTR_FILE_STATUS_PENDING,
                      .draft = file->draft != NULL, .duration_ms = result->duration_ms));
    EACH (const LtrProjectStatus, project, model->status->projects)
        if (g_str_equal(project->name, tree->project))
            wire_set_string(&tree->runner, project->runner);
    return tree;
}

const LtrTreeFile *nodes_of_file(const LtrModel *model, LtrTracked *file)
{
    if (file->tree != NULL)
        return file->tree;
    g_autoptr(LtrRevision) text = revision_ref(documents_shown(model->documents, file->path));
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    g_autofree char *top = g_strconcat(file->path, "#", NULL);
    file->tree = tree_without_nodes(model, file);
    const Builder builder = {file, tracked_shown(file), text, file->tree, nodes, filled};
    const LtrOutline *outline = revision_outline(text, file->path);
    add_written(&builder, outline->children, file->tree->children, top);
    add_all_unwritten(&builder, outline);
    EACH (const LtrTestResult, test, builder.pinned->result->tests)
        give_verdict(&builder, test);
    judge_file(&builder);
    return file->tree;
}

static void add_flat(const GPtrArray *nodes, GPtrArray *flat)
{
    EACH (LtrTreeNode, node, nodes) {
        g_ptr_array_add(flat, node);
        add_flat(node->children, flat);
    }
}

GPtrArray *nodes_flatten(const GPtrArray *nodes)
{
    GPtrArray *flat = g_ptr_array_new();
    add_flat(nodes, flat);
    return flat;
}

LtrTracked *nodes_find(const LtrModel *model, const char *id, const LtrTreeNode **node)
{
    *node = NULL;
    LtrTracked *file = g_hash_table_lookup(model->files, id);
    const char *mark = strrchr(id, '#');
    if (file != NULL || mark == NULL)
        return file;
    g_autofree char *path = g_strndup(id, (gsize)(mark - id));
    file = g_hash_table_lookup(model->files, path);
    g_autoptr(GPtrArray) all = file ? nodes_flatten(nodes_of_file(model, file)->children) : NULL;
    EACH (const LtrTreeNode, each, all)
        if (g_str_equal(each->id, id))
            *node = each;
    return *node != NULL ? file : NULL;
}

LtrFileResult *nodes_results(const LtrModel *model, const char *id)
{
    const LtrTreeNode *node = NULL;
    const LtrTracked *file = nodes_find(model, id, &node);
    if (file == NULL)
        return NULL;
    const LtrFileResult *result = tracked_shown(file)->result;
    if (node == NULL)
        return wire_ref(result);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) below = nodes_flatten(node->children);
    g_hash_table_add(ids, (char *)node->id);
    EACH (const LtrTreeNode, each, below)
        g_hash_table_add(ids, (char *)each->id);
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    EACH (LtrTestResult, test, result->tests)
        if (g_hash_table_contains(ids, test->id))
            g_ptr_array_add(tests, test);
    LtrFileResult *narrowed = view_with_tests(result, tests);
    g_ptr_array_set_size(narrowed->output, 0);
    return narrowed;
}
