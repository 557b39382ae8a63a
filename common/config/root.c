/* The search for the workspace's root. */
#include "common/config/config.h"

#include "common/config/members.h"
#include "common/error.h"
#include "common/paths.h"

static const char *const OTHER_MANIFESTS[] = {
    "deno.json", "deno.jsonc", "bunfig.toml", "pyproject.toml", "pytest.toml",     "pytest.ini",
    "tox.ini",   "setup.cfg",  "setup.py",    "Pipfile",        "requirements.txt"};

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* As for npm, a package that a workspace does not list is not part of it. */
static bool is_workspace_of(const char *folder, const GPtrArray *packages_below)
{
    g_autofree char *path = g_build_filename(folder, LTR_MANIFEST_NAME, NULL);
    g_autoptr(LtrJsonFile) manifest = json_file_read(path, path, LTR_JSON_STRICT, NULL);
    g_autoptr(LtrMembers) members = members_read(folder, manifest != NULL ? manifest->top : NULL);
    if (members == NULL)
        return false;
    EACH (const char, package, packages_below) {
        if (members_include(members, package))
            return true;
    }
    return packages_below->len == 0;
}

GPtrArray *config_folders_upwards(const char *folder)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(folder));
    while (!g_str_equal(folders->pdata[folders->len - 1], "/"))
        g_ptr_array_add(folders, g_path_get_dirname(folders->pdata[folders->len - 1]));
    return folders;
}

char *config_find_root(const char *start, GError **error)
{
    if (!g_file_test(start, G_FILE_TEST_IS_DIR)) {
        error_set(error, LTR_ERROR_USAGE, "%s is not a folder", start);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(start, NULL);
    g_autofree char *real = path_real(absolute);
    g_autoptr(GPtrArray) folders = config_folders_upwards(real);
    EACH (const char, folder, folders) {
        if (holds(folder, LTR_CONFIG_NAME))
            return g_strdup(folder);
    }
    g_autoptr(GPtrArray) packages = g_ptr_array_new();
    EACH (char, folder, folders) {
        if (is_workspace_of(folder, packages))
            return g_strdup(folder);
        if (holds(folder, LTR_MANIFEST_NAME))
            g_ptr_array_add(packages, folder);
    }
    if (packages->len > 0)
        return g_strdup(packages->pdata[0]);
    EACH (const char, folder, folders)
        for (size_t i = 0; i < G_N_ELEMENTS(OTHER_MANIFESTS); i++)
            if (holds(folder, OTHER_MANIFESTS[i]))
                return g_strdup(folder);
    error_set(error, LTR_ERROR_USAGE,
              "there is no package.json in %s or above it, nor a Python or Deno project; go to "
              "your project, or pass --root",
              absolute);
    return NULL;
}
