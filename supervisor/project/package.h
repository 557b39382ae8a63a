/* A package.json, and what npm sets for its scripts. */
#pragma once

#include "common/config/members.h"
#include "supervisor/project/runners.h"
#include "supervisor/project/shell.h"

typedef struct {
    char *path;          /* Of its folder, relative to the root. */
    char *folder;        /* Absolute. */
    char *manifest_path; /* Relative to the root. */
    LtrJsonFile *file;
    const json_object *manifest; /* NULL with an `error`. */
    char *error;
    LtrMembers *members;      /* If it is a workspace's root. */
    const char *npmrc_folder; /* Borrowed: its own, or its workspace's. */
    bool member;
} LtrPackage;

LtrPackage *package_read(const char *root, const char *path);
void package_free(LtrPackage *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrPackage, package_free)

const char *package_script(const LtrPackage *package, const char *name);

/* NULL if there is none, or only the one that `npm init` writes. */
const char *package_test_script(const LtrPackage *package);

/* Whether its folder has one of these files. `names` may be NULL. */
bool package_has_any(const LtrPackage *package, const char *const *names, GPtrArray *inputs);

bool package_configures(const LtrPackage *package, const LtrRunner *runner, GPtrArray *inputs);
bool package_depends_on(const LtrPackage *package, const LtrRunner *runner);

/* Exports what npm does before it runs `script` for this event. */
void package_enter(const LtrPackage *package, const char *event, const char *script,
                   LtrShell *shell);
