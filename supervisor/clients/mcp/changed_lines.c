#include "supervisor/clients/mcp/changed_lines.h"

#include "common/paths.h"
#include "supervisor/clients/ltrctl/git.h"

#include <stdlib.h>
#include <string.h>

/* The numbers of the lines that a patch without context adds. */
static GHashTable *added_lines(const char *patch)
{
    GHashTable *lines = g_hash_table_new(NULL, NULL);
    /* A hunk opens with "@@ -OLD +FIRST[,COUNT] @@". */
    for (const char *hunk = strstr(patch, "\n@@ "); hunk; hunk = strstr(hunk + 1, "\n@@ ")) {
        char *end = NULL;
        long first = strtol(strchr(hunk, '+'), &end, 10);
        long count = *end == ',' ? strtol(end + 1, NULL, 10) : 1;
        for (long line = first; line < first + count; line++)
            g_hash_table_add(lines, GSIZE_TO_POINTER(line));
    }
    return lines;
}

static bool has_line(GHashTable *lines, int64_t line)
{
    return g_hash_table_contains(lines, GSIZE_TO_POINTER(line));
}

/* Unchanged lines stay as covered ones, so that no range of missed lines runs across them. */
static void narrow_detail(LtrFileDetail *detail, GHashTable *changed)
{
    EACH (LtrCoveredLine, line, detail->lines)
        line->covered |= !has_line(changed, line->line);
    EACH (LtrCoveredFunction, function, detail->functions)
        function->covered |= !has_line(changed, function->line);
    EACH (LtrCoveredArm, arm, detail->arms)
        arm->covered |= !has_line(changed, arm->line);
}

static bool misses_any(const LtrFileDetail *detail)
{
    bool covered = true;
    EACH (const LtrCoveredLine, line, detail->lines)
        covered &= line->covered;
    EACH (const LtrCoveredFunction, function, detail->functions)
        covered &= function->covered;
    EACH (const LtrCoveredArm, arm, detail->arms)
        covered &= arm->covered;
    return !covered;
}

/* Git compares the two without a look at the index, whose marks may say that the file is unchanged.
 * NULL if the commit has no such file. */
static char *patch_since(const char *folder, const char *commit, const char *path)
{
    g_autofree char *blob = g_strdup_printf("%s:./%s", commit, path);
    return git_output(folder,
                      GIT("--literal-pathspecs", "-c", "diff.autoRefreshIndex=false", "diff",
                          "--text", "--no-color", "--no-ext-diff", "--no-textconv", "-U0",
                          "--inter-hunk-context=0", blob, "--", path),
                      NULL);
}

typedef struct {
    const char *root;
    const char *base;
    GHashTable *edited; /* Files, and submodules with a change anywhere in them. */
    GHashTable *moved;
} Changed;

/* The key of `edited` that is the path or holds it, or NULL. */
static const char *find_edited(const Changed *changed, const char *path)
{
    const char *found = g_hash_table_lookup(changed->edited, path);
    g_autofree char *folder = g_path_get_dirname(path);
    return found != NULL || g_str_equal(folder, path) ? found : find_edited(changed, folder);
}

static char *patch_of(const Changed *changed, const char *path)
{
    const char *submodule = find_edited(changed, path);
    if (submodule == NULL || g_str_equal(submodule, path))
        return patch_since(changed->root, changed->base, path);
    g_autofree char *entry = g_strdup_printf("%s:./%s", changed->base, submodule);
    g_autofree char *commit = git_line(changed->root, GIT("rev-parse", "--verify", entry), NULL);
    g_autofree char *folder = path_absolute(changed->root, submodule);
    return commit != NULL ? patch_since(folder, commit, path + strlen(submodule) + 1) : NULL;
}

static bool may_differ(const Changed *changed, const char *path)
{
    return g_hash_table_contains(changed->moved, path) || find_edited(changed, path) != NULL;
}

/* False if it misses nothing that has changed. */
static bool narrow_file(const Changed *changed, LtrFileCoverage *file)
{
    if (!may_differ(changed, file->path) || !misses_any(file->detail))
        return false;
    g_autofree char *patch = patch_of(changed, file->path);
    g_autoptr(GHashTable) lines = patch != NULL ? added_lines(patch) : NULL;
    if (lines != NULL)
        narrow_detail(file->detail, lines);
    return misses_any(file->detail);
}

static GHashTable *set_of(const GPtrArray *paths)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, path, paths)
        g_hash_table_add(set, path);
    return set;
}

bool changed_lines_narrow(LtrCoverage *coverage, const char *root, const char *base, GError **error)
{
    g_autoptr(LtrChanges) changes = git_changes(root, base, false, error);
    if (changes == NULL)
        return false;
    g_autoptr(GHashTable) edited = set_of(changes->edited);
    g_autoptr(GHashTable) moved = set_of(changes->moved);
    const Changed changed = {root, base, edited, moved};
    for (guint i = coverage->files->len; i-- > 0;)
        if (!narrow_file(&changed, coverage->files->pdata[i]))
            g_ptr_array_remove_index(coverage->files, i);
    for (guint i = coverage->unmeasured->len; i-- > 0;)
        if (!may_differ(&changed, coverage->unmeasured->pdata[i]))
            g_ptr_array_remove_index(coverage->unmeasured, i);
    return true;
}
