/* lenses.c: the commands on offer in a file, as code lenses and as code actions. */
#include "supervisor/clients/lsp/editor.h"

#include "supervisor/clients/lsp/excerpt.h"
#include "supervisor/clients/lsp/link.h"
#include "supervisor/clients/lsp/nodes.h"

enum { TRIGGERED_AUTOMATICALLY = 2 };

/* The tests or suites that are written on one line: a template's cases are several. */
typedef struct {
    const LtrTreeNode *first;
    GPtrArray *ids;
    bool snapshot_differs;
} Site;

static void site_free(void *data)
{
    g_ptr_array_unref(((Site *)data)->ids);
    g_free(data);
}

static bool is_about_snapshots(const GPtrArray *failures)
{
    EACH (const LtrTreeFailure, failure, failures)
        if (g_regex_match_simple("^.*snapshot", failure->message, G_REGEX_CASELESS | G_REGEX_RAW,
                                 0))
            return true;
    return false;
}

static void add_sites(const GPtrArray *nodes, int64_t outer_line, GHashTable *sites)
{
    EACH (const LtrTreeNode, node, nodes) {
        Site *site = g_hash_table_lookup(sites, &node->line);
        if (site == NULL && node->line > 0) {
            site = g_memdup2(&(Site){node, g_ptr_array_new(), false}, sizeof *site);
            g_hash_table_insert(sites, (void *)&node->line, site);
        }
        if (site != NULL && node->line != outer_line)
            g_ptr_array_add(site->ids, (char *)node->id);
        if (site != NULL)
            site->snapshot_differs |= is_about_snapshots(node->failures);
        add_sites(node->children, node->line, sites);
    }
}

/* Line -> Site */
static GHashTable *sites_of(const LtrTreeFile *tree)
{
    GHashTable *sites = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, site_free);
    add_sites(tree != NULL ? tree->children : NULL, 0, sites);
    return sites;
}

static const LtrTreeFile *tree_of(const LtrEditor *editor, const LtrDocument *document)
{
    LtrTracked *file = document ? g_hash_table_lookup(editor->model->files, document->path) : NULL;
    return file != NULL && editor->wishes.trusted ? nodes_of_file(editor->model, file) : NULL;
}

static json_object *command(const LtrEditor *editor, const char *title, const char *name,
                            const GPtrArray *ids)
{
    json_object *list = json_object_new_array();
    EACH (const char, id, ids)
        json_object_array_add(list, rpc_string(id));
    json_object *arguments = json_object_new_array();
    json_object_array_add(
        arguments, RPC_OBJECT({"root", rpc_string(editor->documents->shown_root)}, {"ids", list}));
    return RPC_OBJECT({"title", rpc_string(title)}, {"command", rpc_string(name)},
                      {"arguments", arguments});
}

static void add_lens(const LtrEditor *editor, json_object *lenses, LtrPosition at,
                     const char *title, const char *name, const GPtrArray *ids)
{
    json_object_array_add(lenses, RPC_OBJECT({"range", range_to_json(at, at)},
                                             {"command", command(editor, title, name, ids)}));
}

void lenses_answer(LtrEditor *editor, const LtrRpcMessage *request)
{
    const LtrDocument *document = documents_find(editor->documents, request->params);
    const LtrTreeFile *tree = tree_of(editor, document);
    bool own_views = editor->wishes.own_views;
    json_object *lenses = json_object_new_array();
    if (tree != NULL && !own_views && link_attachment(editor->link) == LTR_ATTACHMENT_DETACHED)
        add_lens(editor, lenses, (LtrPosition){1, 0}, "Start live tests", "livetest.start", NULL);
    g_autoptr(GHashTable) sites = sites_of(tree);
    g_autoptr(GPtrArray) nodes = nodes_flatten(tree != NULL ? tree->children : NULL);
    EACH (const LtrTreeNode, node, nodes) {
        const Site *site = g_hash_table_lookup(sites, &node->line);
        if (site == NULL || site->first != node)
            continue;
        LtrPosition at = revision_line_start(document->revision, node->line);
        add_lens(editor, lenses, at, "Run", "livetest.run", site->ids);
        add_lens(editor, lenses, at, "Debug", "livetest.debug", site->ids);
        if (node->kind == LTR_OUTLINE_KIND_TEST)
            add_lens(editor, lenses, at, "Timeline", "livetest.timeline", site->ids);
        if (own_views && node->state != LTR_TREE_STATE_UNKNOWN)
            add_lens(editor, lenses, at, "Results", "livetest.results", site->ids);
        if (site->snapshot_differs)
            add_lens(editor, lenses, at, "Update snapshot", "livetest.updateSnapshots", site->ids);
    }
    rpc_respond(&editor->rpc, request, lenses);
}

typedef struct {
    const LtrEditor *editor;
    GPtrArray *only; /* The kinds that the editor asks for. None is all. */
    json_object *list;
} Actions;

static void add_action(const Actions *actions, const char *title, const char *name,
                       const GPtrArray *ids)
{
    bool mends = g_str_equal(name, "livetest.updateSnapshots");
    /* Editors ask for a kind at each save, and some then carry out whatever has none. */
    if (actions->only->len > 0 && !g_ptr_array_find_with_equal_func(
                                      actions->only, mends ? "quickfix" : "", g_str_equal, NULL))
        return;
    json_object *action = command(actions->editor, title, name, ids);
    if (actions->editor->wishes.action_literals)
        action = RPC_OBJECT({"title", rpc_string(title)},
                            {"kind", mends ? rpc_string("quickfix") : NULL}, {"command", action});
    json_object_array_add(actions->list, action);
}

static const Site *site_around(const LtrTreeFile *tree, GHashTable *sites, int64_t line)
{
    const LtrTreeNode *innermost = NULL;
    g_autoptr(GPtrArray) nodes = nodes_flatten(tree->children);
    EACH (const LtrTreeNode, node, nodes)
        if (node->line <= line && line <= node->end_line)
            innermost = node;
    return innermost != NULL ? g_hash_table_lookup(sites, &innermost->line) : NULL;
}

static void add_test_actions(const Actions *actions, const LtrTreeFile *tree, int64_t line)
{
    g_autoptr(GHashTable) sites = sites_of(tree);
    const Site *site = site_around(tree, sites, line);
    g_autoptr(GPtrArray) file = g_ptr_array_new();
    g_ptr_array_add(file, (char *)tree->path);
    if (site != NULL && site->snapshot_differs)
        add_action(actions, "Update the snapshot", "livetest.updateSnapshots", site->ids);
    if (line == 1 && is_about_snapshots(tree->failures))
        add_action(actions, "Update this file's snapshots", "livetest.updateSnapshots", file);
    if (actions->editor->wishes.own_views)
        return;
    if (site != NULL) {
        g_autofree char *title = excerpt_line(site->first->title);
        g_autofree char *run = g_strdup_printf("Run \"%s\"", title);
        g_autofree char *debug = g_strdup_printf("Debug \"%s\"", title);
        g_autofree char *timeline = g_strdup_printf("Timeline of \"%s\"", title);
        add_action(actions, run, "livetest.run", site->ids);
        add_action(actions, debug, "livetest.debug", site->ids);
        add_action(actions, timeline, "livetest.timeline", site->ids);
    }
    add_action(actions, "Run this file's tests", "livetest.run", file);
}

static void add_service_actions(const Actions *actions)
{
    const LtrEditor *editor = actions->editor;
    if (link_attachment(editor->link) != LTR_ATTACHMENT_ATTACHED) {
        add_action(actions, "Start live tests", "livetest.start", NULL);
        return;
    }
    if (editor->model->status->state == LTR_SERVICE_STATE_PAUSED)
        add_action(actions, "Resume live tests", "livetest.resume", NULL);
    else
        add_action(actions, "Pause live tests", "livetest.pause", NULL);
    add_action(actions, "Stop live tests", "livetest.stop", NULL);
}

void lenses_answer_actions(LtrEditor *editor, const LtrRpcMessage *request)
{
    const LtrDocument *document = documents_find(editor->documents, request->params);
    const json_object *context = json_member(request->params, "context", json_type_object);
    const json_object *range = json_member(request->params, "range", json_type_object);
    const LtrTreeFile *tree = tree_of(editor, document);
    g_autoptr(GPtrArray) only = g_ptr_array_new_with_free_func(g_free);
    rpc_collect_strings(json_member(context, "only", json_type_array), only);
    Actions actions = {editor, only, json_object_new_array()};
    if (tree != NULL)
        add_test_actions(&actions, tree,
                         position_from_json(json_member(range, "start", json_type_object)).line);
    /* They fit every line, so an editor that asks by itself would mark every line. */
    bool asked = json_object_get_int(json_member(context, "triggerKind", json_type_int)) !=
                 TRIGGERED_AUTOMATICALLY;
    if (asked && document != NULL && editor->wishes.trusted && !editor->wishes.own_views)
        add_service_actions(&actions);
    rpc_respond(&editor->rpc, request, actions.list);
}
