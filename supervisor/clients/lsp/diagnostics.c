#include "supervisor/clients/lsp/diagnostics.h"

#include "common/config/members.h"
#include "common/paths.h"
#include "supervisor/clients/lsp/excerpt.h"
#include "supervisor/clients/ltrctl/view/text.h"

#include <string.h>

#define OF_PROJECTS "" /* In place of a test file's path. */

enum { MOST_IN_A_FILE = 500, MOST_RELATED = 10, ERROR = 1, WARNING = 2 };

/* A failure, as it shows in one place. */
typedef struct {
    LtrTreeFailure *failure;
    const LtrFrame *frame; /* One of the failure's. */
    char *name;            /* Of what failed. */
    bool stale;
} Finding;

struct LtrDiagnostics {
    GHashTable *findings; /* A test file's path -> its Finding items. */
    GHashTable *due;      /* The paths in which findings have come or gone. */
    GHashTable *told;     /* Path -> the digest of what was published there. */
};

static void finding_free(void *data)
{
    Finding *finding = data;
    wire_unref(finding->failure);
    g_free(finding->name);
    g_free(finding);
}

LtrDiagnostics *diagnostics_new(void)
{
    LtrDiagnostics diagnostics = {
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return g_memdup2(&diagnostics, sizeof diagnostics);
}

void diagnostics_free(LtrDiagnostics *diagnostics)
{
    g_hash_table_unref(diagnostics->findings);
    g_hash_table_unref(diagnostics->due);
    g_hash_table_unref(diagnostics->told);
    g_free(diagnostics);
}

/* NULL if that is the assertion. */
static const LtrFrame *thrown_at(const LtrTreeFailure *failure)
{
    const LtrFrame *first = failure->frames->len > 0 ? failure->frames->pdata[0] : NULL;
    bool apart = first != NULL &&
                 (first->line != failure->at->line || !g_str_equal(first->path, failure->at->path));
    return apart ? first : NULL;
}

static void add_findings(GPtrArray *findings, const GPtrArray *failures, const char *name,
                         bool stale)
{
    EACH (const LtrTreeFailure, failure, failures) {
        const LtrFrame *places[] = {failure->at, thrown_at(failure), NULL};
        for (const LtrFrame **place = places; *place != NULL; place++) {
            Finding finding = {wire_ref(failure), *place, g_strdup(name), stale};
            g_ptr_array_add(findings, g_memdup2(&finding, sizeof finding));
        }
    }
}

static void add_nodes(GPtrArray *findings, const GPtrArray *nodes, const char *suite, bool stale)
{
    EACH (const LtrTreeNode, node, nodes) {
        if (node->failures->len + node->children->len == 0)
            continue;
        g_autofree char *name =
            suite != NULL ? g_strconcat(suite, " › ", node->title, NULL) : g_strdup(node->title);
        add_findings(findings, node->failures, name, stale);
        add_nodes(findings, node->children, node->template ? suite : name, stale);
    }
}

static void mark_due(const LtrDiagnostics *diagnostics, const GPtrArray *findings)
{
    EACH (const Finding, finding, findings)
        g_hash_table_add(diagnostics->due, g_strdup(finding->frame->path));
}

static void replace(const LtrDiagnostics *diagnostics, const char *path, GPtrArray *findings)
{
    mark_due(diagnostics, g_hash_table_lookup(diagnostics->findings, path));
    mark_due(diagnostics, findings);
    if (findings->len > 0)
        g_hash_table_insert(diagnostics->findings, g_strdup(path), g_ptr_array_ref(findings));
    else
        g_hash_table_remove(diagnostics->findings, path);
}

void diagnostics_take_file(LtrDiagnostics *diagnostics, const char *path, const LtrTreeFile *tree)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(finding_free);
    /* Each file of a project that cannot run has that project's error. */
    if (tree != NULL && tree->state != LTR_TREE_STATE_ERRORED)
        add_findings(findings, tree->failures, path, tree->stale);
    if (tree != NULL)
        add_nodes(findings, tree->children, NULL, tree->stale);
    replace(diagnostics, path, findings);
}

void diagnostics_take_projects(LtrDiagnostics *diagnostics, const GPtrArray *failures)
{
    g_autoptr(GPtrArray) placed = wire_list_new();
    EACH (const LtrFailureSummary, failure, failures) {
        g_autofree char *manifest = path_join(failure->path, LTR_MANIFEST_NAME);
        LtrFrame *top = LTR_FRAME(.path = manifest, .line = 1, .column = 1);
        g_ptr_array_add(placed,
                        wire_copy(LTR_TREE_FAILURE(.message = failure->message, .at = top)));
    }
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(finding_free);
    add_findings(findings, placed, "this project", false);
    replace(diagnostics, OF_PROJECTS, findings);
}

static json_object *range_of(const LtrEditor *editor, const LtrFrame *frame)
{
    const LtrRevision *text = documents_shown(editor->documents, frame->path);
    LtrPosition end = revision_line_end(text, frame->line);
    LtrPosition start = {end.line, (int32_t)frame->column - 1};
    return range_to_json(start.column < end.column ? start : revision_line_start(text, end.line),
                         end);
}

static json_object *related(const LtrEditor *editor, const LtrFrame *frame, const char *message)
{
    g_autofree char *uri = documents_uri(editor->documents, frame->path);
    return RPC_OBJECT(
        {"location", RPC_OBJECT({"uri", rpc_string(uri)}, {"range", range_of(editor, frame)})},
        {"message", rpc_string(message)});
}

static json_object *related_to(const LtrEditor *editor, const GPtrArray *alike)
{
    json_object *places = json_object_new_array();
    for (guint i = 0; i < MIN(alike->len, MOST_RELATED); i++) {
        const Finding *finding = alike->pdata[i];
        const LtrFrame *thrown = thrown_at(finding->failure);
        if (finding->frame == thrown)
            json_object_array_add(places, related(editor, finding->failure->at, finding->name));
        else if (thrown != NULL && i == 0)
            json_object_array_add(places, related(editor, thrown, "thrown here"));
    }
    return places;
}

static json_object *message_of(const GPtrArray *alike)
{
    const Finding *first = alike->pdata[0];
    const char *diff = first->failure->diff;
    g_autofree char *whole = g_strconcat(
        first->failure->message, diff ? "\n\n- Expected\n+ Received\n\n" : NULL, diff, NULL);
    g_autofree char *excerpt = excerpt_of(whole);
    g_autofree char *name = text_clean(first->name);
    g_autoptr(GString) text = g_string_new(excerpt);
    g_string_append_printf(text, "\n\n%s: %s", first->stale ? "Failed before later edits" : "Fails",
                           name);
    if (alike->len > 1)
        g_string_append_printf(text, ", and %u more", alike->len - 1);
    return rpc_string(text->str);
}

/* Takes findings of one message in one place. */
static json_object *diagnostic_of(const LtrEditor *editor, const GPtrArray *alike)
{
    const Finding *first = alike->pdata[0];
    return RPC_OBJECT({"range", range_of(editor, first->frame)},
                      {"severity", json_object_new_int(first->stale ? WARNING : ERROR)},
                      {"source", rpc_string("livetest")}, {"message", message_of(alike)},
                      {"relatedInformation", related_to(editor, alike)});
}

static int compare_places(const Finding *a, const Finding *b)
{
    if (a->frame->line != b->frame->line)
        return a->frame->line < b->frame->line ? -1 : 1;
    int order = strcmp(a->failure->message, b->failure->message);
    return order != 0 ? order : g_strcmp0(a->failure->diff, b->failure->diff);
}

static int compare_findings(const void *a, const void *b)
{
    const Finding *first = *(const Finding *const *)a;
    const Finding *second = *(const Finding *const *)b;
    int order = compare_places(first, second);
    return order != 0 ? order : strcmp(first->name, second->name);
}

static json_object *diagnostics_of(const LtrEditor *editor, GPtrArray *findings)
{
    json_object *list = json_object_new_array();
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    g_ptr_array_sort(findings, compare_findings);
    for (guint i = 0; i < findings->len && json_object_array_length(list) < MOST_IN_A_FILE; i++) {
        g_ptr_array_add(alike, findings->pdata[i]);
        if (i + 1 < findings->len &&
            compare_places(findings->pdata[i], findings->pdata[i + 1]) == 0)
            continue;
        json_object_array_add(list, diagnostic_of(editor, alike));
        g_ptr_array_set_size(alike, 0);
    }
    return list;
}

static void publish_file(const LtrDiagnostics *diagnostics, const LtrEditor *editor,
                         const char *path, GPtrArray *findings)
{
    g_autofree char *uri = documents_uri(editor->documents, path);
    g_autoptr(json_object) params =
        RPC_OBJECT({"uri", rpc_string(uri)}, {"diagnostics", diagnostics_of(editor, findings)});
    LtrDigest digest = digest_string(json_object_to_json_string(params));
    const LtrDigest *told = g_hash_table_lookup(diagnostics->told, path);
    if (told != NULL && digest_equal(*told, digest))
        return;
    g_hash_table_insert(diagnostics->told, g_strdup(path), g_memdup2(&digest, sizeof digest));
    rpc_notify(&editor->rpc, "textDocument/publishDiagnostics", g_steal_pointer(&params));
}

void diagnostics_publish(LtrDiagnostics *diagnostics, const LtrEditor *editor)
{
    g_autoptr(GHashTable) by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_VALUE (char, path, diagnostics->due)
        g_hash_table_insert(by_path, path, g_ptr_array_new());
    EACH_VALUE (const GPtrArray, findings, diagnostics->findings) {
        EACH (Finding, finding, findings) {
            GPtrArray *there = g_hash_table_lookup(by_path, finding->frame->path);
            if (there != NULL)
                g_ptr_array_add(there, finding);
        }
    }
    EACH_VALUE (const char, path, diagnostics->due)
        publish_file(diagnostics, editor, path, g_hash_table_lookup(by_path, path));
    g_hash_table_remove_all(diagnostics->due);
}

void diagnostics_repeat(LtrDiagnostics *diagnostics, const char *path)
{
    if (g_hash_table_remove(diagnostics->told, path))
        g_hash_table_add(diagnostics->due, g_strdup(path));
}
