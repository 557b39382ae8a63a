#include "supervisor/clients/lsp/revision.h"

#include "common/syntax/outline.h"
#include "supervisor/clients/lsp/moves.h"

#include <string.h>

typedef struct {
    uint32_t start;
    uint32_t end;
} Span;

/* GLib would replace each NUL as well. */
static GString *made_valid(const char *text, size_t size)
{
    GString *valid = g_string_sized_new(size);
    for (size_t at = 0; at < size; at++) {
        size_t length = strnlen(text + at, size - at);
        g_autofree char *part = g_utf8_make_valid(text + at, (gssize)length);
        g_string_append(valid, part);
        at += length;
        if (at < size)
            g_string_append_c(valid, '\0');
    }
    return valid;
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r';
}

static bool holds(const LtrRevision *revision, const char *part)
{
    return memmem(revision->text, revision->size, part, strlen(part)) != NULL;
}

LtrRevision *revision_new(const char *text, size_t size)
{
    LtrRevision *revision = g_rc_box_new0(LtrRevision);
    GString *valid = made_valid(text, size);
    revision->size = (uint32_t)valid->len;
    revision->text = g_string_free(valid, FALSE);
    revision->digest = digest_bytes(revision->text, revision->size);
    revision->starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    revision->moves = digest_table_new_full(g_free, (GDestroyNotify)g_array_unref);
    revision->has_separators = holds(revision, "\u2028") || holds(revision, "\u2029");
    for (uint32_t offset = 0; offset <= revision->size; offset++) {
        const char *at = revision->text + offset;
        if (offset == 0 || (ends_line(at[-1]) && !(at[-1] == '\r' && at[0] == '\n')))
            g_array_append_val(revision->starts, offset);
    }
    g_array_append_val(revision->starts, revision->size);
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

/* A column past the end of the line stands for that end. */
static uint32_t advance(const LtrRevision *revision, uint32_t offset, int64_t columns)
{
    const char *text = revision->text;
    while (columns > 0 && offset < revision->size && !ends_line(text[offset])) {
        uint32_t next = (uint32_t)(g_utf8_next_char(text + offset) - text);
        columns -= columns_between(text, offset, next);
        offset = next;
    }
    return offset;
}

static uint32_t offset_of(const LtrRevision *revision, LtrPosition position)
{
    if (position.line > line_count(revision))
        return revision->size;
    return advance(revision, start_of(revision, nearest_line(revision, position.line)),
                   position.column);
}

static LtrPosition position_in(const LtrRevision *revision, int32_t line, uint32_t offset)
{
    return (LtrPosition){line, columns_between(revision->text, start_of(revision, line), offset)};
}

LtrRevision *revision_edit(const LtrRevision *revision, LtrPosition start, LtrPosition end,
                           const char *text, size_t size)
{
    uint32_t kept = offset_of(revision, start);
    g_autoptr(GString) edited = g_string_new_len(revision->text, kept);
    uint32_t rest = MAX(kept, offset_of(revision, end));
    g_string_append_len(edited, text, (gssize)size);
    g_string_append_len(edited, revision->text + rest, revision->size - rest);
    return revision_new(edited->str, edited->len);
}

const LtrOutline *revision_outline(LtrRevision *revision, const char *path)
{
    if (revision->outline == NULL)
        revision->outline = outline_parse(path, revision->text, revision->size);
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
                             (int32_t)CLAMP(column - 1, 0, revision->size)};
    const char *text = revision->text;
    uint32_t offset = 0;
    while (line > 1 && offset < revision->size) {
        size_t line_break = line_break_size(text + offset, text + revision->size);
        offset += MAX(line_break, 1);
        line -= line_break > 0;
    }
    int32_t shown = 1;
    while (shown < line_count(revision) && start_of(revision, shown + 1) <= offset)
        shown++;
    return position_in(revision, shown, advance(revision, offset, column - 1));
}

int64_t revision_code_line(const LtrRevision *revision, int32_t line)
{
    g_autoptr(LtrLines) lines = lines_new(revision->text, revision->size);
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
