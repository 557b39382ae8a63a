#include "common/syntax/step_placement.h"

#include "common/syntax/doubts.h"
#include "common/syntax/insertions.h"
#include "common/syntax/step_names.h"

#define SCOPE LTR_PROBES_NAME "%d"
#define MARK "/*@%s:0*/"
#define MODULE "(" LTR_PROBES_NAME "0?\?=" LTR_PROBES_BINDER ".steps(\"%s\"))"

/* What one function's walk needs. */
typedef struct {
    LtrScopes *scopes;
    const char *id;
    LtrStepPlacement *placement;
    LtrLexicalScope *scope;
    int call; /* The index of the function's own scope. */
    const char *function;
    int32_t line;             /* The function's, or 0. */
    LtrPosition head;         /* Where the code before its body came from. */
    guint sites;              /* How many it has so far. */
    LtrStepSite *site;        /* Of the statement at hand, or NULL. */
    LtrLexicalScope *outside; /* If set, `scope` has no object for a function to start from. */
} Walker;

static void visit(Walker *walker, const LtrNode *node);
static void visit_statement(Walker *walker, const LtrNode *node);

int step_placement_host(const LtrLexicalScope *scope)
{
    while (scope->index < 0)
        scope = scope->parent;
    return scope->index;
}

G_GNUC_PRINTF(3, 4)
static GString *insert(const Walker *walker, uint32_t offset, const char *format, ...)
{
    LtrSplice splice = {offset, g_string_new("")};
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(splice.text, format, arguments);
    va_end(arguments);
    g_array_append_val(walker->placement->splices, splice);
    return splice.text;
}

/* With the parenthesis that ends the call to which it is passed. */
static void write_reader(GString *out, const LtrLexicalScope *scope)
{
    g_string_append(out, LTR_PROBES_NAME "I=>{switch(" LTR_PROBES_NAME "I){");
    EACH (const LtrBinding, binding, scope->shown)
        g_string_append_printf(out, "case %d:return %s;", binding->index, binding->code);
    g_string_append(out, "}})");
}

/* Makes it the site at hand. NULL for code that a transformer made up, which has no place of its
 * own in the original source, or else that of its function. */
static LtrStepSite *add_site(Walker *walker, const LtrNode *node)
{
    LtrPosition first;
    LtrPosition last;
    walker->site = NULL;
    if (!step_origin_of_statement(walker->scopes, node, &first, &last) ||
        (first.line == walker->head.line && first.column == walker->head.column))
        return NULL;
    LtrPlannedSite *planned = ltr_planned_site_new();
    planned->line = first.line;
    planned->column = first.column + 1;
    planned->function = g_strdup(walker->function);
    g_ptr_array_add(walker->placement->plan->sites, planned);
    bool opens = walker->sites++ == 0 && walker->line > 0;
    LtrStepSite site = {.planned = planned,
                        .index = (int)walker->placement->sites->len,
                        .node = node,
                        .scope = walker->scope,
                        .from_line = opens ? walker->line : first.line,
                        .last_line = last.line};
    walker->site = g_memdup2(&site, sizeof site);
    g_ptr_array_add(walker->placement->sites, walker->site);
    return walker->site;
}

/* `after` is the punctuation that follows the probe. */
static void add_step(Walker *walker, const LtrNode *node, uint32_t offset, const char *after)
{
    if (add_site(walker, node) != NULL)
        walker->site->probe =
            insert(walker, offset, SCOPE ".step(%d)%s", step_placement_host(walker->scope),
                   walker->site->index, after);
}

static void mention(Walker *walker, const LtrNode *node)
{
    const LtrBinding *binding = scopes_mention(walker->scopes, walker->scope, node);
    if (binding != NULL && walker->site != NULL)
        step_names_add(walker->site->planned, binding, node);
}

static void mention_targets(Walker *walker, const LtrNode *pattern)
{
    if (pattern == NULL || node_is_function(pattern))
        return;
    mention(walker, pattern);
    EACH_CHILD (child, pattern)
        mention_targets(walker, child);
}

static void visit_statements(Walker *walker, const LtrNode *first)
{
    for (const LtrNode *node = first; node != NULL; node = node->next)
        if (node->kind != LTR_NODE_TOKEN)
            visit_statement(walker, node);
}

static void open_scope(Walker *walker, uint32_t offset, const LtrNode *owner, const LtrNode *first)
{
    int around = step_placement_host(walker->scope);
    walker->scope = scopes_open_block(walker->scopes, walker->scope, owner, first);
    int index = walker->scope->index;
    if (index < 0)
        return;
    GString *text =
        insert(walker, offset, "const " SCOPE "=" SCOPE ".open(%d,", index, around, index);
    write_reader(text, walker->scope);
    g_string_append_c(text, ';');
}

/* A block, or the single statement of a branch. Where `owner` gives it a variable, a step shows it.
 */
static void visit_body(Walker *walker, const LtrNode *body, const LtrNode *owner)
{
    LtrLexicalScope *around = walker->scope;
    bool is_block = body->kind == LTR_NODE_BLOCK;
    uint32_t offset = is_block ? body->first->end : body->start;
    if (!is_block)
        insert(walker, offset, "{");
    open_scope(walker, offset, owner, is_block ? body->first : NULL);
    const LtrNode *target = node_child(owner, LTR_ROLE_LEFT);
    if (target != NULL || node_is(owner, LTR_NODE_CATCH)) {
        add_step(walker, owner, offset, ";");
        mention_targets(walker, target != NULL ? target : node_child(owner, LTR_ROLE_PARAMETERS));
    }
    if (is_block) {
        visit_statements(walker, body->first);
    } else {
        visit_statement(walker, body);
        insert(walker, body->end, "}");
    }
    walker->scope = around;
}

/* Each round of a `for` has its own copy of the variables, so each test of it opens a scope. */
static void visit_condition(Walker *walker, const LtrNode *loop, const LtrNode *condition)
{
    LtrLexicalScope *scope = walker->scope;
    bool is_empty = condition->kind == LTR_NODE_EMPTY_STATEMENT;
    bool is_wrapped = !node_reads(walker->scopes->tree, loop->first, "for");
    if (add_site(walker, is_empty ? loop : condition) != NULL) {
        GString *probe = insert(walker, is_wrapped ? condition->first->end : condition->start,
                                SCOPE, step_placement_host(scope->parent));
        if (scope->index >= 0) {
            g_string_append_printf(probe, ".open(%d,", scope->index);
            write_reader(probe, scope);
        }
        g_string_append_printf(probe, ".step(%d),%s", walker->site->index, is_empty ? "1" : "");
        walker->site->probe = probe;
    }
    visit(walker, condition);
}

/* `for await` waits before each round, and after the last. */
static void visit_waiting_part(Walker *walker, const LtrNode *loop, const LtrNode *part)
{
    if (part->role == LTR_ROLE_BODY) {
        insert(walker, part->start, "try{");
        visit_body(walker, part, loop);
        insert(walker, part->end, "}finally{" SCOPE ".away()}", walker->call);
    } else {
        insert(walker, part->start, SCOPE ".away(", walker->call);
        visit(walker, part);
        insert(walker, part->end, ")");
    }
}

static void visit_loop(Walker *walker, const LtrNode *loop)
{
    LtrLexicalScope *around = walker->scope;
    LtrLexicalScope *head = scopes_open_block(walker->scopes, around, loop, NULL);
    LtrStepSite *before = walker->site;
    bool waits = node_reads(walker->scopes->tree, loop->first->next, "await");
    EACH_CHILD (child, loop) {
        bool is_body = child->role == LTR_ROLE_BODY;
        walker->scope = is_body ? around : head;
        walker->outside = is_body ? NULL : around;
        walker->site = child->role == LTR_ROLE_LEFT ? NULL : before;
        if (waits && (is_body || child->role == LTR_ROLE_RIGHT)) {
            visit_waiting_part(walker, loop, child);
        } else if (is_body) {
            visit_body(walker, child, loop);
        } else if (child->role == LTR_ROLE_CONDITION && child->kind != LTR_NODE_TOKEN) {
            visit_condition(walker, loop, child);
            before = NULL;
        } else {
            visit(walker, child);
        }
    }
    walker->scope = around;
    walker->outside = NULL;
}

/* A `case` shows what it declares itself. Its functions can be called before it is entered. */
static void visit_case(Walker *walker, const LtrNode *node)
{
    LtrLexicalScope *around = walker->scope;
    const LtrNode *colon = node->first;
    walker->site = NULL;
    for (; !node_reads(walker->scopes->tree, colon, ":"); colon = colon->next)
        visit(walker, colon);
    open_scope(walker, colon->end, NULL, colon->next);
    for (const LtrNode *statement = colon->next; statement != NULL; statement = statement->next) {
        walker->outside = statement->kind == LTR_NODE_FUNCTION_DECLARATION ? around : NULL;
        visit_statement(walker, statement);
    }
    walker->outside = NULL;
    walker->scope = around;
}

static void visit_returned(Walker *walker, const LtrNode *value)
{
    insert(walker, value->start, SCOPE ".returns((", walker->call);
    visit(walker, value);
    insert(walker, value->end, "))");
}

static void visit_statement(Walker *walker, const LtrNode *node)
{
    const LtrSyntaxTree *tree = walker->scopes->tree;
    walker->site = NULL;
    if (step_origin_precedes(tree, node))
        add_step(walker, node, node->start, ";");
    LtrStepSite *site = walker->site;
    const LtrNode *value = node_skip_tokens(node->first);
    if (node_reads(tree, node->first, "return") && value != NULL)
        visit_returned(walker, value);
    else if (node->kind != LTR_NODE_IMPORT)
        visit(walker, node);
    if (scopes_declaration(node) != NULL) {
        GString *sequel = insert(walker, node->end, ";");
        if (walker->scope->index >= 0)
            g_string_append_printf(sequel, SCOPE ".has(%u);", walker->scope->index, node->end);
        if (site != NULL)
            site->sequel = sequel;
    }
    walker->site = NULL;
}

/* V8 would quote the probe around it in an error. Then the next step tells that the call is back.
 */
static void visit_pause(Walker *walker, const LtrNode *node)
{
    const LtrSyntaxTree *tree = walker->scopes->tree;
    const LtrNode *value = node_skip_tokens(node->first);
    if (doubts_may_be_name(tree, node)) {
        if (value != NULL)
            visit(walker, value);
        return;
    }
    bool is_wrapped =
        !node_may_be_quoted(node) && (node->start == 0 || tree->text[node->start - 1] != '/');
    int host = step_placement_host(walker->outside != NULL ? walker->outside : walker->scope);
    if (is_wrapped)
        insert(walker, node->start, SCOPE ".back(%d,", host,
               walker->site != NULL ? walker->site->index : -1);
    bool delegates = node_reads(tree, node->first->next, "*");
    if (!delegates)
        insert(walker, value != NULL ? value->start : node->end, SCOPE ".away(", host);
    else if (is_wrapped)
        insert(walker, node->start, "(" SCOPE ".delegates(),", host);
    if (value != NULL)
        visit(walker, value);
    if (is_wrapped || !delegates)
        insert(walker, node->end, is_wrapped ? "))" : ")");
}

static void wrap_body(Walker *walker, const LtrNode *body)
{
    const LtrNode *prologue = node_prologue_end(body);
    GString *opening =
        insert(walker, prologue != NULL ? prologue->end : body->start, MARK "%sconst " SCOPE "=",
               walker->id, prologue != NULL ? ";" : "{", walker->call);
    int host = step_placement_host(walker->scope->parent);
    /* In an import cycle, it can run before the module's first line. */
    if (host == 0)
        g_string_append_printf(opening, MODULE, walker->id);
    else
        g_string_append_printf(opening, SCOPE, host);
    g_string_append_printf(opening, ".enter(%d);try{" SCOPE ".reads(", walker->call, walker->call);
    if (prologue != NULL) {
        visit_statements(walker, prologue->next);
    } else {
        add_step(walker, body, body->start, ";");
        insert(walker, body->start, "return");
        visit_returned(walker, body);
    }
    insert(walker, body->end - (prologue != NULL),
           "}catch(" LTR_PROBES_NAME "E){throw " SCOPE ".threw(" LTR_PROBES_NAME "E)}finally{" SCOPE
           ".leave()}%s",
           walker->call, walker->call, prologue != NULL ? "" : "}");
    write_reader(opening, walker->scope);
    g_string_append_c(opening, ';');
}

static void visit_function(Walker *outer, const LtrNode *node)
{
    const LtrNode *body = node_child(node, LTR_ROLE_BODY);
    Walker walker = *outer;
    walker.site = NULL;
    for (const LtrNode *head = node->first; head != body; head = head->next)
        visit(&walker, head);
    LtrStepFunction function;
    if (!step_origin_of_function(walker.scopes, node, &function, &walker.head))
        return;
    LtrLexicalScope *around = outer->outside != NULL ? outer->outside : outer->scope;
    walker.scope = scopes_open_function(walker.scopes, around, node);
    if (walker.scope->redeclares)
        return;
    g_autofree char *name = step_names_of_function(walker.scopes->tree, node);
    walker.line = function.line;
    g_array_append_val(walker.placement->functions, function);
    walker.call = walker.scope->index;
    walker.function = name;
    walker.outside = NULL;
    walker.sites = 0;
    wrap_body(&walker, body);
}

static void visit_if(Walker *walker, const LtrNode *node)
{
    visit(walker, node_child(node, LTR_ROLE_CONDITION));
    visit_body(walker, node_child(node, LTR_ROLE_CONSEQUENCE), NULL);
    if (node_else(node) != NULL)
        visit_body(walker, node_else(node), NULL);
}

static void visit(Walker *walker, const LtrNode *node)
{
    if (node_is_function(node)) {
        visit_function(walker, node);
        return;
    }
    switch (node->kind) {
    case LTR_NODE_BLOCK:
        /* By the mark, `toString` knows a class whose only probes are in a static block. */
        if (node_reads(walker->scopes->tree, node->parent->first, "static"))
            insert(walker, node->start, MARK, walker->id);
        visit_body(walker, node, node_is(node->parent, LTR_NODE_CATCH) ? node->parent : NULL);
        break;
    case LTR_NODE_IF:
        visit_if(walker, node);
        break;
    case LTR_NODE_LOOP:
        visit_loop(walker, node);
        break;
    case LTR_NODE_CASE:
        visit_case(walker, node);
        break;
    case LTR_NODE_AWAIT:
    case LTR_NODE_YIELD:
        visit_pause(walker, node);
        break;
    default:
        mention(walker, node);
        EACH_CHILD (child, node)
            visit(walker, child);
    }
}

static void clear_splice(void *splice)
{
    g_string_free(((LtrSplice *)splice)->text, TRUE);
}

LtrStepPlacement *step_placement_new(LtrScopes *scopes, const char *id)
{
    LtrStepPlacement *placement = g_new(LtrStepPlacement, 1);
    *placement = (LtrStepPlacement){
        .splices = g_array_new(FALSE, FALSE, sizeof(LtrSplice)),
        .sites = g_ptr_array_new_with_free_func(g_free),
        .functions = g_array_new(FALSE, FALSE, sizeof(LtrStepFunction)),
        .plan = ltr_step_plan_new(),
    };
    g_array_set_clear_func(placement->splices, clear_splice);
    const LtrNode *program = scopes->tree->root;
    Walker walker = {.scopes = scopes,
                     .id = id,
                     .placement = placement,
                     .scope = scopes_open_function(scopes, NULL, program),
                     .function = "(module)"};
    uint32_t offset = 0;
    const LtrNode *first = node_first_statement(program, &offset);
    GString *opening = insert(&walker, offset, MARK ";var " SCOPE ";" MODULE ".start(", id, 0, id);
    visit_statements(&walker, first);
    insert(&walker, first != NULL ? node_last_child(program)->end : offset, ";" SCOPE ".leave();",
           0);
    write_reader(opening, walker.scope);
    g_string_append_c(opening, ';');
    scopes_describe(scopes, placement->plan->scopes);
    return placement;
}

void step_placement_free(LtrStepPlacement *placement)
{
    g_array_unref(placement->splices);
    g_ptr_array_unref(placement->sites);
    g_array_unref(placement->functions);
    wire_unref(placement->plan);
    g_free(placement);
}
