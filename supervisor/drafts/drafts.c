#include "supervisor/drafts/drafts.h"

#include "common/log.h"
#include "common/paths.h"
#include "common/remove.h"
#include "common/store/usage.h"

#include <glib/gstdio.h>

#define DRAFTS_FOLDER "drafts"

enum {
    TYPING_PAUSE_MS = 100,
    /* A guest keeps all its results in memory, so it makes way for a new one. */
    MOST_DRAFTS_OF_A_GUEST = 1000,
};

struct LtrDrafts {
    LtrRoster *roster;
    GPtrArray *editors;
    int guests; /* So far. */
};

typedef struct {
    LtrDrafts *drafts;
    LtrClient *client;
    GHashTable *texts;    /* Path -> LtrDraft */
    GHashTable *unsent;   /* Likewise, also those without a text. */
    GHashTable *confines; /* The paths of the test files that the texts can affect. */
    LtrDigest confined_for;
    struct event *typing;
    struct event *idle;
    LtrDigest shown;

    LtrChild *guest;
    char *prefix;
    int sent;
    bool paused;
    bool failed; /* Until the next draft. */
} Editor;

/* `prefix` is absolute. */
static void remove_files(const char *prefix)
{
    g_autofree char *folder = g_path_get_dirname(prefix);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(file, prefix))
            (void)remove_all(file, NULL);
    }
}

static void dismiss_guest(Editor *editor)
{
    if (editor->guest != NULL)
        remove_files(editor->prefix);
    g_clear_pointer(&editor->guest, child_free);
    g_clear_pointer(&editor->prefix, g_free);
}

static void editor_free(void *data)
{
    Editor *editor = data;
    dismiss_guest(editor);
    g_hash_table_unref(editor->texts);
    g_hash_table_unref(editor->unsent);
    g_hash_table_unref(editor->confines);
    event_free(editor->typing);
    event_free(editor->idle);
    g_free(editor);
}

LtrDrafts *drafts_new(LtrRoster *roster)
{
    g_autofree char *leftovers = path_state(roster->context->root, DRAFTS_FOLDER "/editor");
    remove_files(leftovers);
    LtrDrafts *drafts = g_new(LtrDrafts, 1);
    *drafts = (LtrDrafts){roster, g_ptr_array_new_with_free_func(editor_free), 0};
    return drafts;
}

void drafts_free(LtrDrafts *drafts)
{
    g_ptr_array_unref(drafts->editors);
    g_free(drafts);
}

static void on_timer(evutil_socket_t fd, short what, void *data)
{
    context_wake(data);
}

static Editor *find_editor(const LtrDrafts *drafts, const LtrClient *client)
{
    EACH (Editor, editor, drafts->editors)
        if (editor->client == client)
            return editor;
    return NULL;
}

static Editor *add_editor(LtrDrafts *drafts, LtrClient *client)
{
    LtrContext *context = drafts->roster->context;
    Editor *editor = g_new(Editor, 1);
    *editor = (Editor){
        .drafts = drafts,
        .client = client,
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, wire_unref),
        .unsent = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, wire_unref),
        .confines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .typing = evtimer_new(context->base, on_timer, context),
        .idle = evtimer_new(context->base, on_timer, context),
    };
    g_ptr_array_add(drafts->editors, editor);
    return editor;
}

/* A host runs configs and transformers itself, and nothing there stops half-typed code. The trace
 * of a project's list has what its last host held by then. */
static bool is_held_by_a_host(const LtrRoster *roster, const char *path)
{
    LtrLedger *ledger = roster->context->ledger;
    const LtrFact *fact = ledger_find_fact(ledger, LTR_INPUT_KIND_FILE, path);
    EACH (const LtrCrew, crew, roster->crews) {
        LtrDigest held = crew->host != NULL && crew->host->listed != NULL
                             ? crew->host->process->held
                             : ledger_project(ledger, crew->launch->name)->trace;
        if (!digest_is_none(held) && ledger_has_seen(ledger_evidence(ledger, held), fact))
            return true;
    }
    return false;
}

void drafts_take(LtrDrafts *drafts, LtrClient *client, LtrDraft *draft)
{
    const LtrContext *context = drafts->roster->context;
    Editor *editor = find_editor(drafts, client);
    bool known = editor != NULL && g_hash_table_contains(editor->texts, draft->path);
    if (!known && (draft->text == NULL || tree_kind(context->tree, draft->path) != LTR_ENTRY_FILE ||
                   is_held_by_a_host(drafts->roster, draft->path)))
        return;
    if (editor == NULL)
        editor = add_editor(drafts, client);
    if (draft->text != NULL) {
        g_hash_table_replace(editor->texts, (char *)draft->path, wire_ref(draft));
        timer_start(editor->typing, TYPING_PAUSE_MS);
    } else {
        g_hash_table_remove(editor->texts, draft->path);
    }
    g_hash_table_replace(editor->unsent, (char *)draft->path, wire_ref(draft));
    if (!known || draft->text == NULL)
        editor->confined_for = (LtrDigest){0};
    editor->failed = false;
    timer_start(editor->idle, (double)context->config->project_idle_ms);
}

void drafts_forget_client(LtrDrafts *drafts, const LtrClient *client)
{
    g_ptr_array_remove(drafts->editors, find_editor(drafts, client));
}

/* Where the drafts make no difference, a guest finds the very result that the editor has. */
static bool is_stored(LtrLedger *ledger, const LtrFileResult *result)
{
    LtrTestFile *file = ledger_file(ledger, result->project,
                                    result->group != NULL ? result->group : "", result->path);
    const LtrVerdict *verdict = fresh_verdict(ledger, file);
    return result->fresh && verdict->freshness == LTR_FRESH &&
           g_strcmp0(verdict->result->file->batch, result->batch) == 0;
}

static void show(Editor *editor, const GPtrArray *results)
{
    g_autoptr(LtrDrafted) drafted = ltr_drafted_new();
    EACH (LtrFileResult, result, results)
        if (g_hash_table_contains(editor->confines, result->path) &&
            !is_stored(editor->drafts->roster->context->ledger, result))
            g_ptr_array_add(drafted->files, wire_ref(result));
    LtrDigest shown = drafted->files->len > 0 ? wire_digest(drafted) : (LtrDigest){0};
    if (!digest_equal(shown, editor->shown))
        server_reply(editor->client, drafted);
    editor->shown = shown;
}

static void on_message(void *data, void *message)
{
    if (wire_tag(message) == LTR_TAG_DRAFTED)
        show(data, ((LtrDrafted *)message)->files);
    else if (wire_tag(message) == LTR_TAG_REFUSED)
        log_write(LTR_LOG_WARN, "unsaved text cannot run: %s", ((LtrRefused *)message)->message);
}

static LtrChild *spawn_guest(const LtrRoster *roster, const char *prefix, char **env,
                             GError **error)
{
    LtrContext *context = roster->context;
    g_autofree char *program = path_installed("ltr-supervisor");
    const char *level = g_str_equal(log_level_name(), "info") ? "warn" : log_level_name();
    const char *words[] = {program, "--root",      context->root, "--overlay",
                           prefix,  "--log-level", level,         "--config"};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(words) - (roster->config_file == NULL); i++)
        g_ptr_array_add(argv, (char *)words[i]);
    if (roster->config_file != NULL)
        g_ptr_array_add(argv, (char *)roster->config_file);
    return child_spawn(context, ltr_from_service, context->root, argv, env, -1, error);
}

static void start_guest(Editor *editor, char **env)
{
    const LtrRoster *roster = editor->drafts->roster;
    g_autofree char *folder = path_state(roster->context->root, DRAFTS_FOLDER);
    (void)g_mkdir(folder, 0700);
    g_autofree char *prefix = g_strdup_printf("%s/editor%d-", folder, ++editor->drafts->guests);
    g_autoptr(GError) error = NULL;
    editor->guest = spawn_guest(roster, prefix, env, &error);
    if (editor->guest == NULL) {
        log_write(LTR_LOG_WARN, "unsaved text cannot run: %s", error->message);
        editor->failed = true;
        return;
    }
    child_set_name(editor->guest, "guest", "for unsaved text");
    editor->guest->on_message = on_message;
    editor->guest->data = editor;
    editor->prefix = g_steal_pointer(&prefix);
    editor->sent = 0;
    editor->paused = false;
    editor->confined_for = (LtrDigest){0};
    EACH_VALUE (LtrDraft, draft, editor->texts)
        g_hash_table_replace(editor->unsent, (char *)draft->path, wire_ref(draft));

    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    for (char **entry = env; *entry != NULL; entry++)
        g_ptr_array_add(variables, *entry);
    peer_send(editor->guest->peer, LTR_HELLO(.version = LTR_PROTOCOL_VERSION));
    peer_send(editor->guest->peer,
              LTR_SERVE(.env = variables, .overrides = roster->overrides, .owned = true));
}

/* The set of the nodes whose judgements rest on a drafted file. */
static GHashTable *users_of_texts(const Editor *editor)
{
    LtrLedger *ledger = editor->drafts->roster->context->ledger;
    EACH (LtrTestFile, file, ledger->files)
        fresh_verdict(ledger, file);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    EACH_VALUE (const LtrDraft, draft, editor->texts)
        g_ptr_array_add(found, &ledger_fact(ledger, LTR_INPUT_KIND_FILE, draft->path)->node);
    GHashTable *users = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found->len; i++)
        if (g_hash_table_add(users, found->pdata[i]))
            node_list_users(found->pdata[i], found);
    return users;
}

/* As for a provisional run, a file that touches the outside is left out. */
static bool is_reached(const Editor *editor, GHashTable *users, LtrTestFile *file)
{
    const LtrRoster *roster = editor->drafts->roster;
    LtrLedger *ledger = roster->context->ledger;
    const LtrCrew *crew = roster_crew(roster, file->project);
    const LtrResult *result = fresh_verdict(ledger, file)->result;
    if (crew == NULL || crew->stopped || result == NULL || result->effects != 0 ||
        (crew->launch->runner != NULL && crew->launch->runner->is_foreign) ||
        config_is_manual(roster->context->config, file->path))
        return false;
    /* Only a fresh verdict has looked at all its inputs. */
    if (file->verdict.freshness == LTR_FRESH)
        return g_hash_table_contains(users, &file->node);
    EACH_VALUE (const LtrDraft, draft, editor->texts)
        if (usage_of_result(ledger, result, draft->path))
            return true;
    return false;
}

static LtrDigest grounds_of_confines(const LtrRoster *roster, bool live)
{
    LtrDigest grounds = {.high = live, .low = roster->context->ledger->workspace->batches + 1};
    EACH (const LtrCrew, crew, roster->crews)
        grounds = digest_chain(grounds, (LtrDigest){.low = crew->stopped});
    return grounds;
}

static void confine(Editor *editor, bool live)
{
    const LtrRoster *roster = editor->drafts->roster;
    LtrDigest grounds = grounds_of_confines(roster, live);
    if (digest_equal(grounds, editor->confined_for))
        return;
    editor->confined_for = grounds;
    g_hash_table_remove_all(editor->confines);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    bool any = live && g_hash_table_size(editor->texts) > 0;
    g_autoptr(GHashTable) users = any ? users_of_texts(editor) : NULL;
    EACH (LtrTestFile, file, any ? roster->context->ledger->files : NULL)
        if (is_reached(editor, users, file) &&
            g_hash_table_add(editor->confines, g_strdup(file->path)))
            g_ptr_array_add(paths, file->path);
    if (editor->guest != NULL)
        peer_send(editor->guest->peer, LTR_CONFINE(.paths = paths));
}

static void review_guest(Editor *editor)
{
    bool unused = g_hash_table_size(editor->texts) == 0 && !evtimer_pending(editor->idle, NULL);
    editor->failed = editor->guest->gone;
    if (editor->failed) {
        g_autofree char *end = child_describe_end(editor->guest);
        log_write(LTR_LOG_WARN, "the guest for unsaved text %s", end);
    }
    if (editor->failed || unused || editor->sent > MOST_DRAFTS_OF_A_GUEST)
        dismiss_guest(editor);
}

static void tend(Editor *editor, char **env, bool busy)
{
    if (editor->guest != NULL)
        review_guest(editor);
    bool live = env != NULL && !editor->failed && g_hash_table_size(editor->texts) > 0;
    if (!busy || !live)
        confine(editor, live);
    if (editor->guest == NULL && !busy && g_hash_table_size(editor->confines) > 0) {
        start_guest(editor, env);
        confine(editor, !editor->failed);
    }
    if (g_hash_table_size(editor->confines) == 0)
        show(editor, NULL);
    if (editor->guest == NULL)
        return;
    if (!evtimer_pending(editor->typing, NULL)) {
        EACH_VALUE (const LtrDraft, draft, editor->unsent)
            peer_send(editor->guest->peer, draft);
        editor->sent += (int)g_hash_table_size(editor->unsent);
        g_hash_table_remove_all(editor->unsent);
    }
    if (editor->paused != busy)
        peer_send(editor->guest->peer, busy ? (const void *)LTR_PAUSE() : LTR_RESUME());
    editor->paused = busy;
}

void drafts_tend(LtrDrafts *drafts, char **env, bool busy)
{
    EACH (Editor, editor, drafts->editors)
        tend(editor, env, busy);
}
