/* For disk.mjs: begins a transaction on a workspace's store, says so, and waits to be killed. */
#include "common/store/store.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(LtrStore) store = store_new();
    if (argc != 2 || !store_attach(store, argv[1], MDB_RDONLY, NULL) || store->snapshot == NULL)
        return 1;
    return puts("reading") < 0 || fflush(stdout) != 0 || getchar() != EOF;
}
