#include "common/syntax/inspection.h"

#include "common/syntax/insertions.h"

#include <string.h>

static void collect_names(const LtrSyntaxTree *tree, const LtrNode *node, GPtrArray *names)
{
    if ((node->kind == LTR_NODE_IDENTIFIER && node->role != LTR_ROLE_NAME) ||
        node->kind == LTR_NODE_SHORTHAND) {
        g_autofree char *name = node_text(tree, node);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    EACH_CHILD (child, node)
        collect_names(tree, child, names);
}

static int count_known(const LtrScopes *scopes, const LtrStepSite *site, const GPtrArray *names)
{
    int known = 0;
    EACH (const char, name, names)
        known += scopes_find(scopes, site->scope, name) != NULL;
    return known;
}

/* For a line on which no step starts: the statement that goes on there, or a function's first. */
static LtrStepSite *site_around(const LtrStepPlacement *placement, int64_t line)
{
    uint32_t floor = 0;
    for (guint i = 0; i < placement->functions->len; i++) {
        const LtrStepFunction *function = &g_array_index(placement->functions, LtrStepFunction, i);
        if (function->line < line && line <= function->last_line)
            floor = function->start;
    }
    LtrStepSite *found = NULL;
    EACH (LtrStepSite, site, placement->sites)
        if (site->node->start >= floor && site->from_line <= line && line <= site->last_line)
            found = site;
    return found;
}

static LtrStepSite *choose_site(const LtrStepPlacement *placement, const LtrScopes *scopes,
                                int64_t line, const GPtrArray *names)
{
    LtrStepSite *around = site_around(placement, line);
    LtrStepSite *best = NULL;
    int most = -1;
    EACH (LtrStepSite, site, placement->sites) {
        int known =
            site->planned->line == line || site == around ? count_known(scopes, site, names) : -1;
        if (known > most) {
            most = known;
            best = site;
        }
    }
    return best;
}

static bool declares(const LtrStepSite *site, const LtrBinding *binding)
{
    const int64_t *writes = (const int64_t *)site->planned->writes->data;
    for (guint i = 0; site->sequel != NULL && i < site->planned->writes->len; i += 2)
        if (writes[i] == binding->scope->index && writes[i + 1] == binding->index)
            return true;
    return false;
}

bool inspection_place(LtrStepPlacement *placement, const LtrScopes *scopes, int64_t line,
                      const char *code)
{
    g_autoptr(LtrSyntaxTree) tree = syntax_tree_parse(LTR_GRAMMAR_JAVASCRIPT, code, strlen(code));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    collect_names(tree, tree->root, names);
    LtrStepSite *site = choose_site(placement, scopes, line, names);
    if (site == NULL)
        return false;

    /* What the transformer has renamed gets its name back as a parameter. */
    g_autoptr(GString) parameters = g_string_new("");
    g_autoptr(GString) arguments = g_string_new("");
    bool follows = false;
    EACH (const char, name, names) {
        const LtrBinding *binding = scopes_find(scopes, site->scope, name);
        follows |= binding != NULL && declares(site, binding);
        if (binding == NULL || (binding->member == NULL && g_str_equal(binding->code, name)))
            continue;
        g_string_append_printf(parameters, "%s,", name);
        g_string_append_printf(arguments, "%s%s%s,", binding->code, binding->member ? "." : "",
                               binding->member ? binding->member : "");
    }
    g_autofree char *call =
        g_strdup_printf(".inspect(%d," LTR_PROBES_NAME "C=>((%s)=>eval(" LTR_PROBES_NAME "C))(%s))",
                        site->index, parameters->str, arguments->str);
    g_autofree char *step = g_strdup_printf(".step(%d)", site->index);
    if (follows)
        g_string_append_printf(site->sequel, LTR_PROBES_NAME "%d%s;",
                               step_placement_host(site->scope), call);
    else
        g_string_replace(site->probe, step, call, 1);
    return true;
}
