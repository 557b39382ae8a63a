#include "supervisor/project/node_test.h"

#include <string.h>

static const char TAKES_VALUE[] =
    "^(-[rC]|--(require|import|(experimental-)?loader|conditions|env-file(-if-exists)?|tsconfig|"
    "disable-warning|redirect-warnings|unhandled-rejections|dns-result-order|icu-data-dir|title|"
    "watch-path|allow-fs-(read|write)|localstorage-file|max-http-header-size|"
    "experimental-(config-file|default-type|specifier-resolution|test-(isolation|tag-filter))|"
    "test-(concurrency|(name|skip)-pattern|reporter(-destination)?|shard|timeout|isolation|"
    "global-setup|rerun-failures|random-seed|coverage-\\w+)))$";

/* What tsx gives Node when its command names no file. As in workers/node-test/script.ts. */
static const char TSX_PATTERN[] = "**/{test,test/**/*,test-*,*[.-_]test}.?(c|m)@(t|j)s";

static const struct {
    const char *name;
    const char *long_name;
} ALIASES[] = {{"-r", "--require"}, {"-C", "--conditions"}, {"--loader", "--experimental-loader"}};

static bool is_flag(const char *word)
{
    return word != NULL && word[0] == '-' && !g_str_equal(word, "--");
}

static bool has_next_as_value(char **flag)
{
    return flag[1] != NULL && g_regex_match_simple(TAKES_VALUE, *flag, G_REGEX_RAW, 0);
}

char **node_flags_end(char **args)
{
    while (is_flag(*args))
        args += has_next_as_value(args) ? 2 : 1;
    return args;
}

static char *spell_out(char **flag)
{
    g_autofree char *given = g_strndup(*flag, strcspn(*flag, "="));
    const char *name = given;
    for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
        name = g_str_equal(given, ALIASES[i].name) ? ALIASES[i].long_name : name;
    return has_next_as_value(flag) ? g_strconcat(name, "=", flag[1], NULL)
                                   : g_strconcat(name, *flag + strlen(given), NULL);
}

/* The flags but for `--test`, or NULL without that one. */
static GPtrArray *test_flags(char **args)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    bool tests = false;
    for (; is_flag(*args); args += has_next_as_value(args) ? 2 : 1) {
        if (g_str_equal(*args, "--test"))
            tests = true;
        else
            g_ptr_array_add(flags, spell_out(args));
    }
    return tests ? g_steal_pointer(&flags) : NULL;
}

static void start(LtrStep *step, GPtrArray *flags, char **patterns, const char *default_pattern)
{
    char *command[] = {"node", "--test", NULL};
    LtrLaunch *launch = script_start(step, runner_named("node:test"), command, command + 2);
    if (launch == NULL)
        return;
    EACH (const char, flag, flags)
        g_ptr_array_add(launch->args, g_strdup(flag));
    g_ptr_array_add(launch->args, g_strdup("--"));
    patterns += g_strcmp0(*patterns, "--") == 0;
    if (*patterns == NULL && default_pattern != NULL)
        g_ptr_array_add(launch->args, g_strdup(default_pattern));
    for (; *patterns != NULL; patterns++)
        g_ptr_array_add(launch->args, g_strdup(*patterns));
}

bool node_test_follow_node(LtrStep *step, char **args)
{
    g_autoptr(GPtrArray) flags = test_flags(args);
    if (flags != NULL)
        start(step, flags, node_flags_end(args), NULL);
    return flags != NULL;
}

bool node_test_follow_tsx(LtrStep *step, char **args)
{
    g_autoptr(GPtrArray) flags = test_flags(args);
    if (flags == NULL)
        return false;
    /* Its own flags reach its loader as variables. */
    for (guint i = flags->len; i-- > 0;) {
        const char *flag = flags->pdata[i];
        if (g_str_has_prefix(flag, "--tsconfig="))
            shell_export(step->shell, "TSX_TSCONFIG_PATH", strchr(flag, '=') + 1);
        else if (g_str_equal(flag, "--no-cache"))
            shell_export(step->shell, "TSX_DISABLE_CACHE", "1");
        else
            continue;
        g_ptr_array_remove_index(flags, i);
    }
    g_ptr_array_insert(flags, 0, g_strdup("--import=tsx"));
    g_ptr_array_add(flags, g_strdup("--enable-source-maps"));
    start(step, flags, node_flags_end(args), TSX_PATTERN);
    return true;
}
