/* A syntax tree of JavaScript, TypeScript or Python, copied out of tree-sitter into plain nodes
 * that are the same for every grammar. Its depth is bounded, so those who walk it may recurse. */
#pragma once

#include "common/syntax/lines.h"

typedef enum {
    LTR_GRAMMAR_JAVASCRIPT,
    LTR_GRAMMAR_TYPESCRIPT,
    LTR_GRAMMAR_TSX,
    LTR_GRAMMAR_PYTHON
} LtrGrammar;

/* tree.c lists the grammars' names for each kind. */
typedef enum {
    LTR_NODE_OTHER,
    LTR_NODE_TOKEN, /* A keyword or punctuation. */
    LTR_NODE_COMMENT,
    LTR_NODE_SHEBANG,
    LTR_NODE_PROGRAM,
    LTR_NODE_IDENTIFIER,
    LTR_NODE_SHORTHAND, /* The `a` of `{ a }`. */
    LTR_NODE_THIS,
    LTR_NODE_PRIVATE_NAME,
    LTR_NODE_STRING,
    LTR_NODE_REGEX,
    LTR_NODE_TEMPLATE, /* Its children are its substitutions. */
    LTR_NODE_SUBSTITUTION,
    LTR_NODE_ARRAY,
    LTR_NODE_OBJECT,
    LTR_NODE_PAIR,
    LTR_NODE_SPREAD,
    LTR_NODE_ARRAY_PATTERN,
    LTR_NODE_OBJECT_PATTERN,
    LTR_NODE_DEFAULT, /* A target in a pattern, with its default value. */
    LTR_NODE_TYPED_PARAMETER,
    LTR_NODE_PARENTHESES,
    LTR_NODE_TYPE_CAST,
    LTR_NODE_MEMBER,
    LTR_NODE_SUBSCRIPT,
    LTR_NODE_CALL,
    LTR_NODE_NEW,
    LTR_NODE_UNARY,
    LTR_NODE_UPDATE,
    LTR_NODE_BINARY,
    LTR_NODE_TERNARY,
    LTR_NODE_SEQUENCE,
    LTR_NODE_ASSIGNMENT,
    LTR_NODE_AWAIT,
    LTR_NODE_YIELD,
    LTR_NODE_FUNCTION,
    LTR_NODE_FUNCTION_DECLARATION,
    LTR_NODE_ARROW,
    LTR_NODE_METHOD,
    LTR_NODE_CLASS,
    LTR_NODE_CLASS_DECLARATION,
    LTR_NODE_FIELD,
    LTR_NODE_BLOCK,
    LTR_NODE_EMPTY_STATEMENT,
    LTR_NODE_EXPRESSION_STATEMENT,
    LTR_NODE_SIMPLE_STATEMENT, /* return, throw, break, continue and debugger. */
    LTR_NODE_VARIABLES,
    LTR_NODE_DECLARATOR,
    LTR_NODE_IF,
    LTR_NODE_SWITCH,
    LTR_NODE_CASE,
    LTR_NODE_LOOP,
    LTR_NODE_TRY,
    LTR_NODE_CATCH,
    LTR_NODE_WITH,
    LTR_NODE_LABELED,
    LTR_NODE_IMPORT,
    LTR_NODE_IMPORT_SPECIFIER,
    LTR_NODE_NAMESPACE_IMPORT,
    LTR_NODE_EXPORT,
    LTR_NODE_NAMESPACE,
    LTR_NODE_TYPES_ONLY,  /* A declaration that leaves no code. */
    LTR_NODE_NONSTANDARD, /* JSX, a decorator or an HTML comment. */
} LtrNodeKind;

/* What a node is to its parent. */
typedef enum {
    LTR_ROLE_NONE,
    LTR_ROLE_ALIAS,
    LTR_ROLE_ALTERNATIVE,
    LTR_ROLE_ARGUMENTS,
    LTR_ROLE_BODY,
    LTR_ROLE_CALLEE,
    LTR_ROLE_CONDITION,
    LTR_ROLE_CONSEQUENCE,
    LTR_ROLE_DECLARATION,
    LTR_ROLE_LEFT,
    LTR_ROLE_NAME, /* Also a key, a property and a typed parameter's pattern. */
    LTR_ROLE_OBJECT,
    LTR_ROLE_OPERATOR,
    LTR_ROLE_PARAMETERS,
    LTR_ROLE_RIGHT,
    LTR_ROLE_SOURCE,
    LTR_ROLE_VALUE,
} LtrRole;

/* From its first token to its last. Comments are no nodes. */
typedef struct LtrNode LtrNode;
struct LtrNode {
    LtrNode *parent;
    LtrNode *first;
    LtrNode *next;
    uint32_t start;
    uint32_t end;
    LtrNodeKind kind;
    LtrRole role;
};

typedef struct {
    uint32_t start;
    uint32_t end;
} LtrComment;

typedef struct {
    const char *text;
    size_t size;
    LtrLines *lines;
    LtrNode *root;
    GArray *comments; /* Of LtrComment, in order. */
    const char *flaw; /* Why the tree may be wrong or incomplete, or NULL. */
} LtrSyntaxTree;

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot stand in parentheses. */
#define EACH_CHILD(child, node)                                                                    \
    for (const LtrNode *child = (node)->first; child; child = child->next)
/* NOLINTEND(bugprone-macro-parentheses) */

LtrGrammar syntax_grammar_for(const char *path);

/* Borrows the text. One that is too large or too slow to parse gives a root without children. */
LtrSyntaxTree *syntax_tree_parse(LtrGrammar grammar, const char *text, size_t size);
void syntax_tree_free(LtrSyntaxTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrSyntaxTree, syntax_tree_free)

static inline bool node_is(const LtrNode *node, LtrNodeKind kind)
{
    return node != NULL && node->kind == kind;
}

/* These take NULL for a node that is absent, and pass the absence on. */
const LtrNode *node_child(const LtrNode *node, LtrRole role);
const LtrNode *node_skip_tokens(const LtrNode *sibling);
const LtrNode *node_unwrap(const LtrNode *node); /* From parentheses and type casts. */
bool node_is_function(const LtrNode *node);
bool node_reads(const LtrSyntaxTree *tree, const LtrNode *node, const char *text);
bool node_reads_any(const LtrSyntaxTree *tree, const LtrNode *node, const char *const *texts);
bool node_has_token(const LtrSyntaxTree *tree, const LtrNode *parent, const char *text);
const LtrNode *node_last_child(const LtrNode *node);

/* `&&`, `||` or `??`. */
bool node_is_logical(const LtrSyntaxTree *tree, const LtrNode *node);

/* The last of what must open a program or a function's block: the shebang or the brace, then
 * directives such as 'use strict'. NULL if there is none. */
const LtrNode *node_prologue_end(const LtrNode *body);

/* A program's first statement after that, or NULL; and where code can be put before it. */
const LtrNode *node_first_statement(const LtrNode *program, uint32_t *offset);

/* Whether V8 may quote this expression in an error, as in "(a || b).c is not a function". */
bool node_may_be_quoted(const LtrNode *node);

/* The statement after `else`, or NULL. */
const LtrNode *node_else(const LtrNode *if_statement);

/* A function's or a class's own name, or the one that it is assigned to, or NULL. */
const LtrNode *node_given_name(const LtrNode *node);

/* Valid UTF-8; empty for NULL. */
char *node_text(const LtrSyntaxTree *tree, const LtrNode *node);
