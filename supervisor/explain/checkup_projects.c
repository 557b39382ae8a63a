/* checkup_projects.c: which packages are projects, and whether each can run, and how fast. */
#include "supervisor/explain/checkup.h"

#include "common/paths.h"
#include "supervisor/project/node_versions.h"
#include "supervisor/project/package.h"

static bool has_project_in(const LtrRoster *roster, const char *folder)
{
    EACH (const LtrCrew, crew, roster->crews)
        if (path_is_within(folder, crew->launch->root))
            return true;
    return false;
}

static void check_packages(LtrCheckup *checkup)
{
    const LtrContext *context = checkup->context;
    g_autoptr(GPtrArray) manifests = tree_files(context->tree, LTR_MANIFEST_NAME);
    if (checkup->roster->crews->len == 0) {
        g_autofree char *why = detect_explain_none(context->root, manifests);
        checkup_add(checkup, "projects", LTR_CHECK_STATUS_ERROR,
                    "Check that this is the right folder; --root names another.", "%s", why);
        return;
    }
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    EACH (const char, manifest, manifests) {
        g_autofree char *folder = g_path_get_dirname(manifest);
        g_autoptr(LtrPackage) package = package_read(context->root, folder);
        const char *script = package_test_script(package);
        if (script != NULL && !has_project_in(checkup->roster, folder))
            g_ptr_array_add(others, g_strdup_printf("%s (`%s`)", folder, script));
    }
    g_autofree char *list = checkup_list(others);
    if (others->len > 0)
        checkup_add(checkup, "other packages", LTR_CHECK_STATUS_WARN,
                    "To run one, give it a \"runners.NAME\" with \"root\" and "
                    "\"command\" in " LTR_CONFIG_NAME ".",
                    "%u test script(s) are not run: %s", others->len, list);
}

static void check_node(LtrCheckup *checkup, const LtrLaunch *launch, const LtrProject *project)
{
    if (project->node == NULL || launch->node == NULL)
        return;
    const char *wanted = launch->wanted_node;
    if (wanted != NULL && node_versions_understand(wanted) &&
        !node_versions_fit(wanted, project->node))
        checkup_add(checkup, "node", LTR_CHECK_STATUS_WARN,
                    "Install it with nvm, fnm, Volta, asdf, mise or n; it must be 20 or newer.",
                    "%s asks for %s, which is not at hand, so the tests run on %s",
                    launch->wanted_node_file, wanted, project->node);
    else
        checkup_add(checkup, "node", LTR_CHECK_STATUS_OK, NULL, "%s (%s)", project->node,
                    launch->node);
}

static void check_runner(LtrCheckup *checkup, const LtrProject *project)
{
    if (project->error != NULL) {
        checkup_add(checkup, "runner", LTR_CHECK_STATUS_ERROR,
                    "Mend that, and check that `npm test` works there. \"runners.NAME.enabled\": "
                    "false leaves the project out.",
                    "%s", project->error->message);
        return;
    }
    guint files = 0;
    EACH (const LtrStoredGroup, group, project->groups)
        files += group->files->len;
    checkup_add(checkup, "runner", files > 0 ? LTR_CHECK_STATUS_OK : LTR_CHECK_STATUS_WARN,
                files > 0 ? NULL
                          : "Check the patterns in the runner's config and in the test script.",
                "%s %s, with %u test file(s)", project->runner,
                project->version != NULL ? project->version : "", files);
}

static void check_opacity(LtrCheckup *checkup, const LtrLaunch *launch)
{
    if (launch->runner == NULL || !launch->runner->is_opaque)
        return;
    g_autofree char *inputs = checkup_list(launch->settings->inputs);
    const char *within = launch->settings->inputs->len > 0 ? inputs
                         : g_str_equal(launch->root, ".")  ? "the workspace"
                                                           : launch->root;
    checkup_add(
        checkup, "tracing", LTR_CHECK_STATUS_OK, NULL,
        "%s is not traced, so its tests are opaque: any change in %s makes all of them stale%s",
        launch->runner->name, within,
        launch->runner->on_request ? ", and they run only when asked" : "");
}

static void check_trial(LtrCheckup *checkup, const LtrTrial *trial)
{
    EACH (const char, warning, trial->warnings)
        checkup_add(checkup, "set-up", LTR_CHECK_STATUS_WARN,
                    "`ltrctl verify` shows whether that changes a verdict.", "%s", warning);
    if (trial->fallback == NULL)
        checkup_add(checkup, "workers", LTR_CHECK_STATUS_OK, NULL, "they are forked");
    else
        checkup_add(checkup, "workers", LTR_CHECK_STATUS_WARN,
                    "Forks are faster. They need Node 20, 22, 24 or 26, and no loader hooks.",
                    "each is a new process: %s", trial->fallback);
}

static char *describe_command(const LtrCheckup *checkup, const LtrLaunch *launch)
{
    g_autoptr(GString) command = g_string_new("");
    if (launch->runner->package == NULL && launch->settings->command->len > 0) {
        EACH (const char, word, launch->settings->command)
            g_string_append_printf(command, "%s%s", command->len > 0 ? " " : "", word);
    } else {
        g_string_append(command, "node");
        EACH (const char, word, launch->node_args)
            g_string_append_printf(command, " %s", word);
        g_string_append_printf(command, " %s",
                               launch->starter ? launch->starter : launch->runner->name);
    }
    EACH (const char, word, launch->args)
        g_string_append_printf(command, " %s", word);
    return secrets_mask(checkup->secrets, command->str);
}

static void add_setup(LtrCheckup *checkup, const LtrLaunch *launch, const LtrProject *project)
{
    g_autofree char *command = launch->runner != NULL ? describe_command(checkup, launch) : NULL;
    g_autofree char *node = launch->node ? secrets_mask(checkup->secrets, launch->node) : NULL;
    LtrProjectSetup *setup =
        wire_copy(LTR_PROJECT_SETUP(.name = launch->name, .root = launch->root,
                                    .runner = launch->runner ? project->runner : NULL,
                                    .version = project->version, .node = project->node,
                                    .node_path = node, .command = command));
    EACH (const LtrEnvChange, change, launch->env)
        if (!g_regex_match_simple("^(npm_.*|PWD|INIT_CWD)$", change->name, G_REGEX_RAW, 0))
            g_ptr_array_add(setup->variables, g_strdup(change->name));
    g_ptr_array_add(checkup->diagnosis->projects, setup);
}

void checkup_projects(LtrCheckup *checkup, GHashTable *trials)
{
    check_packages(checkup);
    EACH (const LtrCrew, crew, checkup->roster->crews) {
        const LtrLaunch *launch = crew->launch;
        const LtrProject *project = ledger_project(checkup->context->ledger, launch->name);
        checkup->project = launch->name;
        if (crew->stopped)
            checkup_add(checkup, "project", LTR_CHECK_STATUS_WARN,
                        "Run `ltrctl start --project NAME`.",
                        "it is stopped, so saves run nothing in it");
        check_node(checkup, launch, project);
        check_runner(checkup, project);
        check_opacity(checkup, launch);
        EACH (const char, note, launch->prepare_command == NULL ? launch->notes : NULL)
            checkup_add(
                checkup, "test script", LTR_CHECK_STATUS_WARN,
                "If the tests need such a step, set \"runners.NAME.prepare\" in " LTR_CONFIG_NAME
                ".",
                "%s", note);
        const LtrTrial *trial = g_hash_table_lookup(trials, launch->name);
        if (trial != NULL)
            check_trial(checkup, trial);
        add_setup(checkup, launch, project);
    }
    checkup->project = NULL;
}
