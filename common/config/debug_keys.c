#include "common/config/debug_keys.h"

#include "common/config/keys.h"

#define IN_DEBUG(field) .offset = offsetof(LtrDebugConfig, field)
#define WORDS_SCHEMA "{'type': 'array', 'items': " LTR_TEXT_SCHEMA "}"

/* The options that make up the command. Any other is a debugger's own, and is passed on. */
static const LtrKey command_keys[] = {
    {"runtimeExecutable", &reader_string, IN_DEBUG(executable)},
    {"runtimeArgs", &reader_strings, IN_DEBUG(runtime_args)},
    {"program", &reader_string, IN_DEBUG(program)},
    {"args", &reader_strings, IN_DEBUG(args)},
    {"cwd", &reader_string, IN_DEBUG(cwd)},
    {"env", &keys_variables, IN_DEBUG(env)},
};

static bool read_option(LtrReader *reader, const LtrKey *parent, json_object *value, void *field)
{
    for (size_t i = 0; i < G_N_ELEMENTS(command_keys); i++) {
        const LtrKey *key = &command_keys[i];
        if (g_str_equal(key->name, reader_key(reader)))
            return key->kind->read(reader, key, value, (char *)field + key->offset);
    }
    LtrDebugConfig *debug = field;
    json_object_object_add(debug->others, reader_key(reader), json_object_get(value));
    return true;
}

static bool read_options(LtrReader *reader, const LtrKey *key, json_object *value, void *field)
{
    return reader_entries(reader, key, value, read_option, field);
}

static const LtrKind options = {
    read_options,
    "{'type': 'object', 'properties': {'runtimeExecutable': " LTR_TEXT_SCHEMA
    ", 'runtimeArgs': " WORDS_SCHEMA ", 'program': " LTR_TEXT_SCHEMA ", 'args': " WORDS_SCHEMA
    ", 'cwd': " LTR_TEXT_SCHEMA ", 'env': {'type': 'object'}}}"};

const LtrKey ltr_debug_keys[] = {
    {"command", &reader_string, "Starts the runner, in place of the test script.",
     IN_DEBUG(command),
     .example = "'node --experimental-vm-modules node_modules/jest/bin/jest.js'"},
    {"options", &options, "Keys of the launch configuration, which beat ours.",
     .example = "{'smartStep': true, 'env': {'DEBUG': 'app:*'}}"},
    {0},
};

LtrDebugConfig debug_keys_empty(void)
{
    return (LtrDebugConfig){
        .runtime_args = g_ptr_array_new_with_free_func(g_free),
        .args = g_ptr_array_new_with_free_func(g_free),
        .env = wire_list_new(),
        .others = json_object_new_object(),
    };
}

void debug_keys_clear(LtrDebugConfig *debug)
{
    g_free(debug->command);
    g_free(debug->executable);
    g_ptr_array_unref(debug->runtime_args);
    g_free(debug->program);
    g_ptr_array_unref(debug->args);
    g_free(debug->cwd);
    g_ptr_array_unref(debug->env);
    json_object_put(debug->others);
}
