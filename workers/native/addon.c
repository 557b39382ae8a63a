/* addon.c: the functions that JavaScript sees. workers/runtime/native.ts describes each. */
#include "workers/native/channel.h"
#include "workers/native/engine.h"
#include "workers/native/fork.h"
#include "workers/native/pages.h"
#include "workers/native/window.h"

#include <errno.h>
#include <limits.h>
#include <node_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    size_t size;
    char body[];
} LtrFrame;

static napi_value argument(napi_env env, napi_callback_info call, size_t index)
{
    napi_value values[3];
    size_t count = sizeof values / sizeof(napi_value);
    napi_get_cb_info(env, call, &count, values, NULL, NULL);
    return values[index];
}

static int integer_argument(napi_env env, napi_callback_info call, size_t index)
{
    int value = 0;
    napi_get_value_int32(env, argument(env, call, index), &value);
    return value;
}

static napi_value integer(napi_env env, int value)
{
    napi_value result = NULL;
    napi_create_int32(env, value, &result);
    return result;
}

static napi_value boolean(napi_env env, bool value)
{
    napi_value result = NULL;
    napi_get_boolean(env, value, &result);
    return result;
}

static napi_value integers(napi_env env, const int *values, uint32_t count)
{
    napi_value result = NULL;
    napi_create_array(env, &result);
    for (uint32_t i = 0; i < count; i++)
        napi_set_element(env, result, i, integer(env, values[i]));
    return result;
}

static napi_value throw_error(napi_env env, const char *message)
{
    napi_throw_error(env, NULL, message);
    return NULL;
}

static napi_value js_send(napi_env env, napi_callback_info call)
{
    size_t size;
    void *body;
    if (napi_get_buffer_info(env, argument(env, call, 0), &body, &size) != napi_ok)
        return throw_error(env, "a frame must be bytes");
    channel_send(body, size);
    return NULL;
}

static napi_value js_receive(napi_env env, napi_callback_info call)
{
    size_t size = channel_read_size();
    void *body;
    napi_value result = NULL;
    if (napi_create_buffer(env, size, &body, &result) == napi_ok)
        channel_read(body, size);
    return result;
}

static napi_value js_ready(napi_env env, napi_callback_info call)
{
    return boolean(env, channel_ready(integer_argument(env, call, 0)));
}

static void deliver_frame(napi_env env, napi_value listener, void *context, void *data)
{
    LtrFrame *frame = data;
    napi_value body;
    if (env != NULL &&
        napi_create_buffer_copy(env, frame->size, frame->body, NULL, &body) == napi_ok)
        napi_call_function(env, listener, listener, 1, &body, NULL);
    free(frame);
}

static void *read_frames(void *listener)
{
    for (;;) {
        size_t size = channel_read_size();
        LtrFrame *frame = malloc(sizeof *frame + size);
        if (frame == NULL)
            abort();
        frame->size = size;
        channel_read(frame->body, size);
        if (napi_call_threadsafe_function(listener, frame, napi_tsfn_blocking) != napi_ok) {
            free(frame);
            return NULL;
        }
    }
}

static napi_value js_listen(napi_env env, napi_callback_info call)
{
    napi_value name;
    napi_threadsafe_function listener;
    pthread_t thread;
    if (napi_create_string_utf8(env, "channel", NAPI_AUTO_LENGTH, &name) != napi_ok ||
        napi_create_threadsafe_function(env, argument(env, call, 0), NULL, name, 0, 1, NULL, NULL,
                                        NULL, deliver_frame, &listener) != napi_ok ||
        pthread_create(&thread, NULL, read_frames, listener) != 0)
        return throw_error(env, "cannot start the thread that reads the channel");
    pthread_detach(thread);
    return NULL;
}

static napi_value js_guard(napi_env env, napi_callback_info call)
{
    channel_guard();
    return NULL;
}

static napi_value js_find_engine(napi_env env, napi_callback_info call)
{
    return boolean(env, engine_find(env));
}

static napi_value js_has_guests(napi_env env, napi_callback_info call)
{
    return boolean(env, engine_has_guests());
}

static napi_value js_collect_garbage(napi_env env, napi_callback_info call)
{
    engine_collect_garbage();
    return NULL;
}

static napi_value js_receive_descriptors(napi_env env, napi_callback_info call)
{
    LtrDescriptors descriptors;
    if (!fork_receive(&descriptors))
        return throw_error(env, strerror(errno));
    return integers(env, (int[]){descriptors.channel, descriptors.output, descriptors.socket}, 3);
}

static napi_value js_fork_worker(napi_env env, napi_callback_info call)
{
    LtrDescriptors descriptors = {integer_argument(env, call, 0), integer_argument(env, call, 1),
                                  integer_argument(env, call, 2)};
    return integer(env, fork_worker(env, descriptors));
}

static napi_value js_fork_trial(napi_env env, napi_callback_info call)
{
    return integer(env, fork_trial(env));
}

static napi_value js_await_trial(napi_env env, napi_callback_info call)
{
    int status = -1;
    TEMP_FAILURE_RETRY(waitpid(integer_argument(env, call, 0), &status, 0));
    return integer(env, status);
}

static napi_value js_await_event(napi_env env, napi_callback_info call)
{
    fork_await_event();
    return NULL;
}

static napi_value js_reap(napi_env env, napi_callback_info call)
{
    int status;
    pid_t pid = fork_reap(&status);
    return pid > 0 ? integers(env, (int[]){pid, status}, 2) : NULL;
}

static napi_value js_touch_pages(napi_env env, napi_callback_info call)
{
    pages_touch();
    return NULL;
}

static napi_value js_map_window(napi_env env, napi_callback_info call)
{
    static bool is_lent;
    char path[PATH_MAX] = "";
    napi_get_value_string_utf8(env, argument(env, call, 0), path, sizeof path, NULL);
    size_t size = (size_t)integer_argument(env, call, 2);
    void *window = window_move(path, integer_argument(env, call, 1), size);
    if (window == NULL) {
        perror(path);
        _exit(EXIT_FAILURE);
    }
    napi_value memory = NULL;
    if (!is_lent)
        napi_create_external_arraybuffer(env, window, size, NULL, NULL, &memory);
    is_lent = true;
    return memory;
}

static napi_value js_proxy_target(napi_env env, napi_callback_info call)
{
    return engine_proxy_target(argument(env, call, 0));
}

static napi_value js_pid(napi_env env, napi_callback_info call)
{
    return integer(env, getpid());
}

static napi_value js_exit(napi_env env, napi_callback_info call)
{
    _exit(integer_argument(env, call, 0));
}

NAPI_MODULE_INIT()
{
    static const napi_property_descriptor methods[] = {
        {.utf8name = "send", .method = js_send},
        {.utf8name = "receive", .method = js_receive},
        {.utf8name = "ready", .method = js_ready},
        {.utf8name = "listen", .method = js_listen},
        {.utf8name = "guard", .method = js_guard},
        {.utf8name = "findEngine", .method = js_find_engine},
        {.utf8name = "hasGuests", .method = js_has_guests},
        {.utf8name = "collectGarbage", .method = js_collect_garbage},
        {.utf8name = "receiveDescriptors", .method = js_receive_descriptors},
        {.utf8name = "forkWorker", .method = js_fork_worker},
        {.utf8name = "forkTrial", .method = js_fork_trial},
        {.utf8name = "awaitTrial", .method = js_await_trial},
        {.utf8name = "awaitEvent", .method = js_await_event},
        {.utf8name = "reap", .method = js_reap},
        {.utf8name = "touchPages", .method = js_touch_pages},
        {.utf8name = "mapWindow", .method = js_map_window},
        {.utf8name = "proxyTarget", .method = js_proxy_target},
        {.utf8name = "pid", .method = js_pid},
        {.utf8name = "exit", .method = js_exit},
    };
    napi_define_properties(env, exports, sizeof methods / sizeof *methods, methods);
    return exports;
}
