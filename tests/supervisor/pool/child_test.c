#include "tests/support/unit.h"

#include "supervisor/pool/child.h"

#include <signal.h>
#include <sys/wait.h>

static void ignore(evutil_socket_t fd, short what, void *data)
{
}

static LtrChild *spawn_below(LtrContext *context, const LtrChild *parent)
{
    g_auto(GStrv) env = g_get_environ();
    LtrChild *child = child_spawn_shell(context, context->scratch, "sleep 600", env, NULL);
    assert_non_null(child);
    child->parent = parent != NULL ? parent->pid : 0;
    return child;
}

/* Nobody reports them here, as when a zygote dies between reaping a worker and saying so. */
static void forks_count_as_killed_with_their_zygote(void **state)
{
    g_autoptr(LtrScratch) scratch = scratch_new();
    LtrContext context = {
        .scratch = scratch, .base = event_base_new(), .children = g_hash_table_new(NULL, NULL)};
    context.wake = event_new(context.base, -1, 0, ignore, NULL);
    LtrChild *zygote = spawn_below(&context, NULL);
    LtrChild *stem = spawn_below(&context, zygote);
    LtrChild *worker = spawn_below(&context, stem);
    LtrChild *host = spawn_below(&context, NULL);

    child_exited(&context, zygote->pid, W_EXITCODE(0, SIGSEGV));
    assert_false(child_was_killed(zygote));
    assert_true(stem->gone && child_was_killed(stem));
    assert_true(worker->gone && child_was_killed(worker));
    assert_false(host->gone);

    LtrChild *all[] = {zygote, stem, worker, host};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        child_free(all[i]);
    event_free(context.wake);
    event_base_free(context.base);
    g_hash_table_unref(context.children);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(forks_count_as_killed_with_their_zygote)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
