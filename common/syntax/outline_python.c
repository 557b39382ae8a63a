/* Finds the classes and functions that pytest takes for tests by default. */
#include "common/syntax/outline.h"

#include "common/syntax/tree.h"
#include "common/test_id.h"

typedef struct {
    const LtrSyntaxTree *tree;
    const char *path;
    LtrTestIds *ids;
    GPtrArray *titles; /* Of the classes around the node at hand. */
} Finder;

static void visit(Finder *finder, const LtrNode *node, GPtrArray *siblings, bool parametrized);

static bool mentions(const Finder *finder, const LtrNode *node, const char *word)
{
    return node != NULL &&
           g_strstr_len(finder->tree->text + node->start, node->end - node->start, word) != NULL;
}

static bool is_decorated_with(const Finder *finder, const LtrNode *definition, const char *word)
{
    EACH_CHILD (sibling, definition->parent)
        if (sibling->kind == LTR_NODE_NONSTANDARD && mentions(finder, sibling, word))
            return true;
    return false;
}

static bool is_collected(const Finder *finder, const LtrNode *definition, const char *name)
{
    if (definition->kind == LTR_NODE_FUNCTION_DECLARATION)
        return g_str_has_prefix(name, "test") && !is_decorated_with(finder, definition, "fixture");
    return g_str_has_prefix(name, "Test") ||
           mentions(finder, node_child(definition, LTR_ROLE_ARGUMENTS), "TestCase");
}

static void add_definition(Finder *finder, const LtrNode *definition, GPtrArray *siblings,
                           bool parametrized)
{
    const LtrNode *name = node_child(definition, LTR_ROLE_NAME);
    g_autofree char *title =
        name != NULL ? g_utf8_make_valid(finder->tree->text + name->start, name->end - name->start)
                     : NULL;
    if (title == NULL || !is_collected(finder, definition, title))
        return;
    bool suite = definition->kind == LTR_NODE_CLASS_DECLARATION;
    bool decorated = node_is(definition->parent->first, LTR_NODE_NONSTANDARD);
    parametrized |= is_decorated_with(finder, definition, "parametrize");
    LtrOutlineNode *node = ltr_outline_node_new();
    g_ptr_array_add(siblings, node);
    node->kind = suite ? LTR_OUTLINE_KIND_SUITE : LTR_OUTLINE_KIND_TEST;
    node->title = g_strdup(title);
    /* Python counts a function from its first decorator. */
    node->line =
        lines_position(finder->tree->lines, (decorated ? definition->parent : definition)->start)
            .line;
    node->end_line = lines_position(finder->tree->lines, definition->end).line;
    node->template = parametrized && !suite;

    GPtrArray *titles = finder->titles;
    g_ptr_array_add(titles, title);
    if (suite) {
        node->id = test_id_of_suite(finder->path, titles, titles->len);
        visit(finder, definition, node->children, parametrized);
    } else if (!node->template) {
        node->id = test_ids_next(finder->ids, titles);
    }
    g_ptr_array_set_size(titles, (gint)titles->len - 1);
}

static void visit(Finder *finder, const LtrNode *node, GPtrArray *siblings, bool parametrized)
{
    EACH_CHILD (child, node) {
        if (child->kind == LTR_NODE_FUNCTION_DECLARATION ||
            child->kind == LTR_NODE_CLASS_DECLARATION)
            add_definition(finder, child, siblings, parametrized);
        else
            visit(finder, child, siblings, parametrized);
    }
}

LtrOutline *outline_parse_python(const char *path, const char *text, size_t size)
{
    g_autoptr(LtrSyntaxTree) tree = syntax_tree_parse(LTR_GRAMMAR_PYTHON, text, size);
    g_autoptr(LtrTestIds) ids = test_ids_new(path);
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    LtrOutline *outline = ltr_outline_new();
    outline->path = g_strdup(path);
    visit(&(Finder){tree, path, ids, titles}, tree->root, outline->children, false);
    return outline;
}
