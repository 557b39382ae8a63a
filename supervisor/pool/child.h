/* A Node process of ours: a host, a zygote or a worker. Each leads a process group, which ends
 * with it. */
#pragma once

#include "supervisor/loop/context.h"
#include "supervisor/loop/peer.h"

typedef struct {
    LtrContext *context;
    pid_t pid;    /* 0 until a forked worker's is known. */
    pid_t parent; /* The process that forked it, unless that is ours. */
    char *name;   /* For the log. */
    double made_ms;
    LtrPeer *peer;
    void (*on_message)(void *data, void *message);
    void *data;
    GString *output; /* The end of what it wrote to its standard streams. */
    int64_t output_bytes;
    struct event *output_readable;
    char *fault; /* What was wrong with its messages, if that is why it was killed. */
    int status;
    bool is_shell; /* Its exit code then tells of its command's signal. */
    bool gone;     /* It has exited, and all its messages were handled. The service was woken. */
} LtrChild;

/* The descriptors of the other side, for a process that is about to be made. */
typedef struct {
    int channel;
    int output;
} LtrChildEnds;

LtrChild *child_new(LtrContext *context, const LtrType *const *channel, LtrChildEnds *ends,
                    GError **error);
void child_set_pid(LtrChild *child, pid_t pid);

/* Until this is called, the log calls it a worker. */
void child_set_name(LtrChild *child, const char *role, const char *project);

/* `extra_fd`, unless it is -1, becomes descriptor 4. */
LtrChild *child_spawn(LtrContext *context, const LtrType *const *channel, const char *folder,
                      const GPtrArray *argv, char **env, int extra_fd, GError **error);

/* A script for /bin/sh, which sends no message. */
LtrChild *child_spawn_shell(LtrContext *context, const char *folder, const char *script, char **env,
                            GError **error);

/* Kills its group. */
void child_free(LtrChild *child);
void child_kill(const LtrChild *child);

/* Says that a process has exited, whoever reaped it. Its forks count as killed with it. */
void child_exited(LtrContext *context, pid_t pid, int status);
void child_reap_all(LtrContext *context);

void child_read_output(LtrChild *child);

/* As by a person, or by the kernel when memory is short. That may say nothing of its code. */
bool child_was_killed(const LtrChild *child);

/* "exited with code 3", "was killed by SIGSEGV", and then its last output. */
char *child_describe_end(const LtrChild *child);
