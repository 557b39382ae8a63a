/* Which expressions stand for `describe` or `test`: the runners' own names, their chains of
 * modifiers, and the names that a file gives to those. */
#pragma once

#include "common/syntax/tree.h"
#include "common/wire/wire.h"

/* From the weakest; the strongest of a chain is the one to show. */
typedef enum {
    LTR_MODIFIER_NONE,
    LTR_MODIFIER_CONCURRENT,
    LTR_MODIFIER_FAILING,
    LTR_MODIFIER_ONLY,
    LTR_MODIFIER_SKIP,
    LTR_MODIFIER_TODO,
} LtrModifier;

typedef enum {
    LTR_DEFINER_NONE,
    LTR_DEFINER_READY,      /* `test.skip`: a call defines a test or a suite. */
    LTR_DEFINER_NEEDS_CALL, /* `test.skipIf` */
    LTR_DEFINER_NEEDS_ROWS, /* `test.each` */
    LTR_DEFINER_MODULE,     /* A whole runner, imported under one name. */
    LTR_DEFINER_CONTEXT,    /* The `t` of node:test, whose `test` defines a subtest. */
    LTR_DEFINER_TABLE,      /* An array that is written out. */
} LtrDefinerState;

typedef struct {
    LtrDefinerState state;
    LtrOutlineKind kind;
    LtrModifier modifier;
    bool each;
    int64_t rows; /* 0 when only a run can tell. */
} LtrDefiner;

/* The names in scope, during a walk in the order of the source. */
typedef struct {
    const LtrSyntaxTree *tree;
    GArray *bindings;
    bool node_test; /* The file has imported node:test, whose tests may define tests. */
} LtrNames;

void names_init(LtrNames *names, const LtrSyntaxTree *tree);
void names_clear(LtrNames *names);

/* Takes note of the names that a node declares, if it does. `names_leave` forgets those since
 * `names_enter`. */
void names_declare(LtrNames *names, const LtrNode *node);
void names_declare_context(LtrNames *names, const LtrNode *test_function);
guint names_enter(const LtrNames *names);
void names_leave(LtrNames *names, guint entered);

LtrDefiner definer_of(const LtrNames *names, const LtrNode *expression);

/* Applies an options object, such as `{ skip: true }`. Any other argument changes nothing. */
void definer_apply_options(const LtrNames *names, LtrDefiner *definer, const LtrNode *argument);

/* The word for OutlineNode.modifier, or NULL. */
const char *definer_modifier_name(LtrModifier modifier);
