/* One text of a file, which never changes. A position is as an editor counts it: only LF, CRLF and
 * CR end a line. For the main thread alone. */
#pragma once

#include "common/syntax/lines.h"
#include "common/wire/wire.h"

typedef struct {
    char *text; /* Valid UTF-8, without a byte-order mark. It may hold NULs. */
    uint32_t size;
    LtrDigest digest;    /* Of `text`. */
    LtrDigest content;   /* Of the file that it was read from, or none. */
    GArray *starts;      /* Of uint32_t: one for each line, and then `size`. */
    LtrOutline *outline; /* Once asked for. */
    GHashTable *moves;   /* Another revision's digest -> where its lines are in this one. */
    bool has_separators; /* U+2028 or U+2029, which end a line for JavaScript. */
} LtrRevision;

LtrRevision *revision_new(const char *text, size_t size);
LtrRevision *revision_ref(LtrRevision *revision);
void revision_unref(LtrRevision *revision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrRevision, revision_unref)

/* With `text` in place of what lies between the two positions. */
LtrRevision *revision_edit(const LtrRevision *revision, LtrPosition start, LtrPosition end,
                           const char *text, size_t size);

const LtrOutline *revision_outline(LtrRevision *revision, const char *path);

/* Where a line's text begins and ends, without the blanks around it. Any number is taken for the
 * nearest line. */
LtrPosition revision_line_start(const LtrRevision *revision, int64_t line);
LtrPosition revision_line_end(const LtrRevision *revision, int64_t line);

/* Between JavaScript's count, with columns from 1, and the editor's. */
LtrPosition revision_from_code(const LtrRevision *revision, int64_t line, int64_t column);
int64_t revision_code_line(const LtrRevision *revision, int32_t line);

/* Moves a position in `from` to its place in `to`. False if its line was edited or removed: it
 * then goes to the start of what stands there now. */
bool revision_move(const LtrRevision *from, LtrRevision *to, LtrPosition *position);
