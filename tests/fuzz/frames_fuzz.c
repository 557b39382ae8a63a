/* A stream of frames, on each channel. */
#include "tests/fuzz/fuzz.h"

#include "supervisor/loop/peer.h"

#include <sys/socket.h>
#include <unistd.h>

static void on_message(void *data, void *message)
{
    fuzz_check_record(message);
}

static void on_close(void *data, const GError *error)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct event_base *base;
    base = base != NULL ? base : event_base_new();
    const LtrType *const *channels[] = {ltr_to_service, ltr_from_service, ltr_from_host,
                                        ltr_from_zygote, ltr_from_worker};
    for (size_t i = 0; i < G_N_ELEMENTS(channels); i++) {
        int ends[2];
        g_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        (void)send(ends[1], data, size, MSG_DONTWAIT);
        close(ends[1]);
        LtrPeer *peer =
            peer_new(base, ends[0], (LtrPeerHandler){channels[i], on_message, on_close, NULL});
        peer_hang_up(peer);
        peer_free(peer);
    }
    return 0;
}
