/* hints.c: inlay hints at the ends of lines: each test's verdict and duration, and what each call
 * of the console has logged. */
#include "supervisor/clients/lsp/editor.h"

#include "supervisor/clients/lsp/excerpt.h"
#include "supervisor/clients/lsp/nodes.h"
#include "supervisor/clients/ltrctl/view/text.h"

#include <string.h>

enum { MOST_VALUES = 10 };

typedef struct {
    const LtrDocument *document;
    int64_t first_line;
    int64_t last_line;
    json_object *list;
} Hints;

/* What one line has logged. */
typedef struct {
    int64_t line;
    GPtrArray *values; /* The first few that differ, borrowed. */
} Logged;

static bool is_wanted(const Hints *hints, int64_t line)
{
    return hints->first_line <= line && line <= hints->last_line;
}

static void add_hint(const Hints *hints, int64_t line, const char *label, const char *tooltip)
{
    LtrPosition end = revision_line_end(hints->document->revision, line);
    json_object_array_add(
        hints->list, RPC_OBJECT({"position", position_to_json(end)}, {"label", rpc_string(label)},
                                {"tooltip", tooltip != NULL ? rpc_string(tooltip) : NULL},
                                {"paddingLeft", json_object_new_boolean(true)}));
}

static void add_durations(const Hints *hints, const LtrTreeFile *tree)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) nodes = nodes_flatten(tree->children);
    EACH (const LtrTreeNode, node, nodes) {
        bool passed = node->state == LTR_TREE_STATE_PASSED;
        if ((node->kind == LTR_OUTLINE_KIND_SUITE && !node->template) ||
            !is_wanted(hints, node->line) || !g_hash_table_add(taken, (void *)&node->line) ||
            (!passed && node->state != LTR_TREE_STATE_FAILED))
            continue;
        g_autofree char *label =
            g_strdup_printf("%s %s%s", passed ? "✓" : "×", text_duration(node->duration_ms).text,
                            tree->stale ? " (stale)" : "");
        add_hint(hints, node->line, label, NULL);
    }
}

static void logged_free(void *data)
{
    g_ptr_array_unref(((Logged *)data)->values);
    g_free(data);
}

static void gather(const Hints *hints, const LtrPinned *pinned, const GPtrArray *outputs,
                   GHashTable *lines)
{
    EACH (const LtrOutput, output, outputs) {
        LtrPosition at;
        if (output->at == NULL || !g_str_equal(output->at->path, hints->document->path) ||
            !pinned_place(pinned, output->at, &at) || !is_wanted(hints, at.line))
            continue;
        Logged *logged = g_hash_table_lookup(lines, &(int64_t){at.line});
        if (logged == NULL) {
            logged = g_memdup2(&(Logged){at.line, g_ptr_array_new()}, sizeof *logged);
            g_hash_table_insert(lines, &logged->line, logged);
        }
        if (logged->values->len <= MOST_VALUES &&
            !g_ptr_array_find_with_equal_func(logged->values, output->text, g_str_equal, NULL))
            g_ptr_array_add(logged->values, (char *)output->text);
    }
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const LtrTracked *)a)->path, ((const LtrTracked *)b)->path);
}

static void add_logged_values(const Hints *hints, const LtrModel *model)
{
    g_autoptr(GHashTable) lines =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, logged_free);
    g_autoptr(GList) files = g_list_sort(g_hash_table_get_values(model->files), compare_files);
    for (const GList *file = files; file != NULL; file = file->next) {
        const LtrPinned *pinned = tracked_shown(file->data);
        gather(hints, pinned, pinned->result->output, lines);
        EACH (const LtrTestResult, test, pinned->result->tests)
            gather(hints, pinned, test->output, lines);
    }
    EACH_VALUE (const Logged, logged, lines) {
        if (logged->values->len > MOST_VALUES)
            logged->values->pdata[MOST_VALUES] = "…";
        g_autofree char *in_a_row = text_join(logged->values, " | ");
        g_autofree char *in_lines = text_join(logged->values, "\n");
        g_autofree char *label = excerpt_line(in_a_row);
        g_autofree char *tooltip = excerpt_of(in_lines);
        if (*label != '\0')
            add_hint(hints, logged->line, label, tooltip);
    }
}

/* Neovim 0.12 takes a line for drawn if it redraws between a refresh and our answer, and then keeps
 * the old hints until the text changes. A second refresh finds the new ones in place. */
static bool may_go_undrawn(LtrDocument *document, json_object *list)
{
    LtrDigest hints = digest_string(json_object_to_json_string(list));
    bool renewed = digest_equal(document->hinted, document->revision->digest) &&
                   !digest_equal(document->hints, hints);
    document->hinted = document->revision->digest;
    document->hints = hints;
    return renewed;
}

void hints_answer(LtrEditor *editor, const LtrRpcMessage *request)
{
    const json_object *range = json_member(request->params, "range", json_type_object);
    LtrDocument *document = documents_find(editor->documents, request->params);
    Hints hints = {
        .document = document,
        .first_line = position_from_json(json_member(range, "start", json_type_object)).line,
        .last_line = position_from_json(json_member(range, "end", json_type_object)).line,
        .list = json_object_new_array(),
    };
    if (hints.document != NULL) {
        LtrTracked *file = g_hash_table_lookup(editor->model->files, hints.document->path);
        if (file != NULL && !editor->wishes.own_views)
            add_durations(&hints, nodes_of_file(editor->model, file));
        add_logged_values(&hints, editor->model);
    }
    bool again = document != NULL && editor->wishes.is_neovim && editor->wishes.refreshes_hints &&
                 may_go_undrawn(document, hints.list);
    rpc_respond(&editor->rpc, request, hints.list);
    if (again)
        rpc_request(&editor->rpc, "workspace/inlayHint/refresh", NULL);
}
