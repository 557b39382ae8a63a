#include "supervisor/project/coverage_tools.h"

#include "common/paths.h"
#include "supervisor/project/looked.h"

#include <string.h>

/* The value of any other flag is taken for the command, which then cannot be followed. */
static const char TAKES_VALUE[] =
    "^(-[entorx]|--(reporter|reports?-dir|temp-dir(ectory)?|cache-dir|cwd|nycrc-path|config|src|"
    "include|exclude|extension|branches|functions|lines|statements|resolve))$";

/* These say what it writes into the tree. */
static const char OUTPUT_FLAG[] =
    "^(-[ort]|--(reporter|reports?-dir|temp-dir(ectory)?|cache-dir))(=|$)";

static const char CHECKING_FLAG[] = "^--(check-?[cC]overage|100)(=true)?$";

/* In JSON, YAML or JavaScript. What it extends may have one too, but Istanbul's presets do not. */
static const char CHECKING_KEY[] =
    "(check-?[cC]overage[\"']?|[\"']100[\"'])\\s*[:=,]\\s*+(?!false)|"
    "extends[\"']?\\s*:[\\s\\[\"']*+(?!@istanbuljs/)|"
    "\\b(require|import)\\s*[('\"]|\\bfrom\\s*['\"]";

static const char *const CONFIGS[] = {
    ".c8rc",       ".c8rc.json",    ".nycrc",         ".nycrc.json",    ".nycrc.yml",
    ".nycrc.yaml", "nyc.config.js", "nyc.config.cjs", "nyc.config.mjs", NULL};

static bool matches(const char *pattern, const char *text)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static char **after_flag(const char *tool, char **flag)
{
    bool has_value = matches(TAKES_VALUE, *flag) ||
                     (g_str_equal(tool, "c8") && matches("^-c$", *flag)) ||
                     matches("^(true|false)$", flag[1]);
    return flag + (has_value && flag[1] != NULL ? 2 : 1);
}

static bool is_flag(const char *word)
{
    return word != NULL && word[0] == '-';
}

static bool file_checks(const LtrShell *shell, const char *folder, const char *name)
{
    g_autofree char *path = path_absolute(folder, name);
    g_autofree char *text = looked_text(shell->inputs, path);
    return matches(CHECKING_KEY, text);
}

/* It may say yes to a tool that checks nothing, which costs only time. */
static bool may_check(const LtrStep *step, const char *tool, char **flags)
{
    const LtrShell *shell = step->shell;
    bool checks = false;
    for (; is_flag(*flags); flags = after_flag(tool, flags)) {
        const char *value = strchr(*flags, '=') != NULL ? strchr(*flags, '=') + 1 : flags[1];
        checks |= matches(CHECKING_FLAG, *flags) && g_strcmp0(flags[1], "false") != 0;
        if (value != NULL && matches("^(-c|--config|--nycrc-path)(=|$)", *flags))
            checks |= file_checks(shell, shell->cwd, value);
    }
    json_object *own = json_member(step->walk->package->manifest, tool, json_type_object);
    checks |=
        own != NULL &&
        matches(CHECKING_KEY, json_object_to_json_string_ext(own, JSON_C_TO_STRING_NOSLASHESCAPE));
    g_autoptr(GPtrArray) folders = config_folders_upwards(shell->cwd);
    EACH (const char, folder, folders)
        for (const char *const *name = CONFIGS; *name != NULL; name++)
            checks |= file_checks(shell, folder, *name);
    return checks;
}

static void add_words(GString *script, char **first, char **end)
{
    for (char **word = first; word != end && *word != NULL; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(script, " %s", quoted);
    }
}

/* The step again, but with its files in our folder. `flags` follow the tool, or its errand. */
static char *quiet_command(const LtrStep *step, const char *tool, char **flags)
{
    g_autofree char *folder = g_shell_quote(step->shell->cwd);
    GString *script = g_string_new("");
    g_string_printf(script, "cd %s &&", folder);
    add_words(script, step->words, flags);
    g_string_append(script, " --reporter=none --temp-directory=\"$" LTR_COVERAGE_FOLDER
                            "/counts\" --report-dir=\"$" LTR_COVERAGE_FOLDER "/coverage\"");
    if (g_str_equal(tool, "nyc"))
        g_string_append(script, " --cache-dir=\"$" LTR_COVERAGE_FOLDER "/nyc\"");
    for (; is_flag(*flags); flags = after_flag(tool, flags))
        if (!matches(OUTPUT_FLAG, *flags))
            add_words(script, flags, after_flag(tool, flags));
    add_words(script, flags, NULL);
    return g_string_free(script, FALSE);
}

/* The commands so far go to the last runner that a tool has wrapped, once one of them checks. */
static void add_command(LtrStep *step, const char *command, bool checks)
{
    LtrWalk *walk = step->walk;
    g_autofree char *before = walk->measuring;
    walk->measuring =
        before != NULL ? g_strconcat(before, " && ", command, NULL) : g_strdup(command);
    if (!checks)
        return;
    g_free(walk->measured->coverage_script);
    walk->measured->coverage_script = g_strdup(walk->measuring);
}

static void follow_errand(LtrStep *step, const char *tool, char **errand)
{
    bool checks = g_str_equal(*errand, "check-coverage") ||
                  (g_str_equal(*errand, "report") && may_check(step, tool, errand + 1));
    if (!checks || step->walk->measured == NULL || step->shell->obstacle != NULL) {
        script_skip(step);
        return;
    }
    g_autofree char *command = quiet_command(step, tool, errand + 1);
    add_command(step, command, true);
}

void coverage_tools_follow(LtrStep *step, char **args)
{
    static const char *const errands[] = {"report", "check-coverage", "instrument", "merge", NULL};
    const char *tool = path_name(step->words[0]);
    char **wrapped = args;
    for (; is_flag(*wrapped); wrapped = after_flag(tool, wrapped))
        if (matches("^(-i|--require)(=|$)", *wrapped))
            step->shell->obstacle = "a module that nyc preloads";
    if (*wrapped == NULL) {
        script_skip(step);
        return;
    }
    if (g_strv_contains(errands, *wrapped)) {
        follow_errand(step, tool, wrapped);
        return;
    }
    LtrWalk *walk = step->walk;
    bool checks = may_check(step, tool, args);
    g_autofree char *command = quiet_command(step, tool, args);
    guint known = walk->launches->len;
    script_run_words(step, wrapped);
    if (walk->launches->len == known)
        return;
    walk->measured = walk->launches->pdata[walk->launches->len - 1];
    add_command(step, command, checks);
}
