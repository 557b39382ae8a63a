#include "common/syntax/definer.h"

#include <string.h>

typedef struct {
    const LtrNode *name;
    LtrDefiner definer;
} Binding;

static const struct {
    const char *name;
    LtrOutlineKind kind;
    LtrModifier modifier;
} GLOBALS[] = {
    {"test", LTR_OUTLINE_KIND_TEST, LTR_MODIFIER_NONE},
    {"it", LTR_OUTLINE_KIND_TEST, LTR_MODIFIER_NONE},
    {"xtest", LTR_OUTLINE_KIND_TEST, LTR_MODIFIER_SKIP},
    {"xit", LTR_OUTLINE_KIND_TEST, LTR_MODIFIER_SKIP},
    {"fit", LTR_OUTLINE_KIND_TEST, LTR_MODIFIER_ONLY},
    {"describe", LTR_OUTLINE_KIND_SUITE, LTR_MODIFIER_NONE},
    {"suite", LTR_OUTLINE_KIND_SUITE, LTR_MODIFIER_NONE},
    {"xdescribe", LTR_OUTLINE_KIND_SUITE, LTR_MODIFIER_SKIP},
    {"fdescribe", LTR_OUTLINE_KIND_SUITE, LTR_MODIFIER_ONLY},
};

static const struct {
    const char *name;
    LtrDefinerState state;
    LtrModifier modifier;
} LINKS[] = {
    {"skip", LTR_DEFINER_READY, LTR_MODIFIER_SKIP},
    {"ignore", LTR_DEFINER_READY, LTR_MODIFIER_SKIP},
    {"fixme", LTR_DEFINER_READY, LTR_MODIFIER_SKIP},
    {"only", LTR_DEFINER_READY, LTR_MODIFIER_ONLY},
    {"todo", LTR_DEFINER_READY, LTR_MODIFIER_TODO},
    {"concurrent", LTR_DEFINER_READY, LTR_MODIFIER_CONCURRENT},
    {"failing", LTR_DEFINER_READY, LTR_MODIFIER_FAILING},
    {"fails", LTR_DEFINER_READY, LTR_MODIFIER_FAILING},
    {"fail", LTR_DEFINER_READY, LTR_MODIFIER_FAILING},
    {"serial", LTR_DEFINER_READY, LTR_MODIFIER_NONE},
    {"parallel", LTR_DEFINER_READY, LTR_MODIFIER_NONE},
    {"sequential", LTR_DEFINER_READY, LTR_MODIFIER_NONE},
    {"shuffle", LTR_DEFINER_READY, LTR_MODIFIER_NONE},
    {"each", LTR_DEFINER_NEEDS_ROWS, LTR_MODIFIER_NONE},
    {"for", LTR_DEFINER_NEEDS_ROWS, LTR_MODIFIER_NONE},
    {"skipIf", LTR_DEFINER_NEEDS_CALL, LTR_MODIFIER_NONE},
    {"if", LTR_DEFINER_NEEDS_CALL, LTR_MODIFIER_NONE},
    {"runIf", LTR_DEFINER_NEEDS_CALL, LTR_MODIFIER_NONE},
    {"extend", LTR_DEFINER_NEEDS_CALL, LTR_MODIFIER_NONE},
};

static const LtrDefiner NO_DEFINER = {.state = LTR_DEFINER_NONE};
/* The module node:test is its own `test`. */
static const LtrDefiner NODE_TEST = {.state = LTR_DEFINER_READY, .kind = LTR_OUTLINE_KIND_TEST};

const char *definer_modifier_name(LtrModifier modifier)
{
    static const char *const words[] = {NULL, "concurrent", "failing", "only", "skip", "todo"};
    return words[modifier];
}

void names_init(LtrNames *names, const LtrSyntaxTree *tree)
{
    *names = (LtrNames){tree, g_array_new(FALSE, FALSE, sizeof(Binding)), false};
}

void names_clear(LtrNames *names)
{
    g_array_unref(names->bindings);
}

guint names_enter(const LtrNames *names)
{
    return names->bindings->len;
}

void names_leave(LtrNames *names, guint entered)
{
    g_array_set_size(names->bindings, entered);
}

static LtrDefiner exported_as(const LtrSyntaxTree *tree, const LtrNode *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(GLOBALS); i++)
        if (node_reads(tree, name, GLOBALS[i].name))
            return (LtrDefiner){LTR_DEFINER_READY, GLOBALS[i].kind, GLOBALS[i].modifier, false, 0};
    return NO_DEFINER;
}

static LtrDefiner look_up(const LtrNames *names, const LtrNode *name)
{
    const char *text = names->tree->text;
    uint32_t size = name->end - name->start;
    for (guint i = names->bindings->len; i-- > 0;) {
        const Binding *binding = &g_array_index(names->bindings, Binding, i);
        if (binding->name->end - binding->name->start == size &&
            memcmp(text + binding->name->start, text + name->start, size) == 0)
            return binding->definer;
    }
    return node_reads(names->tree, name, "Deno") ? (LtrDefiner){.state = LTR_DEFINER_MODULE}
                                                 : exported_as(names->tree, name);
}

static LtrDefiner follow_link(const LtrNames *names, LtrDefiner definer, const LtrNode *name)
{
    const LtrSyntaxTree *tree = names->tree;
    LtrDefiner exported = exported_as(tree, name);
    if (definer.state == LTR_DEFINER_MODULE ||
        (definer.state == LTR_DEFINER_CONTEXT && node_reads(tree, name, "test")))
        return exported;
    if (definer.state != LTR_DEFINER_READY)
        return NO_DEFINER;
    for (size_t i = 0; i < G_N_ELEMENTS(LINKS); i++) {
        if (node_reads(tree, name, LINKS[i].name)) {
            definer.state = LINKS[i].state;
            definer.modifier = MAX(definer.modifier, LINKS[i].modifier);
            return definer;
        }
    }
    /* Vitest has `test.describe`, and node:test also `test.it`. */
    return exported.kind == LTR_OUTLINE_KIND_SUITE || names->node_test ? exported : NO_DEFINER;
}

static int64_t count_elements(const LtrNode *array)
{
    int64_t count = 0;
    EACH_CHILD (element, array) {
        if (element->kind == LTR_NODE_SPREAD)
            return 0;
        count += element->kind != LTR_NODE_TOKEN;
    }
    return count;
}

/* The heading names the columns, with a bar between each two. */
static int64_t count_template_rows(const LtrSyntaxTree *tree, const LtrNode *table)
{
    int64_t columns = 1;
    for (uint32_t at = table->start; table->first != NULL && at < table->first->start; at++)
        columns += tree->text[at] == '|';
    return count_elements(table) / columns;
}

static bool is_runner(const LtrSyntaxTree *tree, const LtrNode *specifier)
{
    if (specifier == NULL || specifier->kind != LTR_NODE_STRING)
        return false;
    LtrNode content = {.start = specifier->start + 1, .end = specifier->end - 1};
    return node_reads(tree, &content, "vitest") || node_reads(tree, &content, "@jest/globals");
}

static bool is_node_test(const LtrSyntaxTree *tree, const LtrNode *specifier)
{
    return node_reads(tree, specifier, "'node:test'") ||
           node_reads(tree, specifier, "\"node:test\"");
}

static LtrDefiner follow_call(const LtrNames *names, const LtrNode *call)
{
    const LtrNode *callee = node_child(call, LTR_ROLE_CALLEE);
    const LtrNode *arguments = node_child(call, LTR_ROLE_ARGUMENTS);
    const LtrNode *first = arguments != NULL ? node_skip_tokens(arguments->first) : NULL;
    if (node_reads(names->tree, callee, "require") && is_runner(names->tree, first))
        return (LtrDefiner){.state = LTR_DEFINER_MODULE};
    if (node_reads(names->tree, callee, "require") && is_node_test(names->tree, first))
        return NODE_TEST;

    LtrDefiner definer = definer_of(names, callee);
    if (definer.state == LTR_DEFINER_NEEDS_ROWS) {
        definer.each = true;
        definer.rows = node_is(arguments, LTR_NODE_TEMPLATE)
                           ? count_template_rows(names->tree, arguments)
                           : definer_of(names, first).rows;
    } else if (definer.state != LTR_DEFINER_NEEDS_CALL) {
        return NO_DEFINER;
    }
    definer.state = LTR_DEFINER_READY;
    return definer;
}

/* `ready ? test : test.skip` */
static LtrDefiner follow_choice(const LtrNames *names, const LtrNode *choice)
{
    LtrDefiner yes = definer_of(names, node_child(choice, LTR_ROLE_CONSEQUENCE));
    LtrDefiner no = definer_of(names, node_child(choice, LTR_ROLE_ALTERNATIVE));
    if (yes.state != no.state || yes.kind != no.kind || yes.rows != no.rows)
        return NO_DEFINER;
    yes.modifier = yes.modifier == no.modifier ? yes.modifier : LTR_MODIFIER_NONE;
    return yes;
}

LtrDefiner definer_of(const LtrNames *names, const LtrNode *expression)
{
    const LtrNode *node = node_unwrap(expression);
    switch (node != NULL ? node->kind : LTR_NODE_OTHER) {
    case LTR_NODE_IDENTIFIER:
        return look_up(names, node);
    case LTR_NODE_MEMBER:
        return follow_link(names, definer_of(names, node_child(node, LTR_ROLE_OBJECT)),
                           node_child(node, LTR_ROLE_NAME));
    case LTR_NODE_CALL:
        return follow_call(names, node);
    case LTR_NODE_TERNARY:
        return follow_choice(names, node);
    case LTR_NODE_ARRAY:
        return (LtrDefiner){.state = LTR_DEFINER_TABLE, .rows = count_elements(node)};
    default:
        return NO_DEFINER;
    }
}

void definer_apply_options(const LtrNames *names, LtrDefiner *definer, const LtrNode *argument)
{
    if (!node_is(argument, LTR_NODE_OBJECT))
        return;
    EACH_CHILD (option, argument) {
        LtrDefiner linked = follow_link(names, *definer, node_child(option, LTR_ROLE_NAME));
        if (node_reads(names->tree, node_child(option, LTR_ROLE_VALUE), "true"))
            definer->modifier = MAX(definer->modifier, linked.modifier);
    }
}

/* Keeps only what changes a look-up, so that the list stays short. */
static void bind(LtrNames *names, const LtrNode *name, LtrDefiner definer)
{
    if (!node_is(name, LTR_NODE_IDENTIFIER) ||
        (definer.state == LTR_DEFINER_NONE && look_up(names, name).state == LTR_DEFINER_NONE))
        return;
    Binding binding = {name, definer};
    g_array_append_val(names->bindings, binding);
}

static void declare_variable(LtrNames *names, const LtrNode *declarator)
{
    const LtrNode *name = node_child(declarator, LTR_ROLE_NAME);
    const LtrNode *value = node_unwrap(node_child(declarator, LTR_ROLE_VALUE));
    LtrDefiner definer = definer_of(names, value);
    if (node_is(name, LTR_NODE_OBJECT_PATTERN)) {
        EACH_CHILD (pair, name)
            bind(names, node_child(pair, LTR_ROLE_VALUE),
                 exported_as(names->tree, node_child(pair, LTR_ROLE_NAME)));
    } else if (definer.state != LTR_DEFINER_NONE || node_is_function(value) ||
               exported_as(names->tree, name).state == LTR_DEFINER_NONE) {
        /* Otherwise it is `const test = withFixtures()` or the like, which still defines tests. */
        bind(names, name, definer);
    }
}

void names_declare_context(LtrNames *names, const LtrNode *test_function)
{
    const LtrNode *first = node_child(test_function, LTR_ROLE_PARAMETERS);
    if (first != NULL && first->kind != LTR_NODE_IDENTIFIER)
        first = node_skip_tokens(first->first);
    if (node_is(first, LTR_NODE_TYPED_PARAMETER))
        first = node_child(first, LTR_ROLE_NAME);
    bind(names, first, (LtrDefiner){.state = LTR_DEFINER_CONTEXT});
}

/* `import check from 'node:test'`, or `import * as check`. */
static void declare_node_test(LtrNames *names, const LtrNode *import)
{
    const LtrNode *clause = node_skip_tokens(import->first);
    const LtrNode *first = clause != NULL ? clause->first : NULL;
    bind(names, node_is(first, LTR_NODE_NAMESPACE_IMPORT) ? node_skip_tokens(first->first) : first,
         NODE_TEST);
}

void names_declare(LtrNames *names, const LtrNode *node)
{
    names->node_test |= node->kind == LTR_NODE_STRING && is_node_test(names->tree, node);
    if (node->kind == LTR_NODE_IMPORT &&
        is_node_test(names->tree, node_child(node, LTR_ROLE_SOURCE))) {
        declare_node_test(names, node);
    } else if (node->kind == LTR_NODE_DECLARATOR) {
        declare_variable(names, node);
    } else if (node->kind == LTR_NODE_FUNCTION_DECLARATION) {
        bind(names, node_child(node, LTR_ROLE_NAME), NO_DEFINER);
    } else if (node->kind == LTR_NODE_IMPORT_SPECIFIER) {
        bind(names, node_child(node, LTR_ROLE_ALIAS),
             exported_as(names->tree, node_child(node, LTR_ROLE_NAME)));
    } else if (node->kind == LTR_NODE_NAMESPACE_IMPORT &&
               is_runner(names->tree, node_skip_tokens(node->parent->next))) {
        bind(names, node_skip_tokens(node->first), (LtrDefiner){.state = LTR_DEFINER_MODULE});
    }
}
