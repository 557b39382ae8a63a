#include "supervisor/pool/preparation.h"

#include "common/paths.h"
#include "common/store/stamp.h"
#include "supervisor/pool/failures.h"
#include "supervisor/pool/package_writes.h"
#include "supervisor/store/record.h"
#include "supervisor/store/witness.h"
#include "supervisor/watch/journal.h"
#include "supervisor/watch/watcher.h"

/* Its own writes cannot be told from saves during its runs. Those end some time, so it is tried
 * again, ever more rarely. */
enum { MOST_RUNS_IN_A_ROW = 5, FIRST_RETRY_MS = 1000, RETRY_FACTOR = 4 };

struct LtrPreparation {
    LtrContext *context;
    const LtrLaunch *launch;
    LtrChild *child;
    struct event *deadline;
    bool hung;
    LtrDigest inputs; /* As they were when the command began. */
    int64_t since_tick;
    struct timespec since_time;
    int runs_in_a_row;
    double retry_after_ms; /* 0 unless its inputs have kept changing. */
    bool awaits_retry;
    struct event *retry;
};

static void on_deadline(evutil_socket_t fd, short what, void *data)
{
    LtrPreparation *preparation = data;
    preparation->hung = true;
    child_kill(preparation->child);
}

static void on_retry(evutil_socket_t fd, short what, void *data)
{
    context_wake(data);
}

LtrPreparation *preparation_new(LtrContext *context, const LtrLaunch *launch)
{
    LtrPreparation *preparation = g_new(LtrPreparation, 1);
    *preparation =
        (LtrPreparation){.context = context,
                         .launch = launch,
                         .retry = evtimer_new(context->base, on_retry, context),
                         .deadline = evtimer_new(context->base, on_deadline, preparation)};
    return preparation;
}

void preparation_cancel(LtrPreparation *preparation)
{
    evtimer_del(preparation->deadline);
    g_clear_pointer(&preparation->child, child_free);
}

void preparation_free(LtrPreparation *preparation)
{
    preparation_cancel(preparation);
    event_free(preparation->deadline);
    event_free(preparation->retry);
    g_free(preparation);
}

bool preparation_is_running(const LtrPreparation *preparation)
{
    return preparation->child != NULL;
}

bool preparation_take_retry(LtrPreparation *preparation, bool saves_are_over)
{
    bool due =
        preparation->awaits_retry && (saves_are_over || !evtimer_pending(preparation->retry, NULL));
    if (saves_are_over)
        preparation->runs_in_a_row = 0;
    else if (due)
        preparation->runs_in_a_row = MOST_RUNS_IN_A_ROW - 1;
    preparation->awaits_retry &= !due;
    return due;
}

static LtrFailure *give_up(LtrPreparation *preparation)
{
    preparation->retry_after_ms = MAX(preparation->retry_after_ms * RETRY_FACTOR, FIRST_RETRY_MS);
    preparation->awaits_retry = true;
    timer_start(preparation->retry, preparation->retry_after_ms);
    return failure_new("the inputs of \"runners.%s.prepare\" differ after each of its runs; "
                       "list under `inputs` only files that it does not write",
                       preparation->launch->name);
}

static LtrProject *project_of(const LtrPreparation *preparation)
{
    return ledger_project(preparation->context->ledger, preparation->launch->name);
}

/* The digest of the command and its inputs, which holds for as long as `prepare_trace` then does.
 * The root is part of it, since a copy of the workspace may lack what it wrote into node_modules.
 */
static LtrDigest survey(const LtrPreparation *preparation)
{
    LtrContext *context = preparation->context;
    const LtrLaunch *launch = preparation->launch;
    g_autoptr(LtrWitness) witness = witness_new(context, context->disk->env);
    witness_add(witness, LTR_INPUT_KIND_TREE, ".");
    witness_add(witness, LTR_INPUT_KIND_RUNNERS, "");
    witness_add_inputs(witness, launch->inputs);
    LtrDigest all = digest_chain(digest_string(context->root),
                                 wire_digest(LTR_GROUP(.setup = launch->prepare_command,
                                                       .name = launch->root, .env = launch->env)));
    g_autofree char *manifest = path_join(launch->root, "package.json");
    g_autoptr(GPtrArray) paths = tree_files(context->tree, NULL);
    EACH (const char, path, paths) {
        if (launch->prepare_inputs != NULL && !globs_match(launch->prepare_inputs, path) &&
            !g_str_equal(path, manifest))
            continue;
        witness_add(witness, LTR_INPUT_KIND_FILE, path);
        LtrFact *fact = ledger_fact(context->ledger, LTR_INPUT_KIND_FILE, path);
        digest_toggle(&all,
                      digest_chain(digest_string(path), ledger_digest(context->ledger, fact)));
    }
    LtrProject *project = project_of(preparation);
    bool keeps_outputs = fresh_trace_holds(context->ledger, project->prepared_outputs);
    if (!keeps_outputs)
        project->prepared_inputs = project->prepared_outputs = (LtrDigest){0};
    project->prepare_trace = witness_trace(witness, &project->prepared_outputs, keeps_outputs);
    project->prepare_is_due = !digest_equal(all, project->prepared_inputs);
    record_workspace(context->ledger);
    return all;
}

static LtrFailure *start(LtrPreparation *preparation, LtrDigest inputs)
{
    LtrContext *context = preparation->context;
    const LtrLaunch *launch = preparation->launch;
    g_auto(GStrv) env = launch_environ(launch, context->root, context->disk->env);
    g_autofree char *folder = path_absolute(context->root, launch->root);

    project_of(preparation)->prepared_inputs = (LtrDigest){0};
    preparation->inputs = inputs;
    preparation->hung = false;
    preparation->awaits_retry = false;
    preparation->since_tick = journal_tick(context->journal);
    preparation->since_time = stamp_clock();
    g_autoptr(GError) error = NULL;
    preparation->child = child_spawn_shell(context, folder, launch->prepare_command, env, &error);
    if (preparation->child == NULL)
        return failure_new("cannot start \"runners.%s.prepare\": %s", launch->name, error->message);
    child_set_name(preparation->child, "prepare", launch->name);
    timer_start(preparation->deadline, (double)context->config->hang_limit_ms);
    return NULL;
}

/* Any change meanwhile may be its own. Those that an earlier run wrote count while they stand. */
static void record_success(const LtrPreparation *preparation)
{
    LtrContext *context = preparation->context;
    g_autoptr(LtrWitness) witness = witness_new(context, context->disk->env);
    g_autoptr(GPtrArray) changes =
        journal_net_changes(context->journal, context->tree, preparation->since_tick, true);
    EACH (const LtrChange, change, changes)
        if (!change->unwatched && !change->anything)
            witness_add(witness, LTR_INPUT_KIND_FILE, change->path);
    g_autoptr(GPtrArray) in_packages = package_writes_since(context, preparation->since_time);
    EACH (const char, path, in_packages) {
        /* A witness doubts a file that is both new to it and so young. */
        g_autofree char *key = path_relative(context->root, path);
        ledger_digest(context->ledger, ledger_fact(context->ledger, LTR_INPUT_KIND_FILE, key));
        witness_add(witness, LTR_INPUT_KIND_FILE, key);
    }
    LtrProject *project = project_of(preparation);
    bool keeps_earlier = fresh_trace_holds(context->ledger, project->prepared_outputs);
    if (changes->len + in_packages->len > 0 || !keeps_earlier)
        project->prepared_outputs =
            witness_trace(witness, &project->prepared_outputs, keeps_earlier);
    project->prepared_inputs = preparation->inputs;
}

static LtrFailure *finish(LtrPreparation *preparation)
{
    const char *name = preparation->launch->name;
    /* It may have written into node_modules, where no watch is. */
    watcher_sync(preparation->context->watcher);
    EACH_CHANGE (change, preparation->context->journal, preparation->since_tick)
        change->taken_in = true;
    g_autofree char *end = child_describe_end(preparation->child);
    bool succeeded = preparation->child->status == 0;
    preparation_cancel(preparation);
    context_wake(preparation->context);
    if (preparation->hung)
        return failure_new("\"runners.%s.prepare\" did not end within hangLimitMs, and %s", name,
                           end);
    if (!succeeded)
        return failure_new("\"runners.%s.prepare\" %s", name, end);
    record_success(preparation);
    return NULL;
}

bool preparation_advance(LtrPreparation *preparation, bool may_start, LtrFailure **failure)
{
    const LtrLaunch *launch = preparation->launch;
    LtrProject *project = project_of(preparation);
    if (launch->prepare_command == NULL || launch->error != NULL) {
        project->prepare_trace = project->prepared_outputs = (LtrDigest){0};
        return true;
    }
    if (preparation->child != NULL) {
        if (preparation->child->gone)
            *failure = finish(preparation);
        if (*failure != NULL) {
            survey(preparation);
            preparation->runs_in_a_row = 0;
        }
        return false;
    }
    if (!digest_is_none(project->prepared_inputs) && !project->prepare_is_due &&
        fresh_trace_holds(preparation->context->ledger, project->prepare_trace))
        return true;
    LtrDigest inputs = survey(preparation);
    if (!project->prepare_is_due) {
        preparation->runs_in_a_row = 0;
        preparation->retry_after_ms = 0;
    } else if (may_start) {
        *failure = preparation->runs_in_a_row++ < MOST_RUNS_IN_A_ROW ? start(preparation, inputs)
                                                                     : give_up(preparation);
    }
    if (*failure != NULL)
        preparation->runs_in_a_row = 0;
    return !project->prepare_is_due;
}
