#include "supervisor/clients/ltrctl/changes.h"

#include "common/paths.h"
#include "common/remove.h"
#include "supervisor/clients/ltrctl/exports.h"
#include "supervisor/clients/ltrctl/git.h"
#include "supervisor/clients/ltrctl/shadow.h"

bool changes_are_asked(const LtrOptions *options)
{
    return options->staged || options->dirty || options->base != NULL;
}

/* A mistake in the config is left for the run to report. */
static bool prepares(const char *root, const char *config_file)
{
    g_autoptr(LtrConfig) config = config_load(root, config_file, NULL);
    return config != NULL && config_prepares(config);
}

static bool apply_in_shadow(LtrCli *cli, const LtrShadow *shadow, LtrAction action, GError **error)
{
    g_autofree char *root = shadow_path(shadow, cli->root);
    g_autofree char *config = cli->config_file ? shadow_path(shadow, cli->config_file) : NULL;
    if (!g_file_test(root, G_FILE_TEST_IS_DIR))
        return error_set(error, LTR_ERROR_USAGE, "nothing in %s is staged or committed", cli->root);
    /* The packages are the tree's again, so the store must not say that `prepare` has run. */
    g_autofree char *store = path_state(root, "store");
    if (prepares(root, config) && !remove_all(store, error))
        return false;
    LtrCli there = *cli;
    there.cwd = there.root = root;
    there.config_file = config;
    g_autoptr(LtrExport) known = exports_from_store(cli, error);
    bool done =
        known != NULL && exports_import_one(&there, known, false, error) && action(&there, error);
    cli->red = there.red;
    return done;
}

bool changes_apply(LtrCli *cli, LtrAction action, GError **error)
{
    const LtrOptions *options = cli->options;
    cli->changes = git_changes(cli->root, options->base, options->staged, error);
    if (cli->changes == NULL) {
        if (!changes_are_asked(options))
            g_prefix_error(error, "name some paths, since the uncommitted edits cannot be found: ");
        return false;
    }
    bool staged = options->staged && cli->changes->edited->len + cli->changes->moved->len > 0;
    g_autoptr(LtrShadow) shadow = staged ? shadow_open(cli->root, error) : NULL;
    if (staged && shadow == NULL)
        return false;
    if (options->staged)
        git_leave_hook();
    return staged && shadow->copy != NULL ? apply_in_shadow(cli, shadow, action, error)
                                          : action(cli, error);
}
