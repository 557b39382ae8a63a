#include "supervisor/clients/ltrctl/options.h"

#include "common/error.h"
#include "supervisor/clients/ltrctl/cmd.h"

const LtrCommand ltr_commands[] = {
#define COMMAND(...) {__VA_ARGS__},
#include "supervisor/clients/ltrctl/commands.def"
#undef COMMAND
    {0},
};

#define AT(field) offsetof(LtrOptions, field)

const LtrFlag ltr_flags[] = {
    {"detach", 0, LTR_FLAGS_START, AT(detach), NULL, "Return once the service answers"},
    {"once", 0, LTR_FLAGS_START, AT(once), NULL, "Run everything once, and exit with the verdict"},
    {"no-server", 0, LTR_FLAGS_START, AT(no_server), NULL, "Do not offer the service to others"},
    {"force", 0, LTR_FLAGS_FORCE, AT(force), NULL,
     "Kill the service at once; or let init overwrite"},
    {"wait", 0, LTR_FLAGS_WAIT, AT(wait), NULL, "Wait for final verdicts; exit 0 only on passed"},
    {"timeout", 0, LTR_FLAGS_TIMEOUT, AT(timeout), "MS", "Give up after this long"},
    {"all", 0, LTR_FLAGS_RUN, AT(all), NULL, "Reuse no stored result"},
    {"name", 't', LTR_FLAGS_NAME, AT(name), "REGEX", "Only the tests whose full name matches"},
    {"failed", 0, LTR_FLAGS_FAILED, AT(failed), NULL, "Only what failed in its last run"},
    {"bail", 0, LTR_FLAGS_RUN, AT(bail), NULL, "Stop at the first failure"},
    {"update", 'u', LTR_FLAGS_RUN, AT(update), NULL, "Write new and changed snapshots"},
    {"ci", 0, LTR_FLAGS_CI, AT(ci), NULL, "Fail without tests or a snapshot; CI=true implies it"},
    {"staged", 0, LTR_FLAGS_CHANGES, AT(staged), NULL, "What the index affects, as it is staged"},
    {"base", 0, LTR_FLAGS_CHANGES, AT(base), "REF", "What the branch affects, since it left REF"},
    {"dirty", 0, LTR_FLAGS_CHANGES, AT(dirty), NULL, "What the uncommitted edits affect"},
    {"shard", 0, LTR_FLAGS_SHARD, AT(shard_text), "I/N",
     "Only part I of the test files, of N parts"},
    {"if-missing", 0, LTR_FLAGS_MAP, AT(if_missing), NULL, "Do nothing if there is a map already"},
    {"dry-run", 0, LTR_FLAGS_DRY_RUN, AT(dry_run), NULL, "Show what would run, and why"},
    {"format", 0, LTR_FLAGS_FORMAT, AT(format), "FORMAT", "text or json"},
    {"check", 0, LTR_FLAGS_CHECK, AT(check), NULL, "Exit 1 below the thresholds of the runner"},
    {"junit", 0, LTR_FLAGS_REPORT, AT(junit), "FILE", "Write the results there, as JUnit XML"},
    {"html", 0, LTR_FLAGS_REPORT, AT(html), "DIR", "Write results and coverage to DIR/index.html"},
    {"markdown", 0, LTR_FLAGS_REPORT, AT(markdown), "FILE", "Write a summary there"},
    {"github", 0, LTR_FLAGS_REPORT, AT(github), NULL, "Annotate failures, and add a job summary"},
    {"from", 0, LTR_FLAGS_REPORT, AT(from), NULL, "Report on the exports named, not the store"},
    {"lcov", 0, LTR_FLAGS_REPORT, AT(lcov), "FILE", "Write the coverage there, as LCOV"},
    {"print", 0, LTR_FLAGS_PRINT, AT(print), NULL, "Only print the configuration"},
    {"port", 0, LTR_FLAGS_DEBUG, AT(port_text), "N", "The inspector's; by default 9229, if free"},
    {"schema", 0, LTR_FLAGS_INIT, AT(schema), NULL, "Print the config's JSON Schema instead"},
    {"report", 0, LTR_FLAGS_DOCTOR, AT(report), NULL, "Print Markdown for a bug report"},
    {"file", 0, LTR_FLAGS_TIMELINE, AT(file), "PATH", "Only the steps in this file or folder"},
    {"steps", 0, LTR_FLAGS_TIMELINE, AT(steps), "FROM-TO", "Only these steps, counted from 1"},
    {"full", 0, LTR_FLAGS_TIMELINE, AT(full), NULL, "Fold no loop or call"},
    {"stdio", 0, LTR_FLAGS_LSP, AT(stdio), NULL, "The default; some editors always pass it"},
    {"concurrency", 0, LTR_FLAGS_OVERRIDES, AT(concurrency), "N", "Test files to run at a time"},
    {"idle-ms", 0, LTR_FLAGS_OVERRIDES, AT(idle_ms), "MS", "The quiet to wait for after a save"},
    {"max-window-ms", 0, LTR_FLAGS_OVERRIDES, AT(max_window_ms), "MS",
     "The longest wait for that quiet"},
    {"depth", 0, LTR_FLAGS_OVERRIDES, AT(depth), "DEPTH", "self, direct or transitive"},
    {"root", 0, 0, AT(root), "DIR", "The workspace; by default it is sought from here upwards"},
    {"config", 0, 0, AT(config), "FILE", "Read this in place of livetest.config.json"},
    {"project", 0, 0, AT(project), "NAME", "Only the tests of this project"},
    {"json", 0, 0, AT(json), NULL, "Print JSON alone on standard output"},
    {"quiet", 'q', 0, AT(quiet), NULL, "Of a batch, print only the LIVETEST line and errors"},
    {"no-color", 0, 0, AT(no_color), NULL, "Print no colours, as with NO_COLOR"},
    {"log-level", 0, 0, AT(log_level), "LEVEL", "error, warn, info or debug"},
    {"help", 'h', 0, AT(help), NULL, "Show the help"},
    {"version", 'v', 0, AT(version), NULL, "Show the version"},
    {0},
};

static void *slot(LtrOptions *options, const LtrFlag *flag)
{
    return (char *)options + flag->offset;
}

static bool is_given(LtrOptions *options, const LtrFlag *flag)
{
    return flag->value != NULL ? *(char **)slot(options, flag) != NULL
                               : *(gboolean *)slot(options, flag) != FALSE;
}

/* Values count as file names, which GLib hands over unconverted whatever the locale. */
static bool read_flags(LtrOptions *options, const char *const *argv, GError **error)
{
    g_auto(GStrv) words = NULL;
    GOptionEntry entries[G_N_ELEMENTS(ltr_flags) + 1] = {
        {G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &words}};
    GOptionEntry *entry = entries + 1;
    for (const LtrFlag *flag = ltr_flags; flag->name != NULL; flag++) {
        GOptionArg kind = flag->value != NULL ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE;
        *entry++ =
            (GOptionEntry){flag->name, flag->letter, .arg = kind, .arg_data = slot(options, flag)};
    }

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) copy = g_strdupv((char **)argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &copy, &cause))
        return error_set(error, LTR_ERROR_USAGE, "%s; see `ltrctl --help`", cause->message);
    for (char **word = words; word != NULL && *word != NULL; word++)
        g_ptr_array_add(options->arguments, g_strdup(*word));
    return true;
}

static bool take_command(LtrOptions *options, GError **error)
{
    GPtrArray *arguments = options->arguments;
    if (arguments->len > 0 && g_str_equal(arguments->pdata[0], "help")) {
        options->help = TRUE;
        g_ptr_array_remove_index(arguments, 0);
    }
    if (arguments->len == 0) {
        return options->help || options->version ||
               error_set(error, LTR_ERROR_USAGE, "name a command; `ltrctl --help` lists them");
    }
    g_autofree char *name = g_ptr_array_steal_index(arguments, 0);
    for (const LtrCommand *command = ltr_commands; command->name != NULL; command++) {
        if (g_str_equal(name, command->name)) {
            options->command = command;
            return true;
        }
    }
    return error_set(error, LTR_ERROR_USAGE,
                     "there is no command \"%s\"; `ltrctl --help` lists them", name);
}

static bool check_fit(LtrOptions *options, GError **error)
{
    const LtrCommand *command = options->command;
    for (const LtrFlag *flag = ltr_flags; flag->name != NULL; flag++) {
        if ((flag->group & ~command->groups) != 0 && is_given(options, flag))
            return error_set(error, LTR_ERROR_USAGE, "%s takes no --%s; see `ltrctl %s --help`",
                             command->name, flag->name, command->name);
    }
    if (options->arguments->len > command->most_arguments)
        return error_set(error, LTR_ERROR_USAGE, "%s does not take \"%s\"; see `ltrctl %s --help`",
                         command->name, (char *)options->arguments->pdata[command->most_arguments],
                         command->name);
    if (options->detach && (options->once || options->no_server))
        return error_set(error, LTR_ERROR_USAGE, "--detach does not go with --%s",
                         options->once ? "once" : "no-server");
    return true;
}

static bool check_changes(const LtrOptions *options, GError **error)
{
    int sources = options->staged + options->dirty + (options->base != NULL);
    if (sources > 0 && sources + (options->arguments->len > 0) > 1)
        return error_set(error, LTR_ERROR_USAGE,
                         "choose one of --staged, --base, --dirty and paths");
    return !(options->staged && options->update) ||
           error_set(error, LTR_ERROR_USAGE,
                     "--staged writes nothing into the tree, so it does not go with --update");
}

static bool read_shard(LtrOptions *options, GError **error)
{
    if (options->shard_text == NULL)
        return true;
    g_auto(GStrv) parts = g_strsplit(options->shard_text, "/", 2);
    LtrShard *shard = options->shard = ltr_shard_new();
    return (g_strv_length(parts) == 2 &&
            g_ascii_string_to_signed(parts[1], 10, 1, G_MAXINT, &shard->count, NULL) &&
            g_ascii_string_to_signed(parts[0], 10, 1, shard->count, &shard->index, NULL)) ||
           error_set(error, LTR_ERROR_USAGE, "--shard takes I/N, with I from 1 to N, not \"%s\"",
                     options->shard_text);
}

static bool read_number(const char *flag, const char *text, int least, int64_t *number,
                        GError **error)
{
    if (text == NULL || g_ascii_string_to_signed(text, 10, least, G_MAXINT, number, NULL))
        return true;
    return error_set(error, LTR_ERROR_USAGE, "--%s takes a whole number from %d up, not \"%s\"",
                     flag, least, text);
}

static bool read_values(LtrOptions *options, GError **error)
{
    LtrOverrides *overrides = options->overrides;
    wire_set_string(&overrides->idle_ms, options->idle_ms);
    wire_set_string(&overrides->max_window_ms, options->max_window_ms);
    wire_set_string(&overrides->depth, options->depth);
    if (g_strcmp0(options->format, "json") == 0)
        options->json = TRUE;
    else if (options->format != NULL && !g_str_equal(options->format, "text"))
        return error_set(error, LTR_ERROR_USAGE, "--format takes text or json, not \"%s\"",
                         options->format);
    return check_changes(options, error) && read_shard(options, error) &&
           read_number("port", options->port_text, 1, &options->port, error) &&
           read_number("timeout", options->timeout, 0, &options->timeout_ms, error) &&
           read_number("concurrency", options->concurrency, 1, &overrides->concurrency, error);
}

LtrOptions *options_parse(const char *const *argv, GError **error)
{
    g_autoptr(LtrOptions) options = g_new0(LtrOptions, 1);
    options->arguments = g_ptr_array_new_with_free_func(g_free);
    options->overrides = ltr_overrides_new();
    options->timeout_ms = -1;
    if (!read_flags(options, argv, error) || !take_command(options, error))
        return NULL;
    bool runs = options->command != NULL && !options->help && !options->version;
    if (runs && (!check_fit(options, error) || !read_values(options, error)))
        return NULL;
    return g_steal_pointer(&options);
}

void options_free(LtrOptions *options)
{
    for (const LtrFlag *flag = ltr_flags; flag->name != NULL; flag++) {
        if (flag->value != NULL)
            g_free(*(char **)slot(options, flag));
    }
    g_ptr_array_unref(options->arguments);
    wire_unref(options->overrides);
    wire_unref(options->shard);
    g_free(options);
}
