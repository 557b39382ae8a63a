#include "common/store/sums.h"

#include "common/store/fresh.h"
#include "common/store/part.h"
#include "common/store/stirred.h"
#include "common/store/view.h"

static void add(LtrSums *sums, const LtrSums *more, int sign)
{
    sums->files += sign * more->files;
    for (size_t i = 0; i < G_N_ELEMENTS(sums->by_status); i++)
        sums->by_status[i] += sign * more->by_status[i];
    sums->with_results += sign * more->with_results;
    sums->tests += sign * more->tests;
    sums->passed += sign * more->passed;
    sums->failed += sign * more->failed;
    sums->skipped += sign * more->skipped;
    sums->unwritten_snapshots += sign * more->unwritten_snapshots;
}

static void count(LtrLedger *ledger, LtrTestFile *file)
{
    const LtrResult *stored = fresh_verdict(ledger, file)->result;
    bool aside = view_is_aside(ledger, file);
    const LtrFileResult *result = stored != NULL && !aside ? stored->file : NULL;
    LtrTotals totals = {0};
    if (result != NULL)
        view_count(result, &totals);
    file->sums = (LtrSums){
        .with_results = file->history->serials->len > 0,
        .files = !aside,
        .tests = totals.tests,
        .passed = totals.passed,
        .failed = totals.failed,
        .skipped = totals.skipped,
        .unwritten_snapshots = result != NULL ? result->snapshots->unwritten : 0,
    };
    file->sums.by_status[view_file_status(ledger, file)] = 1;
    if (result != NULL && view_has_failures(result))
        g_hash_table_add(ledger->failing, file);
    else
        g_hash_table_remove(ledger->failing, file);
}

static void catch_up(LtrLedger *ledger)
{
    bool anew = ledger->summed_at < ledger->listed_at;
    if (anew) {
        ledger->sums = (LtrSums){0};
        g_hash_table_remove_all(ledger->failing);
    }
    g_autoptr(GPtrArray) files = stirred_since(ledger, ledger->summed_at);
    ledger->summed_at = ledger->stirs;
    EACH (LtrTestFile, file, files) {
        add(&ledger->sums, &file->sums, anew ? 0 : -1);
        count(ledger, file);
        add(&ledger->sums, &file->sums, 1);
    }
}

LtrSums sums_of(LtrLedger *ledger, const char *part)
{
    catch_up(ledger);
    if (part == NULL)
        return ledger->sums;
    LtrSums sums = {0};
    EACH (const LtrTestFile, file, ledger->files)
        if (part_has_file(part, file))
            add(&sums, &file->sums, 1);
    return sums;
}
