#include "supervisor/project/package.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"

#include <string.h>

LtrPackage *package_read(const char *root, const char *path)
{
    LtrPackage *package = g_new0(LtrPackage, 1);
    package->path = g_strdup(path);
    package->folder = path_absolute(root, path);
    package->npmrc_folder = package->folder;
    package->manifest_path = path_join(path, LTR_MANIFEST_NAME);
    g_autofree char *file = path_absolute(root, package->manifest_path);
    g_autoptr(GError) error = NULL;
    if (g_file_test(file, G_FILE_TEST_EXISTS))
        package->file = json_file_read(file, package->manifest_path, LTR_JSON_STRICT, &error);
    if (package->file != NULL)
        package->manifest = package->file->top;
    if (error != NULL)
        package->error = g_strdup(error->message);
    package->members = members_read(package->folder, package->manifest);
    return package;
}

void package_free(LtrPackage *package)
{
    g_free(package->path);
    g_free(package->folder);
    g_free(package->manifest_path);
    g_clear_pointer(&package->file, json_file_free);
    g_free(package->error);
    g_clear_pointer(&package->members, members_free);
    g_free(package);
}

const char *package_script(const LtrPackage *package, const char *name)
{
    return json_member_string(json_member(package->manifest, "scripts", json_type_object), name);
}

const char *package_test_script(const LtrPackage *package)
{
    const char *script = package_script(package, "test");
    if (script == NULL || script[strspn(script, " \t\r\n")] == '\0')
        return NULL;
    return strstr(script, "Error: no test specified") == NULL ? script : NULL;
}

bool package_has_any(const LtrPackage *package, const char *const *names, GPtrArray *inputs)
{
    for (; names != NULL && *names != NULL; names++) {
        if (looked_exists(inputs, package->folder, *names))
            return true;
    }
    return false;
}

bool package_configures(const LtrPackage *package, const LtrRunner *runner, GPtrArray *inputs)
{
    return runner->configs != NULL &&
           (json_object_object_get_ex(package->manifest, runner->name, NULL) ||
            package_has_any(package, runner->configs, inputs));
}

bool package_depends_on(const LtrPackage *package, const LtrRunner *runner)
{
    const json_object *all = json_member(package->manifest, "dependencies", json_type_object);
    const json_object *dev = json_member(package->manifest, "devDependencies", json_type_object);
    return runner->package != NULL &&
           (json_member_string(all, runner->package) || json_member_string(dev, runner->package));
}

static void export_flattened(LtrShell *shell, const char *name, json_object *value)
{
    if (json_object_is_type(value, json_type_object)) {
        json_object_iter entry;
        json_object_object_foreachC (value, entry) {
            g_autofree char *inner = g_strconcat(name, "_", entry.key, NULL);
            export_flattened(shell, inner, entry.val);
        }
    } else if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++) {
            g_autofree char *inner = g_strdup_printf("%s_%zu", name, i);
            export_flattened(shell, inner, json_object_array_get_idx(value, i));
        }
    } else if (value != NULL && strchr(name, '=') == NULL) {
        bool off = json_object_is_type(value, json_type_boolean) && !json_object_get_boolean(value);
        shell_export(shell, name, off ? "" : json_object_get_string(value));
    }
}

static void export_node_options(const LtrPackage *package, LtrShell *shell)
{
    g_autofree char *path = path_absolute(package->npmrc_folder, ".npmrc");
    g_autofree char *text = looked_text(shell->inputs, path);
    if (text == NULL)
        return;
    /* The last such line counts. Its value is quoted, or ends where a comment starts. */
    g_autoptr(GRegex) setting = g_regex_new("\\A(?s:.*[\\r\\n])?[ \\t]*node-options[ \\t]*=[ \\t]*"
                                            "(?|\"(.*)\"|'(.*)'|([^;#\\r\\n]*))",
                                            G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(setting, text, 0, &match))
        return;
    g_autofree char *written = g_strchomp(g_match_info_fetch(match, 1));
    g_autofree char *options = shell_fill_in(shell, written);
    if (*options != '\0')
        shell_export(shell, "NODE_OPTIONS", options);
}

/* As Yarn does for each script of a Plug'n'Play install. */
static void export_pnp_options(const LtrPackage *package, LtrShell *shell)
{
    g_autofree char *runtime = path_absolute(package->npmrc_folder, ".pnp.cjs");
    looked_at(shell->inputs, LTR_INPUT_KIND_FILE, runtime);
    const char *before = shell_get(shell, "NODE_OPTIONS");
    if (!g_file_test(runtime, G_FILE_TEST_EXISTS) || (before != NULL && strstr(before, ".pnp.cjs")))
        return;
    g_autofree char *require = path_require_option(runtime);
    g_autoptr(GString) options = g_string_new(require);
    if (looked_exists(shell->inputs, package->npmrc_folder, ".pnp.loader.mjs")) {
        g_autofree char *loader = path_absolute(package->npmrc_folder, ".pnp.loader.mjs");
        g_autofree char *url = g_filename_to_uri(loader, NULL, NULL);
        g_string_append_printf(options, " --experimental-loader %s", url);
    }
    if (before != NULL)
        g_string_append_printf(options, " %s", before);
    shell_export(shell, "NODE_OPTIONS", options->str);
}

void package_enter(const LtrPackage *package, const char *event, const char *script,
                   LtrShell *shell)
{
    static const char *const fields[] = {"name", "version", "config", "engines"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *name = g_strconcat("npm_package_", fields[i], NULL);
        export_flattened(shell, name, json_object_object_get(package->manifest, fields[i]));
    }
    g_autofree char *manifest = path_absolute(package->folder, LTR_MANIFEST_NAME);
    shell_export(shell, "npm_package_json", manifest);
    shell_export(shell, "npm_lifecycle_event", event);
    shell_export(shell, "npm_lifecycle_script", script);
    shell_export(shell, "INIT_CWD", package->folder);
    shell_export(shell, "PWD", package->folder);
    export_node_options(package, shell);
    export_pnp_options(package, shell);
}
