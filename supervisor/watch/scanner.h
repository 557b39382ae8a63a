/* Finds writes by comparing each file's stat, for where inotify tells of none. */
#pragma once

#include "supervisor/loop/context.h"

typedef struct LtrScanner LtrScanner;

/* `written` is called for each file that is found to have changed. */
LtrScanner *scanner_new(const LtrContext *context, void (*written)(void *data, const char *path),
                        void *data);
void scanner_free(LtrScanner *scanner);

/* Takes a path as it is now, since its change is known. */
void scanner_take(LtrScanner *scanner, const char *path);

/* A file that it has not seen before counts as unchanged. */
void scanner_check(LtrScanner *scanner, const char *path);

/* The tree's files, and those by which package managers mark the end of an install. */
void scanner_check_all(LtrScanner *scanner);

/* The name of the folder's file system if it can be written to from elsewhere, else NULL. */
const char *scanner_shared_system(const char *absolute);

/* Whether a file of this name in node_modules is such a mark. */
bool scanner_ends_install(const char *name);

/* The names of all such files. NULL ends them. */
const char *const *scanner_install_marks(void);
