#include "common/config/json_file.h"

#include "common/config/text_file.h"
#include "common/error.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

static int line_at(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && text[i] != '\0' && text[i + 1] != '\0'; i++)
        line += text[i] == '\n';
    return line;
}

static bool holds_utf8(json_object *value)
{
    return g_utf8_validate(json_object_to_json_string(value), -1, NULL);
}

LtrJsonFile *json_file_read(const char *path, const char *name, LtrJsonDialect dialect,
                            GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = text_file_read(path, &cause);
    if (text == NULL) {
        error_set(error, LTR_ERROR_CONFIG, "cannot read %s: %s", name, cause->message);
        return NULL;
    }
    g_autoptr(LtrJsonFile) file = g_new0(LtrJsonFile, 1);
    /* json-c ends a `//` comment only at a line break. */
    file->text = g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);

    g_autoptr(json_tokener) tokener = json_tokener_new();
    json_tokener_set_flags(tokener, dialect == LTR_JSON_STRICT ? JSON_TOKENER_STRICT : 0);
    file->top = json_tokener_parse_ex(tokener, file->text, -1);
    size_t end = json_tokener_get_parse_end(tokener);
    const char *mistake = NULL;
    if (json_tokener_get_error(tokener) != json_tokener_success)
        mistake = json_tokener_error_desc(json_tokener_get_error(tokener));
    else if (!json_object_is_type(file->top, json_type_object))
        mistake = "the file must hold an object";
    else if (end < strlen(file->text))
        mistake = "text follows the closing brace";
    /* npm lets such bytes pass, and in a comment they do no harm. */
    const char *invalid = NULL;
    if (!g_utf8_validate(file->text, -1, &invalid) &&
        (mistake != NULL ? invalid == file->text + end
                         : dialect != LTR_JSON_STRICT && !holds_utf8(file->top))) {
        mistake = "it is in another encoding; save it as UTF-8";
        end = (size_t)(invalid - file->text);
    }
    if (mistake == NULL)
        return g_steal_pointer(&file);
    error_set(error, LTR_ERROR_CONFIG, "%s:%d: not valid JSON: %s", name, line_at(file->text, end),
              mistake);
    return NULL;
}

void json_file_free(LtrJsonFile *file)
{
    json_object_put(file->top);
    g_free(file->text);
    g_free(file);
}

/* json-c keeps no positions. So each place where the key's text stands is marked in turn, and the
 * parser tells whether that renamed the key that is meant. */
int json_file_line(const LtrJsonFile *file, const GPtrArray *keys)
{
    const char *key = keys->pdata[keys->len - 1];
    g_autofree char *quoted = g_strdup_printf("\"%s\"", key);
    g_autofree char *renamed = g_strconcat("?", key, NULL);
    for (const char *at = strstr(file->text, quoted); at != NULL; at = strstr(at + 1, quoted)) {
        g_autoptr(GString) marked = g_string_new(file->text);
        g_string_insert_c(marked, at - file->text + 1, '?');
        g_autoptr(json_object) top = json_tokener_parse(marked->str);
        const json_object *parent = top;
        for (guint i = 0; i + 1 < keys->len; i++)
            parent = json_member(parent, keys->pdata[i], json_type_object);
        if (json_object_object_get_ex(parent, renamed, NULL))
            return line_at(file->text, (size_t)(at - file->text));
    }
    return 1;
}

json_object *json_member(const json_object *object, const char *key, json_type type)
{
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, type) ? value : NULL;
}

const char *json_member_string(const json_object *object, const char *key)
{
    return json_object_get_string(json_member(object, key, json_type_string));
}
