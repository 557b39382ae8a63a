/* For probes.test.mjs: reads a JSON list of modules on standard input, each perhaps with its
 * `original` text, and prints a line of JSON for each: the `reply` that a worker would get, with
 * any doubt as its data; the `shape`; the coverage `items`, as kind, line, column and probe; and
 * the reply for a recording, as `stepped`. */
#include "common/syntax/coverage_map.h"
#include "common/syntax/probes.h"
#include "common/syntax/steps.h"

#include <json.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *text_of(json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key));
}

static void print_items(const LtrSource *source, const char *original)
{
    g_autoptr(GArray) items =
        coverage_map_of_source(source, "a.tsx", original, strlen(original), NULL);
    for (guint i = 0; items != NULL && i < items->len; i++) {
        const LtrItem *item = &g_array_index(items, LtrItem, i);
        printf("%s[%d,%d,%d,%d]", i > 0 ? "," : "", item->kind, item->start.line,
               item->start.column, item->probe);
    }
}

static void print_stepped(const LtrModule *module, const LtrModule *probed)
{
    g_autoptr(LtrReply) reply = ltr_reply_new();
    steps_instrument(&(LtrStepOrder){.probed = probed,
                                     .digest = digest_string(module->path),
                                     .path = module->path,
                                     .original = module->code},
                     reply);
    g_autofree char *text = wire_to_json(
        LTR_REPLY(.data = "", .module = reply->module, .probe_count = reply->probe_count));
    gsize size = 0;
    const uint8_t *bytes = g_bytes_get_data(reply->plan, &size);
    g_autofree char *plan = g_base64_encode(bytes, size);
    printf("\"stepped\":%s,\"plan\":\"%s\",", text, plan);
}

static void print_instrumented(json_object *input)
{
    const LtrModule *module =
        LTR_MODULE(.path = text_of(input, "path"), .code = text_of(input, "code"),
                   .map = text_of(input, "map"), .probe = true);
    g_autoptr(LtrShape) shape = NULL;
    g_autoptr(LtrSource) source = NULL;
    g_autoptr(GError) error = NULL;
    probes_instrument(module, module->path, NULL, &shape, &source, &error);
    g_autofree char *reply =
        wire_to_json(LTR_REPLY(.data = error != NULL ? error->message : "",
                               .module = source->module, .probe_count = shape->probe_count));
    g_autofree char *regions = wire_to_json(shape);
    printf("{\"reply\":%s,\"shape\":%s,", reply, regions);
    if (error == NULL)
        print_stepped(module, source->module);
    printf("\"items\":[");
    if (text_of(input, "original") != NULL)
        print_items(source, text_of(input, "original"));
    puts("]}");
}

int main(void)
{
    json_object *inputs = json_object_from_fd(STDIN_FILENO);
    if (!json_object_is_type(inputs, json_type_array))
        return 2;
    for (size_t i = 0; i < json_object_array_length(inputs); i++)
        print_instrumented(json_object_array_get_idx(inputs, i));
    json_object_put(inputs);
    return 0;
}
