#include "common/store/settings.h"

#include "common/store/world.h"

#include <string.h>

/* Shells and npm change these from call to call. A project's processes get their own values. */
static const char *const VOLATILE_VARIABLES[] = {"_",        "OLDPWD", "PWD",  "SHLVL",
                                                 "INIT_CWD", "NODE",   "npm_*"};

/* CI systems set these, and Node reads none of them. */
static const char *const NOT_NODES_OWN[] = {"NODE_AUTH_TOKEN", "NODE_NAME", "NODE_LABELS"};

/* `entry` is NAME=VALUE, and `pattern` a name or a prefix with "*". */
static bool names_variable(const char *pattern, const char *entry)
{
    size_t length = strlen(pattern);
    if (length > 0 && pattern[length - 1] == '*')
        return strncmp(entry, pattern, length - 1) == 0;
    return strncmp(entry, pattern, length) == 0 && entry[length] == '=';
}

static bool ignores_variable(const LtrConfig *config, const char *key, const char *entry)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NOT_NODES_OWN); i++)
        if (g_str_equal(key, "NODE_*") && names_variable(NOT_NODES_OWN[i], entry))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(VOLATILE_VARIABLES); i++)
        if (names_variable(VOLATILE_VARIABLES[i], entry))
            return true;
    EACH (const char, pattern, config->env_ignore)
        if (names_variable(pattern, entry))
            return true;
    return false;
}

LtrDigest settings_env_digest(const LtrConfig *config, char **env, const char *key)
{
    LtrDigest all = world_marker(0);
    for (char **entry = env; *entry != NULL; entry++)
        if (names_variable(key, *entry) && !ignores_variable(config, key, *entry))
            digest_toggle(&all, digest_string(*entry));
    return all;
}

LtrDigest settings_runners_digest(const LtrConfig *config)
{
    LtrDigest all =
        config->python_path != NULL ? digest_string(config->python_path) : world_marker(0);
    EACH (const LtrRunnerConfig, runner, config->runners) {
        const GPtrArray *lists[] = {runner->args, runner->inputs, runner->test_match};
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
            EACH (const char, text, lists[i])
                all = digest_chain(digest_chain(all, world_marker(i)), digest_string(text));
        const char *texts[] = {runner->name,
                               runner->adapter,
                               runner->report,
                               runner->root,
                               runner->command,
                               runner->node,
                               runner->prepare_command,
                               runner->enabled ? "" : NULL,
                               runner->prepare_inputs ? g_regex_get_pattern(runner->prepare_inputs)
                                                      : NULL};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            all = digest_chain(all, texts[i] != NULL ? digest_string(texts[i]) : world_marker(0));
        EACH (const LtrEnvChange, change, runner->env)
            all = digest_chain(all, wire_digest(change));
    }
    return all;
}
