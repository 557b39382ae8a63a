#include "supervisor/pool/nursery.h"

#include "common/paths.h"
#include "supervisor/pool/failures.h"
#include "supervisor/pool/stems.h"
#include "supervisor/pool/zygote.h"
#include "supervisor/server/server.h"

enum {
    USES_TO_WARM = 2,
    RESULTS_TO_LEARN_FROM = 32,
    MOST_DEATHS = 2,
};

struct LtrNursery {
    LtrContext *context;
    const LtrLaunch *launch;
    char *group;
    LtrDigest identity; /* Of the config and the setup that the zygotes got. */
    GPtrArray *zygotes; /* One that forks, or several that each become a worker. */
    LtrStems *stems;
    char *fallback; /* Why they do not fork. */
    LtrFailure *error;
    int deaths;         /* Of zygotes, since a worker was last taken. */
    GHashTable *uses;   /* A package's LtrFact -> how many results read it. */
    GHashTable *warmed; /* Those of them that the zygote was told of. */
    bool more_to_warm;
    bool learnt;
};

LtrNursery *nursery_new(LtrContext *context, const LtrLaunch *launch, const char *group)
{
    LtrNursery *nursery = g_new(LtrNursery, 1);
    *nursery = (LtrNursery){
        .context = context,
        .launch = launch,
        .group = g_strdup(group),
        .zygotes = g_ptr_array_new_with_free_func((GDestroyNotify)zygote_retire),
        .stems = stems_new(),
        .uses = g_hash_table_new(NULL, NULL),
        .warmed = g_hash_table_new(NULL, NULL),
    };
    return nursery;
}

void nursery_free(LtrNursery *nursery)
{
    stems_free(nursery->stems);
    g_ptr_array_unref(nursery->zygotes);
    g_hash_table_unref(nursery->uses);
    g_hash_table_unref(nursery->warmed);
    wire_unref(nursery->error);
    g_free(nursery->fallback);
    g_free(nursery->group);
    g_free(nursery);
}

static void fall_back(LtrNursery *nursery, const char *reason)
{
    if (nursery->fallback != NULL)
        return;
    nursery->fallback = g_strdup(reason);
    server_warn_once(nursery->context->server, nursery->launch->name, "spawn",
                     "the workers of %s are not forked: %s", nursery->launch->name, reason);
}

bool rung_is_forced(const LtrContext *context, LtrRung rung)
{
    return g_strcmp0(g_environ_getenv(context->disk->env, "LTR_RUNG"), ltr_rung_names[rung]) == 0;
}

bool nursery_has_stems(const LtrNursery *nursery)
{
    g_autoptr(GPtrArray) living = g_ptr_array_new();
    stems_list(nursery->stems, NULL, living);
    return living->len > 0;
}

void nursery_forget_stems(LtrNursery *nursery)
{
    stems_free(nursery->stems);
    nursery->stems = stems_new();
    nursery->learnt = false;
}

static void follow_config(LtrNursery *nursery, const LtrHost *host, const LtrGroup *group)
{
    LtrGroup settings = *group;
    settings.files = NULL;
    LtrDigest identity = digest_chain(host->base, wire_digest(&settings));
    if (digest_equal(identity, nursery->identity))
        return;
    nursery->identity = identity;
    nursery->deaths = 0;
    nursery_forget_stems(nursery);
    g_ptr_array_set_size(nursery->zygotes, 0);
    g_clear_pointer(&nursery->fallback, g_free);
    if (rung_is_forced(nursery->context, LTR_RUNG_SPAWN))
        fall_back(nursery, "LTR_RUNG is set to spawn");
    else if (group->spawn_reason != NULL)
        fall_back(nursery, group->spawn_reason);
}

static void note_death(LtrNursery *nursery, const LtrZygote *zygote)
{
    g_autofree char *end = child_describe_end(zygote->process->child);
    g_autofree char *reason = g_strconcat("the zygote ", end, NULL);
    if (++nursery->deaths < MOST_DEATHS)
        return;
    if (nursery->fallback != NULL)
        wire_set(&nursery->error, failure_new("cannot start a worker: %s", reason));
    fall_back(nursery, reason);
    nursery->deaths = 0;
}

/* False if it is of no more use. */
static bool review(LtrNursery *nursery, LtrZygote *zygote)
{
    const LtrPrepared *prepared = zygote->prepared;
    if (prepared != NULL && prepared->error != NULL) {
        wire_set(&nursery->error, wire_ref(prepared->error));
        return false;
    }
    if (zygote->process->child->gone) {
        note_death(nursery, zygote);
        return false;
    }
    if (zygote->fork_error != NULL) {
        g_autofree char *reason = g_strconcat("a fork failed: ", zygote->fork_error, NULL);
        fall_back(nursery, reason);
        return false;
    }
    if (prepared != NULL && prepared->spawn_reason != NULL)
        fall_back(nursery, prepared->spawn_reason);
    return node_is_current(zygote->process);
}

static int compare_uses(gconstpointer a, gconstpointer b, gpointer uses)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(uses, b)) -
           GPOINTER_TO_INT(g_hash_table_lookup(uses, a));
}

static void warm(LtrNursery *nursery, LtrZygote *zygote)
{
    nursery->more_to_warm = false;
    g_autoptr(GList) facts =
        g_list_sort_with_data(g_hash_table_get_keys(nursery->uses), compare_uses, nursery->uses);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const GList *item = facts; item != NULL; item = item->next) {
        const LtrFact *fact = item->data;
        if (GPOINTER_TO_INT(g_hash_table_lookup(nursery->uses, fact)) >= USES_TO_WARM &&
            g_hash_table_add(nursery->warmed, item->data))
            g_ptr_array_add(paths, path_absolute(nursery->context->root, fact->key));
    }
    if (paths->len > 0)
        zygote_warm(zygote, paths);
}

/* The zygote that forks, once it is prepared. */
static LtrZygote *root_of(const LtrNursery *nursery)
{
    LtrZygote *first = nursery->zygotes->len > 0 ? nursery->zygotes->pdata[0] : NULL;
    return nursery->fallback == NULL && first != NULL && first->prepared != NULL ? first : NULL;
}

static void start_zygote(LtrNursery *nursery, const LtrHost *host, const LtrGroup *group)
{
    g_autoptr(GError) error = NULL;
    LtrZygote *zygote = zygote_start(host, group, nursery->fallback == NULL, &error);
    if (zygote == NULL) {
        wire_set(&nursery->error, failure_new("cannot start a worker: %s", error->message));
        return;
    }
    g_ptr_array_add(nursery->zygotes, zygote);
    g_hash_table_remove_all(nursery->warmed);
    nursery->more_to_warm = true;
}

const LtrFailure *nursery_stock(LtrNursery *nursery, const LtrHost *host, const LtrGroup *group,
                                guint count)
{
    wire_set(&nursery->error, NULL);
    follow_config(nursery, host, group);
    for (guint i = nursery->zygotes->len; i-- > 0;)
        if (!review(nursery, nursery->zygotes->pdata[i]))
            g_ptr_array_remove_index(nursery->zygotes, i);

    guint zygotes = nursery->fallback != NULL ? count : MIN(count, 1);
    while (nursery->error == NULL && nursery->zygotes->len < zygotes)
        start_zygote(nursery, host, group);
    LtrZygote *root = root_of(nursery);
    if (root != NULL && nursery->more_to_warm && !root->warming)
        warm(nursery, root);
    return nursery->error;
}

/* The root and its stems: those that may serve the wish, or all for NULL. */
static GPtrArray *list_sources(const LtrNursery *nursery, const LtrWish *wish)
{
    GPtrArray *sources = g_ptr_array_new();
    g_ptr_array_add(sources, root_of(nursery));
    stems_list(nursery->stems, wish, sources);
    return sources;
}

/* Touched pages make a save quick, and cost memory, so only one source keeps spares, and only
 * the first of them is touched. */
static void keep_spares(const LtrNursery *nursery, LtrZygote *chosen)
{
    g_autoptr(GPtrArray) sources = list_sources(nursery, NULL);
    EACH (LtrZygote, source, sources)
        if (source != chosen)
            zygote_drop_workers(source);
    LtrWorker *first = g_queue_peek_head(&chosen->forked);
    if (first != NULL && !first->touched) {
        first->touched = true;
        peer_send(first->child->peer, LTR_HOLD(.touch = true));
    }
}

void nursery_get_ready(LtrNursery *nursery, const LtrWish *wish, guint count)
{
    LtrZygote *root = root_of(nursery);
    LtrZygote *source = root != NULL ? stems_choose(nursery->stems, root, wish) : NULL;
    if (source == NULL)
        return;
    zygote_stock(source, count);
    if (wish->idle && !root->warming && stems_are_quiet(nursery->stems))
        keep_spares(nursery, source);
}

static LtrWorker *take_fork(LtrNursery *nursery, LtrZygote *root, const LtrWish *wish)
{
    LtrZygote *best = stems_choose(nursery->stems, root, wish);
    if (best == NULL)
        return NULL;
    LtrWorker *worker = zygote_take_worker(best);
    g_autoptr(GPtrArray) sources = wish->hurried ? list_sources(nursery, wish) : NULL;
    /* The root's would lose more in its start than the wait for a stem's fork takes. */
    EACH (LtrZygote, source, sources)
        if (worker == NULL && source != root)
            worker = zygote_take_worker(source);
    if (worker == NULL)
        zygote_stock(best, 1);
    return worker;
}

static LtrWorker *take_spawned(LtrNursery *nursery)
{
    for (guint i = 0; nursery->fallback != NULL && i < nursery->zygotes->len; i++) {
        LtrZygote *zygote = nursery->zygotes->pdata[i];
        if (zygote->prepared == NULL)
            continue;
        LtrWorker *worker = zygote_become_worker(zygote, nursery->fallback);
        g_ptr_array_remove_index(nursery->zygotes, i);
        return worker;
    }
    return NULL;
}

LtrWorker *nursery_take(LtrNursery *nursery, const LtrWish *wish)
{
    LtrZygote *root = root_of(nursery);
    LtrWorker *worker = root != NULL ? take_fork(nursery, root, wish) : take_spawned(nursery);
    if (worker != NULL)
        nursery->deaths = 0;
    return worker;
}

void nursery_tend(LtrNursery *nursery)
{
    stems_tend(nursery->stems, root_of(nursery));
}

bool nursery_is_quiet(const LtrNursery *nursery)
{
    return stems_are_quiet(nursery->stems);
}

void nursery_learn_start(LtrNursery *nursery, const LtrTestFile *file, GPtrArray *steps)
{
    stems_learn(nursery->stems, file, steps);
}

static void count_packages(LtrNursery *nursery, const LtrEvidence *evidence)
{
    for (guint i = 0; i < evidence->seen->len; i++) {
        LtrFact *fact = g_array_index(evidence->seen, LtrSeen, i).fact;
        if (fact->kind != LTR_INPUT_KIND_FILE || !path_is_in_package(fact->key))
            continue;
        int count = GPOINTER_TO_INT(g_hash_table_lookup(nursery->uses, fact)) + 1;
        g_hash_table_insert(nursery->uses, fact, GINT_TO_POINTER(count));
        nursery->more_to_warm |= count == USES_TO_WARM;
    }
}

void nursery_learn(LtrNursery *nursery, LtrDigest trace)
{
    const LtrEvidence *evidence = ledger_evidence(nursery->context->ledger, trace);
    count_packages(nursery, evidence);
    /* Parts with parts of their own are the host's and the zygote's. */
    EACH (const LtrEvidence, part, evidence->parts)
        if (part->parts->len == 0)
            count_packages(nursery, part);
}

void nursery_learn_files(LtrNursery *nursery, const GPtrArray *files)
{
    nursery->learnt = true;
    guint stride = MAX(files->len / RESULTS_TO_LEARN_FROM, 1);
    for (guint i = 0; i < files->len; i++) {
        const LtrTestFile *file = files->pdata[i];
        const LtrResult *result = ledger_result(nursery->context->ledger, file, 0);
        if (result != NULL && digest_equal(result->setup, file->setup))
            stems_learn(nursery->stems, file, result->start);
        if (result != NULL && i % stride == 0)
            nursery_learn(nursery, result->trace);
    }
}

bool nursery_has_learnt(const LtrNursery *nursery)
{
    return nursery->learnt;
}

void nursery_list_traces(const LtrNursery *nursery, GArray *traces)
{
    EACH (const LtrZygote, zygote, nursery->zygotes)
        g_array_append_val(traces, zygote->process->held);
}
