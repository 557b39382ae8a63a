#include "common/store/guard.h"

#include <glib.h>
#include <setjmp.h>
#include <signal.h>

static _Thread_local sigjmp_buf *way_out;
static struct sigaction earlier[NSIG];

static void on_fault(int number)
{
    if (way_out != NULL)
        siglongjmp(*way_out, 1);
    sigaction(number, &earlier[number], NULL);
    (void)raise(number);
}

void guard_on_assertion(MDB_env *env, const char *message)
{
    if (way_out != NULL)
        siglongjmp(*way_out, 1);
}

void guard_arm(void)
{
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE};
    /* With SA_NODEFER, no mask has to be saved and restored around each call. */
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_NODEFER | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++) {
        struct sigaction before;
        if (sigaction(FAULTS[i], &action, &before) == 0 && before.sa_handler != on_fault)
            earlier[FAULTS[i]] = before;
    }
}

int guard_call(int (*work)(void *data), void *data)
{
    sigjmp_buf here;
    sigjmp_buf *outer = way_out;
    volatile int code = MDB_CORRUPTED;
    if (sigsetjmp(here, 0) == 0) {
        way_out = &here;
        code = work(data);
    }
    way_out = outer;
    return code;
}
