#include "supervisor/clients/ltrctl/debug_configuration.h"

#include "common/config/json_file.h"
#include "common/paths.h"

static const char FOR_NODE[] = "{\"console\": \"integratedTerminal\","
                               " \"internalConsoleOptions\": \"neverOpen\","
                               " \"autoAttachChildProcesses\": true,"
                               " \"skipFiles\": [\"<node_internals>/**\"]}";

static json_object *text_json(const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    return valid != NULL ? json_object_new_string(valid) : NULL;
}

static void add_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, text_json(text));
}

static json_object *append_words(json_object *array, const GPtrArray *words)
{
    EACH (const char, word, words)
        json_object_array_add(array, text_json(word));
    return array;
}

static void add_all(json_object *object, const char *json)
{
    g_autoptr(json_object) more = json != NULL ? json_tokener_parse(json) : NULL;
    if (!json_object_is_type(more, json_type_object))
        return;
    json_object_iter entry;
    json_object_object_foreachC (more, entry)
        json_object_object_add(object, entry.key, json_object_get(entry.val));
}

/* An editor starts the runner itself, so the command has to take the hold. */
static void add_runtime(json_object *object, const char *key, const char *root,
                        const LtrDebugLaunch *launch)
{
    g_autofree char *ltrctl = path_installed("../bin/ltrctl");
    g_autofree char *file = path_absolute(root, launch->path);
    const char *const hold[] = {"hold", "--root", root, file, "--", launch->executable};
    json_object *args = json_object_new_array();
    for (size_t i = 0; launch->hold && i < G_N_ELEMENTS(hold); i++)
        json_object_array_add(args, text_json(hold[i]));
    add_text(object, key, launch->hold ? ltrctl : launch->executable);
    json_object_object_add(object, "runtimeArgs", append_words(args, launch->runtime_args));
}

json_object *debug_configuration(const char *root, const LtrDebugLaunch *launch)
{
    bool node = g_str_equal(launch->adapter, "node");
    json_object *object = json_object_new_object();
    g_autofree char *name = g_strconcat("Debug ", launch->name, NULL);
    /* An editor would take ${...} in a title for one of its variables. */
    add_text(object, "name", g_strdelimit(g_strdelimit(name, "{", '('), "}", ')'));
    add_text(object, "type", launch->adapter);
    add_text(object, "request", "launch");
    add_text(object, "cwd", launch->cwd);
    add_runtime(object, node ? "runtimeExecutable" : "runtime", root, launch);
    if (launch->program != NULL)
        add_text(object, "program", launch->program);
    json_object_object_add(object, "args", append_words(json_object_new_array(), launch->args));
    json_object *env = json_object_new_object();
    EACH (const LtrEnvChange, change, launch->env)
        add_text(env, change->name, change->value);
    json_object_object_add(object, "env", env);
    if (launch->port > 0)
        json_object_object_add(object, "attachSimplePort", json_object_new_int64(launch->port));
    add_all(object, node ? FOR_NODE : NULL);
    add_all(object, launch->options);
    return object;
}
