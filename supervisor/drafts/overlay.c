#include "supervisor/drafts/overlay.h"

#include "common/log.h"
#include "common/paths.h"
#include "common/store/view.h"
#include "common/wire/code.h"
#include "supervisor/watch/journal.h"

#include <glib/gstdio.h>

/* The store goes on growing meanwhile, and its numbers must never be taken for the guest's. */
#define OWN_NUMBERS ((int64_t)1 << 40)

struct LtrOverlay {
    LtrContext *context;
    char *prefix;
    GHashTable *confines; /* The paths of the test files that may run. */
    GHashTable *refused;  /* LtrTestFile items. */
    LtrDigest reported;
};

LtrOverlay *overlay_new(LtrContext *context, const char *prefix)
{
    context->ledger->workspace->results += OWN_NUMBERS;
    context->ledger->workspace->batches += OWN_NUMBERS;
    LtrOverlay *overlay = g_new(LtrOverlay, 1);
    *overlay = (LtrOverlay){
        .context = context,
        .prefix = g_strdup(prefix),
        .confines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .refused = g_hash_table_new(NULL, NULL),
    };
    return overlay;
}

void overlay_free(LtrOverlay *overlay)
{
    g_hash_table_unref(overlay->confines);
    g_hash_table_unref(overlay->refused);
    g_free(overlay->prefix);
    g_free(overlay);
}

const char *overlay_prefix(const LtrOverlay *overlay)
{
    return overlay != NULL ? overlay->prefix : NULL;
}

static bool write_text(const char *file, const LtrDraft *draft, GError **error)
{
    g_autoptr(GString) bytes = code_to_bytes(draft->text);
    return g_file_set_contents_full(file, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}

void overlay_take_draft(LtrOverlay *overlay, const LtrDraft *draft)
{
    const LtrContext *context = overlay->context;
    g_autofree char *absolute = path_absolute(context->root, draft->path);
    /* workers/runtime/trace/overlay.ts finds it by this name. */
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
    g_autofree char *file = g_strconcat(overlay->prefix, name, NULL);
    g_autoptr(GError) error = NULL;
    /* Whoever reads it meanwhile is outdated by the journal, as after a save. */
    (void)g_unlink(file);
    if (draft->text != NULL && write_text(file, draft, &error))
        g_hash_table_insert(context->disk->drafts, g_strdup(draft->path), g_steal_pointer(&file));
    else
        g_hash_table_remove(context->disk->drafts, draft->path);
    if (error != NULL)
        log_write(LTR_LOG_WARN, "cannot keep the unsaved text of %s: %s", draft->path,
                  error->message);
    g_hash_table_remove_all(overlay->refused);
    journal_add(context->journal, (LtrChange){.path = draft->path});
}

void overlay_confine(LtrOverlay *overlay, const LtrConfine *confine)
{
    g_hash_table_remove_all(overlay->confines);
    EACH (const char, path, confine->paths)
        g_hash_table_add(overlay->confines, g_strdup(path));
    /* The service has forgotten the results of files that were out meanwhile. */
    overlay->reported = (LtrDigest){0};
}

bool overlay_admits(const LtrOverlay *overlay, const LtrCrew *crew, const LtrTestFile *file)
{
    if (overlay == NULL)
        return true;
    const LtrLoaded *loaded = crew->host != NULL ? crew->host->loaded : NULL;
    bool has_setup = loaded != NULL && loaded->error == NULL && !loaded->without_setup;
    return !has_setup && g_hash_table_contains(overlay->confines, file->path) &&
           !g_hash_table_contains(overlay->refused, file);
}

void overlay_refuse(LtrOverlay *overlay, const LtrTestFile *file)
{
    g_hash_table_add(overlay->refused, (void *)file);
}

static LtrFileResult *result_of(LtrLedger *ledger, LtrTestFile *file)
{
    LtrFileResult *result = view_file(ledger, file);
    if (!result->fresh && result->status != LTR_FILE_STATUS_ERRORED)
        result->status = LTR_FILE_STATUS_PENDING;
    return result;
}

LtrDrafted *overlay_report(LtrOverlay *overlay, const LtrRoster *roster)
{
    LtrLedger *ledger = overlay->context->ledger;
    g_autoptr(GPtrArray) admitted = g_ptr_array_new();
    LtrDigest state = LTR_DIGEST_ABSENT;
    EACH (LtrTestFile, file, ledger->files) {
        const LtrCrew *crew = roster_crew(roster, file->project);
        if (crew == NULL || !overlay_admits(overlay, crew, file))
            continue;
        const LtrVerdict *verdict = fresh_verdict(ledger, file);
        LtrDigest shown = {.high = crew->errored,
                           .low = verdict->freshness == LTR_FRESH ? verdict->result->serial : 0};
        state = digest_chain(state, digest_chain(file->id, shown));
        g_ptr_array_add(admitted, file);
    }
    LtrDrafted *report = digest_equal(state, overlay->reported) ? NULL : ltr_drafted_new();
    overlay->reported = state;
    EACH (LtrTestFile, file, report != NULL ? admitted : NULL)
        g_ptr_array_add(report->files, result_of(ledger, file));
    /* A snapshot that is kept would stop the store from reusing its pages. */
    store_end_snapshot(ledger->store);
    return report;
}
