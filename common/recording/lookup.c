/* lookup.c: follows a path such as `a.b[0]` through the values of a step. */
#include "common/recording/chunks.h"

#include "common/error.h"
#include "common/syntax/tree.h"

#include <string.h>

enum { KEY_WIDTH = 10000 };

typedef struct {
    const LtrRecording *recording;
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
              "a recording can only look up a path such as a.b[0]; `ltrctl inspect` evaluates any "
              "expression");
    return 0;
}

static LtrValue find_variable(const Lookup *lookup, const LtrNode *node)
{
    g_autofree char *name = node_text(lookup->tree, node);
    LtrValue value = variables_find(lookup->recording, lookup->step, name);
    if (value == LTR_VALUE_UNSET)
        return refuse(lookup, node, "has no value at this step");
    return value != 0 ? value : refuse(lookup, node, "is not among the variables of this step");
}

static char *key_text(const LtrRecording *recording, LtrValue key)
{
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
    if (value == 0)
        return 0;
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

/* The node is between brackets, or the argument of `get`. */
static LtrValue find_computed(const Lookup *lookup, const LtrNode *node, const LtrNode *holder,
                              const LtrNode *key)
{
    const char *text = lookup->tree->text + key->start;
    g_autofree char *name = NULL;
    if (key->kind == LTR_NODE_STRING) {
        g_autofree char *written = g_strndup(text + 1, key->end - key->start - 2);
        name = g_strcompress(written);
    } else if (g_ascii_isdigit(*text) && key->first == NULL) {
        name = node_text(lookup->tree, key);
    } else {
        LtrValue value = evaluate(lookup, key);
        name = value != 0 ? key_text(lookup->recording, value) : NULL;
    }
    return name != NULL ? find_entry(lookup, node, holder, name) : 0;
}

static LtrValue evaluate(const Lookup *lookup, const LtrNode *node)
{
    node = node_unwrap(node);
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
    bool is_map = chunks_cell(&lookup->recording->chunks, value).kind == LTR_CELL_MAP;
    return is_map ? find_computed(lookup, node, map, key) : refuse_code(lookup);
}

LtrValue recording_lookup(LtrRecording *recording, int64_t index, const char *path, GError **error)
{
    g_autoptr(LtrSyntaxTree) tree = syntax_tree_parse(LTR_GRAMMAR_TYPESCRIPT, path, strlen(path));
    Lookup lookup = {recording, chunks_step(&recording->chunks, index), tree, error};
    const LtrNode *statement = tree->root->first;
    if (lookup.step == NULL) {
        error_set(error, LTR_ERROR_USAGE, "that step is not in the recording");
        return 0;
    }
    if (tree->flaw != NULL || !node_is(statement, LTR_NODE_EXPRESSION_STATEMENT) ||
        statement->next != NULL)
        return refuse_code(&lookup);
    return evaluate(&lookup, statement->first);
}
