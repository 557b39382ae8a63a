#include "common/syntax/step_origin.h"

static bool find_origin(const LtrScopes *scopes, uint32_t start, uint32_t end, LtrPosition *first,
                        LtrPosition *last)
{
    LtrLines *lines = scopes->tree->lines;
    LtrPosition from = lines_position(lines, start);
    return source_map_origin(scopes->map, from, lines_position(lines, end), first, last);
}

/* Where the node's own code ends, before any statement inside it. */
static uint32_t end_of_head(const LtrNode *node)
{
    EACH_CHILD (child, node) {
        bool is_body = child->kind == LTR_NODE_BLOCK || child->role == LTR_ROLE_BODY;
        uint32_t end = is_body ? child->start : end_of_head(child);
        if (end < child->end)
            return end;
    }
    return node->end;
}

/* esbuild puts a statement's first mapping before its indentation. */
static uint32_t start_of_indentation(const LtrSyntaxTree *tree, const LtrNode *node)
{
    uint32_t start = node->start;
    while (start > 0 && tree->text[start - 1] == ' ')
        start--;
    return start == 0 || tree->text[start - 1] == '\n' ? start : node->start;
}

bool step_origin_precedes(const LtrSyntaxTree *tree, const LtrNode *node)
{
    switch (node->kind) {
    case LTR_NODE_LABELED:
        return step_origin_precedes(tree, node_last_child(node));
    case LTR_NODE_LOOP:
        return node_reads(tree, node->first, "for");
    case LTR_NODE_EXPORT:
        return scopes_declaration(node) != NULL || node_child(node, LTR_ROLE_VALUE) != NULL;
    case LTR_NODE_BLOCK:
    case LTR_NODE_TRY:
    case LTR_NODE_IMPORT:
    case LTR_NODE_EMPTY_STATEMENT:
    case LTR_NODE_FUNCTION_DECLARATION:
        return false;
    default:
        return true;
    }
}

bool step_origin_of_statement(const LtrScopes *scopes, const LtrNode *node, LtrPosition *first,
                              LtrPosition *last)
{
    return find_origin(scopes, start_of_indentation(scopes->tree, node), end_of_head(node), first,
                       last);
}

/* Transformers map the getter of an export to the line that declares it. */
static bool is_export_getter(const LtrScopes *scopes, const LtrNode *function)
{
    const LtrNode *object =
        node_is(function->parent, LTR_NODE_PAIR) ? function->parent->parent : function->parent;
    return object->kind == LTR_NODE_OBJECT && object->parent->role == LTR_ROLE_ARGUMENTS &&
           node_reads(scopes->tree, object->parent->first->next, "exports") &&
           !original_has_word(scopes->original, "defineProperty");
}

bool step_origin_of_function(const LtrScopes *scopes, const LtrNode *node,
                             LtrStepFunction *function, LtrPosition *head)
{
    LtrPosition first;
    LtrPosition last;
    if (is_export_getter(scopes, node) ||
        !find_origin(scopes, node->start, node->end, &first, &last))
        return false;
    /* Babel maps all of a helper to the one place that needed it. */
    if (node->kind == LTR_NODE_FUNCTION_DECLARATION && !position_before(first, last) &&
        !position_before(last, first))
        return false;
    *function = (LtrStepFunction){node->start, first.line, last.line};
    if (!find_origin(scopes, node->start, node_child(node, LTR_ROLE_BODY)->start, head, &last))
        *head = (LtrPosition){0};
    return true;
}
