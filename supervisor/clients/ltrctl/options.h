/* The command line: the tables of commands and of flags, and what a user chose from them. */
#pragma once

#include "common/wire/wire.h"

typedef struct LtrCli LtrCli;

/* Groups of flags. Every command takes those that are in none. */
typedef enum {
    LTR_FLAGS_START = 1 << 0,
    LTR_FLAGS_FORCE = 1 << 1,
    LTR_FLAGS_WAIT = 1 << 2,
    LTR_FLAGS_TIMEOUT = 1 << 3,
    LTR_FLAGS_RUN = 1 << 4,
    LTR_FLAGS_FAILED = 1 << 5,
    LTR_FLAGS_OVERRIDES = 1 << 6,
    LTR_FLAGS_DRY_RUN = 1 << 7,
    LTR_FLAGS_FORMAT = 1 << 8,
    LTR_FLAGS_CHANGES = 1 << 9,
    LTR_FLAGS_SHARD = 1 << 10,
    LTR_FLAGS_MAP = 1 << 11,
    LTR_FLAGS_CI = 1 << 12,
    LTR_FLAGS_CHECK = 1 << 13,
    LTR_FLAGS_REPORT = 1 << 14,
    LTR_FLAGS_INIT = 1 << 15,
    LTR_FLAGS_DOCTOR = 1 << 16,
    LTR_FLAGS_NAME = 1 << 17,
    LTR_FLAGS_TIMELINE = 1 << 18,
    LTR_ANYWHERE = 1 << 19, /* No flags: the command needs no workspace. */
    LTR_FLAGS_LSP = 1 << 20,
    LTR_FLAGS_PRINT = 1 << 21,
    LTR_FLAGS_DEBUG = 1 << 22,
} LtrFlagGroup;

typedef struct {
    const char *name;
    bool (*run)(LtrCli *cli, GError **error);
    unsigned groups;
    unsigned most_arguments;
    const char *arguments;
    const char *summary;
} LtrCommand;

typedef struct {
    const char *name;
    char letter;
    LtrFlagGroup group;
    size_t offset;     /* In LtrOptions: of a string if the flag takes a value, else a gboolean. */
    const char *value; /* How the help shows its value. NULL for a switch. */
    const char *summary;
} LtrFlag;

/* Both end with a row whose name is NULL. */
extern const LtrCommand ltr_commands[];
extern const LtrFlag ltr_flags[];

/* With no group, whether it is a flag of every command. */
static inline bool options_flag_is_in(const LtrFlag *flag, unsigned groups)
{
    return groups != 0 ? (flag->group & groups) != 0 : flag->group == 0;
}

static inline bool options_command_has_flags(const LtrCommand *command)
{
    return (command->groups & ~(unsigned)LTR_ANYWHERE) != 0;
}

typedef struct {
    const LtrCommand *command; /* NULL only with `help` or `version`. */
    GPtrArray *arguments;
    LtrOverrides *overrides;
    LtrShard *shard;    /* NULL without --shard. */
    int64_t port;       /* 0 without --port. */
    int64_t timeout_ms; /* -1 without --timeout. */

    gboolean help, version, json, quiet, no_color;
    gboolean detach, once, no_server, force, wait;
    gboolean all, failed, bail, update, ci, dry_run;
    char *root, *config, *project, *log_level, *timeout, *name, *format;
    char *concurrency, *idle_ms, *max_window_ms, *depth;
    gboolean print, schema, report;
    gboolean staged, dirty, if_missing, from;
    char *base, *shard_text, *port_text;
    gboolean check;
    gboolean github;
    gboolean stdio;
    char *lcov, *junit, *html, *markdown;
    gboolean full;
    char *file, *steps;
} LtrOptions;

/* `argv` starts with the program and ends with NULL. Every mistake is an LTR_ERROR_USAGE. */
LtrOptions *options_parse(const char *const *argv, GError **error);
void options_free(LtrOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrOptions, options_free)
