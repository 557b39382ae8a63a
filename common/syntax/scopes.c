#include "common/syntax/scopes.h"

#include <string.h>

static void scope_free(void *data)
{
    LtrLexicalScope *scope = data;
    g_hash_table_unref(scope->known);
    g_ptr_array_unref(scope->shown);
    g_free(scope);
}

static void binding_free(void *data)
{
    LtrBinding *binding = data;
    g_free(binding->code);
    g_free(binding->member);
    g_free(binding);
}

LtrScopes *scopes_new(const LtrSyntaxTree *tree, const LtrSourceMap *map,
                      const LtrOriginal *original)
{
    LtrScopes *scopes = g_new(LtrScopes, 1);
    *scopes = (LtrScopes){
        .tree = tree,
        .map = map,
        .original = original,
        .scopes = g_ptr_array_new_with_free_func(scope_free),
        .bindings = g_ptr_array_new_with_free_func(binding_free),
        .members = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return scopes;
}

void scopes_free(LtrScopes *scopes)
{
    g_hash_table_unref(scopes->members);
    g_ptr_array_unref(scopes->scopes);
    g_ptr_array_unref(scopes->bindings);
    g_free(scopes);
}

const char *scopes_name_behind(const LtrScopes *scopes, const LtrNode *node, bool exactly)
{
    LtrPosition at = lines_position(scopes->tree->lines, node->start);
    LtrPosition first;
    LtrPosition last;
    bool mapped = source_map_origin(scopes->map, (LtrPosition){at.line, exactly ? at.column : 0},
                                    (LtrPosition){at.line, at.column + 1}, &first, &last);
    return mapped ? original_name_at(scopes->original, last) : NULL;
}

/* Transformers make `_total`, `total2` or `total_1` of a name that is taken. */
static bool is_made_from(const char *code, const char *name)
{
    const char *rest = strstr(code, name);
    if (rest == NULL || strspn(code, "_") < (size_t)(rest - code))
        return false;
    rest += strlen(name);
    return rest[strspn(rest, "_$0123456789")] == '\0';
}

static const char *users_name(const LtrScopes *scopes, const LtrNode *node, const char *code)
{
    const char *behind = scopes_name_behind(scopes, node, true);
    if (behind != NULL && is_made_from(code, behind))
        return behind;
    if (original_has_word(scopes->original, code))
        return code;
    return is_made_from(code, "this") ? "this" : NULL;
}

/* Takes over `code`. */
static LtrBinding *new_binding(LtrScopes *scopes, LtrLexicalScope *scope, char *code)
{
    LtrBinding *binding = g_new(LtrBinding, 1);
    *binding = (LtrBinding){.code = code, .scope = scope, .index = -1};
    g_ptr_array_add(scopes->bindings, binding);
    return binding;
}

static void show(LtrBinding *binding)
{
    binding->index = (int)binding->scope->shown->len;
    g_ptr_array_add(binding->scope->shown, binding);
}

/* `like` has the scope, and how it is declared. */
static void declare(LtrScopes *scopes, const LtrNode *name, const LtrBinding *like)
{
    g_autofree char *code = node_text(scopes->tree, name);
    const LtrBinding *earlier = g_hash_table_lookup(like->scope->known, code);
    if (earlier != NULL) {
        like->scope->redeclares |= earlier->is_function || like->is_function;
        return;
    }
    LtrBinding *binding = new_binding(scopes, like->scope, g_steal_pointer(&code));
    binding->name = users_name(scopes, name, binding->code);
    binding->home = like->home;
    binding->after = like->after;
    binding->is_function = like->is_function;
    g_hash_table_insert(like->scope->known, binding->code, binding);
    if (binding->name != NULL && binding->home == LTR_VARIABLE_HOME_SCOPE)
        show(binding);
}

static void declare_pattern(LtrScopes *scopes, const LtrNode *node, const LtrBinding *like)
{
    if (node == NULL)
        return;
    switch (node->kind) {
    case LTR_NODE_IDENTIFIER:
        declare(scopes, node, like);
        break;
    case LTR_NODE_DEFAULT:
    case LTR_NODE_DECLARATOR:
        declare_pattern(scopes, node->first, like);
        break;
    case LTR_NODE_PAIR:
    case LTR_NODE_IMPORT_SPECIFIER:
        declare_pattern(scopes, node_last_child(node), like);
        break;
    default:
        EACH_CHILD (child, node)
            if (child->kind != LTR_NODE_OBJECT)
                declare_pattern(scopes, child, like);
    }
}

/* The keyword before the target of `for … in` or `for … of`, or NULL. */
static const LtrNode *keyword_of_loop(const LtrSyntaxTree *tree, const LtrNode *loop)
{
    static const char *const keywords[] = {"var", "let", "const", NULL};
    EACH_CHILD (child, loop)
        if (child->kind == LTR_NODE_TOKEN && node_reads_any(tree, child, keywords))
            return child;
    return NULL;
}

static bool is_var(const LtrSyntaxTree *tree, const LtrNode *node)
{
    return node->kind == LTR_NODE_VARIABLES && node_reads(tree, node->first, "var");
}

static void declare_vars(LtrScopes *scopes, const LtrNode *node, const LtrBinding *like)
{
    if (node_is_function(node) || node->kind == LTR_NODE_CLASS_DECLARATION ||
        node->kind == LTR_NODE_EXPRESSION_STATEMENT || node->kind == LTR_NODE_CLASS)
        return;
    if (is_var(scopes->tree, node)) {
        declare_pattern(scopes, node, like);
        return;
    }
    if (node->kind == LTR_NODE_LOOP &&
        node_reads(scopes->tree, keyword_of_loop(scopes->tree, node), "var"))
        declare_pattern(scopes, node_child(node, LTR_ROLE_LEFT), like);
    EACH_CHILD (child, node)
        declare_vars(scopes, child, like);
}

static const LtrNode *exported(const LtrNode *statement)
{
    return statement->kind == LTR_NODE_EXPORT ? node_child(statement, LTR_ROLE_DECLARATION)
                                              : statement;
}

const LtrNode *scopes_declaration(const LtrNode *statement)
{
    const LtrNode *node = exported(statement);
    return node_is(node, LTR_NODE_VARIABLES) || node_is(node, LTR_NODE_CLASS_DECLARATION) ? node
                                                                                          : NULL;
}

static void declare_statements(LtrScopes *scopes, LtrLexicalScope *scope, const LtrNode *first)
{
    for (const LtrNode *statement = first; statement != NULL; statement = statement->next) {
        const LtrNode *node = exported(statement);
        const LtrBinding lexical = {.scope = scope, .after = statement->end};
        if (node_is(node, LTR_NODE_FUNCTION_DECLARATION))
            declare_pattern(scopes, node_child(node, LTR_ROLE_NAME),
                            &(LtrBinding){.scope = scope, .is_function = true});
        else if (node_is(node, LTR_NODE_IMPORT))
            declare_pattern(scopes, node,
                            &(LtrBinding){.scope = scope, .home = LTR_VARIABLE_HOME_IMPORTS});
        else if (node_is(node, LTR_NODE_CLASS_DECLARATION))
            declare_pattern(scopes, node_child(node, LTR_ROLE_NAME), &lexical);
        else if (node_is(node, LTR_NODE_VARIABLES) && !is_var(scopes->tree, node))
            declare_pattern(scopes, node, &lexical);
    }
}

static LtrLexicalScope *new_scope(LtrScopes *scopes, LtrLexicalScope *parent, LtrScopeKind kind)
{
    LtrLexicalScope *scope = g_new(LtrLexicalScope, 1);
    *scope = (LtrLexicalScope){
        .parent = parent,
        .kind = kind,
        .index = -1,
        .known = g_hash_table_new(g_str_hash, g_str_equal),
        .shown = g_ptr_array_new(),
    };
    g_ptr_array_add(scopes->scopes, scope);
    return scope;
}

static const LtrBinding *shown_as(const LtrLexicalScope *scope, const char *name)
{
    EACH (const LtrBinding, binding, scope->shown)
        if (g_str_equal(binding->name, name))
            return binding;
    return NULL;
}

LtrBinding *scopes_borrow(LtrScopes *scopes, LtrLexicalScope *scope, const LtrBinding *like)
{
    while (scope->kind == LTR_SCOPE_KIND_BLOCK)
        scope = scope->parent;
    const char *name = like->name != NULL ? like->name : like->member ? like->member : like->code;
    LtrBinding *binding = (LtrBinding *)shown_as(scope, name);
    if (binding != NULL)
        return binding;
    binding = new_binding(scopes, scope, g_strdup(like->code));
    binding->member = g_strdup(like->member);
    binding->name = like->name != NULL ? name : like->member ? binding->member : binding->code;
    binding->home = like->home;
    show(binding);
    return binding;
}

LtrLexicalScope *scopes_open_function(LtrScopes *scopes, LtrLexicalScope *parent,
                                      const LtrNode *node)
{
    bool is_program = node->kind == LTR_NODE_PROGRAM;
    LtrLexicalScope *scope =
        new_scope(scopes, parent, is_program ? LTR_SCOPE_KIND_MODULE : LTR_SCOPE_KIND_FUNCTION);
    scope->index = scopes->count++;
    const LtrBinding hoisted = {.scope = scope};
    if (node->kind == LTR_NODE_METHOD && node->parent->kind != LTR_NODE_OBJECT)
        scopes_borrow(scopes, scope, &(LtrBinding){.code = "this"});
    declare_pattern(scopes, node_child(node, LTR_ROLE_PARAMETERS), &hoisted);
    const LtrNode *body = is_program ? node : node_child(node, LTR_ROLE_BODY);
    if (is_program || body->kind == LTR_NODE_BLOCK) {
        declare_statements(scopes, scope, body->first);
        declare_vars(scopes, body, &hoisted);
    }
    return scope;
}

LtrLexicalScope *scopes_open_block(LtrScopes *scopes, LtrLexicalScope *parent, const LtrNode *owner,
                                   const LtrNode *first)
{
    const LtrSyntaxTree *tree = scopes->tree;
    LtrLexicalScope *scope = new_scope(scopes, parent, LTR_SCOPE_KIND_BLOCK);
    const LtrBinding hoisted = {.scope = scope};
    declare_statements(scopes, scope, first);
    if (node_is(owner, LTR_NODE_CATCH)) {
        declare_pattern(scopes, node_child(owner, LTR_ROLE_PARAMETERS), &hoisted);
    } else if (owner != NULL) {
        const LtrNode *keyword = keyword_of_loop(tree, owner);
        if (keyword != NULL && !node_reads(tree, keyword, "var"))
            declare_pattern(scopes, keyword->next, &hoisted);
        const LtrNode *start = node_skip_tokens(owner->first);
        if (start->kind == LTR_NODE_VARIABLES && start->role == LTR_ROLE_NONE &&
            !is_var(tree, start))
            declare_pattern(scopes, start, &hoisted);
    }
    if (scope->shown->len > 0)
        scope->index = scopes->count++;
    return scope;
}

const LtrBinding *scopes_resolve(const LtrLexicalScope *scope, const char *code)
{
    const LtrBinding *binding = NULL;
    for (; scope != NULL && binding == NULL; scope = scope->parent)
        binding = g_hash_table_lookup(scope->known, code);
    return binding;
}

const LtrBinding *scopes_find(const LtrScopes *scopes, const LtrLexicalScope *scope,
                              const char *name)
{
    for (const LtrLexicalScope *outer = scope; outer != NULL; outer = outer->parent) {
        const LtrBinding *binding = shown_as(outer, name);
        if (binding != NULL)
            return binding;
    }
    const LtrBinding *member = g_hash_table_lookup(scopes->members, name);
    bool in_reach = member != NULL && (member->home != LTR_VARIABLE_HOME_SCOPE ||
                                       scopes_resolve(scope, member->code) != NULL);
    return in_reach ? member : scopes_resolve(scope, name);
}

void scopes_describe(const LtrScopes *scopes, GPtrArray *planned)
{
    EACH (const LtrLexicalScope, scope, scopes->scopes) {
        if (scope->index < 0)
            continue;
        LtrPlannedScope *described = ltr_planned_scope_new();
        described->kind = scope->kind;
        EACH (const LtrBinding, binding, scope->shown) {
            LtrPlannedVariable *variable = ltr_planned_variable_new();
            variable->name = g_strdup(binding->name);
            variable->member = g_strdup(binding->member);
            variable->home = binding->home;
            variable->after = binding->after;
            g_ptr_array_add(described->variables, variable);
        }
        g_ptr_array_add(planned, described);
    }
}
