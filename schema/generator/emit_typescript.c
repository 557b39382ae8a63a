/* emit_typescript.c: the types of what a msgpack library decodes from the wire. */
#include "model.h"

static const char *typescript_type(const Field *field)
{
    if (g_str_equal(field->type, "int") || g_str_equal(field->type, "float"))
        return "number";
    if (g_str_equal(field->type, "bytes") || g_str_equal(field->type, "digest"))
        return "Uint8Array";
    if (g_str_equal(field->type, "code"))
        return "string";
    return g_str_equal(field->type, "bool") ? "boolean" : field->type;
}

static void emit_interface(const Decl *decl, GString *out)
{
    g_string_append_printf(out, "export interface %s {\n", decl->name);
    if (decl->tag != NULL)
        g_string_append_printf(out, "  type: '%s';\n", decl->tag);
    for (guint i = 0; i < decl->members->len; i++) {
        const Field *field = decl->members->pdata[i];
        g_string_append_printf(out, "  %s%s: %s%s;\n", field->name, field->optional ? "?" : "",
                               typescript_type(field), field->list ? "[]" : "");
    }
    g_string_append(out, "}\n\n");
}

static void emit_union(const Decl *decl, GString *out)
{
    g_string_append_printf(out, "export type %s =", decl->name);
    for (guint i = 0; i < decl->members->len; i++) {
        const void *member = decl->members->pdata[i];
        if (decl->kind == DECL_ENUM)
            g_string_append_printf(out, " | '%s'", (const char *)member);
        else
            g_string_append_printf(out, " | %s", ((const Decl *)member)->name);
    }
    g_string_append(out, ";\n\n");
}

void emit_typescript(const Schema *schema, GString *out)
{
    g_string_append_printf(out,
                           "// Generated from schema/. Do not edit.\n\n"
                           "export const PROTOCOL_VERSION = '%s';\n\n",
                           schema->version);
    for (guint i = 0; i < schema->decls->len; i++) {
        const Decl *decl = schema->decls->pdata[i];
        if (decl->kind == DECL_ENUM || decl->kind == DECL_CHANNEL)
            emit_union(decl, out);
        else
            emit_interface(decl, out);
    }
}
