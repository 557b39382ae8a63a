#include "supervisor/batch/audit.h"

#include "common/paths.h"
#include "supervisor/pool/failures.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

/* Instrumented tests are slower than ours, and may run one after another. */
enum { MOST_RUNS = 4, SLOWDOWN_ALLOWED = 10 };

typedef struct {
    LtrAudited inputs; /* As they were when its last run began. */
    int runs;
    int runs_on_this_code;
    bool answered;
    LtrFailure *failure;
} Audit;

struct LtrAudits {
    LtrContext *context;
    GHashTable *by_project;
    Audit *running;
    LtrChild *child;
    bool opaque;       /* Its tests may write, or leave something behind if they are killed. */
    GHashTable *known; /* The workspace's files when it began. */
    int64_t since_tick;
    struct event *deadline;
};

static void audit_free(void *data)
{
    wire_unref(((Audit *)data)->failure);
    g_free(data);
}

static void on_deadline(evutil_socket_t fd, short what, void *data)
{
    child_kill(((LtrAudits *)data)->child);
}

LtrAudits *audits_new(LtrContext *context)
{
    LtrAudits *audits = g_new(LtrAudits, 1);
    *audits = (LtrAudits){
        .context = context,
        .by_project = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, audit_free),
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .deadline = evtimer_new(context->base, on_deadline, audits),
    };
    return audits;
}

void audits_free(LtrAudits *audits)
{
    event_free(audits->deadline);
    g_clear_pointer(&audits->child, child_free);
    g_hash_table_unref(audits->by_project);
    g_hash_table_unref(audits->known);
    g_free(audits);
}

static char *script_of(const LtrCrew *crew)
{
    if (crew->launch->coverage_script != NULL)
        return g_strdup(crew->launch->coverage_script);
    GString *script = g_string_new("");
    EACH (const char, word, crew->host->loaded->coverage_command) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append_printf(script, "%s ", quoted);
    }
    return g_string_free(script, FALSE);
}

static char **environ_of(const LtrCrew *crew)
{
    char **env = launch_environ(crew->launch, crew->context->root, crew->context->disk->env);
    const char *given = g_environ_getenv(env, "NODE_OPTIONS");
    g_autofree char *preload = path_installed("dry-snapshots.cjs");
    g_autofree char *require = path_require_option(preload);
    g_autofree char *options = g_strjoin(" ", require, given, NULL);
    g_autofree char *folder = node_cache_folder(crew->context, crew->launch);
    env = g_environ_setenv(env, LTR_COVERAGE_FOLDER, folder, TRUE);
    return g_environ_setenv(env, "NODE_OPTIONS", options, TRUE);
}

static Audit *audit_of(LtrAudits *audits, const char *project)
{
    if (!g_hash_table_contains(audits->by_project, project))
        g_hash_table_insert(audits->by_project, g_strdup(project), g_new0(Audit, 1));
    return g_hash_table_lookup(audits->by_project, project);
}

void audits_start(LtrAudits *audits, const LtrCrew *crew, LtrAudited inputs)
{
    LtrContext *context = audits->context;
    Audit *audit = audit_of(audits, crew->launch->name);
    bool same_code = audit->answered && digest_equal(audit->inputs.code, inputs.code);
    audit->runs_on_this_code = same_code ? audit->runs_on_this_code + 1 : 1;
    audit->runs++;
    audit->inputs = inputs;

    double limit_ms = (double)context->config->hang_limit_ms;
    audits->opaque = crew->launch->coverage_script != NULL || !crew->host->loaded->without_setup;
    g_autoptr(GPtrArray) files = crew_files(crew, NULL);
    EACH (LtrTestFile, file, files) {
        const LtrResult *result = ledger_result(context->ledger, file, 0);
        audits->opaque |= result == NULL || result->effects != 0;
        limit_ms += result != NULL ? result->file->duration_ms * SLOWDOWN_ALLOWED
                                   : (double)context->config->hang_limit_ms;
    }

    g_autoptr(GPtrArray) paths = tree_files(context->tree, NULL);
    g_hash_table_remove_all(audits->known);
    EACH (const char, path, paths)
        g_hash_table_add(audits->known, g_strdup(path));

    g_autofree char *script = script_of(crew);
    g_autofree char *folder = path_absolute(context->root, crew->launch->root);
    g_auto(GStrv) env = environ_of(crew);
    g_autoptr(GError) error = NULL;
    audits->since_tick = journal_tick(context->journal);
    audits->child = child_spawn_shell(context, folder, script, env, &error);
    audit->answered = audits->child == NULL;
    if (audits->child == NULL) {
        wire_set(&audit->failure,
                 failure_new("cannot check the coverage thresholds: %s", error->message));
        context_wake(context);
        return;
    }
    audits->running = audit;
    child_set_name(audits->child, "coverage check", crew->launch->name);
    timer_start(audits->deadline, limit_ms);
}

static LtrFailure *failure_of(const LtrChild *child)
{
    if (child->status == 0)
        return NULL;
    g_autoptr(GRegex) shortfall = g_regex_new(
        "(?:ERROR: Coverage for|ERROR: Uncovered|Jest: .*(?:threshold|overage data))[^\\n\\e]*",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(shortfall, child->output->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", line);
    }
    if (text->len > 0)
        return failure_new("%s", text->str);
    g_autofree char *end = child_describe_end(child);
    return failure_new("the plain run that checks the coverage thresholds %s", end);
}

/* Where the tests write nothing, a change of a known file is a save. A new file may
 * be the runner's own, as Vite 5 compiles its config beside it. */
static bool is_outdated(const LtrAudits *audits)
{
    const LtrContext *context = audits->context;
    EACH_CHANGE (change, context->journal, audits->since_tick)
        if (!audits->opaque && change->matters &&
            g_hash_table_contains(audits->known, change->path))
            return true;
    return false;
}

bool audits_tend(LtrAudits *audits)
{
    if (audits->child == NULL || !audits->child->gone)
        return audits->child == NULL;
    LtrContext *context = audits->context;
    Audit *audit = g_steal_pointer(&audits->running);
    (audits->opaque ? watcher_scan : watcher_catch_up)(context->watcher);
    bool cut_short = child_was_killed(audits->child) && evtimer_pending(audits->deadline, NULL);
    /* A save may have been undone since, so the digests would not tell. */
    audit->answered = !is_outdated(audits) && (!cut_short || audit->runs >= MOST_RUNS);
    EACH_CHANGE (change, context->journal, audits->since_tick)
        change->taken_in |= audits->opaque;
    wire_set(&audit->failure, failure_of(audits->child));
    evtimer_del(audits->deadline);
    g_clear_pointer(&audits->child, child_free);
    context_wake(context);
    return false;
}

bool audits_go_on(const LtrAudits *audits)
{
    return audits->child != NULL && !is_outdated(audits);
}

bool audits_answer(const LtrAudits *audits, const char *project, LtrAudited inputs,
                   LtrFailure **failure)
{
    const Audit *audit = g_hash_table_lookup(audits->by_project, project);
    if (audit == NULL || !audit->answered || !digest_equal(audit->inputs.code, inputs.code))
        return false;
    /* Tests that write a log outdate their results with each run, so the second one stands. */
    if (!digest_equal(audit->inputs.results, inputs.results) && audit->runs_on_this_code < 2)
        return false;
    wire_set(failure, wire_ref(audit->failure));
    return true;
}

bool audits_are_in_vain(const LtrAudits *audits, const char *project)
{
    const Audit *audit = g_hash_table_lookup(audits->by_project, project);
    return audit != NULL && audit->runs >= MOST_RUNS;
}
