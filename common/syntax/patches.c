#include "common/syntax/patches.h"

#include "common/syntax/insertions.h"
#include "common/syntax/shape.h"

/* As in workers/runtime/probes.ts. */
#define PATCH LTR_PROBES_NAME "Flags.patches[\\2]"

/* What insertions.c writes first into a function, with the number of its text probe. */
#define MARK "(/\\*\\" LTR_PROBES_NAME "\\*//\\*@[0-9a-f]+:(%s)\\*/)"

/* Probe 0 is the module's own, where an ES module allows no `return`. */
static char *replace_marks(const char *code, const char *next, const char *replacement)
{
    g_autofree char *pattern = g_strdup_printf(MARK "(?=%s)", "[1-9]\\d*", next);
    g_autoptr(GRegex) marks = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(marks, code, -1, 0, replacement, 0, NULL);
}

char *patches_add_hooks(const char *probed)
{
    g_autofree char *blocks = replace_marks(probed, ";", "\\1;if(" PATCH ")return eval(" PATCH ")");
    return replace_marks(blocks, "\\(", "\\1" PATCH "?eval(" PATCH "):");
}

/* The innermost function whose body holds the mark, or begins right after it. */
static const LtrNode *find_function(const LtrSyntaxTree *tree, const LtrRegion *region)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, region->text_probe);
    g_autofree char *pattern = g_strdup_printf(MARK, number);
    g_autoptr(GRegex) mark = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(mark, tree->text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, NULL, &end))
        return NULL;
    const LtrNode *function = NULL;
    for (const LtrNode *node = tree->root; node != NULL;) {
        bool inside = node->start <= (uint32_t)end && (uint32_t)end < node->end;
        function = inside && node_is_function(node) ? node : function;
        node = inside ? node->first : node->next;
    }
    return function;
}

/* `eval` refuses it, even within an ES module. */
static bool names_import_meta(const LtrSyntaxTree *tree, const LtrNode *function)
{
    return g_strstr_len(tree->text + function->start, function->end - function->start,
                        "import.meta") != NULL;
}

/* An arrow function keeps `this` and `arguments`, and a property gives it its name in stacks. */
static char *write_patch(const LtrSyntaxTree *tree, const LtrNode *function, const char *name)
{
    const char *key = *name != '\0' && strpbrk(name, "\"\\\r\n") == NULL ? name : "anonymous";
    const LtrNode *body = node_child(function, LTR_ROLE_BODY);
    LtrPosition at = lines_position(tree->lines, body->start);
    GString *code = g_string_new("");
    g_string_printf(code, "(0,{\"%s\":%s()=>", key,
                    node_has_token(tree, function, "async") ? "async" : "");
    int32_t column = at.line > 1 ? 0 : (int32_t)code->len;
    for (int32_t line = 1; line < at.line; line++)
        g_string_append_c(code, '\n');
    g_string_append_printf(code, "%*s", MAX(at.column - column, 0), "");
    g_string_append_len(code, tree->text + body->start, body->end - body->start);
    g_string_append_printf(code, "}[\"%s\"])()\n//# sourceURL=" LTR_PATCH_URL, key);
    return g_string_free(code, FALSE);
}

GPtrArray *patches_between(const LtrShape *before, GBytes *ran, const LtrShape *after,
                           const LtrModule *module)
{
    if (ran == NULL || shape_difference(before, ran, after) != NULL)
        return NULL;
    g_autoptr(GHashTable) successors = shape_regions_by_key(after);
    g_autoptr(LtrSyntaxTree) tree =
        syntax_tree_parse(LTR_GRAMMAR_JAVASCRIPT, module->code, strlen(module->code));
    g_autoptr(GPtrArray) patches = wire_list_new();
    EACH (const LtrRegion, region, before->regions) {
        /* One that is gone was part of a body that differs. */
        const LtrRegion *successor = g_hash_table_lookup(successors, &region->key);
        if (successor == NULL || digest_equal(region->body, successor->body))
            continue;
        const LtrNode *function = tree->flaw == NULL ? find_function(tree, successor) : NULL;
        if (function == NULL || node_has_token(tree, function, "*") ||
            names_import_meta(tree, function))
            return NULL;
        LtrPatch *patch = ltr_patch_new();
        patch->probe = region->text_probe;
        patch->code = write_patch(tree, function, successor->name);
        g_ptr_array_add(patches, patch);
    }
    return g_steal_pointer(&patches);
}

void patches_map_frame(const LtrModule *module, const char *path, LtrFrame *frame)
{
    g_autoptr(LtrSourceMap) map = source_map_parse(module->map, module->path, NULL);
    LtrPosition at = {(int32_t)frame->line, (int32_t)frame->column};
    LtrPosition first;
    LtrPosition last;
    if (map != NULL && source_map_origin(map, (LtrPosition){at.line, 0}, at, &first, &last)) {
        frame->line = last.line;
        frame->column = last.column + 1;
    }
    wire_set_string(&frame->path, path);
}

int64_t patches_move_line(const LtrShape *before, const LtrShape *after, int64_t line)
{
    g_autoptr(GHashTable) successors = shape_regions_by_key(after);
    int64_t moved = line;
    /* Inner regions come after those around them. */
    EACH (const LtrRegion, region, before->regions) {
        const LtrRegion *successor = g_hash_table_lookup(successors, &region->key);
        if (successor != NULL && region->line <= line && line <= region->end_line)
            moved = line + successor->line - region->line;
    }
    return moved;
}
