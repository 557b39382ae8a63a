#include "common/store/touched.h"

#include "common/paths.h"
#include "common/store/tree.h"

static void touch(const LtrLedger *ledger, LtrInputKind kind, const char *key, GHashTable *facts)
{
    LtrFact *fact = ledger_find_fact(ledger, kind, key);
    if (fact != NULL)
        g_hash_table_add(facts, fact);
}

static void touch_matching(const LtrLedger *ledger, LtrInputKind kind, const char *path,
                           GHashTable *facts)
{
    EACH (LtrFact, fact, ledger->glob_facts)
        if (fact->kind == kind && globs_match(fact->globs, path))
            g_hash_table_add(facts, fact);
}

void touched_by_name(const LtrLedger *ledger, const char *path, GHashTable *facts)
{
    g_autofree char *stem = g_strndup(path, entry_stem_length(path));
    g_autofree char *folder = g_path_get_dirname(path);
    touch(ledger, LTR_INPUT_KIND_KIND, path, facts);
    touch(ledger, LTR_INPUT_KIND_FOLDER, path, facts);
    touch(ledger, LTR_INPUT_KIND_FOLDER, folder, facts);
    touch(ledger, LTR_INPUT_KIND_STATUS, folder, facts);
    touch(ledger, LTR_INPUT_KIND_STEM, path, facts);
    touch(ledger, LTR_INPUT_KIND_STEM, stem, facts);
    touch(ledger, LTR_INPUT_KIND_NAMESAKE, path_name(stem), facts);
    if (entry_opens_folder(path)) {
        touch(ledger, LTR_INPUT_KIND_STEM, folder, facts);
        touch(ledger, LTR_INPUT_KIND_NAMESAKE, path_name(folder), facts);
    }

    touch_matching(ledger, LTR_INPUT_KIND_NAMES, path, facts);
    touch(ledger, LTR_INPUT_KIND_TREE, ".", facts);
    g_autofree char *above = g_strdup(path);
    for (char *end = above + strlen(above); end != NULL; end = strrchr(above, '/')) {
        *end = '\0';
        touch(ledger, LTR_INPUT_KIND_TREE, above, facts);
    }
}

void touched_by_content(const LtrLedger *ledger, const char *path, bool finished, GHashTable *facts)
{
    touch(ledger, LTR_INPUT_KIND_FILE, path, facts);
    touch(ledger, LTR_INPUT_KIND_MODE, path, facts);
    touch(ledger, LTR_INPUT_KIND_STATUS, path, facts);
    /* A log that stays open would otherwise rerun the opaque tests for ever. */
    if (!finished)
        return;
    touch(ledger, LTR_INPUT_KIND_WORKSPACE, "", facts);
    touch(ledger, LTR_INPUT_KIND_UNSEEN, "", facts);
    touch_matching(ledger, LTR_INPUT_KIND_CONTENTS, path, facts);
}

bool touched_is_input(const LtrLedger *ledger, const char *path)
{
    g_autoptr(GHashTable) facts = g_hash_table_new(NULL, NULL);
    touched_by_content(ledger, path, true, facts);
    EACH_VALUE (const LtrFact, fact, facts)
        if (fact->recorded && fact->kind != LTR_INPUT_KIND_WORKSPACE &&
            fact->kind != LTR_INPUT_KIND_UNSEEN)
            return true;
    return false;
}
