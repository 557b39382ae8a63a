#include "common/syntax/doubts.h"

#include "common/syntax/insertions.h"

#include <string.h>

static const LtrNode *following_node(const LtrNode *node)
{
    while (node != NULL && node->next == NULL)
        node = node->parent;
    return node != NULL ? node->next : NULL;
}

/* Whether the parser ended something at a line break although the next token could continue it. */
static bool ends_early(const LtrSyntaxTree *tree, const LtrNode *node)
{
    const LtrNode *next = following_node(node);
    if (next == NULL || tree->text[node->end - 1] == ';')
        return false;
    const char *text = tree->text + next->start;
    if (g_str_has_prefix(text, "++") || g_str_has_prefix(text, "--"))
        return false;
    return strchr("([`+-*/%.,<>=?&|^:", *text) != NULL;
}

/* Whether the parser took a `from` on a line of its own for a statement. */
static bool ends_before_from(const LtrSyntaxTree *tree, const LtrNode *node)
{
    return tree->text[node->end - 1] == '}' && node_reads(tree, node->next, "from");
}

/* Whether the parser went on over a line break where the language allows none. */
static bool ends_late(const LtrSyntaxTree *tree, const LtrNode *node)
{
    static const char *const leaders[] = {"return", "break", "continue", "yield", "async", NULL};
    const LtrNode *first = node->first;
    if (first == NULL || first->next == NULL || node_reads(tree, first->next, ";"))
        return false;
    bool restricted = first->kind == LTR_NODE_TOKEN ? node_reads_any(tree, first, leaders)
                                                    : node->kind == LTR_NODE_UPDATE;
    return restricted && line_break_between(tree->text, first->end, first->next->start);
}

/* Whether the parser took the start of a statement, or of an arrow's block, for an expression. */
static bool starts_as_no_expression(const LtrSyntaxTree *tree, const LtrNode *node, bool statement)
{
    static const char *const keywords[] = {"let",     "in",      "instanceof", "else",
                                           "case",    "catch",   "finally",    "export",
                                           "default", "extends", NULL};
    for (; node != NULL; node = node->first) {
        if (node->kind == LTR_NODE_OBJECT || node->kind == LTR_NODE_OBJECT_PATTERN)
            return true;
        if (statement && (node->kind == LTR_NODE_FUNCTION || node->kind == LTR_NODE_CLASS ||
                          (node->first == NULL && node_reads_any(tree, node, keywords))))
            return true;
    }
    return false;
}

static bool is_misread(const LtrSyntaxTree *tree, const LtrNode *node)
{
    bool continued = node->role == LTR_ROLE_CALLEE || node->role == LTR_ROLE_OBJECT;
    switch (node->kind) {
    case LTR_NODE_EXPRESSION_STATEMENT:
        return ends_early(tree, node) || starts_as_no_expression(tree, node, true);
    case LTR_NODE_VARIABLES:
        return ends_early(tree, node);
    case LTR_NODE_FIELD:
    case LTR_NODE_EXPORT:
        return node_child(node, LTR_ROLE_VALUE) != NULL ? ends_early(tree, node)
                                                        : ends_before_from(tree, node);
    case LTR_NODE_SIMPLE_STATEMENT:
        return ends_early(tree, node) || ends_late(tree, node);
    case LTR_NODE_ARROW:
        return continued || node->role == LTR_ROLE_LEFT || node->role == LTR_ROLE_CONDITION ||
               ends_late(tree, node) ||
               starts_as_no_expression(tree, node_child(node, LTR_ROLE_BODY), false);
    case LTR_NODE_UPDATE:
    case LTR_NODE_YIELD:
        return continued || ends_late(tree, node);
    default:
        return node_is_function(node) && ends_late(tree, node);
    }
}

static const char *find_in(const LtrSyntaxTree *tree, const LtrNode *node)
{
    if (node->kind == LTR_NODE_WITH)
        return "its `with` statement could see the probes";
    if (node->kind == LTR_NODE_NONSTANDARD)
        return "it is not standard JavaScript";
    if (is_misread(tree, node))
        return "it is unclear where one of its statements ends";
    const char *doubt = NULL;
    for (const LtrNode *child = node->first; child != NULL && doubt == NULL; child = child->next)
        doubt = find_in(tree, child);
    return doubt;
}

bool doubts_may_be_name(const LtrSyntaxTree *tree, const LtrNode *pause)
{
    const LtrNode *function = pause->parent;
    while (function != NULL && !node_is_function(function))
        function = function->parent;
    bool awaits = pause->kind == LTR_NODE_AWAIT;
    if (function != NULL)
        return !node_has_token(tree, function, awaits ? "async" : "*");
    const LtrNode *value = pause->first->next;
    return !awaits || strchr("([`+-/", tree->text[value->start]) != NULL ||
           line_break_between(tree->text, pause->first->end, value->start);
}

const char *doubts_find(const LtrSyntaxTree *tree)
{
    if (tree->flaw != NULL)
        return tree->flaw;
    if (strstr(tree->text, LTR_PROBES_NAME) != NULL)
        return "it has the name " LTR_PROBES_NAME ", which the probes need";
    if (node_is(node_last_child(tree->root), LTR_NODE_SHEBANG))
        return "it has nothing but a shebang";
    return find_in(tree, tree->root);
}
