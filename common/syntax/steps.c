#include "common/syntax/steps.h"

#include "common/error.h"
#include "common/syntax/insertions.h"
#include "common/syntax/inspection.h"

#include <string.h>

char *steps_code_of(const char *expression, GError **error)
{
    g_autofree char *code = g_strdup_printf("(%s\n)", expression);
    g_autoptr(LtrSyntaxTree) tree = syntax_tree_parse(LTR_GRAMMAR_JAVASCRIPT, code, strlen(code));
    const LtrNode *statement = tree->root->first;
    if (tree->flaw != NULL || statement->next != NULL ||
        !node_is(statement->first, LTR_NODE_PARENTHESES)) {
        error_set(error, LTR_ERROR_USAGE, "this is no JavaScript expression: %s", expression);
        return NULL;
    }
    return g_steal_pointer(&code);
}

bool steps_instrument(const LtrStepOrder *order, LtrReply *reply)
{
    const LtrModule *probed = order->probed;
    g_autoptr(LtrSourceMap) map = source_map_parse(probed->map, probed->path, NULL);
    if (map == NULL)
        return false;
    g_autofree char *code = insertions_remove(probed->code, map);
    g_autoptr(LtrSyntaxTree) tree = syntax_tree_parse(LTR_GRAMMAR_JAVASCRIPT, code, strlen(code));
    g_autoptr(LtrOriginal) original = original_new(order->original);
    g_autoptr(LtrScopes) scopes = scopes_new(tree, map, original);
    g_autofree char *id = insertions_id(order->digest);
    g_autoptr(LtrStepPlacement) placement = step_placement_new(scopes, id);
    bool placed =
        order->code == NULL || inspection_place(placement, scopes, order->line, order->code);

    LtrModule *module = ltr_module_new();
    module->path = g_strdup(probed->path);
    module->probe = true;
    module->code = insertions_splice(tree, placement->splices, map);
    module->map = source_map_to_json(map);
    wire_set(&reply->module, module);
    placement->plan->path = g_strdup(order->path);
    GByteArray *plan = g_byte_array_new();
    wire_pack(placement->plan, plan);
    reply->plan = g_byte_array_free_to_bytes(plan);
    reply->probe_count = 1; /* The one that all its marks name. */
    return placed;
}
