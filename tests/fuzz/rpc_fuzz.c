/* JSON-RPC on a stream, as LSP and DAP frame it, and as MCP does. */
#include "tests/fuzz/fuzz.h"

#include "supervisor/clients/rpc/rpc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const LtrFraming *framings[] = {&rpc_headers, &rpc_lines};
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(framings); i++) {
        LtrRpc rpc = {.framing = framings[i],
                      .in = fmemopen((void *)data, size, "r"),
                      .out = fopen("/dev/null", "we"),
                      .dialect = framings[i] == &rpc_lines ? LTR_RPC_MCP : LTR_RPC_LSP};
        for (LtrRpcMessage *message; (message = rpc_receive(&rpc)) != NULL;) {
            rpc_respond(&rpc, message, json_object_get(message->params));
            rpc_message_free(message);
        }
        (void)fclose(rpc.in);
        (void)fclose(rpc.out);
    }
    return 0;
}
