/* lookup.c: follows a path such as `a.b[0]` through the values of a step, and compares what it
 * finds. No code runs. */
#include "common/recording/operand.h"

#include "common/error.h"
#include "common/syntax/tree.h"

#include <string.h>

enum { KEY_WIDTH = 10000 };

typedef struct {
    const LtrRecording *recording; /* NULL to check the form alone: every path is then undefined. */
    const LtrStoredStep *step;
    const LtrSyntaxTree *tree;
    GError **error;
} Lookup;

static LtrValue evaluate(const Lookup *lookup, const LtrNode *node);

/* `what` follows the node's text. */
static LtrValue refuse(const Lookup *lookup, const LtrNode *node, const char *what)
{
    g_autofree char *text = node_text(lookup->tree, node);
    error_set(lookup->error, LTR_ERROR_USAGE, "%s %s", text, what);
    return 0;
}

static LtrValue refuse_code(const Lookup *lookup)
{
    error_set(lookup->error, LTR_ERROR_USAGE,
              "a recording can only look up a path such as a.b[0], and compare it, as in "
              "i === 5 && !done; `ltrctl inspect` evaluates any expression");
    return 0;
}

static LtrValue find_variable(const Lookup *lookup, const LtrNode *node)
{
    if (lookup->recording == NULL)
        return LTR_VALUE_UNDEFINED;
    g_autofree char *name = node_text(lookup->tree, node);
    LtrValue value = variables_find(lookup->recording, lookup->step, name);
    if (value == LTR_VALUE_UNSET)
        return refuse(lookup, node, "has no value at this step");
    return value != 0 ? value : refuse(lookup, node, "is not among the variables of this step");
}

static char *key_text(const LtrRecording *recording, LtrValue key)
{
    if (recording == NULL)
        return g_strdup("");
    return chunks_cell(&recording->chunks, key).kind == LTR_CELL_STRING
               ? chunks_text(&recording->chunks, key)
               : recording_value_text(recording, key, KEY_WIDTH);
}

static LtrValue size_of(LtrCell cell, const char *key)
{
    bool is_list = cell.kind == LTR_CELL_ARRAY || cell.kind == LTR_CELL_STRING;
    bool is_collection = cell.kind == LTR_CELL_MAP || cell.kind == LTR_CELL_SET;
    if (!(is_list || is_collection) || !g_str_equal(key, is_list ? "length" : "size") ||
        (cell.kind != LTR_CELL_STRING && !cell_is_container(cell)))
        return 0;
    uint32_t size = cell.words[cell.kind == LTR_CELL_STRING ? 0 : LTR_CONTAINER_TOTAL];
    return size < LTR_VALUE_INTEGER / 2 ? LTR_VALUE_INTEGER | size : 0;
}

static LtrValue find_entry(const Lookup *lookup, const LtrNode *node, const LtrNode *holder,
                           const char *key)
{
    LtrValue value = evaluate(lookup, holder);
    if (value == 0 || lookup->recording == NULL)
        return value;
    LtrCell cell = chunks_cell(&lookup->recording->chunks, value);
    if (size_of(cell, key) != 0)
        return size_of(cell, key);
    if (value == LTR_VALUE_UNDEFINED || value == LTR_VALUE_NULL)
        return refuse(lookup, holder, value == LTR_VALUE_NULL ? "is null" : "is undefined");
    for (uint32_t i = 0; cell_is_container(cell) && i < cell_entry_count(cell); i++) {
        g_autofree char *name = key_text(lookup->recording, cell_entry(cell, i)[0]);
        if (g_str_equal(name, key) && cell_entry(cell, i)[1] != 0)
            return cell_entry(cell, i)[1];
    }
    bool is_whole =
        cell_is_container(cell) && cell.words[LTR_CONTAINER_TOTAL] == cell_entry_count(cell);
    return refuse(lookup, node, is_whole ? "is not among its own properties" : "was not recorded");
}

static char *string_of(const Lookup *lookup, const LtrNode *literal)
{
    g_autofree char *written =
        g_strndup(lookup->tree->text + literal->start + 1, literal->end - literal->start - 2);
    return g_strcompress(written);
}

/* The node is between brackets, or the argument of `get`. */
static LtrValue find_computed(const Lookup *lookup, const LtrNode *node, const LtrNode *holder,
                              const LtrNode *key)
{
    const char *text = lookup->tree->text + key->start;
    g_autofree char *name = NULL;
    if (key->kind == LTR_NODE_STRING) {
        name = string_of(lookup, key);
    } else if (g_ascii_isdigit(*text) && key->first == NULL) {
        name = node_text(lookup->tree, key);
    } else {
        LtrValue value = evaluate(lookup, key);
        name = value != 0 ? key_text(lookup->recording, value) : NULL;
    }
    return name != NULL ? find_entry(lookup, node, holder, name) : 0;
}

static bool find_operand(const Lookup *lookup, const LtrNode *node, LtrOperand *operand)
{
    node = node_unwrap(node);
    g_autofree char *word = node_text(lookup->tree, node);
    *operand = node_is(node, LTR_NODE_STRING)
                   ? (LtrOperand){.kind = LTR_OPERAND_STRING, .text = string_of(lookup, node)}
                   : operand_of_word(word);
    if (operand->kind != LTR_OPERAND_UNKNOWN)
        return true;
    LtrValue value = evaluate(lookup, node);
    if (value != 0 && lookup->recording != NULL)
        *operand = operand_of_value(lookup->recording, value);
    return value != 0;
}

/* Of the node's outcome, which is 0 where the operands do not settle it. */
static LtrValue conclude(const Lookup *lookup, const LtrNode *node, LtrValue outcome)
{
    if (outcome != 0 || lookup->recording == NULL)
        return outcome != 0 ? outcome : LTR_VALUE_UNDEFINED;
    return refuse(lookup, node, "cannot be told from a recording");
}

static LtrValue truth_of(const Lookup *lookup, const LtrNode *node, LtrValue value)
{
    if (value == 0 || lookup->recording == NULL)
        return value != 0 ? LTR_VALUE_UNDEFINED : 0;
    g_auto(LtrOperand) operand = operand_of_value(lookup->recording, value);
    return conclude(lookup, node, operand_truth(&operand));
}

static LtrValue negate(const Lookup *lookup, const LtrNode *node)
{
    if (!node_reads(lookup->tree, node->first, "!"))
        return refuse_code(lookup);
    const LtrNode *operand = node_last_child(node);
    LtrValue truth = truth_of(lookup, operand, evaluate(lookup, operand));
    if (truth == 0)
        return 0;
    return truth == LTR_VALUE_TRUE ? LTR_VALUE_FALSE : LTR_VALUE_TRUE;
}

static LtrValue combine(const Lookup *lookup, const LtrNode *node)
{
    static const char *const COMPARISONS[] = {"===", "!==", "<", "<=", ">", ">=", NULL};
    const LtrNode *left = node_child(node, LTR_ROLE_LEFT);
    const LtrNode *right = node_child(node, LTR_ROLE_RIGHT);
    g_autofree char *sign = node_text(lookup->tree, node_child(node, LTR_ROLE_OPERATOR));
    if (g_str_equal(sign, "&&") || g_str_equal(sign, "||")) {
        LtrValue deciding = *sign == '|' ? LTR_VALUE_TRUE : LTR_VALUE_FALSE;
        LtrValue value = evaluate(lookup, left);
        LtrValue truth = truth_of(lookup, left, value);
        if (truth == 0)
            return 0;
        return truth == deciding ? value : evaluate(lookup, right);
    }
    if (!g_strv_contains(COMPARISONS, sign))
        return refuse_code(lookup);
    g_auto(LtrOperand) first = {0};
    g_auto(LtrOperand) second = {0};
    if (!find_operand(lookup, left, &first) || !find_operand(lookup, right, &second))
        return 0;
    return conclude(lookup, node, operand_compare(&first, sign, &second));
}

static LtrValue evaluate(const Lookup *lookup, const LtrNode *node)
{
    node = node_unwrap(node);
    if (node_is(node, LTR_NODE_UNARY))
        return negate(lookup, node);
    if (node_is(node, LTR_NODE_BINARY))
        return combine(lookup, node);
    const LtrNode *object = node_child(node, LTR_ROLE_OBJECT);
    const LtrNode *property = node_child(node, LTR_ROLE_NAME);
    const LtrNode *callee = node_child(node, LTR_ROLE_CALLEE);
    if (node_is(node, LTR_NODE_IDENTIFIER) || node_is(node, LTR_NODE_THIS) ||
        node_is(property, LTR_NODE_PRIVATE_NAME))
        return find_variable(lookup, node);
    if (node_is(node, LTR_NODE_MEMBER)) {
        g_autofree char *key = node_text(lookup->tree, property);
        return find_entry(lookup, node, object, key);
    }
    if (node_is(node, LTR_NODE_SUBSCRIPT)) {
        const LtrNode *key = object->next;
        while (!node_reads(lookup->tree, key, "["))
            key = key->next;
        return find_computed(lookup, node, object, key->next);
    }
    if (!node_is(node, LTR_NODE_CALL) ||
        !node_reads(lookup->tree, node_child(callee, LTR_ROLE_NAME), "get"))
        return refuse_code(lookup);
    const LtrNode *map = node_child(callee, LTR_ROLE_OBJECT);
    const LtrNode *key = node_skip_tokens(node_last_child(node)->first);
    LtrValue value = key != NULL && map != NULL ? evaluate(lookup, map) : refuse_code(lookup);
    if (value == 0)
        return 0;
    bool is_map = lookup->recording == NULL ||
                  chunks_cell(&lookup->recording->chunks, value).kind == LTR_CELL_MAP;
    return is_map ? find_computed(lookup, node, map, key) : refuse_code(lookup);
}

static LtrValue look_up(const LtrRecording *recording, const LtrStoredStep *step,
                        const char *expression, GError **error)
{
    g_autoptr(LtrSyntaxTree) tree =
        syntax_tree_parse(LTR_GRAMMAR_TYPESCRIPT, expression, strlen(expression));
    Lookup lookup = {recording, step, tree, error};
    const LtrNode *statement = tree->root->first;
    if (tree->flaw != NULL || !node_is(statement, LTR_NODE_EXPRESSION_STATEMENT) ||
        statement->next != NULL)
        return refuse_code(&lookup);
    return evaluate(&lookup, statement->first);
}

LtrValue recording_lookup(LtrRecording *recording, int64_t index, const char *expression,
                          GError **error)
{
    const LtrStoredStep *step = chunks_step(&recording->chunks, index);
    if (step != NULL)
        return look_up(recording, step, expression, error);
    error_set(error, LTR_ERROR_USAGE, "that step is not in the recording");
    return 0;
}

bool recording_condition_holds(LtrRecording *recording, int64_t index, const char *expression)
{
    LtrValue value = recording_lookup(recording, index, expression, NULL);
    g_auto(LtrOperand) operand = value != 0 ? operand_of_value(recording, value) : (LtrOperand){0};
    return operand_truth(&operand) == LTR_VALUE_TRUE;
}

bool recording_can_look_up(const char *expression, GError **error)
{
    return look_up(NULL, NULL, expression, error) != 0;
}
