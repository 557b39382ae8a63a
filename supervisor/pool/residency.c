#include "supervisor/pool/residency.h"

#include "common/log.h"
#include "supervisor/pool/memory.h"

enum {
    MOST_STANDING_BY = 4,
    IDLE_WORKERS = 2,
    /* What a host, its zygote and their idle workers grow to, until one crew has shown it. */
    FIRST_GUESS_KB = 256 << 10,
    /* Left free at rest, for the workers of the next save. */
    HEADROOM_KB = 128 << 10,
};

struct LtrResidency {
    LtrContext *context;
    LtrRoster *roster;
    LtrParking *parking;
    struct event *idle;   /* Pending until the next crew has been idle for too long. */
    int64_t overcount_kb; /* By how much memory_held_kb was too high when that was last checked. */
};

static void on_idle(evutil_socket_t fd, short what, void *data)
{
    context_wake(data);
}

LtrResidency *residency_new(LtrRoster *roster, LtrParking *parking)
{
    LtrContext *context = roster->context;
    LtrResidency *residency = g_new(LtrResidency, 1);
    *residency = (LtrResidency){.context = context,
                                .roster = roster,
                                .parking = parking,
                                .idle = evtimer_new(context->base, on_idle, context)};
    return residency;
}

void residency_free(LtrResidency *residency)
{
    event_free(residency->idle);
    g_free(residency);
}

static bool was_used_lately(const LtrRoster *roster, const LtrCrew *crew)
{
    if (!crew_has_processes(crew))
        return crew->used_ms == 0 && roster->context->overlay == NULL &&
               roster->crews->len <= MOST_STANDING_BY;
    guint later = 0;
    EACH (const LtrCrew, other, roster->crews)
        later += crew_has_processes(other) && other->used_ms > crew->used_ms;
    return later < MOST_STANDING_BY;
}

void residency_stand_by(const LtrResidency *residency)
{
    EACH (LtrCrew, crew, residency->roster->crews)
        if (!crew->stopped && (crew->favoured || was_used_lately(residency->roster, crew)))
            crew_stand_by(crew, MIN(IDLE_WORKERS, residency->context->config->concurrency));
}

static bool may_leave(const LtrResidency *residency, const LtrCrew *crew)
{
    return crew_has_processes(crew) && !crew->favoured && !crew->wanted && !crew_is_working(crew) &&
           !parking_holds(residency->parking, crew);
}

/* False while its global teardown runs. */
static bool send_away(LtrCrew *crew, const char *why)
{
    if (!crew_leave(crew))
        return false;
    log_write(LTR_LOG_INFO, "the processes of %s left: %s", crew->launch->name, why);
    context_wake(crew->context);
    return true;
}

/* True if the budget has that much left, if need be after idle crews have gone. */
static bool make_room(const LtrResidency *residency, const GPtrArray *jobs, int64_t wanted_kb)
{
    int64_t budget_kb = residency->context->config->memory_budget_mb * 1024;
    while (memory_held_kb(residency->context, jobs) + wanted_kb > budget_kb) {
        LtrCrew *oldest = NULL;
        EACH (LtrCrew, crew, residency->roster->crews)
            if (may_leave(residency, crew) && (oldest == NULL || crew->used_ms < oldest->used_ms))
                oldest = crew;
        if (oldest == NULL || !send_away(oldest, "the memory budget is used up"))
            return false;
    }
    return true;
}

static bool admits(const LtrResidency *residency, const LtrCrew *newcomer, const GPtrArray *jobs,
                   int concurrency)
{
    int grown = 0;
    int busy = 0;
    int growing = 1;
    EACH (const LtrCrew, crew, residency->roster->crews) {
        /* At rest, parking may want a crew for ever, so a newcomer must not wait for that. */
        bool works =
            crew->host != NULL && (crew_is_working(crew) || (crew->wanted && jobs != NULL));
        bool grows = works && crew->jobs == 0;
        busy += works;
        growing += grows;
        grown += crew->host != NULL && !grows;
    }
    /* One more than there are CPUs, so that its start overlaps with the others' tests. */
    if (busy > concurrency && !newcomer->favoured)
        return false;
    int64_t each_kb = grown > 0 ? memory_held_kb(residency->context, jobs) / grown : FIRST_GUESS_KB;
    return make_room(residency, jobs, growing * each_kb) || busy == 0 || newcomer->favoured;
}

static void admit_wanted(const LtrResidency *residency, const GPtrArray *jobs, int concurrency)
{
    bool full = false;
    EACH (LtrCrew, crew, residency->roster->crews) {
        if (!crew->wanted || crew->host != NULL || (full && !crew->favoured))
            continue;
        if (admits(residency, crew, jobs, concurrency))
            crew_start_host(crew);
        else
            full = true;
    }
}

static void dismiss_idle(const LtrResidency *residency)
{
    double next_ms = G_MAXDOUBLE;
    EACH (LtrCrew, crew, residency->roster->crews) {
        if (!may_leave(residency, crew))
            continue;
        double left_ms =
            crew->used_ms + (double)residency->context->config->project_idle_ms - clock_ms();
        if (left_ms <= 0)
            send_away(crew, "it is idle");
        else
            next_ms = MIN(next_ms, left_ms);
    }
    if (next_ms < G_MAXDOUBLE)
        timer_start(residency->idle, next_ms);
    else
        evtimer_del(residency->idle);
}

void residency_begin_turn(const LtrResidency *residency)
{
    EACH (LtrCrew, crew, residency->roster->crews)
        crew->wanted = false;
}

void residency_admit(const LtrResidency *residency, const GPtrArray *jobs, int concurrency)
{
    const GPtrArray *crews = residency->roster->crews;
    EACH (LtrCrew, crew, crews)
        if (crew->stopped && crew_has_processes(crew) && !crew->wanted && crew->jobs == 0)
            send_away(crew, "it is stopped");
    admit_wanted(residency, jobs, concurrency);
    double now = clock_ms();
    EACH (LtrCrew, crew, crews)
        if (crew->host != NULL && (crew->wanted || crew->jobs > 0))
            crew->used_ms = now;
}

static bool has_stems(const LtrResidency *residency)
{
    EACH (const LtrCrew, crew, residency->roster->crews)
        EACH_VALUE (const LtrNursery, nursery, crew->nurseries)
            if (nursery_has_stems(nursery))
                return true;
    return false;
}

static void shed_stems(const LtrResidency *residency)
{
    EACH (LtrCrew, crew, residency->roster->crews) {
        crew->cramped = true;
        crew_forget_stems(crew);
    }
}

/* Stems and parked jobs are worth more than another project's processes, so they go last, in this
 * order, and only by the exact measure. */
static void shed_parked(LtrResidency *residency)
{
    const LtrContext *context = residency->context;
    int64_t budget_kb = context->config->memory_budget_mb * 1024;
    int64_t held_kb = memory_held_kb(context, NULL);
    bool parked = parking_holds(residency->parking, NULL);
    if (held_kb - residency->overcount_kb <= budget_kb || !(parked || has_stems(residency)))
        return;
    int64_t exact_kb = memory_exact_kb(context);
    residency->overcount_kb = held_kb - exact_kb;
    if (exact_kb > budget_kb) {
        if (has_stems(residency))
            shed_stems(residency);
        else
            parking_shed(residency->parking);
        context_wake(context);
    }
}

void residency_trim(LtrResidency *residency)
{
    dismiss_idle(residency);
    /* Once a save, when what it left behind has its full size. */
    if (!parking_is_quiet(residency->parking))
        return;
    if (make_room(residency, NULL, HEADROOM_KB))
        residency->overcount_kb = 0;
    else
        shed_parked(residency);
}
