#include "common/syntax/step_names.h"

static bool is_pattern(const LtrNode *node)
{
    return node_is(node, LTR_NODE_ARRAY_PATTERN) || node_is(node, LTR_NODE_OBJECT_PATTERN);
}

static bool is_assigned(const LtrNode *node)
{
    const LtrNode *parent = node->parent;
    if (node->role == LTR_ROLE_RIGHT)
        return false;
    return is_pattern(parent) || is_pattern(parent->parent) || parent->kind == LTR_NODE_UPDATE ||
           node->role == LTR_ROLE_PARAMETERS ||
           (node->role == LTR_ROLE_NAME && parent->kind == LTR_NODE_DECLARATOR) ||
           (node->role == LTR_ROLE_LEFT && parent->kind != LTR_NODE_BINARY);
}

static int find(const GArray *variables, const int64_t variable[2])
{
    const int64_t *known = (const int64_t *)variables->data;
    for (guint i = 0; i < variables->len; i += 2)
        if (known[i] == variable[0] && known[i + 1] == variable[1])
            return (int)i;
    return -1;
}

void step_names_add(LtrPlannedSite *site, const LtrBinding *binding, const LtrNode *node)
{
    const int64_t variable[] = {binding->scope->index, binding->index};
    if (find(site->writes, variable) >= 0)
        return;
    int read = find(site->reads, variable);
    if (is_assigned(node) && read >= 0)
        g_array_remove_range(site->reads, (guint)read, 2);
    if (is_assigned(node) || read < 0)
        g_array_append_vals(is_assigned(node) ? site->writes : site->reads, variable, 2);
}

/* `map` of `items.map`, `test` of `(0, _vitest.test)`, and `each` of `test.each(rows)`. */
static const LtrNode *name_of_callee(const LtrNode *call)
{
    const LtrNode *callee = node_unwrap(node_child(call, LTR_ROLE_CALLEE));
    if (node_is(callee, LTR_NODE_SEQUENCE))
        callee = node_last_child(callee);
    if (node_is(callee, LTR_NODE_CALL))
        return name_of_callee(callee);
    if (node_is(callee, LTR_NODE_MEMBER))
        callee = node_child(callee, LTR_ROLE_NAME);
    return node_is(callee, LTR_NODE_IDENTIFIER) ? callee : NULL;
}

char *step_names_of_function(const LtrSyntaxTree *tree, const LtrNode *function)
{
    const LtrNode *name = node_given_name(function);
    if (name != NULL)
        return node_text(tree, name);
    if (function->parent->role == LTR_ROLE_ARGUMENTS)
        name = name_of_callee(function->parent->parent);
    g_autofree char *callee = node_text(tree, name);
    return name != NULL ? g_strconcat(callee, " callback", NULL) : g_strdup("(anonymous)");
}
