#include "common/store/fresh.h"

#include "common/syntax/shape.h"

static void rest_on(const LtrLedger *ledger, LtrGraphNode *used, LtrGraphNode *user)
{
    if (user != NULL && !ledger->judges_once)
        node_use(used, user);
}

static const LtrFact *judge_evidence(LtrLedger *ledger, LtrEvidence *evidence)
{
    for (guint i = 0; i < evidence->seen->len; i++) {
        const LtrSeen *seen = &g_array_index(evidence->seen, LtrSeen, i);
        if ((ledger->assumed_kinds >> seen->fact->kind & 1) != 0 && !digest_is_none(seen->digest))
            continue;
        LtrDigest now = ledger_digest(ledger, seen->fact);
        rest_on(ledger, &seen->fact->node, &evidence->node);
        if (!digest_equal(now, seen->digest))
            return seen->fact;
    }
    EACH (LtrEvidence, part, evidence->parts) {
        const LtrFact *stale = fresh_evidence(ledger, part);
        rest_on(ledger, &part->node, &evidence->node);
        if (stale != NULL)
            return stale;
    }
    return NULL;
}

const LtrFact *fresh_evidence(LtrLedger *ledger, LtrEvidence *evidence)
{
    if (!evidence->node.judged) {
        evidence->stale = judge_evidence(ledger, evidence);
        evidence->node.judged = true;
    }
    return evidence->stale;
}

bool fresh_trace_holds(LtrLedger *ledger, LtrDigest trace)
{
    return !digest_is_none(trace) && fresh_evidence(ledger, ledger_evidence(ledger, trace)) == NULL;
}

static const LtrFact *judge_trace(LtrLedger *ledger, LtrDigest trace, LtrGraphNode *user)
{
    LtrEvidence *evidence = ledger_evidence(ledger, trace);
    const LtrFact *stale = fresh_evidence(ledger, evidence);
    rest_on(ledger, &evidence->node, user);
    return stale;
}

const LtrAnswer *fresh_answer(LtrLedger *ledger, LtrQuery *query)
{
    if (query->node.judged)
        return query->answer;
    query->answer = NULL;
    query->stale = NULL;
    GPtrArray *answers = query->history->answers;
    for (guint i = 0; i < answers->len; i++) {
        const LtrAnswer *answer = answers->pdata[i];
        const LtrFact *stale = judge_trace(ledger, answer->trace, &query->node);
        if (stale == NULL) {
            query->answer = answer;
            query->data = answer->said;
            /* After an undo, it is this one that the next edit departs from. */
            g_ptr_array_insert(answers, 0, g_ptr_array_steal_index(answers, i));
            break;
        }
        if (query->stale == NULL)
            query->stale = stale;
    }
    query->node.judged = true;
    return query->answer;
}

static bool use_holds(LtrLedger *ledger, const LtrUse *use, const LtrQuery *query,
                      LtrVerdict *stale)
{
    if (!digest_equal(use->data, query->data))
        return false;
    if (digest_equal(use->module, query->answer->module))
        return true;
    const LtrShape *before = ledger_shape(ledger, use->module);
    const LtrShape *after = ledger_shape(ledger, query->answer->module);
    if (before == NULL || after == NULL)
        return false;
    g_autoptr(GBytes) probes = use_probes(use);
    const LtrRegion *region = shape_difference(before, probes, after);
    if (region != NULL && region != before->regions->pdata[0])
        stale->region = region;
    return region == NULL;
}

static bool was_edited(const LtrQuery *query)
{
    return query->stale != NULL && g_strcmp0(query->stale->key, query->history->path) == 0;
}

LtrVerdict fresh_uses(LtrLedger *ledger, GBytes *uses, LtrGraphNode *user)
{
    LtrQuery *doubt = NULL;
    LtrUse use;
    for (size_t offset = 0; uses_next(uses, &offset, &use);) {
        LtrQuery *query = ledger_find_query(ledger, use.question);
        if (query == NULL)
            return (LtrVerdict){.freshness = LTR_STALE};
        if (fresh_answer(ledger, query) == NULL) {
            /* An edited module is the likeliest to settle the matter, so it goes first. */
            if (doubt == NULL || (!was_edited(doubt) && was_edited(query)))
                doubt = query;
            continue;
        }
        rest_on(ledger, &query->node, user);
        LtrVerdict stale = {.freshness = LTR_STALE, .query = query, .module = use.module};
        if (!use_holds(ledger, &use, query, &stale))
            return stale;
    }
    if (doubt != NULL)
        rest_on(ledger, &doubt->node, user);
    return (LtrVerdict){.freshness = doubt != NULL ? LTR_IN_DOUBT : LTR_FRESH, .query = doubt};
}

static LtrVerdict judge_result(LtrLedger *ledger, const LtrResult *result, LtrTestFile *file)
{
    const LtrFact *stale = judge_trace(ledger, result->trace, &file->node);
    LtrVerdict verdict = stale != NULL || !digest_equal(result->setup, file->setup)
                             ? (LtrVerdict){.freshness = LTR_STALE, .fact = stale}
                             : fresh_uses(ledger, result->uses, &file->node);
    verdict.result = result;
    return verdict;
}

static LtrVerdict judge_file(LtrLedger *ledger, LtrTestFile *file)
{
    LtrVerdict newest = {.freshness = LTR_STALE};
    const LtrResult *result = NULL;
    for (guint i = 0; (result = ledger_result(ledger, file, i)) != NULL; i++) {
        LtrVerdict verdict = judge_result(ledger, result, file);
        if (verdict.freshness == LTR_FRESH)
            return verdict;
        if (newest.result == NULL)
            newest = verdict;
        if (verdict.freshness == LTR_IN_DOUBT) {
            verdict.result = newest.result;
            return verdict;
        }
    }
    return newest;
}

const LtrVerdict *fresh_verdict(LtrLedger *ledger, LtrTestFile *file)
{
    if (!file->node.judged) {
        file->verdict = judge_file(ledger, file);
        file->node.judged = true;
        if (file->verdict.freshness == LTR_FRESH)
            g_hash_table_remove(ledger->unsettled, file);
    }
    return &file->verdict;
}
