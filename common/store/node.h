/* A node of the ledger's graph: a judgement, and the nodes whose own judgements rest on it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { LTR_GRAPH_INPUT, LTR_GRAPH_QUERY, LTR_GRAPH_TEST_FILE } LtrGraphKind;

typedef struct LtrNode LtrNode;
struct LtrNode {
    bool judged;
    LtrGraphKind kind; /* A trace counts as an input. */
    /* Most nodes have one or two users, and a table would be ten times their size. */
    LtrNode *first_users[2];
    GHashTable *more_users;
};

void node_use(LtrNode *used, LtrNode *user);

/* Appends its users. */
void node_list_users(const LtrNode *node, GPtrArray *users);

void node_drop_users(LtrNode *node);

/* Drops the node's judgement, and that of all its users. True if it had any. */
bool node_invalidate(LtrNode *node);
