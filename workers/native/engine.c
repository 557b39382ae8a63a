/* engine.c: finds and repairs what Node and V8 do not expect to be forked. */
#include "workers/native/engine.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

int uv_loop_fork(struct uv_loop_s *loop);

/* Beside the main thread, Node runs one event loop of its own, which schedules delayed tasks. */
enum { NODES_POLLING_THREADS = 1 };

/* The start of node::WorkerThreadsTaskRunner, which owns the platform's threads. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t tasks_available;
} LtrTaskRunner;

/* v8::base::RandomNumberGenerator. The isolate's one seeds each context's Math.random. */
typedef struct {
    uint64_t seed;
    uint64_t state[2];
} LtrGenerator;

/* What the other threads are doing. */
typedef struct {
    int running;
    int awaiting_tasks;
    int polling;
} LtrCensus;

static LtrTaskRunner *runner;
static void (*construct_runner)(LtrTaskRunner *, int threads, int log_level);
static int runner_threads;
static LtrGenerator *generator;

static void *call_method(const char *symbol, void *object)
{
    void *(*method)(void *) = dlsym(RTLD_DEFAULT, symbol);
    return method != NULL && object != NULL ? method(object) : NULL;
}

static void *current_isolate(void)
{
    void *(*get)(void) = dlsym(RTLD_DEFAULT, "_ZN2v87Isolate10GetCurrentEv");
    return get != NULL ? get() : NULL;
}

static bool find_runner(void *isolate)
{
    enum { PLATFORM_WORDS = 24, CONTROL_BLOCK_SIZE = 16 };
    void *context = call_method("_ZN2v87Isolate17GetCurrentContextEv", isolate);
    void *node = call_method("_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE", context);
    char **platform = call_method("_ZN4node23GetMultiIsolatePlatformEPNS_11EnvironmentE", node);
    /* It is the platform's only shared_ptr: an object that follows its control block. */
    for (int i = 1; platform != NULL && runner == NULL && i < PLATFORM_WORDS; i++)
        if ((uintptr_t)platform[i] == (uintptr_t)platform[i + 1] + CONTROL_BLOCK_SIZE &&
            platform[i + 1] != NULL)
            runner = (LtrTaskRunner *)platform[i];

    /* The count includes the thread that schedules delayed tasks. */
    const char *count = "_ZNK4node23WorkerThreadsTaskRunner21NumberOfWorkerThreadsEv";
    runner_threads = (int)(intptr_t)call_method(count, runner) - 1;
    construct_runner =
        dlsym(RTLD_DEFAULT, "_ZN4node23WorkerThreadsTaskRunnerC1EiNS_21PlatformDebugLogLevelE");
    if (construct_runner == NULL)
        construct_runner = dlsym(RTLD_DEFAULT, "_ZN4node23WorkerThreadsTaskRunnerC1Ei");
    return runner_threads > 0 && construct_runner != NULL;
}

/* Reads through /proc/self/mem, where a bad address is an error and not a fault. */
static bool peek(int memory, const LtrGenerator *address, LtrGenerator *value)
{
    return pread(memory, value, sizeof *value, (off_t)(uintptr_t)address) == sizeof *value;
}

static bool took_one_step(LtrGenerator before, LtrGenerator after)
{
    uint64_t x = before.state[0] ^ before.state[0] << 23;
    uint64_t y = before.state[1];
    return y != 0 && after.state[0] == y && after.state[1] == (x ^ x >> 17 ^ y ^ y >> 26);
}

/* Node 24 and later export no accessor. Making a symbol draws one number, so this looks for the
 * pointer in the isolate whose target then takes one xorshift step. */
static bool find_generator(napi_env env, void *isolate)
{
    enum { ISOLATE_WORDS = 16384 };
    LtrGenerator **words = calloc(ISOLATE_WORDS, sizeof(void *));
    int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    ssize_t size = pread(memory, words, ISOLATE_WORDS * sizeof(void *), (off_t)(uintptr_t)isolate);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof(void *) && generator == NULL; i++) {
        LtrGenerator before;
        LtrGenerator after;
        napi_value symbol;
        if (words[i] != NULL && (uintptr_t)words[i] % sizeof(void *) == 0 &&
            peek(memory, words[i], &before) && napi_create_symbol(env, NULL, &symbol) == napi_ok &&
            peek(memory, words[i], &after) && took_one_step(before, after))
            generator = words[i];
    }
    close(memory);
    free((void *)words);
    return generator != NULL;
}

bool engine_find(napi_env env)
{
    void *isolate = current_isolate();
    return find_runner(isolate) && find_generator(env, isolate);
}

static bool is_epoll(long number)
{
#ifdef SYS_epoll_wait
    if (number == SYS_epoll_wait)
        return true;
#endif
    return number == SYS_epoll_pwait;
}

static void count_thread(DIR *tasks, long thread, LtrCensus *census)
{
    char text[64];
    snprintf(text, sizeof text, "%ld/syscall", thread);
    int file = openat(dirfd(tasks), text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
    close(file);
    text[size < 0 ? 0 : size] = '\0';

    char *arguments;
    long number = strtol(text, &arguments, 10);
    if (arguments == text || number < 0) {
        census->running++;
    } else if (is_epoll(number)) {
        census->polling++;
    } else if (number == SYS_futex && runner != NULL) {
        uintptr_t offset = strtoul(arguments, NULL, 16) - (uintptr_t)&runner->tasks_available;
        census->awaiting_tasks += offset < sizeof(pthread_cond_t);
    }
}

static LtrCensus take_census(void)
{
    LtrCensus census = {0};
    DIR *tasks = opendir("/proc/self/task");
    if (tasks == NULL)
        return (LtrCensus){.running = 1};
    long self = syscall(SYS_gettid);
    for (struct dirent *task; (task = readdir(tasks)) != NULL;) {
        long thread = strtol(task->d_name, NULL, 10);
        if (thread != 0 && thread != self)
            count_thread(tasks, thread, &census);
    }
    closedir(tasks);
    return census;
}

bool engine_has_guests(void)
{
    enum { ATTEMPTS = 4000, PAUSE_US = 500 };
    LtrCensus census = take_census();
    for (int i = 0; i < ATTEMPTS && census.running > 0; i++) {
        usleep(PAUSE_US);
        census = take_census();
    }
    return census.running > 0 || census.polling > NODES_POLLING_THREADS;
}

/* A thread caught in the middle of its work would leave that work half done in the child. */
static bool others_idle(void)
{
    LtrCensus census = take_census();
    return census.running == 0 && census.awaiting_tasks == runner_threads;
}

bool engine_lock(void)
{
    /* Threads that wait on the runner's condition prove its layout, and so where its lock is. */
    static bool proven;
    proven = proven || others_idle();
    if (!proven)
        return false;
    pthread_mutex_lock(&runner->lock);
    if (others_idle())
        return true;
    engine_unlock();
    return false;
}

void engine_unlock(void)
{
    pthread_mutex_unlock(&runner->lock);
}

bool engine_repair(napi_env env)
{
    struct uv_loop_s *loop;
    if (napi_get_uv_event_loop(env, &loop) != napi_ok || uv_loop_fork(loop) != 0 ||
        getrandom(generator->state, sizeof generator->state, 0) < 0)
        return false;
    /* The old runner is not destroyed, as that would join threads that are gone. Constructing over
     * it renews its lock, its conditions and its threads. */
    construct_runner(runner, runner_threads, 0);
    return true;
}

void engine_collect_garbage(void)
{
    call_method("_ZN2v87Isolate21LowMemoryNotificationEv", current_isolate());
}

napi_value engine_proxy_target(napi_value proxy)
{
    static napi_value (*get_target)(napi_value);
    if (get_target == NULL)
        get_target = dlsym(RTLD_DEFAULT, "_ZN2v85Proxy9GetTargetEv");
    return get_target != NULL ? get_target(proxy) : NULL;
}
