#include "supervisor/clients/lsp/moves.h"

enum { REPEATED = -1 };

typedef struct {
    const GArray *before;
    const GArray *after;
    LtrMove *moves;
    bool *taken; /* For each line of `after`. */
} Pairing;

/* A line's digest -> its index, or REPEATED. */
static GHashTable *index_lines(const GArray *lines)
{
    GHashTable *indexes = digest_table_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        LtrDigest *line = &g_array_index(lines, LtrDigest, i);
        g_hash_table_insert(
            indexes, line,
            GINT_TO_POINTER(g_hash_table_contains(indexes, line) ? REPEATED : (int)i));
    }
    return indexes;
}

/* False unless both lines are there, equal and free. */
static bool pair(const Pairing *pairing, int32_t from, int32_t to)
{
    if (from < 0 || to < 0 || (guint)from >= pairing->before->len ||
        (guint)to >= pairing->after->len || pairing->moves[from].kept || pairing->taken[to] ||
        !digest_equal(g_array_index(pairing->before, LtrDigest, from),
                      g_array_index(pairing->after, LtrDigest, to)))
        return false;
    pairing->moves[from] = (LtrMove){to, true};
    pairing->taken[to] = true;
    return true;
}

static void pair_unique_lines(const Pairing *pairing)
{
    g_autoptr(GHashTable) before = index_lines(pairing->before);
    g_autoptr(GHashTable) after = index_lines(pairing->after);
    for (guint i = 0; i < pairing->after->len; i++) {
        const LtrDigest *line = &g_array_index(pairing->after, LtrDigest, i);
        void *from = NULL;
        if (g_hash_table_lookup_extended(before, line, NULL, &from))
            pair(pairing, GPOINTER_TO_INT(from), GPOINTER_TO_INT(g_hash_table_lookup(after, line)));
    }
}

static void pair_neighbours(const Pairing *pairing)
{
    int32_t count = (int32_t)pairing->before->len;
    const LtrMove *moves = pairing->moves;
    pair(pairing, 0, 0);
    for (int32_t i = 0; i < count; i++)
        if (moves[i].kept)
            pair(pairing, i + 1, moves[i].index + 1);
    pair(pairing, count - 1, (int32_t)pairing->after->len - 1);
    for (int32_t i = count - 1; i > 0; i--)
        if (moves[i].kept)
            pair(pairing, i - 1, moves[i].index - 1);
}

/* They follow the line before them, through the new lines that come after it. */
static void place_the_rest(const Pairing *pairing)
{
    int32_t last = (int32_t)pairing->after->len - 1;
    for (guint i = 0; i < pairing->before->len; i++) {
        if (pairing->moves[i].kept)
            continue;
        LtrMove previous = i > 0 ? pairing->moves[i - 1] : (LtrMove){-1, true};
        int32_t next = MIN(previous.index + 1, last);
        bool goes_on = previous.kept || (!pairing->taken[previous.index] && !pairing->taken[next]);
        pairing->moves[i].index = goes_on ? next : previous.index;
    }
}

GArray *moves_find(const GArray *before, const GArray *after)
{
    GArray *moves = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LtrMove)), before->len);
    g_autofree bool *taken = g_new0(bool, after->len);
    Pairing pairing = {before, after, (LtrMove *)moves->data, taken};
    pair_unique_lines(&pairing);
    pair_neighbours(&pairing);
    place_the_rest(&pairing);
    return moves;
}
