/* A node of the ledger's graph: a judgement, and the nodes whose own judgements rest on it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { LTR_GRAPH_INPUT, LTR_GRAPH_QUERY, LTR_GRAPH_TEST_FILE } LtrGraphKind;

typedef struct LtrGraphNode LtrGraphNode;
struct LtrGraphNode {
    bool judged;
    LtrGraphKind kind; /* A trace counts as an input. */
    /* Most nodes have one or two users, and a table would be ten times their size. */
    LtrGraphNode *first_users[2];
    GHashTable *more_users;
};

void node_use(LtrGraphNode *used, LtrGraphNode *user);

/* Appends its users. */
void node_list_users(const LtrGraphNode *node, GPtrArray *users);

void node_drop_users(LtrGraphNode *node);

/* Drops the node's judgement, and that of all its users. True if it had any. */
bool node_invalidate(LtrGraphNode *node);
