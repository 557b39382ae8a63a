#include "supervisor/clients/lsp/revision.h"

#include "common/syntax/outline.h"
#include "supervisor/clients/lsp/moves.h"

#include <string.h>

typedef struct {
    uint32_t start;
    uint32_t end;
} Span;

LtrRevision *revision_new(const char *text)
{
    LtrRevision *revision = g_rc_box_new0(LtrRevision);
    revision->text = g_utf8_make_valid(text, -1);
    revision->digest = digest_string(revision->text);
    revision->starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    revision->moves = digest_table_new_full(g_free, (GDestroyNotify)g_array_unref);
    revision->has_separators = strstr(text, "\u2028") != NULL || strstr(text, "\u2029") != NULL;
    uint32_t offset = 0;
    for (;;) {
        g_array_append_val(revision->starts, offset);
        offset += (uint32_t)strcspn(revision->text + offset, "\r\n");
        if (revision->text[offset] == '\0')
            break;
        offset += strncmp(revision->text + offset, "\r\n", 2) == 0 ? 2 : 1;
    }
    g_array_append_val(revision->starts, offset);
    return revision;
}

LtrRevision *revision_ref(LtrRevision *revision)
{
    return g_rc_box_acquire(revision);
}

static void clear(void *data)
{
    LtrRevision *revision = data;
    g_free(revision->text);
    g_array_unref(revision->starts);
    g_hash_table_unref(revision->moves);
    wire_unref(revision->outline);
}

void revision_unref(LtrRevision *revision)
{
    g_rc_box_release_full(revision, clear);
}

static int32_t line_count(const LtrRevision *revision)
{
    return (int32_t)revision->starts->len - 1;
}

static int32_t nearest_line(const LtrRevision *revision, int64_t line)
{
    return (int32_t)CLAMP(line, 1, line_count(revision));
}

static uint32_t start_of(const LtrRevision *revision, int32_t line)
{
    return g_array_index(revision->starts, uint32_t, line - 1);
}

static uint32_t size_of(const LtrRevision *revision)
{
    return start_of(revision, line_count(revision) + 1);
}

/* A column past the end of the line stands for that end. */
static uint32_t advance(const char *text, uint32_t offset, int64_t columns)
{
    while (columns > 0 && strchr("\r\n", text[offset]) == NULL) {
        uint32_t next = (uint32_t)(g_utf8_next_char(text + offset) - text);
        columns -= columns_between(text, offset, next);
        offset = next;
    }
    return offset;
}

static uint32_t offset_of(const LtrRevision *revision, LtrPosition position)
{
    if (position.line > line_count(revision))
        return size_of(revision);
    return advance(revision->text, start_of(revision, nearest_line(revision, position.line)),
                   position.column);
}

static LtrPosition position_in(const LtrRevision *revision, int32_t line, uint32_t offset)
{
    return (LtrPosition){line, columns_between(revision->text, start_of(revision, line), offset)};
}

LtrRevision *revision_edit(const LtrRevision *revision, LtrPosition start, LtrPosition end,
                           const char *text)
{
    uint32_t kept = offset_of(revision, start);
    g_autoptr(GString) edited = g_string_new_len(revision->text, kept);
    g_string_append(edited, text);
    g_string_append(edited, revision->text + MAX(kept, offset_of(revision, end)));
    return revision_new(edited->str);
}

const LtrOutline *revision_outline(LtrRevision *revision, const char *path)
{
    if (revision->outline == NULL)
        revision->outline = outline_parse(path, revision->text, size_of(revision));
    return revision->outline;
}

static Span trimmed(const LtrRevision *revision, int32_t line)
{
    Span span = {start_of(revision, line), start_of(revision, line + 1)};
    while (span.end > span.start && g_ascii_isspace(revision->text[span.end - 1]))
        span.end--;
    while (span.start < span.end && g_ascii_isspace(revision->text[span.start]))
        span.start++;
    return span;
}

LtrPosition revision_line_start(const LtrRevision *revision, int64_t line)
{
    int32_t nearest = nearest_line(revision, line);
    return position_in(revision, nearest, trimmed(revision, nearest).start);
}

LtrPosition revision_line_end(const LtrRevision *revision, int64_t line)
{
    int32_t nearest = nearest_line(revision, line);
    return position_in(revision, nearest, trimmed(revision, nearest).end);
}

LtrPosition revision_from_code(const LtrRevision *revision, int64_t line, int64_t column)
{
    if (!revision->has_separators)
        return (LtrPosition){nearest_line(revision, line),
                             (int32_t)CLAMP(column - 1, 0, size_of(revision))};
    const char *text = revision->text;
    uint32_t offset = 0;
    while (line > 1 && text[offset] != '\0') {
        size_t line_break = line_break_size(text + offset, text + size_of(revision));
        offset += MAX(line_break, 1);
        line -= line_break > 0;
    }
    int32_t shown = 1;
    while (shown < line_count(revision) && start_of(revision, shown + 1) <= offset)
        shown++;
    return position_in(revision, shown, advance(text, offset, column - 1));
}

int64_t revision_code_line(const LtrRevision *revision, int32_t line)
{
    g_autoptr(LtrLines) lines = lines_new(revision->text, size_of(revision));
    return lines_position(lines, start_of(revision, nearest_line(revision, line))).line;
}

static GArray *digests_of_lines(const LtrRevision *revision)
{
    GArray *digests = g_array_new(FALSE, FALSE, sizeof(LtrDigest));
    for (int32_t line = 1; line <= line_count(revision); line++) {
        Span span = trimmed(revision, line);
        LtrDigest digest = digest_bytes(revision->text + span.start, span.end - span.start);
        g_array_append_val(digests, digest);
    }
    return digests;
}

static const GArray *moves_between(const LtrRevision *from, LtrRevision *to)
{
    GArray *moves = g_hash_table_lookup(to->moves, &from->digest);
    if (moves == NULL) {
        g_autoptr(GArray) before = digests_of_lines(from);
        g_autoptr(GArray) after = digests_of_lines(to);
        moves = moves_find(before, after);
        g_hash_table_insert(to->moves, g_memdup2(&from->digest, sizeof from->digest), moves);
    }
    return moves;
}

bool revision_move(const LtrRevision *from, LtrRevision *to, LtrPosition *position)
{
    if (digest_equal(from->digest, to->digest))
        return true;
    LtrPosition before = revision_line_start(from, position->line);
    LtrMove move = g_array_index(moves_between(from, to), LtrMove, before.line - 1);
    int32_t into_line = move.kept ? MAX(position->column - before.column, 0) : 0;
    *position = revision_line_start(to, move.index + 1);
    position->column += into_line;
    return move.kept;
}
