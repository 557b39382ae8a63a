/* scopes_mention.c: which of the user's variables an expression is. */
#include "common/syntax/scopes.h"

/* What Vue's compiler puts before a name in a template. */
static const char *const TEMPLATE_HOLDERS[] = {"$setup", "$props",  "$data",
                                               "_ctx",   "__props", NULL};

static const LtrBinding *mention_name(LtrScopes *scopes, LtrLexicalScope *scope,
                                      const LtrNode *node)
{
    g_autofree char *code = node_text(scopes->tree, node);
    const LtrBinding *binding = scopes_resolve(scope, code);
    if (binding == NULL || binding->name == NULL)
        return NULL;
    return binding->home == LTR_VARIABLE_HOME_IMPORTS ? scopes_borrow(scopes, scope, binding)
                                                      : binding;
}

/* Elsewhere in a class, `this` is not that of the function around it. */
static bool is_in_function_body(const LtrNode *node)
{
    for (; node->parent != NULL; node = node->parent) {
        if (node_is_function(node->parent))
            return node->role == LTR_ROLE_BODY;
        if (node->parent->kind == LTR_NODE_CLASS ||
            node->parent->kind == LTR_NODE_CLASS_DECLARATION)
            return false;
    }
    return false;
}

/* A private name may also be a getter's. */
static bool is_field(const LtrSyntaxTree *tree, const LtrNode *node, const char *name)
{
    while (node != NULL && node->kind != LTR_NODE_CLASS && node->kind != LTR_NODE_CLASS_DECLARATION)
        node = node->parent;
    const LtrNode *body = node_child(node, LTR_ROLE_BODY);
    for (const LtrNode *part = body != NULL ? body->first : NULL; part != NULL; part = part->next)
        if (part->kind == LTR_NODE_FIELD && node_reads(tree, node_child(part, LTR_ROLE_NAME), name))
            return true;
    return false;
}

static const LtrBinding *mention_private(LtrScopes *scopes, LtrLexicalScope *scope,
                                         const LtrNode *node, const char *name)
{
    g_autofree char *code = g_strconcat("this.", name, NULL);
    bool is_readable = is_in_function_body(node) && is_field(scopes->tree, node, name);
    return is_readable ? scopes_borrow(scopes, scope, &(LtrBinding){.code = code}) : NULL;
}

/* Completes `like`, if the user wrote a plain name where the code has that property. */
static bool name_property(const LtrScopes *scopes, const LtrLexicalScope *scope,
                          const LtrNode *node, LtrBinding *like)
{
    const LtrBinding *holder = scopes_resolve(scope, like->code);
    if (holder != NULL ? holder->name != NULL : !g_str_equal(like->code, "exports"))
        return false;
    if (g_strv_contains(TEMPLATE_HOLDERS, like->code))
        return original_has_word(scopes->original, like->member);
    if (holder != NULL && holder->scope->parent != NULL)
        return false;
    like->home = holder != NULL ? LTR_VARIABLE_HOME_IMPORTS : LTR_VARIABLE_HOME_MODULE;
    like->name = scopes_name_behind(scopes, node, false);
    if (like->name == NULL || scopes_resolve(scope, like->name) != NULL)
        return false;
    const char *imported = original_imported_as(scopes->original, like->name);
    if (g_strcmp0(imported, "*") == 0)
        like->member = NULL;
    return like->member == NULL || g_str_equal(like->name, like->member) ||
           g_strcmp0(imported, like->member) == 0;
}

static const LtrBinding *mention_member(LtrScopes *scopes, LtrLexicalScope *scope,
                                        const LtrNode *node)
{
    const LtrNode *object = node_child(node, LTR_ROLE_OBJECT);
    const LtrNode *property = node_child(node, LTR_ROLE_NAME);
    if (!node_is(object, LTR_NODE_THIS) && !node_is(object, LTR_NODE_IDENTIFIER))
        return NULL;
    g_autofree char *member = node_text(scopes->tree, property);
    if (node_is(property, LTR_NODE_PRIVATE_NAME))
        return object->kind == LTR_NODE_THIS ? mention_private(scopes, scope, node, member) : NULL;
    g_autofree char *code = node_text(scopes->tree, object);
    LtrBinding like = {.code = code, .member = member};
    if (!name_property(scopes, scope, node, &like))
        return NULL;
    LtrBinding *binding = scopes_borrow(scopes, scope, &like);
    if (!g_hash_table_contains(scopes->members, binding->name))
        g_hash_table_insert(scopes->members, (char *)binding->name, binding);
    return binding;
}

const LtrBinding *scopes_mention(LtrScopes *scopes, LtrLexicalScope *scope, const LtrNode *node)
{
    switch (node->kind) {
    case LTR_NODE_IDENTIFIER:
        if (node->role == LTR_ROLE_NAME && node->parent->kind != LTR_NODE_DECLARATOR)
            return NULL;
        return mention_name(scopes, scope, node);
    case LTR_NODE_SHORTHAND:
        return mention_name(scopes, scope, node);
    case LTR_NODE_THIS:
        return is_in_function_body(node)
                   ? scopes_borrow(scopes, scope, &(LtrBinding){.code = "this"})
                   : NULL;
    case LTR_NODE_MEMBER:
        return mention_member(scopes, scope, node);
    default:
        return NULL;
    }
}
