#include "common/syntax/placement.h"

#include "common/each.h"
#include "common/syntax/insertions.h"

typedef struct {
    const LtrSyntaxTree *tree;
    LtrPlacement *placement;
    const LtrUnit *unit; /* The innermost. */
    LtrUnit *owner;      /* The innermost that is no class; new probes are its own. */
    LtrProbe reached;    /* Of the code at hand. */
    bool early;
} Placer;

static void visit(Placer *placer, const LtrNode *node);
static void visit_statements(Placer *placer, const LtrNode *first, bool probed);

static void insert(Placer *placer, uint32_t offset, const char *form, const LtrNode *name)
{
    LtrInsertion insertion = {offset, form, placer->reached, name, placer->early};
    g_array_append_val(placer->placement->insertions, insertion);
}

static void start_span(Placer *placer, uint32_t offset, LtrProbe probe)
{
    LtrSpan span = {offset, probe};
    g_array_append_val(placer->placement->spans, span);
    placer->reached = probe;
}

static void start_probe(Placer *placer, uint32_t offset)
{
    start_span(placer, offset, (LtrProbe){placer->owner, placer->owner->probe_count++});
}

static void add_landmark(Placer *placer, const LtrNode *node)
{
    LtrLandmark landmark = {node, placer->reached};
    g_array_append_val(placer->placement->landmarks, landmark);
}

static LtrUnit *enter_unit(Placer *placer, const LtrNode *node)
{
    GPtrArray *units = placer->placement->units;
    LtrUnit *unit = g_new(LtrUnit, 1);
    *unit = (LtrUnit){.node = node, .parent = placer->unit, .index = units->len, .probe_count = 1};
    g_ptr_array_add(units, unit);
    placer->unit = unit;
    return unit;
}

static void enter_body(Placer *placer, LtrUnit *unit, uint32_t offset)
{
    placer->owner = unit;
    start_probe(placer, offset);
    unit->entry = placer->reached;
}

static void visit_wrapped(Placer *placer, const LtrNode *node, const char *open, const char *close,
                          const LtrNode *name)
{
    start_probe(placer, node->start);
    insert(placer, node->start, open, name);
    visit(placer, node);
    insert(placer, node->end, close, name);
}

/* An expression that is not always evaluated when the code around it is. */
static void visit_arm(Placer *placer, const LtrNode *arm)
{
    visit_wrapped(placer, arm, "(#,", ")", NULL);
}

static bool takes_its_name_from_outside(const LtrNode *value)
{
    const LtrNode *node = node_unwrap(value);
    return (node_is_function(node) || node_is(node, LTR_NODE_CLASS)) &&
           node_child(node, LTR_ROLE_NAME) == NULL;
}

/* A default value or a field's. In a comma expression a function would lose the name that it gets
 * from `target`; a property of that name gives it back. */
static void visit_initializer(Placer *placer, const LtrNode *value, const LtrNode *target)
{
    if (!takes_its_name_from_outside(value))
        visit_arm(placer, value);
    else if (target->kind == LTR_NODE_IDENTIFIER && !node_reads(placer->tree, target, "__proto__"))
        visit_wrapped(placer, value, "(#,{%:", "}.%)", target);
    else
        visit(placer, value);
}

/* The body of an `if`, an `else` or a loop. */
static void visit_branch(Placer *placer, const LtrNode *body)
{
    if (body->kind != LTR_NODE_BLOCK) {
        visit_wrapped(placer, body, "{#;", "}", NULL);
        return;
    }
    start_probe(placer, body->start);
    insert(placer, body->first->end, "#;", NULL);
    visit_statements(placer, body->first->next, true);
}

static void visit_if(Placer *placer, const LtrNode *node)
{
    visit(placer, node_child(node, LTR_ROLE_CONDITION));
    visit_branch(placer, node_child(node, LTR_ROLE_CONSEQUENCE));
    if (node_else(node) != NULL) {
        visit_branch(placer, node_else(node));
        return;
    }
    start_probe(placer, node->end);
    insert(placer, node->end, "else{#}", NULL);
    add_landmark(placer, node);
}

static void visit_case(Placer *placer, const LtrNode *node)
{
    start_probe(placer, node->start);
    const LtrNode *colon = node->first;
    for (; !node_reads(placer->tree, colon, ":"); colon = colon->next)
        visit(placer, colon);
    insert(placer, colon->end, "#;", NULL);
    visit_statements(placer, colon->next, true);
}

static bool is_hoisted_to_top(const LtrNode *function)
{
    return function->parent->kind == LTR_NODE_PROGRAM || function->parent->kind == LTR_NODE_EXPORT;
}

/* The parameters belong to the code around the function: they can throw before its body starts. */
static void visit_function(Placer *placer, const LtrNode *node)
{
    Placer inside = *placer;
    inside.early = placer->early || is_hoisted_to_top(node);
    const LtrNode *body = node_child(node, LTR_ROLE_BODY);
    for (const LtrNode *head = node->first; head != body; head = head->next)
        visit(&inside, head);

    enter_body(&inside, enter_unit(&inside, node), body->start);
    add_landmark(&inside, node);
    const LtrNode *prologue = node_prologue_end(body);
    if (prologue != NULL) {
        insert(&inside, prologue->end, "@;#;", NULL);
        inside.early = false;
        visit_statements(&inside, prologue->next, true);
    } else {
        insert(&inside, body->start, "@(#,", NULL);
        visit(&inside, body);
        insert(&inside, body->end, ")", NULL);
    }
    placer->reached = inside.reached;
}

static void visit_class(Placer *placer, const LtrNode *node)
{
    const LtrUnit *outer = placer->unit;
    LtrUnit *unit = enter_unit(placer, node);
    unit->entry = placer->owner->entry;
    EACH_CHILD (child, node) {
        if (child->role == LTR_ROLE_BODY) {
            LtrInsertion mark = {.offset = child->first->end, .form = "@", .probe.unit = unit};
            g_array_append_val(placer->placement->insertions, mark);
        }
        visit(placer, child);
    }
    placer->unit = outer;
}

/* Gives a probe of its own to a child that may be passed over. */
static void visit_part(Placer *placer, const LtrNode *node, const LtrNode *child)
{
    bool ternary_arm = node->kind == LTR_NODE_TERNARY &&
                       (child->role == LTR_ROLE_CONSEQUENCE || child->role == LTR_ROLE_ALTERNATIVE);
    bool logical_arm = child->role == LTR_ROLE_RIGHT && node_is_logical(placer->tree, node) &&
                       !node_may_be_quoted(node);
    if (ternary_arm || logical_arm)
        visit_arm(placer, child);
    else if (node->kind == LTR_NODE_DEFAULT && child->role == LTR_ROLE_RIGHT)
        visit_initializer(placer, child, node_child(node, LTR_ROLE_LEFT));
    else if (node->kind == LTR_NODE_FIELD && child->role == LTR_ROLE_VALUE)
        visit_initializer(placer, child, node_child(node, LTR_ROLE_NAME));
    else if (node->kind == LTR_NODE_LOOP && child->role == LTR_ROLE_BODY)
        visit_branch(placer, child);
    else
        visit(placer, child);
}

static void resume(Placer *placer, const LtrNode *after, LtrProbe probe)
{
    if (placer->reached.unit != probe.unit || placer->reached.index != probe.index)
        start_span(placer, after->end, probe);
}

static void visit(Placer *placer, const LtrNode *node)
{
    LtrProbe reached = placer->reached;
    if (node_is_function(node)) {
        visit_function(placer, node);
    } else if (node->kind == LTR_NODE_CLASS || node->kind == LTR_NODE_CLASS_DECLARATION) {
        visit_class(placer, node);
    } else if (node->kind == LTR_NODE_BLOCK) {
        visit_statements(placer, node->first, false);
    } else if (node->kind == LTR_NODE_IF) {
        visit_if(placer, node);
    } else if (node->kind == LTR_NODE_CASE) {
        visit_case(placer, node);
    } else {
        EACH_CHILD (child, node) {
            visit_part(placer, node, child);
            resume(placer, child, reached);
        }
    }
    resume(placer, node, reached);
    /* The next line could continue a closing parenthesis of ours. A statement has a probe there. */
    if (node->kind == LTR_NODE_FIELD && !node_reads(placer->tree, node->next, ";") &&
        node_child(node, LTR_ROLE_VALUE) != NULL)
        insert(placer, node->end, ";", NULL);
}

static bool does_nothing_in_its_place(const LtrNode *statement)
{
    return statement->kind == LTR_NODE_TOKEN || statement->kind == LTR_NODE_EMPTY_STATEMENT ||
           statement->kind == LTR_NODE_IMPORT || statement->kind == LTR_NODE_FUNCTION_DECLARATION;
}

/* With `probed`, a probe was just set, and serves the first statement too. */
static void visit_statements(Placer *placer, const LtrNode *first, bool probed)
{
    for (const LtrNode *statement = first; statement != NULL; statement = statement->next) {
        if (!does_nothing_in_its_place(statement)) {
            if (!probed) {
                start_probe(placer, statement->start);
                insert(placer, statement->start, "#;", NULL);
            }
            probed = false;
        }
        visit(placer, statement);
    }
}

static void visit_program(Placer *placer, const LtrNode *program)
{
    enter_body(placer, enter_unit(placer, program), 0);
    uint32_t offset = 0;
    const LtrNode *first = node_first_statement(program, &offset);
    insert(placer, offset, "@;var " LTR_PROBES_NAME "=&;#;", NULL);
    visit_statements(placer, first, true);
}

LtrPlacement *placement_new(const LtrSyntaxTree *tree)
{
    LtrPlacement *placement = g_new(LtrPlacement, 1);
    *placement = (LtrPlacement){
        .units = g_ptr_array_new_with_free_func(g_free),
        .insertions = g_array_new(FALSE, FALSE, sizeof(LtrInsertion)),
        .spans = g_array_new(FALSE, FALSE, sizeof(LtrSpan)),
        .landmarks = g_array_new(FALSE, FALSE, sizeof(LtrLandmark)),
    };
    visit_program(&(Placer){.tree = tree, .placement = placement}, tree->root);
    EACH (LtrUnit, unit, placement->units) {
        unit->text_probe = placement->probe_count;
        placement->probe_count += unit->probe_count;
    }
    return placement;
}

void placement_free(LtrPlacement *placement)
{
    g_ptr_array_unref(placement->units);
    g_array_unref(placement->insertions);
    g_array_unref(placement->spans);
    g_array_unref(placement->landmarks);
    g_free(placement);
}
