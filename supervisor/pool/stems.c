#include "supervisor/pool/stems.h"

#include "common/log.h"
#include "supervisor/pool/census.h"
#include "supervisor/pool/start.h"
#include "supervisor/pool/zygote.h"
#include "supervisor/watch/journal.h"

enum { MOST_STEMS = 5 };

/* Those for recordings are few, take only a start that half the files have, and leave when idle. */
enum { MOST_STEPPED_STEMS = 3, RECORDINGS_COMING = 4, STEPPED_IDLE_MS = 5 * 60 * 1000 };

/* A stem lacks the code that its zygote compiled after it, so it makes way once that is much. */
static const double MOST_WARMED_SINCE = 1.25;

typedef struct {
    LtrWork *job;
    LtrZygote *zygote; /* Once it forks. That then owns the job. */
    const LtrZygote *root;
    int64_t checked_tick;
    double used_ms;
} Stem;

struct LtrStems {
    LtrCensus *census;
    GPtrArray *stems;
    GHashTable *no_barrier;
};

static void stem_free(void *data)
{
    Stem *stem = data;
    if (stem->zygote != NULL)
        zygote_retire(stem->zygote);
    else
        job_free(stem->job);
    g_free(stem);
}

LtrStems *stems_new(void)
{
    LtrStems *stems = g_new(LtrStems, 1);
    *stems = (LtrStems){census_new(), g_ptr_array_new_with_free_func(stem_free),
                        g_hash_table_new(g_str_hash, g_str_equal)};
    return stems;
}

void stems_free(LtrStems *stems)
{
    g_ptr_array_unref(stems->stems);
    census_free(stems->census);
    g_hash_table_unref(stems->no_barrier);
    g_free(stems);
}

void stems_learn(LtrStems *stems, const LtrTestFile *file, GPtrArray *steps)
{
    census_enter(stems->census, file, steps);
}

static bool has_failed(const Stem *stem)
{
    return stem->job->worker->child->gone ||
           (stem->zygote != NULL ? stem->zygote->fork_error != NULL
                                 : stem->job->end != LTR_JOB_RUNNING);
}

static bool is_on_its_way(const Stem *stem)
{
    return stem->zygote == NULL && !has_failed(stem);
}

static bool is_stepped(const Stem *stem)
{
    return stem->job->options.tape != NULL;
}

static bool holds(Stem *stem)
{
    LtrWork *job = stem->job;
    int64_t tick = journal_tick(job->crew->context->journal);
    bool checked = stem->checked_tick == tick;
    stem->checked_tick = tick;
    return start_fits(job) && (checked || (start_stands(job) && witness_holds(job->witness)));
}

static void advance(Stem *stem)
{
    LtrWork *job = stem->job;
    if (stem->zygote != NULL)
        return;
    if (job_advance(job))
        child_kill(job->worker->child);
    if (has_failed(stem) || job->holding != LTR_HOLDING)
        return;
    stem->zygote = zygote_of_stem(job);
    stem->checked_tick = -1;
    log_write(LTR_LOG_DEBUG, "process %d is a stem of %u steps", job->worker->child->pid,
              job->options.stem->len);
}

void stems_tend(LtrStems *stems, const LtrZygote *root)
{
    for (guint i = stems->stems->len; i-- > 0;) {
        Stem *stem = stems->stems->pdata[i];
        bool idle = is_stepped(stem) && clock_ms() - stem->used_ms > STEPPED_IDLE_MS;
        bool current = stem->root == root && !idle && holds(stem);
        if (current)
            advance(stem);
        if (!current || !holds(stem) ||
            (!has_failed(stem) && !root->warming &&
             root->warmed_files > stem->job->worker->warmed_files * MOST_WARMED_SINCE))
            g_ptr_array_remove_index(stems->stems, i);
    }
}

static const GPtrArray *steps_of(const LtrStems *stems, const LtrWish *wish)
{
    return census_steps_of(stems->census, wish->idle ? NULL : wish->file);
}

/* A module may behave differently when it is the test file itself. */
static bool suits(const Stem *stem, const GPtrArray *steps, const LtrWish *wish)
{
    return is_stepped(stem) == wish->stepped && start_begins_with(steps, stem->job->options.stem) &&
           !start_has_loaded(stem->job, wish->barrier, wish->idle ? NULL : wish->file->path);
}

void stems_list(const LtrStems *stems, const LtrWish *wish, GPtrArray *zygotes)
{
    EACH (const Stem, stem, stems->stems)
        if (stem->zygote != NULL && !has_failed(stem) &&
            (wish == NULL || (!wish->fresh_start && suits(stem, steps_of(stems, wish), wish))))
            g_ptr_array_add(zygotes, stem->zygote);
}

static guint length_of(const LtrZygote *zygote)
{
    return zygote->stem != NULL ? zygote->stem->options.stem->len : 0;
}

/* How many of the steps a new stem is to take. None, if there is to be no new one. */
static guint length_to_build(const LtrStems *stems, const GPtrArray *steps, guint length,
                             bool stepped)
{
    guint alive = 0;
    EACH (const Stem, stem, stems->stems) {
        const GPtrArray *taken = stem->job->options.stem;
        alive += !has_failed(stem) && is_stepped(stem) == stepped;
        if (has_failed(stem) && start_begins_with(steps, taken))
            length = MIN(length, taken->len - 1);
    }
    EACH (const Stem, stem, stems->stems)
        if (stem->job->options.stem->len == length && is_stepped(stem) == stepped &&
            start_begins_with(steps, stem->job->options.stem))
            return 0;
    return alive < (stepped ? MOST_STEPPED_STEMS : MOST_STEMS) ? length : 0;
}

static void build(LtrStems *stems, LtrZygote *root, LtrZygote *parent, const LtrWish *wish,
                  guint length)
{
    LtrWorker *worker = zygote_take_worker(parent);
    if (worker == NULL) {
        zygote_stock(parent, 1);
        return;
    }
    g_autoptr(GPtrArray) steps = census_first_steps(steps_of(stems, wish), length);
    LtrJobOptions options = {.slot = 1, .barrier = stems->no_barrier, .stem = steps};
    options.tape = wish->stepped ? tape_new_for_stem(wish->crew->context) : NULL;
    Stem *stem = g_new(Stem, 1);
    *stem = (Stem){.job = job_start(wish->crew, wish->file, worker, options),
                   .root = root,
                   .checked_tick = -1,
                   .used_ms = clock_ms()};
    g_ptr_array_add(stems->stems, stem);
}

LtrZygote *stems_choose(LtrStems *stems, LtrZygote *root, const LtrWish *wish)
{
    if (wish->fresh_start)
        return root;
    const LtrHost *host = wish->crew->host;
    stems_tend(stems, root);
    if (host->setup != LTR_SETUP_UP || !host->loaded->without_setup ||
        rung_is_forced(wish->crew->context, LTR_RUNG_FORK))
        return root;
    g_autoptr(GPtrArray) suitable = g_ptr_array_new();
    stems_list(stems, wish, suitable);
    LtrZygote *best = root;
    EACH (LtrZygote, zygote, suitable)
        best = length_of(zygote) > length_of(best) ? zygote : best;
    EACH (Stem, stem, stems->stems)
        if (stem->zygote != NULL && stem->zygote == best)
            stem->used_ms = clock_ms();

    const GPtrArray *steps = steps_of(stems, wish);
    bool forced = rung_is_forced(wish->crew->context, LTR_RUNG_SHARED);
    if (!stems_are_quiet(stems) || root->warming)
        return forced ? NULL : best;
    guint length = length_to_build(
        stems, steps,
        forced ? steps->len
               : census_common_length(stems->census, steps,
                                      wish->stepped ? RECORDINGS_COMING : wish->coming),
        wish->stepped);
    if (length <= length_of(best))
        return best;
    build(stems, root, best, wish, length);
    return forced ? NULL : best;
}

bool stems_are_quiet(const LtrStems *stems)
{
    EACH (const Stem, stem, stems->stems)
        if (is_on_its_way(stem))
            return false;
    return true;
}
