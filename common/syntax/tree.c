#include "common/syntax/tree.h"

#include <string.h>
#include <time.h>
#include <tree_sitter/api.h>

enum {
    SIZE_LIMIT = 8 << 20,
    DEPTH_LIMIT = 1000,
    /* Of the thread's own time, so that a busy machine parses the same. A small file gets less,
     * since tree-sitter may never end its recovery from a few garbled lines. */
    DEADLINE_MS = 3000,
    LEAST_DEADLINE_MS = 200,
    BYTES_A_MS = 100,
};

const TSLanguage *tree_sitter_javascript(void);
const TSLanguage *tree_sitter_typescript(void);
const TSLanguage *tree_sitter_tsx(void);
const TSLanguage *tree_sitter_python(void);

static const char *const KIND_NAMES[] = {
    [LTR_NODE_COMMENT] = "comment",
    [LTR_NODE_SHEBANG] = "hash_bang_line",
    [LTR_NODE_PROGRAM] = "program",
    [LTR_NODE_IDENTIFIER] = "identifier property_identifier shorthand_property_identifier_pattern",
    [LTR_NODE_SHORTHAND] = "shorthand_property_identifier",
    [LTR_NODE_THIS] = "this",
    [LTR_NODE_PRIVATE_NAME] = "private_property_identifier",
    [LTR_NODE_STRING] = "string",
    [LTR_NODE_REGEX] = "regex",
    [LTR_NODE_TEMPLATE] = "template_string",
    [LTR_NODE_SUBSTITUTION] = "template_substitution",
    [LTR_NODE_ARRAY] = "array",
    [LTR_NODE_OBJECT] = "object",
    [LTR_NODE_PAIR] = "pair pair_pattern",
    [LTR_NODE_SPREAD] = "spread_element",
    [LTR_NODE_ARRAY_PATTERN] = "array_pattern",
    [LTR_NODE_OBJECT_PATTERN] = "object_pattern",
    [LTR_NODE_DEFAULT] = "assignment_pattern object_assignment_pattern",
    [LTR_NODE_TYPED_PARAMETER] = "required_parameter optional_parameter",
    [LTR_NODE_PARENTHESES] = "parenthesized_expression",
    [LTR_NODE_TYPE_CAST] = "as_expression satisfies_expression non_null_expression",
    [LTR_NODE_MEMBER] = "member_expression",
    [LTR_NODE_SUBSCRIPT] = "subscript_expression",
    [LTR_NODE_CALL] = "call_expression",
    [LTR_NODE_NEW] = "new_expression",
    [LTR_NODE_UNARY] = "unary_expression",
    [LTR_NODE_UPDATE] = "update_expression",
    [LTR_NODE_BINARY] = "binary_expression",
    [LTR_NODE_TERNARY] = "ternary_expression",
    [LTR_NODE_SEQUENCE] = "sequence_expression",
    [LTR_NODE_ASSIGNMENT] = "assignment_expression",
    [LTR_NODE_AWAIT] = "await_expression",
    [LTR_NODE_YIELD] = "yield_expression",
    [LTR_NODE_FUNCTION] = "function_expression generator_function",
    [LTR_NODE_FUNCTION_DECLARATION] =
        "function_declaration generator_function_declaration function_definition",
    [LTR_NODE_ARROW] = "arrow_function",
    [LTR_NODE_METHOD] = "method_definition",
    [LTR_NODE_CLASS] = "class",
    [LTR_NODE_CLASS_DECLARATION] = "class_declaration abstract_class_declaration class_definition",
    [LTR_NODE_FIELD] = "field_definition public_field_definition",
    [LTR_NODE_BLOCK] = "statement_block",
    [LTR_NODE_EMPTY_STATEMENT] = "empty_statement",
    [LTR_NODE_EXPRESSION_STATEMENT] = "expression_statement",
    [LTR_NODE_SIMPLE_STATEMENT] =
        "return_statement throw_statement break_statement continue_statement debugger_statement",
    [LTR_NODE_VARIABLES] = "lexical_declaration variable_declaration",
    [LTR_NODE_DECLARATOR] = "variable_declarator",
    [LTR_NODE_IF] = "if_statement",
    [LTR_NODE_SWITCH] = "switch_statement",
    [LTR_NODE_CASE] = "switch_case switch_default",
    [LTR_NODE_LOOP] = "for_statement for_in_statement while_statement do_statement",
    [LTR_NODE_TRY] = "try_statement",
    [LTR_NODE_CATCH] = "catch_clause",
    [LTR_NODE_WITH] = "with_statement",
    [LTR_NODE_LABELED] = "labeled_statement",
    [LTR_NODE_IMPORT] = "import_statement",
    [LTR_NODE_IMPORT_SPECIFIER] = "import_specifier",
    [LTR_NODE_NAMESPACE_IMPORT] = "namespace_import",
    [LTR_NODE_EXPORT] = "export_statement",
    [LTR_NODE_NAMESPACE] = "internal_module",
    [LTR_NODE_TYPES_ONLY] = "ambient_declaration interface_declaration type_alias_declaration",
    [LTR_NODE_NONSTANDARD] = "jsx_element jsx_self_closing_element decorator html_comment",
};

static const char *const ROLE_NAMES[] = {
    [LTR_ROLE_ALIAS] = "alias",
    [LTR_ROLE_ALTERNATIVE] = "alternative",
    [LTR_ROLE_ARGUMENTS] = "arguments superclasses",
    [LTR_ROLE_BODY] = "body",
    [LTR_ROLE_CALLEE] = "function constructor",
    [LTR_ROLE_CONDITION] = "condition",
    [LTR_ROLE_CONSEQUENCE] = "consequence",
    [LTR_ROLE_DECLARATION] = "declaration",
    [LTR_ROLE_LEFT] = "left",
    [LTR_ROLE_NAME] = "name key property pattern",
    [LTR_ROLE_OBJECT] = "object",
    [LTR_ROLE_OPERATOR] = "operator",
    [LTR_ROLE_PARAMETERS] = "parameters parameter",
    [LTR_ROLE_RIGHT] = "right",
    [LTR_ROLE_SOURCE] = "source",
    [LTR_ROLE_VALUE] = "value",
};

/* A grammar, with our kind for each of its symbols and our role for each of its fields. */
typedef struct {
    const TSLanguage *language;
    uint8_t kinds[UINT16_MAX + 1];
    uint8_t roles[UINT16_MAX + 1];
} Dialect;

typedef struct {
    LtrSyntaxTree *tree;
    const Dialect *dialect;
    TSTreeCursor cursor;
    LtrNode *unused;
} Copier;

static void learn_names(Dialect *dialect, const TSLanguage *language)
{
    dialect->language = language;
    for (size_t kind = LTR_NODE_COMMENT; kind < G_N_ELEMENTS(KIND_NAMES); kind++) {
        g_auto(GStrv) names = g_strsplit(KIND_NAMES[kind], " ", -1);
        for (char **name = names; *name != NULL; name++)
            dialect->kinds[ts_language_symbol_for_name(language, *name, strlen(*name), true)] =
                kind;
    }
    for (size_t role = LTR_ROLE_ALIAS; role < G_N_ELEMENTS(ROLE_NAMES); role++) {
        g_auto(GStrv) names = g_strsplit(ROLE_NAMES[role], " ", -1);
        for (char **name = names; *name != NULL; name++)
            dialect->roles[ts_language_field_id_for_name(language, *name, strlen(*name))] = role;
    }
    /* The names that this grammar lacks have all landed on 0. */
    dialect->kinds[0] = LTR_NODE_OTHER;
    dialect->roles[0] = LTR_ROLE_NONE;
}

static const Dialect *dialect_of(LtrGrammar grammar)
{
    static const TSLanguage *(*const languages[])(void) = {
        [LTR_GRAMMAR_JAVASCRIPT] = tree_sitter_javascript,
        [LTR_GRAMMAR_TYPESCRIPT] = tree_sitter_typescript,
        [LTR_GRAMMAR_TSX] = tree_sitter_tsx,
        [LTR_GRAMMAR_PYTHON] = tree_sitter_python,
    };
    static Dialect dialects[G_N_ELEMENTS(languages)];
    static gsize learnt[G_N_ELEMENTS(languages)];
    if (g_once_init_enter(&learnt[grammar])) {
        learn_names(&dialects[grammar], languages[grammar]());
        g_once_init_leave(&learnt[grammar], 1);
    }
    return &dialects[grammar];
}

LtrGrammar syntax_grammar_for(const char *path)
{
    if (g_str_has_suffix(path, ".tsx"))
        return LTR_GRAMMAR_TSX;
    return g_str_has_suffix(path, "ts") ? LTR_GRAMMAR_TYPESCRIPT : LTR_GRAMMAR_JAVASCRIPT;
}

static int64_t thread_time_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool is_overdue(TSParseState *state)
{
    return thread_time_ms() > *(const int64_t *)state->payload;
}

static const char *read_text(void *payload, uint32_t offset, TSPoint point, uint32_t *size)
{
    const LtrSyntaxTree *tree = payload;
    size_t start = MIN(offset, tree->size);
    *size = (uint32_t)(tree->size - start);
    return tree->text + start;
}

static TSTree *parse_in_time(LtrSyntaxTree *tree, const Dialect *dialect)
{
    int64_t deadline_ms =
        thread_time_ms() + MIN(LEAST_DEADLINE_MS + (int64_t)tree->size / BYTES_A_MS, DEADLINE_MS);
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, dialect->language);
    TSTree *parsed = ts_parser_parse_with_options(
        parser, NULL,
        (TSInput){.payload = tree, .read = read_text, .encoding = TSInputEncodingUTF8},
        (TSParseOptions){.payload = &deadline_ms, .progress_callback = is_overdue});
    ts_parser_delete(parser);
    return parsed;
}

/* Returns NULL for what is left out of the tree. */
static LtrNode *copy_node(Copier *copier, LtrNode *parent)
{
    TSNode from = ts_tree_cursor_current_node(&copier->cursor);
    LtrNode node = {
        .parent = parent,
        .start = ts_node_start_byte(from),
        .end = ts_node_end_byte(from),
        .kind =
            ts_node_is_named(from) ? copier->dialect->kinds[ts_node_symbol(from)] : LTR_NODE_TOKEN,
    };
    if (parent->kind == LTR_NODE_TEMPLATE && node.kind != LTR_NODE_SUBSTITUTION)
        return NULL;
    if (node.kind == LTR_NODE_COMMENT) {
        LtrComment comment = {node.start, node.end};
        g_array_append_val(copier->tree->comments, comment);
        return NULL;
    }
    node.role = copier->dialect->roles[ts_tree_cursor_current_field_id(&copier->cursor)];
    *copier->unused = node;
    return copier->unused++;
}

static void copy_children(Copier *copier, LtrNode *parent, int depth)
{
    if (parent->kind == LTR_NODE_TOKEN || parent->kind == LTR_NODE_STRING ||
        parent->kind == LTR_NODE_REGEX)
        return;
    if (depth == DEPTH_LIMIT) {
        copier->tree->flaw = "it is nested too deeply";
        return;
    }
    if (!ts_tree_cursor_goto_first_child(&copier->cursor))
        return;
    LtrNode *last = NULL;
    do {
        LtrNode *child = copy_node(copier, parent);
        if (child == NULL)
            continue;
        *(last != NULL ? &last->next : &parent->first) = child;
        last = child;
        copy_children(copier, child, depth + 1);
    } while (ts_tree_cursor_goto_next_sibling(&copier->cursor));
    ts_tree_cursor_goto_parent(&copier->cursor);
    /* tree-sitter counts the comments before a semicolon that is left out. */
    if (last != NULL && parent->kind != LTR_NODE_TEMPLATE)
        parent->end = last->end;
}

LtrSyntaxTree *syntax_tree_parse(LtrGrammar grammar, const char *text, size_t size)
{
    LtrSyntaxTree *tree = g_new(LtrSyntaxTree, 1);
    *tree = (LtrSyntaxTree){.text = text, .size = size <= SIZE_LIMIT ? size : 0};
    tree->lines = lines_new(text, tree->size);
    tree->comments = g_array_new(FALSE, FALSE, sizeof(LtrComment));

    const Dialect *dialect = dialect_of(grammar);
    TSTree *parsed = size <= SIZE_LIMIT ? parse_in_time(tree, dialect) : NULL;
    tree->root = g_new(LtrNode, parsed ? ts_node_descendant_count(ts_tree_root_node(parsed)) : 1);
    *tree->root = (LtrNode){.kind = LTR_NODE_PROGRAM};
    if (parsed == NULL) {
        tree->flaw = size <= SIZE_LIMIT ? "it takes too long to parse" : "it is too large to parse";
        return tree;
    }

    TSNode root = ts_tree_root_node(parsed);
    if (ts_node_has_error(root))
        tree->flaw = "it has syntax that the parser does not know";
    Copier copier = {tree, dialect, ts_tree_cursor_new(root), tree->root + 1};
    copy_children(&copier, tree->root, 0);
    ts_tree_cursor_delete(&copier.cursor);
    ts_tree_delete(parsed);
    return tree;
}

void syntax_tree_free(LtrSyntaxTree *tree)
{
    lines_free(tree->lines);
    g_array_unref(tree->comments);
    g_free(tree->root);
    g_free(tree);
}
