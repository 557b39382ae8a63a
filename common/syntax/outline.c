/* Finds the suites and tests in a file's syntax tree. */
#include "common/syntax/outline.h"

#include "common/syntax/definer.h"
#include "common/syntax/title.h"
#include "common/test_id.h"

typedef struct {
    const LtrSyntaxTree *tree;
    const char *path;
    LtrNames names;
    LtrTestIds *ids;
    GPtrArray *titles; /* Of the suites around the node at hand. */
} Finder;

/* Where the walk stands. */
typedef struct {
    GPtrArray *siblings;
    bool repeatable;  /* In a loop, a branch or a helper: the code may run any number of times. */
    bool in_template; /* A suite around it is a template. */
} Place;

static void visit(Finder *finder, const LtrNode *node, Place place);

static const LtrNode *next_argument(const LtrNode *argument)
{
    return node_skip_tokens(argument->next);
}

/* A helper or a parameter can be named `test` too, but hardly takes a title and a function. */
static bool looks_like_definition(const LtrNode *call, const LtrNode *title)
{
    const LtrNode *second = node_unwrap(next_argument(title));
    if (second != NULL)
        return second->kind != LTR_NODE_STRING && second->kind != LTR_NODE_ARRAY;
    return (title->kind == LTR_NODE_STRING || title->kind == LTR_NODE_TEMPLATE)
               ? call->parent->kind == LTR_NODE_EXPRESSION_STATEMENT || call->role == LTR_ROLE_BODY
               : node_is(node_child(call, LTR_ROLE_CALLEE), LTR_NODE_MEMBER);
}

static LtrOutlineNode *new_node(Finder *finder, const LtrNode *call, const LtrNode *title,
                                LtrDefiner definer, Place place)
{
    definer_apply_options(&finder->names, &definer, next_argument(title));
    if (next_argument(title) == NULL && !finder->names.node_test)
        definer.modifier = LTR_MODIFIER_TODO;

    bool known = false;
    LtrOutlineNode *node = ltr_outline_node_new();
    node->kind = definer.kind;
    node->title = title_evaluate(finder->tree, title, &known);
    node->line = lines_position(finder->tree->lines, call->start).line;
    node->end_line = lines_position(finder->tree->lines, call->end).line;
    node->template = definer.each || place.repeatable || !known;
    node->modifier = g_strdup(definer_modifier_name(definer.modifier));
    if (node->template && !place.repeatable)
        node->rows = definer.each ? definer.rows : 1;
    return node;
}

static void add_definition(Finder *finder, const LtrNode *call, const LtrNode *title,
                           LtrDefiner definer, Place place)
{
    LtrOutlineNode *node = new_node(finder, call, title, definer, place);
    g_ptr_array_add(place.siblings, node);

    GPtrArray *titles = finder->titles;
    g_ptr_array_add(titles, (char *)node->title);
    Place inside = {node->children, false, place.in_template || node->template};
    bool suite = node->kind == LTR_OUTLINE_KIND_SUITE;
    if (!inside.in_template)
        node->id = suite ? test_id_of_suite(finder->path, titles, titles->len)
                         : test_ids_next(finder->ids, titles);
    bool defines = suite || finder->names.node_test;
    guint entered = names_enter(&finder->names);
    for (const LtrNode *argument = title; defines && argument; argument = next_argument(argument)) {
        const LtrNode *factory = node_unwrap(argument);
        if (!suite && node_is_function(factory))
            names_declare_context(&finder->names, factory);
        visit(finder, node_is_function(factory) ? node_child(factory, LTR_ROLE_BODY) : argument,
              inside);
    }
    names_leave(&finder->names, entered);
    g_ptr_array_set_size(titles, (gint)titles->len - 1);
}

static bool visit_call(Finder *finder, const LtrNode *call, Place place)
{
    LtrDefiner definer = definer_of(&finder->names, node_child(call, LTR_ROLE_CALLEE));
    const LtrNode *arguments = node_child(call, LTR_ROLE_ARGUMENTS);
    if (definer.state != LTR_DEFINER_READY || arguments == NULL)
        return false;
    const LtrNode *title = node_skip_tokens(arguments->first);
    if (title == NULL || !looks_like_definition(call, title))
        return false;
    add_definition(finder, call, title, definer, place);
    return true;
}

static void visit(Finder *finder, const LtrNode *node, Place place)
{
    if (node == NULL || (node->kind == LTR_NODE_CALL && visit_call(finder, node, place)))
        return;
    names_declare(&finder->names, node);
    place.repeatable |= node_is_function(node) || node->kind == LTR_NODE_LOOP ||
                        node->kind == LTR_NODE_IF || node->kind == LTR_NODE_SWITCH ||
                        node->kind == LTR_NODE_TERNARY || node_is_logical(finder->tree, node);
    guint entered = names_enter(&finder->names);
    EACH_CHILD (child, node)
        visit(finder, child, place);
    if (node->kind == LTR_NODE_BLOCK)
        names_leave(&finder->names, entered);
}

LtrOutline *outline_parse(const char *path, const char *text, size_t size)
{
    if (g_str_has_suffix(path, ".py"))
        return outline_parse_python(path, text, size);
    g_autoptr(LtrSyntaxTree) tree = syntax_tree_parse(syntax_grammar_for(path), text, size);
    g_autoptr(LtrTestIds) ids = test_ids_new(path);
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    Finder finder = {.tree = tree, .path = path, .ids = ids, .titles = titles};
    names_init(&finder.names, tree);

    LtrOutline *outline = ltr_outline_new();
    outline->path = g_strdup(path);
    visit(&finder, tree->root, (Place){.siblings = outline->children});
    names_clear(&finder.names);
    return outline;
}
