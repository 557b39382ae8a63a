/* The shadow checkout: git's index as files, with the tree's packages and ignored files, for
 * `--staged` to run in. It lies outside the tree, so that no search upwards finds unstaged files,
 * and is kept from one commit to the next. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *top;  /* Of the repository, */
    char *copy; /* and of the shadow. NULL while the tree equals the index. */
    int lock;
} LtrShadow;

/* Waits while another process uses it. */
LtrShadow *shadow_open(const char *root, GError **error);
void shadow_free(LtrShadow *shadow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrShadow, shadow_free)

/* What stands for this absolute path there. */
char *shadow_path(const LtrShadow *shadow, const char *path);
