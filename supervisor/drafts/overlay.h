/* A guest's side of one editor's unsaved text. Each draft is a file in .livetest/, which the
 * guest's digests and its Node processes take in place of the saved one. So to the rest of the
 * guest a keystroke is a save, and nothing that stems from it can reach the store. */
#pragma once

#include "supervisor/pool/roster.h"

/* The names of the files start with `prefix`. The ledger must be as the store has it. */
LtrOverlay *overlay_new(LtrContext *context, const char *prefix);
void overlay_free(LtrOverlay *overlay);

const char *overlay_prefix(const LtrOverlay *overlay);

void overlay_take_draft(LtrOverlay *overlay, const LtrDraft *draft);
void overlay_confine(LtrOverlay *overlay, const LtrConfine *confine);

/* Whether the file may run. Without an overlay, any may. */
bool overlay_admits(const LtrOverlay *overlay, const LtrCrew *crew, const LtrTestFile *file);

/* The file was about to touch the outside, so it does not run again until the next draft. */
void overlay_refuse(LtrOverlay *overlay, const LtrTestFile *file);

/* The results of the admitted files, or NULL if they are those of the last call. */
LtrDrafted *overlay_report(LtrOverlay *overlay, const LtrRoster *roster);
