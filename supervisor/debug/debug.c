#include "supervisor/debug/debug.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/store/selection.h"
#include "supervisor/debug/command.h"
#include "supervisor/debug/name_filter.h"
#include "supervisor/store/outlines.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"

enum { INSPECTOR_PORT = 9229, MOST_NAMED_OTHERS = 3 };

typedef struct {
    const LtrContext *context;
    const LtrDebug *request;
    const LtrDebugRunner *runner;
    LtrTestFile *file;
    guint groups; /* How many of the runner's own projects have the file. */
    LtrDebugLaunch *launch;
} Build;

static void add_flag(const Build *build, const char *flag, const char *value)
{
    g_ptr_array_add(command_tail(build->launch), debug_runner_fill(flag, value));
}

static bool explain_no_file(const Build *build, GError **error)
{
    const LtrScope *scope = build->request->scope;
    EACH (const LtrProject, project, build->context->ledger->workspace->projects)
        if (project->error != NULL)
            return error_set(error, LTR_ERROR_FAILED, "cannot list the tests of %s: %s",
                             project->name, project->error->message);
    return error_set(error, LTR_ERROR_USAGE, "%s is no test file%s; `ltrctl list` shows the tests",
                     (char *)scope->targets->pdata[0],
                     scope->project != NULL ? " of that project" : "");
}

static bool find_file(Build *build, const LtrSelection *selection, GError **error)
{
    EACH (LtrTestFile, file, build->context->ledger->files) {
        if (selection_of_file(selection, file) != LTR_SELECTED_NAMED)
            continue;
        if (build->file != NULL && !g_str_equal(file->path, build->file->path))
            return error_set(error, LTR_ERROR_USAGE,
                             "one test file is debugged at a time; name one, such as %s",
                             build->file->path);
        build->file = build->file != NULL ? build->file : file;
        build->groups += g_str_equal(file->project, build->file->project);
    }
    return build->file != NULL || explain_no_file(build, error);
}

/* In the syntax that picomatch and minimatch share. Node's takes no backslash for an escape. */
static char *escape_glob(const char *path)
{
    GString *glob = g_string_new("");
    for (const char *at = path; *at != '\0'; at++)
        g_string_append_printf(glob, strchr("*?[(){}", *at) != NULL ? "[%c]" : "%c", *at);
    return g_string_free(glob, FALSE);
}

/* Such a runner takes a.test.ts to mean a.test.tsx too. */
static void exclude_lookalikes(const Build *build)
{
    const char *root = build->context->root;
    g_autofree char *absolute = path_absolute(root, build->file->path);
    g_autofree char *relative = path_relative(build->launch->cwd, absolute);
    g_autofree char *wanted = g_ascii_strdown(relative, -1);
    EACH (const LtrTestFile, other, build->context->ledger->files) {
        g_autofree char *lower = g_ascii_strdown(other->path, -1);
        if (strstr(lower, wanted) == NULL || g_str_equal(other->path, build->file->path) ||
            !g_str_equal(other->project, build->file->project))
            continue;
        g_autofree char *path = path_absolute(root, other->path);
        g_autofree char *from_cwd = path_relative(build->launch->cwd, path);
        g_autofree char *glob = escape_glob(from_cwd);
        add_flag(build, build->runner->exclude, glob);
    }
}

static void choose_group(const Build *build, const char *group)
{
    const LtrDebugRunner *runner = build->runner;
    if (group != NULL)
        add_flag(build, runner->group, group);
    else if (build->groups > 1)
        g_ptr_array_add(
            build->launch->notes,
            g_strdup_printf("it runs once in each of %u %s projects; --project picks one",
                            build->groups, runner->title));
}

/* Which process of a command of the user's runs the test is not known, so each one waits. */
static void inspect_every_node(const Build *build, char **caller)
{
    const char *options = g_environ_getenv(caller, "NODE_OPTIONS");
    EACH (const LtrEnvChange, change, build->launch->env)
        options = g_str_equal(change->name, "NODE_OPTIONS") ? change->value : options;
    g_autofree char *more =
        g_strconcat("--inspect-brk=" LOOPBACK ":0 ", options != NULL ? options : "", NULL);
    command_set_variable(build->launch, "NODE_OPTIONS", more);
}

/* This port of loopback, or any for 0, if the runner could listen there now. Otherwise 0. */
static int free_port(int wanted)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)wanted),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool bound = setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                 bind(fd, (struct sockaddr *)&address, size) == 0 &&
                 getsockname(fd, (struct sockaddr *)&address, &size) == 0;
    close(fd);
    return bound ? ntohs(address.sin_port) : 0;
}

static bool open_inspector(const Build *build, char **caller, GError **error)
{
    const LtrDebugRunner *runner = build->runner;
    LtrDebugLaunch *launch = build->launch;
    int64_t asked = build->request->port;
    if (runner->inspect_is_nodes && launch->program == NULL) {
        inspect_every_node(build, caller);
        return true;
    }
    launch->port = free_port(asked > 0 ? (int)asked : INSPECTOR_PORT);
    if (launch->port == 0 && asked == 0)
        launch->port = free_port(0);
    if (launch->port == 0)
        return error_set(error, LTR_ERROR_FAILED, "port %" PRId64 " is not free; leave out --port",
                         asked);
    g_autofree char *address = g_strdup_printf(LOOPBACK ":%" PRId64, launch->port);
    g_ptr_array_add(runner->inspect_is_nodes ? launch->runtime_args : command_tail(launch),
                    debug_runner_fill(runner->inspect, address));
    return true;
}

static char *describe_others(const Build *build, const GPtrArray *others)
{
    GString *note = g_string_new("");
    g_string_printf(note,
                    "%s cannot leave out %u other test%s of this file: ", build->runner->title,
                    others->len, others->len == 1 ? "" : "s");
    for (guint i = 0; i < MIN(others->len, MOST_NAMED_OTHERS); i++) {
        g_autofree char *name = choice_name(others->pdata[i]);
        g_string_append_printf(note, "%s\"%s\"", i > 0 ? ", " : "", name);
    }
    g_string_append(note, others->len > MOST_NAMED_OTHERS ? " and more" : "");
    return g_string_free(note, FALSE);
}

static char *name_of(const LtrChoice *choice)
{
    g_autoptr(GPtrArray) chosen = choice_chosen(choice);
    return choice_name((choice->written->len > 0 ? choice->written : chosen)->pdata[0]);
}

static bool add_filter(const Build *build, const LtrSelection *selection, GArray *lines,
                       GError **error)
{
    LtrDebugLaunch *launch = build->launch;
    g_autoptr(LtrOutline) outline = outlines_get(build->context->outlines, launch->path);
    const LtrVerdict *verdict = fresh_verdict(build->context->ledger, build->file);
    g_autoptr(LtrChoice) choice =
        choice_new(selection, outline, verdict->result, verdict->freshness == LTR_FRESH);
    g_autoptr(LtrNameFilter) filter = name_filter_new(build->runner, launch->path, choice);
    if (filter == NULL)
        return error_set(error, LTR_ERROR_USAGE,
                         "no test of %s matches; `ltrctl list` shows the tests", launch->path);
    EACH (const char, flag, filter->flags)
        g_ptr_array_add(command_tail(launch), g_strdup(flag));
    g_array_append_vals(lines, filter->lines->data, filter->lines->len);
    if (filter->others->len > 0)
        g_ptr_array_add(launch->notes, describe_others(build, filter->others));
    g_autofree char *name = name_of(choice);
    wire_set_string(&launch->name, name);
    return true;
}

static char *spell_file(const Build *build)
{
    g_autofree char *path = path_absolute(build->context->root, build->file->path);
    if (build->runner->file_syntax == LTR_FILE_AS_PATH)
        return g_steal_pointer(&path);
    if (build->runner->file_syntax == LTR_FILE_AS_GLOB)
        return escape_glob(path);
    g_autofree char *escaped = g_regex_escape_string(path, -1);
    return g_strconcat("^", escaped, "$", NULL);
}

static void add_file(const Build *build, const GArray *lines)
{
    g_autofree char *file = spell_file(build);
    GPtrArray *tail = command_tail(build->launch);
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(tail,
                        g_strdup_printf("%s:%" PRId64, file, g_array_index(lines, int64_t, i)));
    if (build->runner->package == NULL)
        build->launch->program = g_steal_pointer(&file);
    else if (lines->len == 0)
        g_ptr_array_add(tail, g_steal_pointer(&file));
}

/* A file that has never run may be doing so just now. */
static bool may_touch_outside(const Build *build)
{
    const LtrResult *result = fresh_verdict(build->context->ledger, build->file)->result;
    return result != NULL ? result->effects != 0 : build->context->serving;
}

static bool fill(const Build *build, const LtrDebugSetup *setup, const LtrSelection *selection,
                 GError **error)
{
    const LtrDebugRunner *runner = build->runner;
    LtrDebugLaunch *launch = build->launch;
    g_autoptr(GPtrArray) rest = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int64_t));
    bool inspects = build->request->inspect || runner->always_inspects;
    if (!command_begin(setup, launch, rest, error) ||
        (inspects && !open_inspector(build, setup->caller, error)))
        return false;
    /* A flag that takes a list must not be the last before the file. */
    choose_group(build, setup->group);
    if (runner->exclude != NULL)
        exclude_lookalikes(build);
    g_autofree char *scratch = path_state(setup->root, LTR_CACHE_FOLDER "/debug");
    for (const char *const *flag = runner->flags; *flag != NULL; flag++)
        add_flag(build, *flag, scratch);
    if (selection_filters(selection, launch->path) && !add_filter(build, selection, lines, error))
        return false;
    add_file(build, lines);
    g_ptr_array_extend_and_steal(command_tail(launch), g_steal_pointer(&rest));
    return true;
}

LtrDebugLaunch *debug_launch(const LtrRoster *roster, const LtrDebug *request, char **caller,
                             GError **error)
{
    const LtrContext *context = roster->context;
    if (request->scope->targets->len != 1 || request->port < 0 || request->port > G_MAXUINT16) {
        error_set(error, LTR_ERROR_USAGE,
                  "debug takes one test file, FILE:LINE or id, and a port up to %d", G_MAXUINT16);
        return NULL;
    }
    Build build = {.context = context, .request = request};
    g_autoptr(LtrSelection) selection =
        selection_new(context->ledger, context->root, request->scope, error);
    if (selection == NULL || !find_file(&build, selection, error) || build.file == NULL)
        return NULL;
    const LtrLaunch *project = roster_crew(roster, build.file->project)->launch;
    if (project->error != NULL) {
        error_set(error, LTR_ERROR_FAILED, "%s", project->error);
        return NULL;
    }
    const char *version = ledger_project(context->ledger, project->name)->version;
    build.runner = debug_runner_find(project->runner->name, version != NULL ? version : "", error);
    if (build.runner == NULL)
        return NULL;
    const char *adapter = build.runner->adapter != NULL ? build.runner->adapter : "node";
    g_autoptr(LtrDebugLaunch) launch = build.launch = ltr_debug_launch_new();
    launch->name = g_strdup(build.file->path);
    launch->path = g_strdup(build.file->path);
    launch->adapter = g_strdup(adapter);
    launch->hold = may_touch_outside(&build);
    bool picks =
        build.runner->group != NULL && g_strcmp0(request->scope->project, build.file->group) == 0;
    LtrDebugSetup setup = {
        context->root, context->config, project, build.runner, picks ? build.file->group : NULL,
        caller};
    return fill(&build, &setup, selection, error) ? g_steal_pointer(&launch) : NULL;
}
