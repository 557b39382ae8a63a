/* For compiles.mjs: as probes_driver.c, with step probes, and with the `reply` alone. */
#include "tests/fuzz/steps.h"

#include "common/config/json_file.h"

#include <stdio.h>
#include <unistd.h>

int main(void)
{
    g_autoptr(json_object) modules = json_object_from_fd(STDIN_FILENO);
    for (size_t i = 0; i < json_object_array_length(modules); i++) {
        const char *code = json_member_string(json_object_array_get_idx(modules, i), "code");
        g_autoptr(LtrReply) reply = steps_of(code, i % 4 == 0 ? "(a\n)" : NULL);
        g_autofree char *json = wire_to_json(reply);
        printf("{\"reply\":%s}\n", json);
    }
    return 0;
}
