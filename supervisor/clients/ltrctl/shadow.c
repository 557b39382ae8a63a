#include "supervisor/clients/ltrctl/shadow.h"

#include "common/error.h"
#include "common/paths.h"
#include "common/remove.h"
#include "supervisor/clients/ltrctl/git.h"
#include "supervisor/clients/ltrctl/mirror.h"
#include "supervisor/clients/ltrctl/output_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The repository, or a submodule whose tree is not the commit that is staged for it. */
typedef struct {
    char *top;
    char *index;          /* A submodule's, made from that commit. */
    GPtrArray *differing; /* From `top`: the files to take from the index. */
} Repository;

typedef struct {
    char *home; /* Holds the shadow, its lock, and a link to its origin. */
    GPtrArray *repositories;
    GHashTable *left_out;
} Survey;

static void repository_free(void *data)
{
    Repository *repository = data;
    g_free(repository->top);
    g_free(repository->index);
    g_ptr_array_unref(repository->differing);
    g_free(repository);
}

static void survey_clear(Survey *survey)
{
    g_free(survey->home);
    g_ptr_array_unref(survey->repositories);
    g_hash_table_unref(survey->left_out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static char *ask(const Repository *repository, const char *const *argv, GError **error)
{
    return repository->index != NULL
               ? git_output_apart(repository->top, repository->index, argv, error)
               : git_output(repository->top, argv, error);
}

static bool tell(const Repository *repository, const char *const *argv, GError **error)
{
    g_autofree char *output = ask(repository, argv, error);
    return output != NULL;
}

static Repository *add_repository(Survey *survey, const char *top)
{
    Repository *repository = g_new0(Repository, 1);
    repository->top = g_strdup(top);
    repository->differing = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(survey->repositories, repository);
    return repository;
}

static bool survey_repository(Survey *survey, Repository *repository, GError **error);

static bool survey_submodule(Survey *survey, const Repository *parent, const char *path,
                             GError **error)
{
    g_autofree char *name = g_strconcat(":0:", path, NULL);
    g_autofree char *commit = ask(parent, GIT("rev-parse", name), error);
    g_autofree char *top = path_absolute(parent->top, path);
    Repository *submodule = add_repository(survey, top);
    submodule->index = g_strdup_printf("%s/index-%u", survey->home, survey->repositories->len);
    return commit != NULL && tell(submodule, GIT("read-tree", g_strchomp(commit)), error) &&
           survey_repository(survey, submodule, error);
}

static bool survey_marked(Survey *survey, Repository *repository, GError **error)
{
    g_autofree char *entries = ask(repository, GIT("ls-files", "-v", "-z"), error);
    EACH_ENTRY (entry, entries != NULL ? entries : "") {
        const char *path = entry + strlen("T ");
        if (git_overlooks(repository->top, entry[0], path) &&
            g_hash_table_add(survey->left_out, path_absolute(repository->top, path)))
            g_ptr_array_add(repository->differing, g_strdup(path));
    }
    return entries != NULL;
}

static bool survey_repository(Survey *survey, Repository *repository, GError **error)
{
    g_autofree char *entries = ask(repository, GIT_STATUS, error);
    if (entries == NULL)
        return false;
    EACH_ENTRY (entry, entries) {
        const char *path = entry + strlen("XY ");
        if (entry[0] == 'U' || entry[1] == 'U' || g_str_has_prefix(entry, "AA") ||
            g_str_has_prefix(entry, "DD"))
            return error_set(error, LTR_ERROR_USAGE, "%s has a conflict; resolve and stage it",
                             path);
        /* Packages count as installed, even where git does not ignore them. */
        if (entry[1] == ' ' || entry[1] == '!' || (entry[1] == '?' && path_is_in_package(path)))
            continue;
        g_autofree char *absolute = path_absolute(repository->top, path);
        if (entry[1] == 'M' && g_file_test(absolute, G_FILE_TEST_IS_DIR) &&
            !g_file_test(absolute, G_FILE_TEST_IS_SYMLINK)) {
            if (!survey_submodule(survey, repository, path, error))
                return false;
            continue;
        }
        g_hash_table_add(survey->left_out, g_steal_pointer(&absolute));
        if (entry[1] != '?' && entry[1] != 'A')
            g_ptr_array_add(repository->differing, g_strdup(path));
    }
    return survey_marked(survey, repository, error);
}

static bool check_out_with(const LtrShadow *shadow, const Repository *repository, const char *flag,
                           GError **error)
{
    g_autofree char *folder = shadow_path(shadow, repository->top);
    g_autofree char *prefix = g_strdup_printf("--prefix=%s/", folder);
    const char *const *command = GIT("checkout-index", "--force", flag, prefix, "--");
    const GPtrArray *paths = repository->differing;
    for (guint first = 0; first < paths->len; first += LTR_GIT_PATHS_PER_COMMAND) {
        g_auto(GStrv) argv = git_command_for(command, paths, first);
        if (!tell(repository, (const char *const *)argv, error))
            return false;
    }
    return true;
}

/* Before 2.36, git takes skip-worktree files without that flag, and does not know it. */
static bool check_out(const LtrShadow *shadow, const Repository *repository, GError **error)
{
    return check_out_with(shadow, repository, "--ignore-skip-worktree-bits", NULL) ||
           check_out_with(shadow, repository, "--force", error);
}

static bool write_git_file(const LtrShadow *shadow, const char *name, const char *bytes,
                           size_t size, GError **error)
{
    g_autofree char *path = g_build_filename(shadow->copy, ".git", name, NULL);
    return output_file_write(path, "we", bytes, size, error);
}

static char *find_git_file(const LtrShadow *shadow, const char *name, GError **error)
{
    g_autofree char *path = git_line(shadow->top, GIT("rev-parse", "--git-path", name), error);
    return path != NULL ? path_absolute(shadow->top, path) : NULL;
}

/* For tests that call git: a repository of its own, with the same objects, HEAD and index. */
static bool copy_repository(const LtrShadow *shadow, GError **error)
{
    g_autofree char *made = git_output_apart(shadow->copy, NULL, GIT("init", "--template="), error);
    g_autofree char *objects = made != NULL ? find_git_file(shadow, "objects", error) : NULL;
    g_autofree char *index = objects != NULL ? find_git_file(shadow, "index", error) : NULL;
    if (index == NULL ||
        !write_git_file(shadow, "objects/info/alternates", objects, strlen(objects), error))
        return false;
    g_autofree char *head = git_output(shadow->top, GIT("rev-parse", "--verify", "HEAD"), NULL);
    g_autofree char *entries = NULL;
    gsize size = 0;
    return (head == NULL || write_git_file(shadow, "HEAD", head, strlen(head), error)) &&
           (!g_file_get_contents(index, &entries, &size, NULL) ||
            write_git_file(shadow, "index", entries, size, error));
}

static void remove_orphans(const char *shadows)
{
    g_autoptr(GDir) listing = g_dir_open(shadows, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *home = g_build_filename(shadows, name, NULL);
        g_autofree char *origin = g_build_filename(home, "origin", NULL);
        if (g_file_test(origin, G_FILE_TEST_IS_SYMLINK) && !g_file_test(origin, G_FILE_TEST_EXISTS))
            (void)remove_all(home, NULL);
    }
}

static bool lock_home(LtrShadow *shadow, Survey *survey, GError **error)
{
    /* Not under ~/.cache: configs often leave out every path with ".cache" in it. */
    g_autofree char *named = g_build_filename(g_get_user_data_dir(), "livetest", "staged", NULL);
    g_autofree char *shadows = path_real(named);
    remove_orphans(shadows);
    char hex[LTR_DIGEST_HEX_SIZE];
    digest_to_hex(digest_string(shadow->top), hex);
    survey->home = g_build_filename(shadows, hex, NULL);
    if (g_mkdir_with_parents(survey->home, 0700) != 0 ||
        (shadow->lock = open(survey->home, O_RDONLY | O_CLOEXEC)) < 0 ||
        flock(shadow->lock, LOCK_EX) != 0)
        return error_errno(error, "cannot use %s for the staged files", survey->home);
    g_autofree char *origin = g_build_filename(survey->home, "origin", NULL);
    return g_file_test(origin, G_FILE_TEST_IS_SYMLINK) || symlink(shadow->top, origin) == 0 ||
           error_errno(error, "cannot make %s", origin);
}

static bool fill(LtrShadow *shadow, const Survey *survey, GError **error)
{
    g_autofree char *folder = g_build_filename(survey->home, "checkout", NULL);
    shadow->copy = g_build_filename(folder, path_name(shadow->top), NULL);
    if (g_mkdir_with_parents(shadow->copy, 0777) != 0)
        return error_errno(error, "cannot make %s", shadow->copy);
    /* A home folder can itself be a repository. */
    g_hash_table_add(survey->left_out, g_path_get_dirname(survey->home));
    if (!copy_repository(shadow, error) ||
        !mirror_update(shadow->top, shadow->copy, survey->left_out, error))
        return false;
    EACH (const Repository, repository, survey->repositories)
        if (!check_out(shadow, repository, error))
            return false;
    return true;
}

LtrShadow *shadow_open(const char *root, GError **error)
{
    g_autoptr(LtrShadow) shadow = g_new(LtrShadow, 1);
    *shadow = (LtrShadow){.top = git_top(root, error), .lock = -1};
    g_auto(Survey) survey = {
        .repositories = g_ptr_array_new_with_free_func(repository_free),
        .left_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (shadow->top == NULL || !lock_home(shadow, &survey, error) ||
        !survey_repository(&survey, add_repository(&survey, shadow->top), error) ||
        (g_hash_table_size(survey.left_out) > 0 && !fill(shadow, &survey, error)))
        return NULL;
    return g_steal_pointer(&shadow);
}

void shadow_free(LtrShadow *shadow)
{
    if (shadow->lock >= 0)
        close(shadow->lock);
    g_free(shadow->top);
    g_free(shadow->copy);
    g_free(shadow);
}

char *shadow_path(const LtrShadow *shadow, const char *path)
{
    g_autofree char *relative = path_relative(shadow->top, path);
    return path_is_outside(relative) ? g_strdup(path) : path_absolute(shadow->copy, relative);
}
