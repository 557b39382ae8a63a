#include "supervisor/pool/parking.h"

#include "common/log.h"
#include "common/paths.h"
#include "common/store/usage.h"
#include "supervisor/drafts/overlay.h"
#include "supervisor/plan/forecast.h"
#include "supervisor/pool/patch.h"
#include "supervisor/pool/start.h"
#include "supervisor/watch/journal.h"

enum {
    MOST_FOCUSED = 4,
    MOST_PARKED = 8,
    IDLE_LIMIT_MS = 30 * 60 * 1000,
};

/* Why a file's job did not start parked. */
typedef enum {
    MISS_NOT_EXPECTED,
    MISS_OUTSIDE,
    MISS_SETUP,
    MISS_SEQUENCE,
    MISS_MEMORY,
    MISS_CHANGED
} Miss;

static const char *const MISS_SENTENCES[] = {
    [MISS_NOT_EXPECTED] = "not parked: this save was not expected to need it",
    [MISS_OUTSIDE] = "not parked: it touches the outside",
    [MISS_SETUP] = "not parked: the project has a global setup",
    [MISS_SEQUENCE] = "not parked: its files share a worker",
    [MISS_MEMORY] = "not parked: over the memory budget",
    [MISS_CHANGED] = "not parked: it had loaded something that changed",
};

typedef struct {
    LtrWork *job;
    GHashTable *barrier;
    LtrDigest pragmas;
    bool arrived; /* It was seen to hold. */
} Parked;

struct LtrParking {
    LtrRoster *roster;
    GPtrArray *focused; /* Paths, the latest first. */
    GPtrArray *parked;
    GPtrArray *wanted;  /* The test files to park, or NULL when that must be worked out again. */
    int64_t wanted_in;  /* The batch after which it was. */
    GHashTable *misses; /* LtrTestFile -> Miss, since then. */
    bool patch_is_due;  /* For the first of them, until it was tried. */
    struct event *idle;
};

static void parked_free(void *data)
{
    Parked *parked = data;
    g_clear_pointer(&parked->job, job_free);
    g_hash_table_unref(parked->barrier);
    g_free(parked);
}

static void on_idle(evutil_socket_t fd, short what, void *data)
{
    LtrParking *parking = data;
    g_ptr_array_set_size(parking->focused, 0);
    parking_clear(parking);
}

LtrParking *parking_new(LtrRoster *roster)
{
    LtrParking *parking = g_new(LtrParking, 1);
    *parking = (LtrParking){
        .roster = roster,
        .focused = g_ptr_array_new_with_free_func(g_free),
        .parked = g_ptr_array_new_with_free_func(parked_free),
        .misses = g_hash_table_new(NULL, NULL),
        .idle = evtimer_new(roster->context->base, on_idle, parking),
    };
    return parking;
}

void parking_clear(LtrParking *parking)
{
    g_ptr_array_set_size(parking->parked, 0);
    g_clear_pointer(&parking->wanted, g_ptr_array_unref);
}

void parking_free(LtrParking *parking)
{
    parking_clear(parking);
    event_free(parking->idle);
    g_ptr_array_unref(parking->focused);
    g_ptr_array_unref(parking->parked);
    g_hash_table_unref(parking->misses);
    g_free(parking);
}

void parking_focus(LtrParking *parking, const char *path)
{
    guint index = 0;
    if (!path_is_code(path))
        return;
    if (g_ptr_array_find_with_equal_func(parking->focused, path, g_str_equal, &index))
        g_ptr_array_remove_index(parking->focused, index);
    g_ptr_array_insert(parking->focused, 0, g_strdup(path));
    g_ptr_array_set_size(parking->focused, (gint)MIN(parking->focused->len, MOST_FOCUSED));
    g_clear_pointer(&parking->wanted, g_ptr_array_unref);
    timer_start(parking->idle, IDLE_LIMIT_MS);
}

/* Before it loads a test file, a runner reads only its pragmas. Where one stands below the first
 * comments, the whole text counts. */
static LtrDigest pragmas_of(const LtrContext *context, const char *path)
{
    g_autofree char *absolute = disk_content_path(context->disk, path);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(absolute, &text, NULL, NULL))
        return (LtrDigest){0};
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_DOTALL;
    g_autoptr(GRegex) comments =
        g_regex_new("^(?:\\xEF\\xBB\\xBF|\\s|(?://|#!)[^\\n]*+|/\\*.*?\\*/)*+", flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(comments, text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, NULL, &end) ||
        g_regex_match_simple("@(?:jest|vitest|module)-", text + end, flags, 0))
        return digest_string(text);
    return digest_bytes(text, (size_t)end);
}

static Parked *find(const LtrParking *parking, const LtrTestFile *file)
{
    EACH (Parked, parked, parking->parked)
        if (parked->job->file == file && parked->job->patching == NULL)
            return parked;
    return NULL;
}

/* There is at most one. */
static Parked *find_patchable(const LtrParking *parking)
{
    EACH (Parked, parked, parking->parked)
        if (parked->job->patching != NULL)
            return parked;
    return NULL;
}

int parking_slot_of(const LtrParking *parking, const LtrTestFile *file)
{
    const Parked *parked = find(parking, file);
    return parked != NULL ? parked->job->options.slot : 0;
}

const LtrTestFile *parking_in_slot(const LtrParking *parking, const LtrCrew *crew, int slot)
{
    EACH (const Parked, parked, parking->parked)
        if (parked->job->crew == crew && parked->job->options.slot == slot)
            return parked->job->file;
    return NULL;
}

static void miss(LtrParking *parking, const LtrTestFile *file, Miss reason)
{
    g_hash_table_insert(parking->misses, (void *)file, GINT_TO_POINTER(reason));
}

/* Without its patchable job, a file still has its parked one. */
static void lose(LtrParking *parking, const LtrWork *job, Miss reason)
{
    if (job->patching == NULL)
        miss(parking, job->file, reason);
}

const char *parking_why_not(const LtrParking *parking, const LtrTestFile *file)
{
    return MISS_SENTENCES[GPOINTER_TO_INT(g_hash_table_lookup(parking->misses, file))];
}

static bool is_valid(const Parked *parked)
{
    LtrWork *job = parked->job;
    const LtrContext *context = job->crew->context;
    if (!job->file->listed || !start_fits(job) || !start_stands(job))
        return false;
    if (job->holding != LTR_HOLDING)
        return !witness_void_changed(job->witness, NULL, NULL) && witness_holds(job->witness);
    if (witness_holds(job->witness))
        return true;
    if (job->asked == NULL || g_strcmp0(job->asked->history->path, job->file->path) != 0 ||
        !digest_equal(parked->pragmas, pragmas_of(context, job->file->path)))
        return false;
    witness_renew(job->witness, LTR_INPUT_KIND_FILE, job->file->path);
    return witness_holds(job->witness);
}

static LtrWork *take(LtrParking *parking, Parked *parked)
{
    LtrWork *job = parked->job;
    bool valid = (job->patching == NULL || (job->holding == LTR_HOLDING && patch_prepare(job))) &&
                 is_valid(parked);
    if (valid)
        parked->job = NULL;
    else
        lose(parking, job, MISS_CHANGED);
    g_ptr_array_remove(parking->parked, parked);
    return valid ? job : NULL;
}

LtrWork *parking_take(LtrParking *parking, const LtrTestFile *file)
{
    return take(parking, find(parking, file));
}

LtrTestFile *parking_patchable_file(const LtrParking *parking)
{
    const Parked *parked = find_patchable(parking);
    return parked != NULL ? parked->job->file : NULL;
}

LtrWork *parking_take_patched(LtrParking *parking)
{
    return take(parking, find_patchable(parking));
}

void parking_shed(LtrParking *parking)
{
    guint count = parking->parked->len;
    lose(parking, ((const Parked *)parking->parked->pdata[count - 1])->job, MISS_MEMORY);
    g_ptr_array_remove_index(parking->parked, count - 1);
}

bool parking_holds(const LtrParking *parking, const LtrCrew *crew)
{
    EACH (const Parked, parked, parking->parked)
        if (crew == NULL || parked->job->crew == crew)
            return true;
    return false;
}

void parking_tend(LtrParking *parking)
{
    for (guint i = 0; i < parking->parked->len;) {
        Parked *parked = parking->parked->pdata[i];
        LtrWork *job = parked->job;
        if (job->holding == LTR_HOLDING && !parked->arrived && job->patching == NULL) {
            /* A save overtook it on its way, so another is to take its place. */
            if (job->witness->since_tick < journal_tick(job->crew->context->journal) &&
                !is_valid(parked)) {
                lose(parking, job, MISS_CHANGED);
                g_clear_pointer(&parking->wanted, g_ptr_array_unref);
                g_ptr_array_remove_index(parking->parked, i);
                continue;
            }
            parked->arrived = true;
        }
        if (!job_advance(job) && job->effects == 0) {
            i++;
            continue;
        }
        EACH (const LtrFailure, failure, job->done != NULL ? job->done->errors : NULL)
            log_write(LTR_LOG_DEBUG, "%s is not parked: %s", job->file->path, failure->message);
        lose(parking, job, job->effects != 0 ? MISS_OUTSIDE : MISS_CHANGED);
        g_ptr_array_remove_index(parking->parked, i);
    }
}

bool parking_is_quiet(const LtrParking *parking)
{
    EACH (const Parked, parked, parking->parked)
        if (parked->job->holding != LTR_HOLDING)
            return false;
    return true;
}

static bool may_park(LtrParking *parking, LtrTestFile *file)
{
    const LtrCrew *crew = roster_crew(parking->roster, file->project);
    const LtrHost *host = crew->host;
    if (crew->stopped || !overlay_admits(crew->context->overlay, crew, file))
        return false;
    if (file->verdict.result->effects != 0 || file->verdict.result->opaque != NULL)
        miss(parking, file, MISS_OUTSIDE);
    else if (host != NULL && host->loaded != NULL && !host->loaded->without_setup)
        miss(parking, file, MISS_SETUP);
    else if (host_shares_workers(host, file->group))
        miss(parking, file, MISS_SEQUENCE);
    return !g_hash_table_contains(parking->misses, file) &&
           !config_is_manual(parking->roster->context->config, file->path);
}

/* The latest file gets all the slots that it has use for. */
static void choose(LtrParking *parking)
{
    const LtrContext *context = parking->roster->context;
    guint most = (guint)CLAMP(context->config->concurrency, 1, MOST_PARKED);
    parking->wanted = g_ptr_array_new();
    parking->wanted_in = context->ledger->workspace->batches;
    g_hash_table_remove_all(parking->misses);
    bool parks = context->config->memory_budget_mb > 0 && !rung_is_forced(context, LTR_RUNG_FORK) &&
                 !rung_is_forced(context, LTR_RUNG_SHARED);
    EACH (const char, path, parks ? parking->focused : NULL) {
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        if (parking->wanted->len < most)
            forecast_for_path(context->ledger, path, files);
        EACH (LtrTestFile, file, files)
            if (parking->wanted->len < most && !g_ptr_array_find(parking->wanted, file, NULL) &&
                may_park(parking, file))
                g_ptr_array_add(parking->wanted, file);
    }
    for (guint i = parking->parked->len; i-- > 0;) {
        const Parked *parked = parking->parked->pdata[i];
        if (!g_ptr_array_find(parking->wanted, parked->job->file, NULL) || !is_valid(parked) ||
            !g_hash_table_contains(parked->barrier, parking->focused->pdata[0]))
            g_ptr_array_remove_index(parking->parked, i);
    }
    /* A test file is an input as a whole, so an edit of one leaves no job to patch. */
    const LtrTestFile *first = parking->wanted->len > 0 ? parking->wanted->pdata[0] : NULL;
    parking->patch_is_due =
        first != NULL && context->overlay == NULL && !rung_is_forced(context, LTR_RUNG_PARKED) &&
        !g_str_equal(first->path, parking->focused->pdata[0]) &&
        usage_of_result(context->ledger, first->verdict.result, parking->focused->pdata[0]);
}

/* It stops before the file for which it was chosen, and before those that were saved since. An
 * older one would stop it needlessly early. */
static GHashTable *barrier_for(const LtrParking *parking, const LtrTestFile *file)
{
    GHashTable *barrier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const char, path, parking->focused) {
        g_hash_table_add(barrier, g_strdup(path));
        if (usage_of_result(parking->roster->context->ledger, file->verdict.result, path))
            break;
    }
    return barrier;
}

/* NULL while no worker is ready. The worker has loaded nothing of `barrier`. Slot 0 is for a patch.
 */
static Parked *park(LtrParking *parking, LtrTestFile *file, GHashTable *barrier, int slot)
{
    const LtrContext *context = parking->roster->context;
    LtrCrew *crew = roster_crew(parking->roster, file->project);
    LtrNursery *nursery = crew_stock(crew, file->group, 1, journal_tick(context->journal));
    if (nursery == NULL || slot > crew_most_jobs(crew, file->group) || !may_park(parking, file) ||
        !crew_set_up(crew, 0))
        return NULL;
    LtrWorker *worker =
        nursery_take(nursery, &(LtrWish){.crew = crew, .file = file, .barrier = barrier});
    if (worker == NULL)
        return NULL;
    bool leads = slot == 0 || (file == parking->wanted->pdata[0] && !parking->patch_is_due);
    LtrJobOptions options = {.slot = slot, .barrier = barrier, .leads = leads};
    Parked *parked = g_new(Parked, 1);
    *parked = (Parked){
        .job = job_start(crew, file, worker, options),
        .barrier = g_hash_table_ref(barrier),
        .pragmas = pragmas_of(context, file->path),
    };
    g_ptr_array_add(parking->parked, parked);
    context_wake(context);
    return parked;
}

static void park_before_edit(LtrParking *parking, LtrTestFile *file)
{
    const LtrCrew *crew = roster_crew(parking->roster, file->project);
    int slot = 1;
    while (parking_in_slot(parking, crew, slot) != NULL)
        slot++;
    g_autoptr(GHashTable) barrier = barrier_for(parking, file);
    park(parking, file, barrier, slot);
}

static void park_for_patch(LtrParking *parking, LtrTestFile *file)
{
    g_autoptr(GHashTable) barrier = barrier_for(parking, file);
    Parked *parked = park(parking, file, barrier, 0);
    if (parked == NULL)
        return;
    /* The barrier has chosen its worker. The job itself goes on until it has collected. */
    g_hash_table_remove_all(barrier);
    parked->job->patching = patch_new(parking->focused->pdata[0]);
    parking->patch_is_due = false;
}

void parking_fill(LtrParking *parking)
{
    LtrLedger *ledger = parking->roster->context->ledger;
    if (parking->wanted_in != ledger->workspace->batches)
        g_clear_pointer(&parking->wanted, g_ptr_array_unref);
    if (parking->wanted == NULL)
        choose(parking);
    EACH (LtrTestFile, file, parking->wanted) {
        if (g_hash_table_contains(parking->misses, file) || !file->listed ||
            fresh_verdict(ledger, file)->freshness != LTR_FRESH)
            continue;
        if (find(parking, file) == NULL)
            park_before_edit(parking, file);
        if (parking->patch_is_due && file == parking->wanted->pdata[0])
            park_for_patch(parking, file);
    }
}
