/* A launch, and the environment of its processes. */
#include "supervisor/project/detect.h"

#include "common/paths.h"

#include <string.h>

LtrLaunch *launch_new(const char *root, const LtrRunner *runner)
{
    LtrLaunch *launch = g_new(LtrLaunch, 1);
    *launch = (LtrLaunch){
        .root = g_strdup(root),
        .runner = runner,
        .node_args = g_ptr_array_new_with_free_func(g_free),
        .args = g_ptr_array_new_with_free_func(g_free),
        .settings = ltr_runner_settings_new(),
        .test_globs = g_ptr_array_new_with_free_func(g_free),
        .env = wire_list_new(),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .inputs = wire_list_new(),
    };
    return launch;
}

void launch_free(LtrLaunch *launch)
{
    if (launch == NULL)
        return;
    g_free(launch->name);
    g_free(launch->root);
    g_free(launch->node);
    g_free(launch->wanted_node);
    g_free(launch->wanted_node_file);
    g_free(launch->coverage_script);
    g_free(launch->prepare_command);
    g_clear_pointer(&launch->prepare_inputs, g_regex_unref);
    g_free(launch->starter);
    g_ptr_array_unref(launch->node_args);
    g_ptr_array_unref(launch->args);
    wire_unref(launch->settings);
    g_ptr_array_unref(launch->test_globs);
    g_ptr_array_unref(launch->env);
    g_ptr_array_unref(launch->notes);
    g_ptr_array_unref(launch->inputs);
    g_free(launch->error);
    g_free(launch);
}

GPtrArray *launch_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
}

bool launch_stands_apart(const LtrLaunch *launch)
{
    return launch->runner != NULL && launch->runner->stands_apart;
}

int launch_compare_folders(const char *a, const char *b)
{
    return strcmp(g_str_equal(a, ".") ? "" : a, g_str_equal(b, ".") ? "" : b);
}

void launch_add_remedy(LtrLaunch *launch, const char *file, const char *name)
{
    g_autofree char *cause = launch->error;
    if (cause != NULL)
        launch->error = g_strdup_printf(
            "%s: %s; set \"runners.%s.command\" in %s to the runner's plain command", file, cause,
            name, LTR_CONFIG_NAME);
}

/* These tell how we were started, and would make equal runs look different. */
static bool is_callers_own(const char *entry)
{
    static const char *const prefixes[] = {"npm_", "_=", "OLDPWD=", "SHLVL=", "PWD=", "INIT_CWD="};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(entry, prefixes[i]))
            return true;
    }
    return false;
}

/* npm ends the folders that it puts before PATH with one of its own. */
static const char *path_before_npm(const char *path)
{
    static const char last_added[] = "/node-gyp-bin:";
    const char *found = g_strrstr(path, last_added);
    return found != NULL ? found + strlen(last_added) : path;
}

static char *script_path(const LtrLaunch *launch, const char *folder, const char *callers)
{
    g_autoptr(GPtrArray) folders = config_folders_upwards(folder);
    GString *path = g_string_new("");
    EACH (const char, above, folders) {
        g_autofree char *bin = path_absolute(above, "node_modules/.bin");
        g_string_append_printf(path, "%s%s", path->len > 0 ? ":" : "", bin);
    }
    if (launch->node_was_chosen) {
        g_autofree char *bin = g_path_get_dirname(launch->node);
        g_string_append_printf(path, ":%s", bin);
    }
    if (callers != NULL)
        g_string_append_printf(path, ":%s", path_before_npm(callers));
    return g_string_free(path, FALSE);
}

char **launch_environ(const LtrLaunch *launch, const char *root, char **caller)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **entry = caller; *entry != NULL; entry++) {
        if (!is_callers_own(*entry))
            g_strv_builder_add(kept, *entry);
    }
    g_autofree char *folder = path_absolute(root, launch->root);
    g_autofree char *path = script_path(launch, folder, g_environ_getenv(caller, "PATH"));
    char **env = g_environ_setenv(g_strv_builder_end(kept), "PATH", path, TRUE);
    EACH (const LtrEnvChange, change, launch->env) {
        env = change->value != NULL ? g_environ_setenv(env, change->name, change->value, TRUE)
                                    : g_environ_unsetenv(env, change->name);
    }
    return env;
}

bool launch_is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}
