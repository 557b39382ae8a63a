#include "supervisor/pool/preloads.h"

#include "common/each.h"
#include "common/paths.h"

/* Plug'n'Play must be in place before anything else can be found. */
#define YARNS_RUNTIME "/.pnp.cjs"

#define PRELOAD_FLAG "(?:^|\\s)(?:-r|--require|--import|--(?:experimental[-_])?loader)(?:=|\\s++)"
#define KNOWN_FILE "(?:(?!\\s-).)*/(?:\\.pnp\\.(?:cjs|loader\\.mjs)|suppress-warnings\\.cjs)"

bool preloads_are_named(const GPtrArray *flags, char **env)
{
    g_autoptr(GString) all = g_string_new(g_environ_getenv(env, "NODE_OPTIONS"));
    EACH (const char, flag, flags)
        g_string_append_printf(all, " %s", flag);
    return g_regex_match_simple(PRELOAD_FLAG "(?!" KNOWN_FILE ")", all->str, G_REGEX_RAW, 0);
}

char **preloads_put_first(char **env, const char *file)
{
    g_autofree char *before = g_strdup(g_environ_getenv(env, "NODE_OPTIONS"));
    g_autofree char *require = path_require_option(file);
    g_autofree char *flag = g_strconcat(" ", require, " ", NULL);

    g_autoptr(GString) options = g_string_new(before);
    const char *yarns = strstr(options->str, YARNS_RUNTIME);
    g_string_insert(options, yarns != NULL ? yarns + strcspn(yarns, " ") - options->str : 0, flag);
    env = before != NULL ? g_environ_setenv(env, "LTR_NODE_OPTIONS", before, TRUE)
                         : g_environ_unsetenv(env, "LTR_NODE_OPTIONS");
    return g_environ_setenv(env, "NODE_OPTIONS", options->str, TRUE);
}
