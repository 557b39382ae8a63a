/* What git says of the workspace. Nothing here writes to the repository, not even to refresh its
 * index. Whatever git refuses is an LTR_ERROR_USAGE. */
#pragma once

#include "common/wire/wire.h"

#define GIT(...) ((const char *const[]){"git", "--no-optional-locks", __VA_ARGS__, NULL})

/* Over what a command printed with -z. */
#define EACH_ENTRY(entry, output)                                                                  \
    for (const char *(entry) = (output); *(entry) != '\0'; (entry) += strlen(entry) + 1)

/* In the caller's repository, which a hook's variables may name. */
char *git_output(const char *folder, const char *const *argv, GError **error);

/* Without the line break at its end. */
char *git_line(const char *folder, const char *const *argv, GError **error);

/* In the repository that holds the folder, whatever a hook's variables say, and with this index. */
char *git_output_apart(const char *folder, const char *index, const char *const *argv,
                       GError **error);

/* Removes a hook's variables from this process, so that no child finds its way to the index. */
void git_leave_hook(void);

char *git_top(const char *folder, GError **error);

/* Of the ref and HEAD. The error names the fetch that would bring it. */
char *git_merge_base(const char *folder, const char *ref, GError **error);

/* The command with as many of the paths, from `first` on, as one command takes. */
enum { LTR_GIT_PATHS_PER_COMMAND = 200 };
char **git_command_for(const char *const *command, const GPtrArray *paths, guint first);

/* Whether `git status` skips a file with this tag of `ls-files -v`, as it is marked
 * assume-unchanged or skip-worktree. False for a submodule, and for what a sparse checkout lacks.
 */
bool git_overlooks(const char *top, char tag, const char *path);

/* Gives entries "XY PATH", as in `git status --porcelain`, ignored files and folders included. */
#define GIT_STATUS                                                                                 \
    GIT("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",                    \
        "--ignored=matching", "--ignore-submodules=none")

/* How the tree differs from HEAD or, given a ref, from its merge base. With `staged`, how the index
 * does. */
LtrChanges *git_changes(const char *root, const char *ref, bool staged, GError **error);
