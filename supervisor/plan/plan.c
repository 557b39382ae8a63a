#include "supervisor/plan/plan.h"

#include "common/paths.h"
#include "common/store/view.h"
#include "common/syntax/shape.h"
#include "supervisor/plan/reasons.h"

enum {
    PROVISIONAL_GAIN_MS = 40, /* Less does not pay for starting the file twice. */
    WARMING_UP_MS = 60,       /* Of a file's first test, which whatever runs first pays as well. */
};

const char *plan_demand(const LtrRun *request, LtrSelected selected, const LtrVerdict *verdict)
{
    if (request->all || request->update_snapshots || selected == LTR_SELECTED_NAMED ||
        request->scope->name != NULL)
        return "it was asked for";
    if (verdict->freshness != LTR_FRESH)
        return NULL;
    const LtrResult *result = verdict->result;
    if (view_is_red(result->file))
        return "it failed before";
    if (result->opaque != NULL)
        return "it is opaque";
    if ((result->effects & (1 << LTR_EFFECT_CONNECT)) != 0)
        return "it connects to another process";
    return NULL;
}

bool plan_leaves_out(const LtrConfig *config, const LtrRun *request, LtrSelected selected,
                     const LtrTestFile *file)
{
    bool asked = request != NULL &&
                 (request->all || request->scope->failed || selected == LTR_SELECTED_NAMED);
    if (file->on_request)
        asked =
            request != NULL && (asked || g_strcmp0(request->scope->project, file->project) == 0);
    return !asked && (file->on_request || config_is_manual(config, file->path));
}

static bool ran_the_edit(LtrLedger *ledger, const LtrVerdict *verdict, const LtrTestHits *test)
{
    const LtrShape *before = ledger_shape(ledger, verdict->module);
    const LtrShape *after = ledger_shape(ledger, verdict->query->answer->module);
    EACH (const LtrHits, hits, test->hits)
        if (digest_equal(hits->module, verdict->module))
            return shape_difference(before, hits->probes, after) != NULL;
    return false;
}

/* Marks the tests that ran the edited function. */
static void find_affected(LtrLedger *ledger, const LtrVerdict *verdict, bool *first)
{
    const LtrResult *result = verdict->result;
    g_autoptr(LtrResultHits) hits =
        store_get(ledger->store, LTR_TABLE_HITS, store_serial_key(result->serial));
    EACH (const LtrTestHits, test, hits != NULL ? hits->tests : NULL)
        if (test->test >= 0 && test->test < result->file->tests->len &&
            ran_the_edit(ledger, verdict, test))
            first[test->test] = true;
}

/* Those that ran the edit; where that is not known, those that failed. */
static void choose_first_tests(LtrLedger *ledger, const LtrVerdict *verdict, LtrPlan *plan)
{
    const LtrResult *result = verdict->result;
    const GPtrArray *tests = result->file->tests;
    g_autofree bool *first = g_new0(bool, tests->len + 1);
    if (verdict->region != NULL)
        find_affected(ledger, verdict, first);

    const LtrTestResult *earliest = NULL;
    double before_ms = 0;
    for (guint i = 0; i < tests->len; i++) {
        const LtrTestResult *test = tests->pdata[i];
        if (verdict->region != NULL ? first[i] : test->status == LTR_TEST_STATUS_FAILED) {
            g_ptr_array_add(plan->first_tests, g_strdup(test->id));
            earliest = earliest != NULL ? earliest : test;
        } else if (earliest == NULL) {
            before_ms += i > 0 ? test->duration_ms : MAX(test->duration_ms - WARMING_UP_MS, 0);
        }
    }
    if (earliest == NULL)
        return;
    plan->first_affected_ms = result->timing->start_ms + earliest->duration_ms;
    plan->provisional = result->effects == 0 && before_ms >= PROVISIONAL_GAIN_MS;
    if (verdict->region == NULL)
        return;
    EACH (const char, id, plan->first_tests)
        g_ptr_array_add(plan->file->tests, g_strdup(id));
    g_autofree char *name = reason_name_test(result->file->path, earliest);
    g_autofree char *reason = plan->file->reasons->pdata[0];
    plan->file->reasons->pdata[0] = g_strconcat(name, ": ", reason, NULL);
}

bool plan_is_named_after(const char *test_path, const char *source_path)
{
    const char *source = path_name(source_path);
    size_t length = strcspn(source, ".");
    return strncmp(path_name(test_path), source, length) == 0 &&
           path_name(test_path)[length] == '.';
}

static LtrUrgency urgency_of(const LtrTestFile *file, const LtrVerdict *verdict)
{
    const LtrResult *result = verdict->result;
    if (result == NULL)
        return LTR_URGENCY_ROUTINE;
    const char *edited = reason_edited_path(verdict);
    if (view_is_red(result->file) && result->opaque == NULL)
        return LTR_URGENCY_FAILED_BEFORE;
    if (edited != NULL && plan_is_named_after(file->path, edited))
        return LTR_URGENCY_EDITED;
    if (result->opaque != NULL)
        return LTR_URGENCY_OPAQUE;
    if (verdict->region != NULL)
        return LTR_URGENCY_RAN_EDIT;
    return verdict->query != NULL ? LTR_URGENCY_LOADED_EDIT : LTR_URGENCY_ROUTINE;
}

LtrPlan plan_file(LtrLedger *ledger, LtrTestFile *file, const char *demand)
{
    const LtrVerdict *verdict = fresh_verdict(ledger, file);
    const LtrResult *result = verdict->result;
    LtrPlan plan = {
        .file = wire_copy(LTR_PLANNED_FILE(.path = file->path, .project = file->project)),
        .first_tests = g_ptr_array_new_with_free_func(g_free),
        .urgency = urgency_of(file, verdict),
    };
    g_ptr_array_add(plan.file->reasons,
                    demand != NULL ? g_strdup(demand) : reason_for_verdict(verdict));
    if (result == NULL)
        return plan;
    plan.file->expected_ms = MAX(result->timing->total_ms - result->timing->transform_ms, 1);
    plan.first_affected_ms = plan.file->expected_ms;
    if (demand == NULL)
        choose_first_tests(ledger, verdict, &plan);
    return plan;
}

void plan_clear(LtrPlan *plan)
{
    wire_unref(plan->file);
    g_clear_pointer(&plan->first_tests, g_ptr_array_unref);
    *plan = (LtrPlan){0};
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

int plan_compare(const LtrPlan *a, const LtrPlan *b, bool hurry)
{
    LtrUrgency first = hurry ? a->urgency : MAX(a->urgency, LTR_URGENCY_ROUTINE);
    LtrUrgency second = hurry ? b->urgency : MAX(b->urgency, LTR_URGENCY_ROUTINE);
    if (first != second)
        return (int)first - (int)second;
    if (first < LTR_URGENCY_ROUTINE)
        return compare_numbers(a->first_affected_ms, b->first_affected_ms);
    /* One that never ran is likely new, and may be long. */
    if ((a->file->expected_ms == 0) != (b->file->expected_ms == 0))
        return a->file->expected_ms == 0 ? -1 : 1;
    return compare_numbers(b->file->expected_ms, a->file->expected_ms);
}
