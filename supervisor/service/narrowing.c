/* narrowing.c: the events as a client sees them that follows one project. */
#include "supervisor/service/service.h"

#include "common/paths.h"
#include "common/store/part.h"

typedef struct {
    const LtrLedger *ledger;
    const char *name;
} Part;

/* `project` is NULL where the event does not say. */
static bool has_file(Part part, const char *path, const char *project)
{
    g_autoptr(GPtrArray) files = ledger_files_at(part.ledger, path);
    EACH (const LtrTestFile, file, files)
        if (part_has_file(part.name, file) &&
            (project == NULL || g_str_equal(project, file->project)))
            return true;
    return false;
}

static GPtrArray *own_plan(Part part, const GPtrArray *plan)
{
    GPtrArray *own = g_ptr_array_new();
    EACH (LtrPlannedFile, file, plan)
        if (has_file(part, file->path, file->project))
            g_ptr_array_add(own, file);
    return own;
}

/* By their folders, since some are no test files, or are so no longer. */
static GPtrArray *own_paths(Part part, const GPtrArray *paths)
{
    GPtrArray *own = g_ptr_array_new();
    EACH (char, path, paths) {
        bool within = false;
        EACH (const LtrProject, project, part.ledger->workspace->projects)
            within |= part_has_project(part.name, project) && path_is_within(project->root, path);
        if (within)
            g_ptr_array_add(own, path);
    }
    return own;
}

static bool concerns(Part part, const void *event)
{
    switch (wire_tag(event)) {
    case LTR_TAG_RUN_STARTED: {
        const LtrRunStarted *run = event;
        return has_file(part, run->path, run->project);
    }
    case LTR_TAG_RUN_FINISHED: {
        const LtrRunFinished *run = event;
        return has_file(part, run->path, run->project);
    }
    case LTR_TAG_TEST_FINISHED:
        return has_file(part, ((const LtrTestFinished *)event)->path, NULL);
    case LTR_TAG_RUN_PARKED:
        return has_file(part, ((const LtrRunParked *)event)->path, NULL);
    case LTR_TAG_ERROR_EVENT: {
        const char *name = ((const LtrErrorEvent *)event)->project;
        const LtrProject *project = name != NULL ? ledger_project(part.ledger, name) : NULL;
        return project == NULL || part_has_project(part.name, project);
    }
    default:
        return true;
    }
}

void service_send_narrowed(void *data, LtrClient *client, const char *project, const void *event)
{
    const LtrService *service = data;
    Part part = {service->context.ledger, project};
    g_autoptr(GPtrArray) plan = NULL;
    g_autoptr(GPtrArray) paths = NULL;
    if (wire_tag(event) == LTR_TAG_BATCH_STARTED) {
        LtrBatchStarted started = *(const LtrBatchStarted *)event;
        started.plan = plan = own_plan(part, started.plan);
        started.unmatched = paths = own_paths(part, started.unmatched);
        server_reply(client, &started);
    } else if (wire_tag(event) == LTR_TAG_BATCH_PLANNED) {
        LtrBatchPlanned planned = *(const LtrBatchPlanned *)event;
        planned.plan = plan = own_plan(part, planned.plan);
        if (plan->len > 0)
            server_reply(client, &planned);
    } else if (wire_tag(event) == LTR_TAG_OUTLINE_CHANGED) {
        LtrOutlineChanged changed = *(const LtrOutlineChanged *)event;
        changed.paths = paths = own_paths(part, changed.paths);
        if (paths->len > 0)
            server_reply(client, &changed);
    } else if (wire_tag(event) == LTR_TAG_BATCH_FINISHED) {
        LtrBatchFinished finished = *(const LtrBatchFinished *)event;
        finished.result = g_hash_table_lookup(service->narrowed, project);
        server_reply(client, &finished);
    } else if (concerns(part, event)) {
        server_reply(client, event);
    }
}

void service_narrow_summary(LtrService *service, LtrRound *batch)
{
    g_hash_table_remove_all(service->narrowed);
    g_autoptr(GPtrArray) names = server_followed_projects(service->context.server);
    EACH (const char, name, names) {
        LtrBatch *summary = summary_of_part(batch, service->reported, name);
        g_autoptr(GPtrArray) unmatched =
            own_paths((Part){service->context.ledger, name}, summary->unmatched);
        for (guint i = summary->unmatched->len; i-- > 0;)
            if (!g_ptr_array_find(unmatched, summary->unmatched->pdata[i], NULL))
                g_ptr_array_remove_index(summary->unmatched, i);
        g_hash_table_insert(service->narrowed, g_strdup(name), summary);
    }
}
