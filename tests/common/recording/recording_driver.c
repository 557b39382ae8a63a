/* For tests/timeline: `FILE FROM [PATH…]` prints a line of JSON for each step of a recording from
 * that one on, with all that the reader tells of it. A negative FROM counts from the end. Each PATH
 * is looked up at each step. */
#include "common/recording/recording.h"

#include <json.h>
#include <stdio.h>

enum { WIDTH = 300 };

static const char *const KINDS[] = {"statement", "resume", "return", "throw"};

static json_object *string_of(char *owned)
{
    g_autofree char *text = owned;
    return json_object_new_string(text);
}

static json_object *describe_variables(const LtrRecording *recording, GArray *owned)
{
    g_autoptr(GArray) variables = owned;
    json_object *described = json_object_new_object();
    for (guint i = 0; i < variables->len; i++) {
        const LtrVariable *variable = &g_array_index(variables, LtrVariable, i);
        g_free(recording_value_type(recording, variable->value));
        json_object_object_add(described, variable->name,
                               string_of(recording_value_text(recording, variable->value, WIDTH)));
    }
    return described;
}

static json_object *describe_scopes(LtrRecording *recording, int64_t index)
{
    g_autoptr(GArray) scopes = recording_scopes(recording, index);
    json_object *described = json_object_new_object();
    for (guint i = 0; i < scopes->len; i++) {
        const LtrVariableScope *scope = &g_array_index(scopes, LtrVariableScope, i);
        json_object_object_add(
            described, scope->name,
            describe_variables(recording, recording_value_children(recording, scope->value)));
    }
    return described;
}

static json_object *describe_stack(const LtrRecording *recording, int64_t index)
{
    g_autoptr(GArray) stack = recording_stack(recording, index);
    json_object *described = json_object_new_array();
    for (guint i = 0; i < stack->len; i++) {
        const LtrStackCall *call = &g_array_index(stack, LtrStackCall, i);
        json_object_array_add(described,
                              string_of(g_strdup_printf("%s:%d", call->function, call->line)));
    }
    return described;
}

static json_object *describe_output(const LtrRecording *recording, int64_t index)
{
    g_autoptr(GPtrArray) output = recording_output(recording, index);
    json_object *described = json_object_new_array();
    EACH (const LtrOutput, printed, output)
        json_object_array_add(described, json_object_new_string(printed->text));
    return described;
}

static json_object *describe_lookups(LtrRecording *recording, int64_t index, char **paths)
{
    json_object *described = json_object_new_object();
    for (; *paths != NULL; paths++) {
        g_autoptr(GError) error = NULL;
        LtrValue value = recording_lookup(recording, index, *paths, &error);
        json_object_object_add(described, *paths,
                               string_of(value != 0 ? recording_value_text(recording, value, WIDTH)
                                                    : g_strdup(error->message)));
    }
    return described;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LtrRecording) recording = argc > 2 ? recording_open(argv[1], &error) : NULL;
    if (recording == NULL) {
        g_printerr("%s\n", error != NULL ? error->message : "name a file and a step");
        return 1;
    }
    int64_t from = g_ascii_strtoll(argv[2], NULL, 10);
    int64_t failure = recording_failure_step(recording);
    LtrStep step;
    for (int64_t i = from < 0 ? MAX(recording_step_count(recording) + from, 0) : from;
         recording_step(recording, i, &step); i++) {
        json_object *line = json_object_new_object();
        json_object_object_add(line, "kind", json_object_new_string(KINDS[step.kind]));
        json_object_object_add(line, "at",
                               string_of(g_strdup_printf("%s:%d", step.path, step.line)));
        json_object_object_add(line, "depth", json_object_new_int(step.depth));
        json_object_object_add(line, "call", json_object_new_int64(step.call));
        json_object_object_add(line, "test", json_object_new_int(step.test));
        json_object_object_add(line, "failed", json_object_new_boolean(i == failure));
        json_object_object_add(
            line, "hasSource",
            json_object_new_boolean(recording_source(recording, step.path) != NULL));
        json_object_object_add(line, "values",
                               describe_variables(recording, recording_line_values(recording, i)));
        json_object_object_add(line, "scopes", describe_scopes(recording, i));
        json_object_object_add(line, "stack", describe_stack(recording, i));
        json_object_object_add(line, "output", describe_output(recording, i));
        json_object_object_add(line, "found", describe_lookups(recording, i, argv + 3));
        puts(json_object_to_json_string_ext(line, JSON_C_TO_STRING_PLAIN));
        json_object_put(line);
    }
    return 0;
}
