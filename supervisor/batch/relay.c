#include "supervisor/batch/relay.h"

#include "common/paths.h"
#include "supervisor/batch/leftovers.h"

static bool comes_before(const LtrCrew *crew, const LtrTestFile *file, const LtrGroup *group)
{
    if (!g_str_equal(file->project, crew->launch->name))
        return false;
    const LtrGroup *own = host_group(crew->host, file->group);
    return own != NULL && own->turn < group->turn;
}

bool relay_holds_back(const LtrRound *batch, const LtrCrew *crew, const LtrTestFile *file,
                      const GPtrArray *waiting)
{
    const LtrGroup *group = host_group(crew->host, file->group);
    if (group == NULL)
        return false;
    EACH (const LtrWork, job, batch->jobs) {
        bool has_worker = job->crew == crew && job->options.followers != NULL &&
                          g_str_equal(job->file->group, file->group);
        if (has_worker || comes_before(crew, job->file, group))
            return true;
    }
    if (group->turn <= 1)
        return false;
    EACH (const LtrTask, task, waiting)
        if (comes_before(crew, task->file, group))
            return true;
    /* With no job to wait for them, the answers may yet make a file of a lower turn stale. */
    return crew->jobs == 0 && g_hash_table_size(crew->host->questions) > 0;
}

static const LtrSequence *sequence_of(const LtrRound *batch, const LtrTestFile *file)
{
    const LtrCrew *crew = roster_crew(batch->roster, file->project);
    g_autofree char *path = path_absolute(batch->context->root, file->path);
    EACH (const LtrSequence, sequence, host_group(crew->host, file->group)->sequences)
        if (g_ptr_array_find_with_equal_func(sequence->files, path, g_str_equal, NULL))
            return sequence;
    return NULL;
}

static bool waits(const LtrRound *batch, const LtrTestFile *file)
{
    const LtrTask *task = g_hash_table_lookup(batch->tasks, file);
    return task != NULL && task->plan.file != NULL;
}

/* Its sequence, as LtrTestFile items. */
static GPtrArray *files_with(const LtrRound *batch, const LtrTestFile *member)
{
    const LtrContext *context = batch->context;
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (LtrTestFile, file, context->ledger->files)
        if (g_str_equal(file->project, member->project) && g_str_equal(file->group, member->group))
            g_hash_table_insert(by_path, file->path, file);
    GPtrArray *files = g_ptr_array_new();
    const LtrSequence *sequence = sequence_of(batch, member);
    EACH (const char, absolute, sequence != NULL ? sequence->files : NULL) {
        g_autofree char *path = path_relative(context->root, absolute);
        if (g_hash_table_contains(by_path, path))
            g_ptr_array_add(files, g_hash_table_lookup(by_path, path));
    }
    return files;
}

/* Without held files, and `manual` ones that were not asked for. */
static GPtrArray *files_in_line_with(LtrRound *batch, LtrTestFile *member)
{
    g_autoptr(GPtrArray) all = files_with(batch, member);
    GPtrArray *files = g_ptr_array_new();
    bool has_gap = false;
    EACH (LtrTestFile, file, all) {
        bool left_out =
            !waits(batch, file) && (config_is_manual(batch->context->config, file->path) ||
                                    context_is_held(batch->context, file->path));
        has_gap |= left_out;
        if (left_out)
            continue;
        batch_task(batch, file)->follows_gap = has_gap;
        g_ptr_array_add(files, file);
    }
    if (files->len == 0)
        g_ptr_array_add(files, member);
    return files;
}

/* A joint run goes ahead of its jobs, so it could not wait to hear which tests are wanted. */
static bool may_join(const LtrRound *batch, const LtrTestFile *file)
{
    const LtrTask *task = g_hash_table_lookup(batch->tasks, file);
    return waits(batch, file) && !task->needs_fresh_start &&
           (batch->scope == NULL || !selection_filters(batch->scope->selection, file->path));
}

static GPtrArray *files_joining(LtrRound *batch, LtrTestFile *member)
{
    g_autoptr(GPtrArray) all = may_join(batch, member) ? files_with(batch, member) : NULL;
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    EACH (LtrTestFile, file, all)
        if (may_join(batch, file))
            g_ptr_array_add(due, file);
    GPtrArray *files = leftovers_with_their_sources(batch, all, due);
    if (files->len == 0)
        g_ptr_array_add(files, member);
    batch->joint_runs++;
    EACH (LtrTestFile, file, files) {
        LtrTask *task = batch_task(batch, file);
        task->joint_run = batch->joint_runs;
        task->runs_alone = due->len == 0;
    }
    return files;
}

/* Takes the first of `files`; the rest follow it. */
static LtrWork *start_first(LtrRound *batch, GPtrArray *files, LtrWorker *worker,
                            LtrJobOptions options)
{
    LtrTask *task = batch_task(batch, g_ptr_array_remove_index(files, 0));
    if (task->plan.file == NULL)
        task->plan = plan_file(batch->context->ledger, task->file,
                               "it shares a worker with a file that has to run");
    task->ended_worker = false;
    options.followers = files;
    batch_start_job(batch, task, NULL, worker, options);
    task->job->follows_partial = task->follows_gap;
    return task->job;
}

void relay_begin(LtrRound *batch, LtrTask *task, LtrWorker *worker, int slot)
{
    if (host_runs_jointly(roster_crew(batch->roster, task->file->project)->host,
                          task->file->group)) {
        g_autoptr(GPtrArray) due = files_joining(batch, task->file);
        start_first(batch, due, worker, (LtrJobOptions){.slot = slot, .joint = due->len > 1});
        return;
    }
    g_autoptr(GPtrArray) files = files_in_line_with(batch, task->file);
    guint past_crash = 0;
    for (guint i = 0; i < files->len; i++) {
        const LtrTask *earlier = g_hash_table_lookup(batch->tasks, files->pdata[i]);
        if (earlier != NULL && earlier->plan.file != NULL)
            break;
        if (earlier != NULL && earlier->ended_worker)
            past_crash = i + 1;
    }
    g_ptr_array_remove_range(files, 0, past_crash);
    LtrWork *job = start_first(batch, files, worker, (LtrJobOptions){.slot = slot});
    /* Any edit may mend that crash, and these files then share its worker again. */
    if (past_crash > 0)
        witness_add(job->witness, LTR_INPUT_KIND_WORKSPACE, "");
}

static void inherit(LtrWork *job, LtrWork *earlier)
{
    for (guint i = 0; i < earlier->uses->len; i++)
        job_add_use(job, g_array_index(earlier->uses, LtrUse, i));
    GHashTable *unused = job->probes;
    job->probes = earlier->probes;
    earlier->probes = unused;
    job->stands_on[G_N_ELEMENTS(job->stands_on) - 1] = earlier->trace;
    job->follows_partial |= digest_is_none(earlier->trace);
}

/* The run may have read this job's inputs as long ago as it began. */
static void join(LtrWork *job, LtrWork *earlier)
{
    job->witness->since_tick = earlier->witness->since_tick;
    job->witness->since_time = earlier->witness->since_time;
    LtrWrites *unused = job->writes;
    job->writes = earlier->writes;
    earlier->writes = unused;
    job->shared = g_steal_pointer(&earlier->shared);
    if (job->shared != NULL)
        job->shared->env = job->env;
    job->shares_more = earlier->shares_more;
    job->stands_on[G_N_ELEMENTS(job->stands_on) - 1] =
        earlier->stands_on[G_N_ELEMENTS(job->stands_on) - 1];
}

void relay_split_if_lost(LtrRound *batch, LtrWork *ended)
{
    if (!ended->options.joint || ended->end == LTR_JOB_DONE || ended->cancelled ||
        ended->current != NULL)
        return;
    ended->cancelled = true;
    batch_task(batch, ended->file)->needs_fresh_start = true;
    EACH (LtrTestFile, file, ended->options.followers)
        batch_task(batch, file)->needs_fresh_start = true;
}

void relay_go_on(LtrRound *batch, LtrWork *ended)
{
    GPtrArray *followers = ended->options.followers;
    if (followers == NULL || followers->len == 0 || ended->cancelled)
        return;
    LtrTestFile *next = followers->pdata[0];
    if (ended->done == NULL || !ended->done->waits) {
        batch_task(batch, ended->file)->ended_worker = true;
        return;
    }
    if (!next->listed || !digest_equal(next->setup, ended->setup))
        return;
    LtrJobOptions options = {
        .slot = ended->options.slot, .joint = ended->options.joint, .follows = true};
    LtrWork *job = start_first(batch, followers, g_steal_pointer(&ended->worker), options);
    (options.joint ? join : inherit)(job, ended);
    if (options.joint)
        batch_task(batch, next)->started_tick = job->witness->since_tick;
}
