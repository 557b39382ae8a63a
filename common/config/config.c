#include "common/config/config.h"

#include "common/config/debug_keys.h"
#include "common/config/keys.h"
#include "common/error.h"
#include "common/paths.h"

#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <string.h>

static void runner_free(void *item)
{
    LtrRunnerConfig *runner = item;
    g_free(runner->name);
    g_free(runner->root);
    g_free(runner->adapter);
    g_free(runner->command);
    g_ptr_array_unref(runner->args);
    g_ptr_array_unref(runner->inputs);
    g_ptr_array_unref(runner->test_match);
    g_free(runner->report);
    g_free(runner->node);
    g_free(runner->prepare_command);
    g_clear_pointer(&runner->prepare_inputs, g_regex_unref);
    debug_keys_clear(&runner->debug);
    g_ptr_array_unref(runner->env);
    g_free(runner);
}

static void override_free(void *item)
{
    LtrDepthOverride *override = item;
    g_clear_pointer(&override->paths, g_regex_unref);
    g_free(override);
}

int64_t config_cpus_of_quota(const char *path)
{
    g_autofree char *text = NULL;
    char *end = NULL;
    double quota = g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, &end) : 0;
    double period = quota > 0 ? g_ascii_strtod(end, NULL) : 0;
    return period > 0 ? (int64_t)MIN(ceil(quota / period), LTR_MOST_WORKERS) : LTR_MOST_WORKERS;
}

/* Before 2.80, g_get_num_processors also counts those that this process may not use. */
int64_t config_usable_cpus(void)
{
    cpu_set_t cpus;
    int64_t quota = config_cpus_of_quota("/sys/fs/cgroup/cpu.max");
    /* It fails only where there are more than a set holds. */
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? MIN(CPU_COUNT(&cpus), quota) : quota;
}

LtrConfig *config_load(const char *root, const char *file, GError **error)
{
    g_autoptr(LtrConfig) config = g_new(LtrConfig, 1);
    *config = (LtrConfig){
        .path = file ? g_canonicalize_filename(file, NULL) : path_absolute(root, LTR_CONFIG_NAME),
        .concurrency = config_usable_cpus(),
        .env_ignore = g_ptr_array_new_with_free_func(g_free),
        .runners = g_ptr_array_new_with_free_func(runner_free),
        .debug = debug_keys_empty(),
        .depth_overrides = g_ptr_array_new_with_free_func(override_free),
    };
    reader_set_defaults(&ltr_config_key, config);
    if (file == NULL && !g_file_test(config->path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&config);

    g_autofree char *relative = path_relative(root, config->path);
    const char *name = path_is_outside(relative) ? config->path : relative;
    g_autoptr(LtrJsonFile) json = json_file_read(config->path, name, LTR_JSON_WITH_COMMENTS, error);
    if (json == NULL)
        return NULL;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    LtrReader reader = {.root = root, .name = name, .file = json, .keys = keys, .error = error};
    if (!reader_object.read(&reader, &ltr_config_key, json->top, config))
        return NULL;
    return g_steal_pointer(&config);
}

void config_free(LtrConfig *config)
{
    if (config == NULL)
        return;
    g_free(config->path);
    g_free(config->python_path);
    g_clear_pointer(&config->watch, g_regex_unref);
    g_clear_pointer(&config->ignore, g_regex_unref);
    g_clear_pointer(&config->manual, g_regex_unref);
    g_ptr_array_unref(config->env_ignore);
    debug_keys_clear(&config->debug);
    g_ptr_array_unref(config->runners);
    g_ptr_array_unref(config->depth_overrides);
    g_free(config);
}

static bool parse_flag_ms(const char *flag, const char *text, int64_t *ms, GError **error)
{
    return text == NULL || g_ascii_string_to_signed(text, 10, 0, LTR_DAY_MS, ms, NULL) ||
           error_set(error, LTR_ERROR_USAGE, "%s takes milliseconds from 0 to %d, not \"%s\"", flag,
                     LTR_DAY_MS, text);
}

bool config_override(LtrConfig *config, const LtrOverrides *overrides, GError **error)
{
    LtrConfig next = *config;
    if (overrides->concurrency < 0 || overrides->concurrency > LTR_MOST_WORKERS)
        return error_set(error, LTR_ERROR_USAGE, "--concurrency takes 1 to %d, not %" PRId64,
                         LTR_MOST_WORKERS, overrides->concurrency);
    if (overrides->concurrency > 0)
        next.concurrency = overrides->concurrency;
    if (!parse_flag_ms("--idle-ms", overrides->idle_ms, &next.idle_ms, error) ||
        !parse_flag_ms("--max-window-ms", overrides->max_window_ms, &next.max_window_ms, error))
        return false;
    if (overrides->depth != NULL) {
        if (!keys_parse_depth(overrides->depth, &next.depth))
            return error_set(error, LTR_ERROR_USAGE,
                             "--depth takes " LTR_DEPTH_CHOICES ", not \"%s\"", overrides->depth);
        g_ptr_array_set_size(next.depth_overrides, 0);
    }
    *config = next;
    return true;
}

const LtrRunnerConfig *config_runner(const LtrConfig *config, const char *name)
{
    EACH (const LtrRunnerConfig, runner, config->runners)
        if (g_str_equal(runner->name, name))
            return runner;
    return NULL;
}

bool config_prepares(const LtrConfig *config)
{
    EACH (const LtrRunnerConfig, runner, config->runners)
        if (runner->prepare_command != NULL)
            return true;
    return false;
}

bool config_ignores(const LtrConfig *config, const char *path)
{
    return globs_match(config->ignore, path);
}

bool config_watches(const LtrConfig *config, const char *path)
{
    return g_str_equal(path_name(path), path_name(config->path)) ||
           ((config->watch == NULL || globs_match(config->watch, path)) &&
            !config_ignores(config, path));
}

bool config_is_manual(const LtrConfig *config, const char *path)
{
    return globs_match(config->manual, path);
}

LtrDepth config_depth(const LtrConfig *config, const char *path)
{
    LtrDepth depth = config->depth;
    EACH (const LtrDepthOverride, override, config->depth_overrides) {
        if (globs_match(override->paths, path))
            depth = override->depth;
    }
    return depth;
}
