#include "common/config/describe.h"

#include "common/config/keys.h"
#include "common/paths.h"

static void add_text(json_object *object, const char *name, const char *text)
{
    json_object_object_add(object, name, json_object_new_string(text));
}

static json_object *schema_of(const LtrKey *key);

static void add_properties(json_object *schema, const LtrKey *table)
{
    json_object *properties = json_object_new_object();
    g_autoptr(json_object) required = json_object_new_array();
    for (const LtrKey *key = table; key->name != NULL; key++) {
        json_object_object_add(properties, key->name, schema_of(key));
        if (key->required)
            json_object_array_add(required, json_object_new_string(key->name));
    }
    json_object_object_add(schema, "properties", properties);
    json_object_object_add(schema, "additionalProperties", json_object_new_boolean(false));
    if (json_object_array_length(required) > 0)
        json_object_object_add(schema, "required", g_steal_pointer(&required));
}

static json_object *schema_of(const LtrKey *key)
{
    json_object *schema = reader_literal(key->kind->schema);
    add_text(schema, "description", key->summary);
    if (key->kind == &reader_integer) {
        json_object_object_add(schema, "minimum", json_object_new_int64(key->least));
        json_object_object_add(schema, "maximum", json_object_new_int64(key->most));
    }
    if (key->fallback != NULL)
        json_object_object_add(schema, "default", reader_literal(key->fallback));
    if (key->example != NULL) {
        json_object *examples = json_object_new_array();
        json_object_array_add(examples, reader_literal(key->example));
        json_object_object_add(schema, "examples", examples);
    }
    if (key->kind == &reader_object) {
        add_properties(schema, key->keys);
    } else if (key->keys != NULL) {
        json_object *entry = reader_literal(reader_object.schema);
        add_properties(entry, key->keys);
        json_object_object_add(schema, "additionalProperties", entry);
    }
    return schema;
}

char *config_schema(void)
{
    g_autoptr(json_object) schema = schema_of(&ltr_config_key);
    add_text(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    add_text(schema, "title", LTR_CONFIG_NAME);
    /* VS Code reads these two. */
    json_object_object_add(schema, "allowComments", json_object_new_boolean(true));
    json_object_object_add(schema, "allowTrailingCommas", json_object_new_boolean(true));
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    return g_strconcat(json_object_to_json_string_ext(schema, flags), "\n", NULL);
}

static bool is_worth_showing(const LtrKey *key)
{
    return key->keys != NULL || key->fallback != NULL || key->example != NULL;
}

static void append_setting(GString *text, const LtrKey *key, int indent);

static void append_object(GString *text, const char *name, const LtrKey *table, int indent)
{
    g_string_append_printf(text, "  // %*s\"%s\": {\n", indent, "", name);
    for (const LtrKey *key = table; key->name != NULL; key++) {
        if (!is_worth_showing(key))
            continue;
        g_string_append_printf(text, "  // %*s// %s\n", indent + 2, "", key->summary);
        append_setting(text, key, indent + 2);
    }
    g_string_append_printf(text, "  // %*s},\n", indent, "");
}

static void append_setting(GString *text, const LtrKey *key, int indent)
{
    if (key->keys == NULL) {
        g_autofree char *value = g_strdup(key->fallback != NULL ? key->fallback : key->example);
        g_string_append_printf(text, "  // %*s\"%s\": %s,\n", indent, "", key->name,
                               g_strdelimit(value, "'", '"'));
    } else if (key->kind == &reader_object) {
        append_object(text, key->name, key->keys, indent);
    } else {
        g_string_append_printf(text, "  // %*s\"%s\": {\n", indent, "", key->name);
        append_object(text, "NAME", key->keys, indent + 2);
        g_string_append_printf(text, "  // %*s},\n", indent, "");
    }
}

char *config_template(void)
{
    GString *text = g_string_new(
        "// Every key is optional: take the // away from those that you want.\n"
        "// A running service reads this file again when you save it. `ltrctl doctor` checks it.\n"
        "{\n"
        "  \"$schema\": \"./" LTR_STATE_FOLDER "/" LTR_CONFIG_SCHEMA_NAME "\",\n");
    for (const LtrKey *key = ltr_config_key.keys; key->name != NULL; key++) {
        if (!is_worth_showing(key))
            continue;
        g_string_append_printf(text, "\n  // %s\n", key->summary);
        append_setting(text, key, 0);
    }
    g_string_append(text, "}\n");
    return g_string_free(text, FALSE);
}
