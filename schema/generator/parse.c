/* parse.c: reads the .schema files. A comment above a declaration or behind a field documents it.
 */
#include "model.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Schema *schema;
    const char *file;
    int line;
    GString *doc;
    Decl *current;
    Decl *channel;
    GChecksum *checksum;
} Parser;

static const char *const BUILT_IN[] = {"string", "code",  "int",    "float",
                                       "bool",   "bytes", "digest", NULL};

G_NORETURN static void fail(const Parser *parser, const char *problem)
{
    g_printerr("%s:%d: %s\n", parser->file, parser->line, problem);
    exit(1);
}

static void add_field(Decl *decl, const char *name, const char *spelling, const char *doc)
{
    Field *field = g_new0(Field, 1);
    field->name = g_strdup(name);
    field->type = g_strndup(spelling, strcspn(spelling, "[?"));
    field->doc = g_strdup(doc);
    field->list = strstr(spelling, "[]") != NULL;
    field->optional = g_str_has_suffix(spelling, "?");
    g_ptr_array_add(decl->members, field);
}

static void parse_member(Parser *parser, char *text, const char *doc)
{
    if (parser->current == NULL)
        fail(parser, "a field needs a record above it");
    if (g_str_has_prefix(text, "..")) {
        const Decl *base = g_hash_table_lookup(parser->schema->by_name, text + 2);
        if (base == NULL)
            fail(parser, "no such record above this line");
        g_ptr_array_extend(parser->current->members, base->members, NULL, NULL);
        return;
    }
    char *colon = strchr(text, ':');
    if (colon == NULL)
        fail(parser, "expected `name: type`");
    *colon = '\0';
    add_field(parser->current, text, g_strstrip(colon + 1), doc);
}

static void parse_message(Parser *parser, Decl *decl, char **words)
{
    if (words[2] == NULL || parser->channel == NULL)
        fail(parser, "a message needs a tag, and a channel above it");
    decl->kind = DECL_MESSAGE;
    decl->tag = g_strdup(words[2]);
    decl->event = g_str_equal(words[0], "event");
    g_ptr_array_add(parser->channel->members, decl);
    if (decl->event) {
        add_field(decl, "seq", "int", "");
        add_field(decl, "timestamp", "string", "");
    }
}

static void parse_declaration(Parser *parser, const char *text)
{
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(text, &count, &words, NULL) || count < 2)
        fail(parser, "expected a keyword and a name");

    Decl *decl = g_new0(Decl, 1);
    decl->name = g_strdup(words[1]);
    decl->doc = g_strchomp(g_strdup(parser->doc->str));
    decl->file = g_path_get_basename(parser->file);
    decl->members = g_ptr_array_new();
    if (!g_hash_table_insert(parser->schema->by_name, (char *)decl->name, decl))
        fail(parser, "that name is taken");
    g_ptr_array_add(parser->schema->decls, decl);
    parser->current = decl;

    if (g_str_equal(words[0], "enum")) {
        decl->kind = DECL_ENUM;
        for (int i = 2; i < count; i++)
            g_ptr_array_add(decl->members, g_strdup(words[i]));
    } else if (g_str_equal(words[0], "record")) {
        decl->kind = DECL_RECORD;
    } else if (g_str_equal(words[0], "channel")) {
        decl->kind = DECL_CHANNEL;
        parser->channel = decl;
    } else if (g_str_equal(words[0], "message") || g_str_equal(words[0], "event")) {
        parse_message(parser, decl, words);
    } else {
        fail(parser, "expected enum, record, channel, message or event");
    }
}

static void parse_line(Parser *parser, char *line)
{
    bool indented = line[0] == ' ';
    const char *doc = "";
    char *comment = strchr(line, '#');
    if (comment != NULL) {
        *comment = '\0';
        doc = comment[1] == ' ' ? comment + 2 : comment + 1;
    }
    g_strstrip(line);
    if (line[0] == '\0' && comment != NULL) {
        g_string_append_printf(parser->doc, "%s\n", doc);
        return;
    }
    g_checksum_update(parser->checksum, (const guchar *)line, -1);
    if (line[0] != '\0' && indented)
        parse_member(parser, line, doc);
    else if (line[0] != '\0')
        parse_declaration(parser, line);
    g_string_truncate(parser->doc, 0);
}

static void resolve_types(const Schema *schema, const Decl *decl)
{
    for (guint i = 0; i < decl->members->len; i++) {
        Field *field = decl->members->pdata[i];
        field->decl = g_hash_table_lookup(schema->by_name, field->type);
        if (field->decl == NULL && !g_strv_contains(BUILT_IN, field->type)) {
            g_printerr("%s.%s: no type %s\n", decl->name, field->name, field->type);
            exit(1);
        }
    }
}

Schema *schema_parse(char **files, int count)
{
    Schema *schema = g_new0(Schema, 1);
    schema->decls = g_ptr_array_new();
    schema->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) doc = g_string_new("");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    for (int i = 0; i < count; i++) {
        Parser parser = {.schema = schema, .file = files[i], .doc = doc, .checksum = checksum};
        g_autofree char *text = NULL;
        if (!g_file_get_contents(files[i], &text, NULL, NULL))
            fail(&parser, "cannot be read");
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (parser.line = 1; lines[parser.line - 1] != NULL; parser.line++)
            parse_line(&parser, lines[parser.line - 1]);
    }
    for (guint i = 0; i < schema->decls->len; i++) {
        const Decl *decl = schema->decls->pdata[i];
        if (decl->kind == DECL_RECORD || decl->kind == DECL_MESSAGE)
            resolve_types(schema, decl);
    }
    schema->version = g_strndup(g_checksum_get_string(checksum), 12);
    return schema;
}
