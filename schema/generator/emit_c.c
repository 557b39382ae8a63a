/* emit_c.c: a struct for each record, and the tables from which common/wire encodes them. */
#include "model.h"

static char *snake(const char *name)
{
    GString *text = g_string_new("");
    for (const char *at = name; *at != '\0'; at++) {
        if (g_ascii_isupper(*at) && at != name)
            g_string_append_c(text, '_');
        g_string_append_c(text, g_ascii_tolower(*at));
    }
    return g_string_free(text, FALSE);
}

static char *shout(const char *name)
{
    g_autofree char *lower = snake(name);
    return g_ascii_strup(lower, -1);
}

static bool has_fields(const Decl *decl)
{
    return decl->kind == DECL_RECORD || decl->kind == DECL_MESSAGE;
}

static char *c_type(const Field *field)
{
    static const char *const TYPES[][2] = {
        {"string", "const char *"}, {"code", "const char *"}, {"int", "int64_t "},
        {"float", "double "},       {"bool", "bool "},        {"bytes", "GBytes *"},
        {"digest", "LtrDigest "},
    };
    if (field->list)
        return g_strdup(g_str_equal(field->type, "int") ? "GArray *" : "GPtrArray *");
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (g_str_equal(field->type, TYPES[i][0]))
            return g_strdup(TYPES[i][1]);
    return g_strdup_printf("Ltr%s %s", field->type, field->decl->kind == DECL_ENUM ? "" : "*");
}

static void declare_enum(const Decl *decl, GString *out)
{
    g_autofree char *prefix = shout(decl->name);
    g_autofree char *lower = snake(decl->name);
    g_string_append(out, "typedef enum {\n");
    for (guint i = 0; i < decl->members->len; i++) {
        g_autofree char *word = shout(decl->members->pdata[i]);
        g_string_append_printf(out, "    LTR_%s_%s,\n", prefix, word);
    }
    g_string_append_printf(out, "} Ltr%s;\nextern const char *const ltr_%s_names[];\n\n",
                           decl->name, lower);
}

static void declare_struct(const Decl *decl, GString *out)
{
    g_string_append_printf(out, "struct Ltr%s {\n    const LtrType *type;\n", decl->name);
    for (guint i = 0; i < decl->members->len; i++) {
        const Field *field = decl->members->pdata[i];
        g_autofree char *type = c_type(field);
        g_autofree char *member = snake(field->name);
        g_string_append_printf(out, "    %s%s;\n", type, member);
    }
    g_autofree char *lower = snake(decl->name);
    g_autofree char *upper = shout(decl->name);
    g_string_append_printf(
        out,
        "};\nextern const LtrType ltr_%2$s_type;\n"
        "static inline Ltr%1$s *ltr_%2$s_new(void) { return wire_new(&ltr_%2$s_type); }\n"
        "#define LTR_%3$s(...) (&(Ltr%1$s){.type = &ltr_%2$s_type, __VA_ARGS__})\n"
        "G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ltr%1$s, wire_unref)\n\n",
        decl->name, lower, upper);
}

void emit_c_header(const Schema *schema, GString *out)
{
    g_string_append_printf(out,
                           "/* Generated from schema/. Do not edit. */\n#pragma once\n\n"
                           "#include \"common/wire/type.h\"\n\n"
                           "#define LTR_PROTOCOL_VERSION \"%s\"\n\n",
                           schema->version);
    g_autoptr(GString) tags = g_string_new("enum {\n    LTR_TAG_NONE,\n");
    for (guint i = 0; i < schema->decls->len; i++) {
        const Decl *decl = schema->decls->pdata[i];
        g_autofree char *lower = snake(decl->name);
        g_autofree char *upper = shout(decl->name);
        if (decl->kind == DECL_ENUM)
            declare_enum(decl, out);
        else if (decl->kind == DECL_CHANNEL)
            g_string_append_printf(out, "extern const LtrType *const ltr_%s[];\n", lower);
        else
            g_string_append_printf(out, "typedef struct Ltr%1$s Ltr%1$s;\n", decl->name);
        if (decl->kind == DECL_MESSAGE)
            g_string_append_printf(tags, "    LTR_TAG_%s,\n", upper);
    }
    g_string_append_printf(out, "\n%s};\n\n", tags->str);
    for (guint i = 0; i < schema->decls->len; i++)
        if (has_fields(schema->decls->pdata[i]))
            declare_struct(schema->decls->pdata[i], out);
}

static void define_field(const Decl *decl, const Field *field, GString *out)
{
    g_autofree char *member = snake(field->name);
    g_autofree char *lower = snake(field->type);
    g_autofree char *upper = shout(field->type);
    g_string_append_printf(out,
                           "    {.name = \"%1$s\", .name_length = sizeof \"%1$s\" - 1, "
                           ".offset = offsetof(Ltr%2$s, %3$s), .list = %4$d, .optional = %5$d, ",
                           field->name, decl->name, member, field->list, field->optional);
    if (g_str_equal(field->type, "code"))
        g_string_append(out, ".kind = LTR_FIELD_STRING, .is_code = true},\n");
    else if (field->decl == NULL)
        g_string_append_printf(out, ".kind = LTR_FIELD_%s},\n", upper);
    else if (field->decl->kind == DECL_ENUM)
        g_string_append_printf(out, ".kind = LTR_FIELD_ENUM, .words = ltr_%s_names},\n", lower);
    else
        g_string_append_printf(out, ".kind = LTR_FIELD_RECORD, .record = &ltr_%s_type},\n", lower);
}

static void define_type(const Decl *decl, const char *lower, GString *out)
{
    g_string_append_printf(out, "static const LtrField %s_fields[] = {\n", lower);
    for (guint i = 0; i < decl->members->len; i++)
        define_field(decl, decl->members->pdata[i], out);
    g_string_append_printf(out,
                           "    {0},\n};\nconst LtrType ltr_%1$s_type = {.name = \"%2$s\", "
                           ".size = sizeof(Ltr%2$s), .fields = %1$s_fields",
                           lower, decl->name);
    if (decl->kind == DECL_MESSAGE) {
        g_autofree char *upper = shout(decl->name);
        g_string_append_printf(out, ", .tag = LTR_TAG_%s, .tag_name = \"%s\", .event = %d", upper,
                               decl->tag, decl->event);
    }
    g_string_append(out, "};\n\n");
}

void emit_c_tables(const Schema *schema, GString *out)
{
    g_string_append(out, "/* Generated from schema/. Do not edit. */\n#include \"schema.h\"\n\n");
    for (guint i = 0; i < schema->decls->len; i++) {
        const Decl *decl = schema->decls->pdata[i];
        g_autofree char *lower = snake(decl->name);
        if (has_fields(decl)) {
            define_type(decl, lower, out);
            continue;
        }
        bool is_enum = decl->kind == DECL_ENUM;
        g_string_append_printf(out,
                               is_enum ? "const char *const ltr_%s_names[] = {"
                                       : "const LtrType *const ltr_%s[] = {",
                               lower);
        for (guint j = 0; j < decl->members->len; j++) {
            const void *member = decl->members->pdata[j];
            g_autofree char *word =
                is_enum ? g_strdup(member) : snake(((const Decl *)member)->name);
            g_string_append_printf(out, is_enum ? "\"%s\", " : "&ltr_%s_type, ", word);
        }
        g_string_append(out, "NULL};\n\n");
    }
}
