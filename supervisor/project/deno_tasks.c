#include "supervisor/project/deno_tasks.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"

static LtrJsonFile *read_config(const LtrShell *shell)
{
    static const char *const NAMES[] = {"deno.json", "deno.jsonc"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *path = path_absolute(shell->cwd, NAMES[i]);
        looked_at(shell->inputs, LTR_INPUT_KIND_FILE, path);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return json_file_read(path, path, LTR_JSON_WITH_COMMENTS, NULL);
    }
    return NULL;
}

static const char *find_task(const LtrJsonFile *config, const char *name)
{
    const json_object *tasks =
        json_member(config != NULL ? config->top : NULL, "tasks", json_type_object);
    const json_object *described = json_member(tasks, name, json_type_object);
    return described != NULL ? json_member_string(described, "command")
                             : json_member_string(tasks, name);
}

void deno_tasks_follow(LtrStep *step, char **args)
{
    if (g_strcmp0(args[0], "task") != 0 || args[1] == NULL) {
        script_give_up(step, "Deno");
        return;
    }
    g_autoptr(LtrJsonFile) config = read_config(step->shell);
    const char *task = find_task(config, args[1]);
    if (task == NULL && !g_str_equal(args[1], "test")) {
        script_run_named(step, args[1], args + 2);
        return;
    }
    g_autofree char *text = script_with_args(task != NULL ? task : "deno test", args + 2);
    script_run_text(step, text);
}
