#include "supervisor/clients/ltrctl/git.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/store/tree.h"

#include <string.h>

static const char *const HOOK_VARIABLES[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                             "GIT_PREFIX"};

static char *output_in(const char *folder, char **env, const char *const *argv, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, (char **)argv, env, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    error_set(error, LTR_ERROR_USAGE, "git says: %s", g_strchomp(complaint));
    return NULL;
}

static char **with_absolute(char **env, const char *name)
{
    const char *path = g_environ_getenv(env, name);
    g_autofree char *absolute = path != NULL ? g_canonicalize_filename(path, NULL) : NULL;
    return absolute != NULL ? g_environ_setenv(env, name, absolute, TRUE) : env;
}

char *git_output(const char *folder, const char *const *argv, GError **error)
{
    /* Given GIT_DIR alone, as in a worktree's hook, git would take any folder for the top. */
    g_auto(GStrv) env =
        g_getenv("GIT_WORK_TREE") == NULL
            ? g_environ_unsetenv(g_get_environ(), "GIT_DIR")
            : with_absolute(with_absolute(g_get_environ(), "GIT_DIR"), "GIT_WORK_TREE");
    return output_in(folder, env, argv, error);
}

char *git_line(const char *folder, const char *const *argv, GError **error)
{
    char *line = git_output(folder, argv, error);
    if (line != NULL && g_str_has_suffix(line, "\n"))
        line[strlen(line) - 1] = '\0';
    return line;
}

char *git_output_apart(const char *folder, const char *index, const char *const *argv,
                       GError **error)
{
    g_auto(GStrv) env = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(HOOK_VARIABLES); i++)
        env = g_environ_unsetenv(env, HOOK_VARIABLES[i]);
    if (index != NULL)
        env = g_environ_setenv(env, "GIT_INDEX_FILE", index, TRUE);
    return output_in(folder, env, argv, error);
}

void git_leave_hook(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HOOK_VARIABLES); i++)
        g_unsetenv(HOOK_VARIABLES[i]);
}

char *git_top(const char *folder, GError **error)
{
    return git_line(folder, GIT("rev-parse", "--show-toplevel"), error);
}

static char *describe_fetch(const char *folder, const char *ref)
{
    g_autofree char *shallow = git_line(folder, GIT("rev-parse", "--is-shallow-repository"), NULL);
    const char *deepen = g_strcmp0(shallow, "true") == 0 ? " --unshallow" : "";
    g_autofree char *listed = git_line(folder, GIT("remote"), NULL);
    g_auto(GStrv) remotes = g_strsplit(listed != NULL ? listed : "", "\n", -1);
    const char *first = remotes[0] != NULL ? remotes[0] : "origin";
    for (char **remote = remotes; *remote != NULL; remote++)
        if (path_is_within(*remote, ref) && !g_str_equal(*remote, ref))
            return g_strdup_printf("git fetch%s %s %s:refs/remotes/%s", deepen, *remote,
                                   ref + strlen(*remote) + 1, ref);
    if (strpbrk(ref, "~^") != NULL)
        return g_strdup_printf("git fetch%s %s", deepen, first);
    bool is_commit = ref[strspn(ref, "0123456789abcdef")] == '\0';
    return g_strdup_printf("git fetch%s %s %s%s%s", deepen, first, ref, is_commit ? "" : ":",
                           is_commit ? "" : ref);
}

char *git_merge_base(const char *folder, const char *ref, GError **error)
{
    g_autofree char *top = git_top(folder, error);
    if (top == NULL)
        return NULL;
    char *base = git_line(top, GIT("merge-base", "--end-of-options", ref, "HEAD"), NULL);
    if (base == NULL) {
        g_autofree char *fetch = describe_fetch(top, ref);
        error_set(
            error, LTR_ERROR_USAGE,
            "this clone has no commit that both %s and HEAD descend from; `%s` would bring it", ref,
            fetch);
    }
    return base;
}

char **git_command_for(const char *const *command, const GPtrArray *paths, guint first)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *word = command; *word != NULL; word++)
        g_strv_builder_add(words, *word);
    for (guint i = first; i < MIN(first + LTR_GIT_PATHS_PER_COMMAND, paths->len); i++)
        g_strv_builder_add(words, paths->pdata[i]);
    return g_strv_builder_end(words);
}

bool git_overlooks(const char *top, char tag, const char *path)
{
    bool skipped = g_ascii_toupper(tag) == 'S';
    if (!skipped && !g_ascii_islower(tag))
        return false;
    g_autofree char *absolute = path_absolute(top, path);
    LtrEntryKind kind = entry_kind_at(absolute);
    return kind != LTR_ENTRY_FOLDER && !(skipped && kind == LTR_ENTRY_ABSENT);
}

typedef struct {
    const char *root;
    const char *top;
    GHashTable *folders; /* Those of the base, from the top. */
    GHashTable *added;
    LtrChanges *changes;
} Diff;

static void add_path(const Diff *diff, GPtrArray *list, const char *from_top)
{
    g_autofree char *absolute = path_absolute(diff->top, from_top);
    if (g_hash_table_add(diff->added, g_strdup_printf("%p %s", (void *)list, absolute)))
        g_ptr_array_add(list, path_relative(diff->root, absolute));
}

/* Git names no folders, but those that come or go with the path are changes too. */
static void add_moved(const Diff *diff, const char *from_top)
{
    add_path(diff, diff->changes->moved, from_top);
    g_autofree char *folder = g_path_get_dirname(from_top);
    g_autofree char *absolute = path_absolute(diff->top, folder);
    if (!g_str_equal(folder, ".") && (!g_hash_table_contains(diff->folders, folder) ||
                                      !g_file_test(absolute, G_FILE_TEST_IS_DIR)))
        add_moved(diff, folder);
}

static void add_change(const Diff *diff, char letter, const char *from_top)
{
    if (letter == 'M')
        add_path(diff, diff->changes->edited, from_top);
    else if (letter != ' ')
        add_moved(diff, from_top);
}

static bool add_uncommitted(const Diff *diff, bool staged, GError **error)
{
    g_autofree char *entries = git_output(diff->top, GIT_STATUS, error);
    if (entries == NULL)
        return false;
    EACH_ENTRY (entry, entries) {
        const char *path = entry + strlen("XY ");
        if (entry[0] == '!') {
            if (!path_is_in_package(path))
                add_path(diff, diff->changes->ignored, path);
            continue;
        }
        if (entry[0] == '?' && path_is_in_package(path))
            continue;
        if (entry[0] != '?')
            add_change(diff, entry[0], path);
        if (!staged)
            add_change(diff, entry[1], path);
    }
    return true;
}

/* `objects` has what the index holds for each path. */
static bool add_differing(const Diff *diff, const GPtrArray *paths, const GPtrArray *objects,
                          GError **error)
{
    for (guint i = 0; i < paths->len;) {
        g_auto(GStrv) argv = git_command_for(GIT("hash-object", "--"), paths, i);
        g_autofree char *output = git_line(diff->top, (const char *const *)argv, error);
        if (output == NULL)
            return false;
        g_auto(GStrv) hashes = g_strsplit(output, "\n", -1);
        for (char **hash = hashes; *hash != NULL; hash++, i++)
            if (!g_str_has_prefix(objects->pdata[i], *hash))
                add_change(diff, 'M', paths->pdata[i]);
    }
    return true;
}

static bool add_overlooked(const Diff *diff, GError **error)
{
    g_autofree char *entries =
        git_output(diff->top, GIT("ls-files", "-v", "-s", "-z", "--recurse-submodules"), error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    /* "TAG MODE OBJECT STAGE\tPATH" */
    EACH_ENTRY (entry, entries != NULL ? entries : "") {
        const char *path = strchr(entry, '\t') + 1;
        if (!git_overlooks(diff->top, entry[0], path))
            continue;
        g_autofree char *absolute = path_absolute(diff->top, path);
        if (entry_kind_at(absolute) != LTR_ENTRY_FILE) {
            add_moved(diff, path); /* It is gone, or a link, which git would follow. */
            continue;
        }
        g_ptr_array_add(paths, (char *)path);
        g_ptr_array_add(objects, (char *)entry + strlen("T 100644 "));
    }
    return entries != NULL && add_differing(diff, paths, objects, error);
}

static bool add_commits(const Diff *diff, const char *base, GError **error)
{
    g_autofree char *entries = git_output(
        diff->top,
        GIT("diff-tree", "-r", "-z", "--name-status", "--ignore-submodules=none", base, "HEAD"),
        error);
    if (entries == NULL)
        return false;
    const char *letter = NULL;
    EACH_ENTRY (entry, entries) {
        if (letter != NULL)
            add_change(diff, *letter, entry);
        letter = letter == NULL ? entry : NULL;
    }
    return true;
}

LtrChanges *git_changes(const char *root, const char *ref, bool staged, GError **error)
{
    g_autofree char *top = git_top(root, error);
    g_autofree char *base = top != NULL && ref != NULL ? git_merge_base(top, ref, error) : NULL;
    if (top == NULL || (ref != NULL && base == NULL))
        return NULL;
    /* There are none before the first commit. */
    g_autofree char *listed = git_output(
        top, GIT("ls-tree", "-r", "-d", "-z", "--name-only", base != NULL ? base : "HEAD"), NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ENTRY (folder, listed != NULL ? listed : "")
        g_hash_table_add(folders, (char *)folder);

    g_autoptr(GHashTable) added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(LtrChanges) changes = ltr_changes_new();
    Diff diff = {root, top, folders, added, changes};
    if (!add_uncommitted(&diff, staged, error) || (!staged && !add_overlooked(&diff, error)) ||
        (base != NULL && !add_commits(&diff, base, error)))
        return NULL;
    /* A build's output may follow from any change, but not from none. */
    if (changes->edited->len + changes->moved->len == 0)
        g_ptr_array_set_size(changes->ignored, 0);
    return g_steal_pointer(&changes);
}
