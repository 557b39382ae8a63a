#include "common/syntax/insertions.h"

#include <string.h>

/* As in workers/runtime/probes.ts. */
static const char OPEN[] = "/*" LTR_PROBES_NAME "*/";
static const char CLOSE[] = "/*$*/";
enum { ID_LENGTH = 16 };

/* Walks the segments along with the insertions. */
typedef struct {
    GArray *segments;
    guint next;
    int32_t line;
    int32_t columns; /* Inserted on that line so far. */
} Shifter;

typedef struct {
    const LtrSyntaxTree *tree;
    GString *code;
    const char *id;
    Shifter shifter;
    uint32_t copied;
    uint32_t start; /* Of the insertion at hand, in `code`. */
} Writer;

char *insertions_id(LtrDigest module)
{
    char hex[LTR_DIGEST_HEX_SIZE];
    digest_to_hex(module, hex);
    return g_strndup(hex, ID_LENGTH);
}

static void write_fetch(Writer *writer)
{
    g_string_append_printf(writer->code, LTR_PROBES_BINDER "(\"%s\")", writer->id);
}

/* An assignment would be a little faster, but V8 names the anonymous functions before it after its
 * target, and that shows in stacks. The array is clamped, so the flag stays at zero. */
static void write_flag(Writer *writer, const LtrInsertion *insertion)
{
    if (insertion->early) {
        g_string_append(writer->code, "(" LTR_PROBES_NAME "?\?=");
        write_fetch(writer);
    }
    g_string_append_printf(writer->code, "%s[%d]--", insertion->early ? ")" : LTR_PROBES_NAME,
                           probe_number(insertion->probe));
}

static void write_insertion(Writer *writer, const LtrInsertion *insertion)
{
    for (const char *form = insertion->form; *form != '\0'; form++) {
        if (*form == '#')
            write_flag(writer, insertion);
        else if (*form == '&')
            write_fetch(writer);
        else if (*form == '@')
            g_string_append_printf(writer->code, "/*@%s:%d*/", writer->id,
                                   insertion->probe.unit->text_probe);
        else if (*form == '%')
            g_string_append_len(writer->code, writer->tree->text + insertion->name->start,
                                insertion->name->end - insertion->name->start);
        else
            g_string_append_c(writer->code, *form);
    }
}

static void shift_up_to(Shifter *shifter, LtrPosition limit)
{
    for (; shifter->next < shifter->segments->len; shifter->next++) {
        LtrPosition *at = &g_array_index(shifter->segments, LtrSegment, shifter->next).generated;
        if (!position_before(*at, limit))
            break;
        if (at->line == shifter->line)
            at->column += shifter->columns;
    }
    if (limit.line != shifter->line)
        shifter->columns = 0;
    shifter->line = limit.line;
}

static Writer writer_new(const LtrSyntaxTree *tree, LtrSourceMap *map)
{
    return (Writer){.tree = tree,
                    .code = g_string_sized_new(2 * tree->size),
                    .shifter.segments = map->segments};
}

static void begin_insertion(Writer *writer, uint32_t offset)
{
    g_string_append_len(writer->code, writer->tree->text + writer->copied, offset - writer->copied);
    writer->copied = offset;
    writer->start = (uint32_t)writer->code->len;
    g_string_append(writer->code, OPEN);
}

static void end_insertion(Writer *writer)
{
    g_string_append(writer->code, CLOSE);
    shift_up_to(&writer->shifter, lines_position(writer->tree->lines, writer->copied));
    writer->shifter.columns +=
        columns_between(writer->code->str, writer->start, (uint32_t)writer->code->len);
}

static char *finish(GString *code, const char *rest, Shifter *shifter)
{
    shift_up_to(shifter, (LtrPosition){G_MAXINT32, 0});
    return g_string_free(g_string_append(code, rest), FALSE);
}

char *insertions_apply(const LtrSyntaxTree *tree, const LtrPlacement *placement, LtrDigest module,
                       LtrSourceMap *map)
{
    g_autofree char *id = insertions_id(module);
    Writer writer = writer_new(tree, map);
    writer.id = id;
    for (guint i = 0; i < placement->insertions->len; i++) {
        const LtrInsertion *insertion = &g_array_index(placement->insertions, LtrInsertion, i);
        begin_insertion(&writer, insertion->offset);
        write_insertion(&writer, insertion);
        end_insertion(&writer);
    }
    return finish(writer.code, tree->text + writer.copied, &writer.shifter);
}

char *insertions_splice(const LtrSyntaxTree *tree, const GArray *splices, LtrSourceMap *map)
{
    Writer writer = writer_new(tree, map);
    for (guint i = 0; i < splices->len; i++) {
        const LtrSplice *splice = &g_array_index(splices, LtrSplice, i);
        begin_insertion(&writer, splice->offset);
        g_string_append(writer.code, splice->text->str);
        end_insertion(&writer);
    }
    return finish(writer.code, tree->text + writer.copied, &writer.shifter);
}

char *insertions_remove(const char *code, LtrSourceMap *map)
{
    size_t size = strlen(code);
    g_autoptr(LtrLines) lines = lines_new(code, size);
    GString *plain = g_string_sized_new(size);
    Shifter shifter = {.segments = map->segments};
    const char *rest = code;
    for (const char *open, *close;
         (open = strstr(rest, OPEN)) && (close = strstr(open + strlen(OPEN), CLOSE));) {
        g_string_append_len(plain, rest, open - rest);
        rest = close + strlen(CLOSE);
        shift_up_to(&shifter, lines_position(lines, (uint32_t)(open - code)));
        shifter.columns -= columns_between(code, (uint32_t)(open - code), (uint32_t)(rest - code));
    }
    return finish(plain, rest, &shifter);
}
