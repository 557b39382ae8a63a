#include "common/store/node.h"

#include "common/store/stirred.h"

void node_use(LtrGraphNode *used, LtrGraphNode *user)
{
    for (size_t i = 0; i < G_N_ELEMENTS(used->first_users); i++) {
        if (used->first_users[i] == NULL || used->first_users[i] == user) {
            used->first_users[i] = user;
            return;
        }
    }
    if (used->more_users == NULL)
        used->more_users = g_hash_table_new(NULL, NULL);
    g_hash_table_add(used->more_users, user);
}

void node_list_users(const LtrGraphNode *node, GPtrArray *users)
{
    for (size_t i = 0; i < G_N_ELEMENTS(node->first_users) && node->first_users[i] != NULL; i++)
        g_ptr_array_add(users, node->first_users[i]);
    if (node->more_users != NULL)
        EACH_VALUE (LtrGraphNode, user, node->more_users)
            g_ptr_array_add(users, user);
}

void node_drop_users(LtrGraphNode *node)
{
    memset(node->first_users, 0, sizeof node->first_users);
    g_clear_pointer(&node->more_users, g_hash_table_unref);
}

bool node_invalidate(LtrGraphNode *node)
{
    node->judged = false;
    if (node->kind == LTR_GRAPH_TEST_FILE)
        stirred_note((LtrTestFile *)node);
    if (node->first_users[0] == NULL)
        return false;
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    node_list_users(node, users);
    node_drop_users(node);
    EACH (LtrGraphNode, user, users)
        node_invalidate(user);
    return true;
}
