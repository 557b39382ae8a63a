/* The questions about single nodes that tree.h declares. */
#include "common/syntax/tree.h"

#include <string.h>

const LtrNode *node_child(const LtrNode *node, LtrRole role)
{
    const LtrNode *child = node != NULL ? node->first : NULL;
    while (child != NULL && child->role != role)
        child = child->next;
    return child;
}

const LtrNode *node_skip_tokens(const LtrNode *sibling)
{
    while (node_is(sibling, LTR_NODE_TOKEN))
        sibling = sibling->next;
    return sibling;
}

const LtrNode *node_unwrap(const LtrNode *node)
{
    while (node_is(node, LTR_NODE_PARENTHESES) || node_is(node, LTR_NODE_TYPE_CAST))
        node = node_skip_tokens(node->first);
    return node;
}

bool node_is_function(const LtrNode *node)
{
    return node_is(node, LTR_NODE_FUNCTION) || node_is(node, LTR_NODE_FUNCTION_DECLARATION) ||
           node_is(node, LTR_NODE_ARROW) || node_is(node, LTR_NODE_METHOD);
}

bool node_reads(const LtrSyntaxTree *tree, const LtrNode *node, const char *text)
{
    return node != NULL && node->end - node->start == strlen(text) &&
           memcmp(tree->text + node->start, text, node->end - node->start) == 0;
}

bool node_reads_any(const LtrSyntaxTree *tree, const LtrNode *node, const char *const *texts)
{
    while (*texts != NULL && !node_reads(tree, node, *texts))
        texts++;
    return *texts != NULL;
}

bool node_has_token(const LtrSyntaxTree *tree, const LtrNode *parent, const char *text)
{
    EACH_CHILD (child, parent)
        if (child->kind == LTR_NODE_TOKEN && node_reads(tree, child, text))
            return true;
    return false;
}

const LtrNode *node_last_child(const LtrNode *node)
{
    const LtrNode *child = node != NULL ? node->first : NULL;
    while (child != NULL && child->next != NULL)
        child = child->next;
    return child;
}

bool node_is_logical(const LtrSyntaxTree *tree, const LtrNode *node)
{
    if (!node_is(node, LTR_NODE_BINARY))
        return false;
    const LtrNode *sign = node_child(node, LTR_ROLE_OPERATOR);
    return node_reads(tree, sign, "&&") || node_reads(tree, sign, "||") ||
           node_reads(tree, sign, "??");
}

static bool is_directive(const LtrNode *node)
{
    return node_is(node, LTR_NODE_EXPRESSION_STATEMENT) && node_is(node->first, LTR_NODE_STRING);
}

const LtrNode *node_prologue_end(const LtrNode *body)
{
    if (!node_is(body, LTR_NODE_BLOCK) && !node_is(body, LTR_NODE_PROGRAM))
        return NULL;
    const LtrNode *last = body->first;
    if (body->kind == LTR_NODE_PROGRAM && !node_is(last, LTR_NODE_SHEBANG) && !is_directive(last))
        return NULL;
    while (last != NULL && is_directive(last->next))
        last = last->next;
    return last;
}

const LtrNode *node_first_statement(const LtrNode *program, uint32_t *offset)
{
    const LtrNode *prologue = node_prologue_end(program);
    const LtrNode *first = prologue != NULL ? prologue->next : program->first;
    /* The rest of a shebang's line is a comment. */
    *offset = first != NULL ? first->start : 0;
    if (node_is(prologue, LTR_NODE_EXPRESSION_STATEMENT))
        *offset = prologue->end;
    return first;
}

static bool is_destructured(const LtrNode *value)
{
    const LtrNode *target = value->parent->first;
    return target != value &&
           (target->kind == LTR_NODE_OBJECT_PATTERN || target->kind == LTR_NODE_ARRAY_PATTERN);
}

bool node_may_be_quoted(const LtrNode *node)
{
    for (;; node = node->parent) {
        switch (node->parent->kind) {
        case LTR_NODE_CALL:
        case LTR_NODE_NEW:
            return node->role == LTR_ROLE_CALLEE;
        case LTR_NODE_SPREAD:
            return node->parent->parent->kind != LTR_NODE_OBJECT;
        case LTR_NODE_LOOP:
            return node->role == LTR_ROLE_RIGHT;
        case LTR_NODE_YIELD:
            return node != node->parent->first->next;
        case LTR_NODE_DECLARATOR:
        case LTR_NODE_ASSIGNMENT:
            return is_destructured(node);
        case LTR_NODE_PARENTHESES:
        case LTR_NODE_MEMBER:
        case LTR_NODE_SUBSCRIPT:
        case LTR_NODE_UNARY:
        case LTR_NODE_BINARY:
        case LTR_NODE_SEQUENCE:
        case LTR_NODE_ARRAY:
        case LTR_NODE_SUBSTITUTION:
        case LTR_NODE_TEMPLATE:
            break;
        default:
            return false;
        }
    }
}

const LtrNode *node_else(const LtrNode *if_statement)
{
    const LtrNode *clause = node_child(if_statement, LTR_ROLE_ALTERNATIVE);
    return clause != NULL ? node_skip_tokens(clause->first) : NULL;
}

const LtrNode *node_given_name(const LtrNode *node)
{
    const LtrNode *name = node_child(node, LTR_ROLE_NAME);
    if (name == NULL && node->role == LTR_ROLE_VALUE)
        name = node_child(node->parent, LTR_ROLE_NAME);
    if (name == NULL && node->role == LTR_ROLE_RIGHT && node->parent->kind != LTR_NODE_BINARY)
        name = node_child(node->parent, LTR_ROLE_LEFT);
    if (node_is(name, LTR_NODE_MEMBER))
        name = node_child(name, LTR_ROLE_NAME);
    return name != NULL && name->first == NULL ? name : NULL;
}

char *node_text(const LtrSyntaxTree *tree, const LtrNode *node)
{
    return node != NULL ? g_utf8_make_valid(tree->text + node->start, node->end - node->start)
                        : g_strdup("");
}
