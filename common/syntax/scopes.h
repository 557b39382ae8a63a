/* The scopes of a transformed module, with its variables under the names that the user gave them.
 * A transformer's own variables are hidden. What it turned into a property, as it does with imports
 * and the names in a template, is a variable of each function that mentions it. */
#pragma once

#include "common/syntax/original.h"
#include "common/syntax/source_map.h"
#include "common/wire/wire.h"

typedef struct LtrLexicalScope LtrLexicalScope;

typedef struct {
    char *code;       /* What reads it, or the object that holds it. */
    char *member;     /* Its name in that object, or NULL. */
    const char *name; /* The user's, or NULL. */
    LtrVariableHome home;
    LtrLexicalScope *scope;
    int index; /* Among its scope's `shown`, or -1. */
    uint32_t after;
    bool is_function;
} LtrBinding;

struct LtrLexicalScope {
    LtrLexicalScope *parent;
    LtrScopeKind kind;
    int index;         /* In the plan. -1 for a block that shows nothing. */
    GHashTable *known; /* By the name in the code. */
    GPtrArray *shown;
    bool redeclares; /* A function's name twice, which only the top of a function may. */
};

typedef struct {
    const LtrSyntaxTree *tree;
    const LtrSourceMap *map;
    const LtrOriginal *original;
    GPtrArray *scopes;
    GPtrArray *bindings;
    GHashTable *members; /* The user's name -> the first binding that is a property. */
    int count;           /* Of the scopes with an index. */
} LtrScopes;

LtrScopes *scopes_new(const LtrSyntaxTree *tree, const LtrSourceMap *map,
                      const LtrOriginal *original);
void scopes_free(LtrScopes *scopes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrScopes, scopes_free)

/* Of the program or a function. */
LtrLexicalScope *scopes_open_function(LtrScopes *scopes, LtrLexicalScope *parent,
                                      const LtrNode *node);

/* With the variables of `owner`, a loop or a `catch`, and those that the statements from `first` on
 * declare. Either may be NULL. */
LtrLexicalScope *scopes_open_block(LtrScopes *scopes, LtrLexicalScope *parent, const LtrNode *owner,
                                   const LtrNode *first);

/* The shown variable that this expression is, or NULL. */
const LtrBinding *scopes_mention(LtrScopes *scopes, LtrLexicalScope *scope, const LtrNode *node);

/* What the user means by this name there, or NULL. It knows the properties that were mentioned. */
const LtrBinding *scopes_find(const LtrScopes *scopes, const LtrLexicalScope *scope,
                              const char *name);

/* The declaration of variables or a class that this statement is or exports, or NULL. */
const LtrNode *scopes_declaration(const LtrNode *statement);

/* Appends one for each scope with an index. */
void scopes_describe(const LtrScopes *scopes, GPtrArray *planned);

/* The rest is for scopes_mention.c. */

const LtrBinding *scopes_resolve(const LtrLexicalScope *scope, const char *code);

/* The name in the original source that the code at this node came from, or NULL. */
const char *scopes_name_behind(const LtrScopes *scopes, const LtrNode *node, bool exactly);

/* A variable of the function at hand that it does not declare. Without `name`, it has its member's,
 * or else its code is its name. */
LtrBinding *scopes_borrow(LtrScopes *scopes, LtrLexicalScope *scope, const LtrBinding *like);
