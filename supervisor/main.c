/* main.c: ltr-supervisor, which clients start as docs/architecture.md describes. */
#include "common/error.h"
#include "common/lock.h"
#include "common/log.h"
#include "common/paths.h"
#include "common/state_folder.h"
#include "supervisor/drafts/overlay.h"
#include "supervisor/loop/keeper.h"
#include "supervisor/server/state_files.h"
#include "supervisor/service/service.h"
#include "supervisor/service/survey.h"
#include "supervisor/store/commit.h"

#include <getopt.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_CLIENT_FD = 3, MOST_DESCRIPTORS = 8192 };

typedef struct {
    const char *root;
    const char *config_file;
    const char *guest;   /* What its socket is named after. */
    const char *overlay; /* Makes it a guest for unsaved text, which has no socket. */
    bool surveys;
} Options;

static bool parse_options(int argc, char **argv, Options *options, GError **error)
{
    static const struct option KNOWN[] = {
        {"root", required_argument, NULL, 'r'},
        {"config", required_argument, NULL, 'c'},
        {"guest", required_argument, NULL, 'g'},
        {"overlay", required_argument, NULL, 'o'},
        {"survey", no_argument, NULL, 's'},
        {"log-level", required_argument, NULL, 'l'},
        {0},
    };
    bool valid = true;
    for (int letter; (letter = getopt_long(argc, argv, "", KNOWN, NULL)) != -1;) {
        if (letter == 'r')
            options->root = optarg;
        else if (letter == 'c')
            options->config_file = optarg;
        else if (letter == 'g')
            options->guest = optarg;
        else if (letter == 'o')
            options->overlay = optarg;
        else if (letter == 's')
            options->surveys = true;
        else if (letter != 'l')
            valid = false;
        else if (!log_set_level(optarg, error))
            return false;
    }
    valid = valid && options->root != NULL && g_path_is_absolute(options->root);
    if (!valid)
        error_set(error, LTR_ERROR_USAGE, "this program is started by ltrctl");
    return valid;
}

/* False without an error when another supervisor has the workspace. */
static bool supervise(const Options *options, GError **error)
{
    const char *root = options->root;
    bool listens = options->overlay == NULL;
    bool guest = options->guest != NULL || !listens;
    g_autofree char *socket_path =
        listens ? path_socket(guest ? options->guest : root, error) : NULL;
    const char *daemon_file = guest ? NULL : LTR_STATE_FOLDER "/daemon.json";
    const char *leftovers[] = {socket_path, daemon_file, LTR_STATE_FOLDER "/" LTR_STATE_DRAFT,
                               LTR_STATE_FOLDER "/" LTR_STORE_DRAFT, NULL};
    if ((listens && socket_path == NULL) || (!guest && !lock_take(root, error)))
        return false;
    if (chdir(root) != 0)
        return error_errno(error, "cannot enter %s", root);
    g_autoptr(LtrConfig) config = config_load(root, options->config_file, error);
    if (config == NULL)
        return false;
    setsid();
    (void)state_folder_prepare(root, NULL); /* The service says so if it cannot write there. */
    state_files_capture_output(root);
    if (!guest)
        unlink(daemon_file);
    g_autofree char *stem = path_socket(root, error);
    g_autofree char *scratch = stem != NULL ? g_strdup_printf("%s.%d", stem, getpid()) : NULL;
    if (scratch == NULL || !keeper_fork(FIRST_CLIENT_FD, leftovers, scratch, error))
        return false;

    LtrService *service = service_new(root, g_steal_pointer(&config), options->config_file,
                                      socket_path, guest, error);
    if (service == NULL)
        return false;
    service->context.scratch = scratch;
    if (options->overlay != NULL)
        service->context.overlay = overlay_new(&service->context, options->overlay);
    server_add_client(service->context.server, FIRST_CLIENT_FD);
    service_run(service);
    if (!guest)
        unlink(daemon_file);
    keeper_end_descendants(scratch);
    service_free(service);
    return true;
}

/* Each client and each child takes descriptors. Node raises its own limit in the same way. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE,
                  &(struct rlimit){MIN(limit.rlim_max, MAX(limit.rlim_cur, MOST_DESCRIPTORS)),
                                   limit.rlim_max});
}

static bool tell_first_client(const void *message)
{
    g_autoptr(GByteArray) frame = g_byte_array_new();
    wire_pack_frame(message, frame);
    return write(FIRST_CLIENT_FD, frame->data, frame->len) >= 0;
}

static bool survey(const Options *options, GError **error)
{
    g_autoptr(LtrSurveyed) surveyed = survey_take(options->root, options->config_file, error);
    return surveyed != NULL && tell_first_client(surveyed);
}

int main(int argc, char **argv)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    raise_descriptor_limit();
    log_set_level("info", NULL);
    log_hide_values(environ);
    Options options = {0};
    g_autoptr(GError) error = NULL;
    if ((parse_options(argc, argv, &options, &error) &&
         (options.surveys ? survey : supervise)(&options, &error)) ||
        error == NULL)
        return 0;
    if (!tell_first_client(LTR_REFUSED(.code = error_exit_code(error), .message = error->message)))
        g_printerr("ltr-supervisor: %s\n", error->message);
    return error_exit_code(error);
}
