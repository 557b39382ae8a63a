#include "supervisor/pool/node.h"

#include "common/log.h"
#include "common/paths.h"
#include "supervisor/pool/preloads.h"
#include "supervisor/pool/unseen.h"

#include <sys/stat.h>

/* Node, the runners and the supervisor read these where no tracer can see it. */
static const char *const ALWAYS_READ[] = {"TZ", "LANG", "LC_*", "NODE_*", "CI", "LTR_PROBES"};

void node_witness_launch(LtrWitness *witness, const LtrLaunch *launch)
{
    witness_add_inputs(witness, launch->inputs);
    witness_add(witness, LTR_INPUT_KIND_RUNNERS, "");
    for (size_t i = 0; i < G_N_ELEMENTS(ALWAYS_READ); i++)
        witness_add(witness, LTR_INPUT_KIND_ENV, ALWAYS_READ[i]);
    if (launch->error != NULL)
        return;
    /* Wherever it is installed, the Node on PATH counts by its bytes alone. */
    g_autofree char *on_path = disk_find_program(witness->context->disk, "node");
    if (g_strcmp0(on_path, launch->node) == 0)
        witness_add(witness, LTR_INPUT_KIND_PROGRAM, "node");
    else
        witness_add(witness, LTR_INPUT_KIND_FILE, launch->node);
    witness_add(witness, LTR_INPUT_KIND_TOOL, launch->runner->adapter);
    witness_add(witness, LTR_INPUT_KIND_TOOL, "ltr-supervisor");
}

static LtrChild *spawn(LtrContext *context, const LtrLaunch *launch, LtrNodeOptions options,
                       GError **error)
{
    g_autofree char *adapter = path_installed(launch->runner->adapter);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, launch->node);
    EACH (char, argument, options.own_flags ? NULL : launch->node_args)
        g_ptr_array_add(argv, argument);
    EACH (char, argument, options.node_args)
        g_ptr_array_add(argv, argument);

    g_auto(GStrv) env = launch_environ(launch, context->root, context->disk->env);
    EACH (const LtrEnvChange, change, options.env)
        env = change->value != NULL ? g_environ_setenv(env, change->name, change->value, TRUE)
                                    : g_environ_unsetenv(env, change->name);
    g_autofree char *first = path_installed("preload.cjs");
    if (preloads_are_named(argv, env)) {
        env = preloads_put_first(env, first);
        g_ptr_array_add(argv, first);
    }
    g_ptr_array_add(argv, adapter);
    g_ptr_array_add(argv, (char *)options.role);
    g_ptr_array_add(argv, (char *)log_level_name());
    g_ptr_array_add(argv, (char *)context->scratch);

    g_autofree char *folder = path_absolute(context->root, launch->root);
    return child_spawn(context, options.channel, folder, argv, env, options.extra_fd, error);
}

LtrNodeProcess *node_start(LtrContext *context, const LtrLaunch *launch, LtrNodeOptions options,
                           GError **error)
{
    LtrNodeProcess *process = g_new0(LtrNodeProcess, 1);
    process->caller_env = g_strdupv(context->disk->env);
    process->witness = witness_new(context, process->caller_env);
    process->child = spawn(context, launch, options, error);
    if (process->child == NULL) {
        node_free(process);
        return NULL;
    }
    child_set_name(process->child, options.role, launch->name);
    node_witness_launch(process->witness, launch);
    return process;
}

void node_free(LtrNodeProcess *process)
{
    g_clear_pointer(&process->child, child_free);
    witness_free(process->witness);
    g_strfreev(process->caller_env);
    g_free(process);
}

void node_hold(LtrNodeProcess *process, const LtrInput *input)
{
    LtrWitness *witness = process->witness;
    if (input->kind == LTR_INPUT_KIND_UNSEEN)
        unseen_ran(witness->context->unseen, witness->since_tick);
    witness_add(witness, input->kind, input->key);
}

LtrDigest node_seal(LtrNodeProcess *process)
{
    if (g_hash_table_size(process->witness->seen) > 0) {
        witness_void_changed(process->witness, NULL, NULL);
        process->held = witness_trace(process->witness, &process->held, 1);
    }
    return process->held;
}

bool node_is_current(const LtrNodeProcess *process)
{
    return digest_is_none(process->held) ||
           fresh_trace_holds(process->witness->context->ledger, process->held);
}

char *node_cache_folder(const LtrContext *context, const LtrLaunch *launch)
{
    g_autofree char *caches = path_state(context->root, LTR_CACHE_FOLDER);
    char *folder = g_build_filename(caches, launch->runner->name, NULL);
    /* Not the folders above, which may be going with the whole workspace. */
    (void)mkdir(caches, 0700);
    (void)mkdir(folder, 0700);
    return folder;
}
