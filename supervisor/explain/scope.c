#include "supervisor/explain/scope.h"

#include "common/store/shards.h"

static void take_changes(LtrReachedFiles *scope, const LtrChanges *changes)
{
    scope->changes = wire_ref(changes);
    scope->change_set = changes_new(scope->context->ledger, scope->context->disk, changes);
    scope->changed_files = g_ptr_array_new();
    scope->sets_by_file =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)changes_free);
    const GPtrArray *lists[] = {changes->edited, changes->moved};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (char, path, lists[i])
            if (lists[i] == changes->edited ||
                tree_kind(scope->context->tree, path) != LTR_ENTRY_FOLDER)
                g_ptr_array_add(scope->changed_files, path);
}

LtrReachedFiles *scope_new(const LtrContext *context, const LtrScope *scope,
                           const LtrOverrides *overrides, GError **error)
{
    g_autoptr(LtrReachedFiles) reached = g_new0(LtrReachedFiles, 1);
    reached->context = context;
    reached->chains = chains_new(context->ledger, context->root);
    if (overrides->depth != NULL) {
        reached->flags = config_load(context->root, NULL, error);
        if (reached->flags == NULL || !config_override(reached->flags, overrides, error))
            return NULL;
    }
    if (scope->changes != NULL)
        take_changes(reached, scope->changes);
    if (scope->shard != NULL)
        reached->part = shards_part(context->ledger, scope->shard);
    reached->selection = selection_new(context->ledger, context->root, scope, error);
    return reached->selection != NULL ? g_steal_pointer(&reached) : NULL;
}

void scope_free(LtrReachedFiles *scope)
{
    g_clear_pointer(&scope->selection, selection_free);
    g_clear_pointer(&scope->flags, config_free);
    g_clear_pointer(&scope->change_set, changes_free);
    g_clear_pointer(&scope->changed_files, g_ptr_array_unref);
    g_clear_pointer(&scope->sets_by_file, g_hash_table_unref);
    g_clear_pointer(&scope->part, g_hash_table_unref);
    wire_unref(scope->changes);
    chains_free(scope->chains);
    g_free(scope);
}

const GPtrArray *scope_sources(const LtrReachedFiles *scope)
{
    return scope->changes != NULL ? scope->changed_files : selection_sources(scope->selection);
}

bool scope_owns(const LtrReachedFiles *scope, const LtrTestFile *file)
{
    return scope->part == NULL || g_hash_table_contains(scope->part, file);
}

static LtrChangeSet *set_of_file(const LtrReachedFiles *scope, const char *path)
{
    LtrChangeSet *set = g_hash_table_lookup(scope->sets_by_file, path);
    if (set == NULL) {
        g_autoptr(LtrChanges) alone = ltr_changes_new();
        bool edited = g_ptr_array_find(scope->changes->edited, path, NULL);
        g_ptr_array_add(edited ? alone->edited : alone->moved, g_strdup(path));
        set = changes_new(scope->context->ledger, scope->context->disk, alone);
        g_hash_table_insert(scope->sets_by_file, (char *)path, set);
    }
    return set;
}

bool scope_reaches(const LtrReachedFiles *scope, const LtrResult *result, const char *source)
{
    const LtrContext *context = scope->context;
    /* A branch may have changed hundreds of files, and a set remembers what results share. */
    if (scope->changes != NULL && !changes_reach(set_of_file(scope, source), result))
        return false;
    LtrDepth depth = config_depth(scope->flags != NULL ? scope->flags : context->config, source);
    return selection_uses(scope->selection, result, source) &&
           chains_within(scope->chains, result, source, depth);
}

bool scope_concerns(const LtrReachedFiles *scope, const LtrResult *result)
{
    if (scope->changes != NULL)
        return changes_reach(scope->change_set, result);
    EACH (const char, source, scope_sources(scope))
        if (scope_reaches(scope, result, source))
            return true;
    return false;
}

/* With -t, a file whose tests are known need not start to find that none matches. */
static bool may_match(const LtrReachedFiles *scope, const LtrTestFile *file,
                      const LtrVerdict *verdict)
{
    if (verdict->freshness != LTR_FRESH || verdict->result->file->errors->len > 0 ||
        !selection_filters(scope->selection, file->path))
        return true;
    EACH (const LtrTestResult, test, verdict->result->file->tests)
        if (selection_has_test(scope->selection, file->path, test))
            return true;
    return false;
}

LtrSelected scope_select(const LtrReachedFiles *scope, LtrTestFile *file)
{
    const LtrVerdict *verdict = fresh_verdict(scope->context->ledger, file);
    LtrSelected selected = selection_of_file(scope->selection, file);
    if (selected == LTR_SELECTED_NOT || !scope_owns(scope, file) ||
        !may_match(scope, file, verdict))
        return LTR_SELECTED_NOT;
    bool has_sources = scope_sources(scope)->len > 0;
    if (selected != LTR_SELECTED_DEPENDENT || (!has_sources && scope->changes == NULL))
        return selected;
    if (verdict->result != NULL && scope_concerns(scope, verdict->result))
        return selected;
    return scope->changes != NULL && has_sources && verdict->freshness != LTR_FRESH
               ? LTR_SELECTED_MAYBE
               : LTR_SELECTED_NOT;
}
