/* Paths: relative to the workspace's root wherever they are stored or shown, and where our own
 * files are. The root is a real path. The root is ".". What lies outside it starts with "../", or
 * stays absolute if it shares no folder with the root, and so would not move with it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LTR_STATE_FOLDER ".livetest"
#define LTR_OWN_PROGRAM "/proc/self/exe"
#define LTR_CACHE_FOLDER "cache"     /* In it, for the adapters. */
#define LTR_EPOCH_FILE "cache/epoch" /* Likewise, for the `unseen` input. */

/* Neither looks at the disk. `path` may be absolute or relative to the root. The first gives a
 * file that Yarn's Plug'n'Play shows under a virtual path its real one. */
char *path_relative(const char *root, const char *path);
char *path_absolute(const char *root, const char *path);

/* For relative paths: true for the folder itself and for all below it. */
bool path_is_within(const char *folder, const char *path);
bool path_is_outside(const char *path);
bool path_is_in_package(const char *path);
bool path_is_lockfile(const char *path);

/* By its extension: JavaScript, TypeScript, or a component that compiles to them. */
bool path_is_code(const char *path);

/* "src" and "a.ts" give "src/a.ts"; "." and "a.ts" give "a.ts". */
char *path_join(const char *folder, const char *name);
const char *path_name(const char *path);

/* Follows the links in as much of an absolute path as exists. */
char *path_real(const char *path);

/* A file in .livetest/. */
char *path_state(const char *root, const char *name);

/* The workspace's socket. Makes its folder, and fails unless that is this user's alone. */
char *path_socket(const char *root, GError **error);

/* A file that is installed with this program: the supervisor, the addon, a runner's adapter. */
char *path_installed(const char *name);

/* `--require "PATH"`, as NODE_OPTIONS takes it. */
char *path_require_option(const char *path);
