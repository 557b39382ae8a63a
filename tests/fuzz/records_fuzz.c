/* A stored record of each table, and the packed lists that records hold as bytes. */
#include "tests/fuzz/fuzz.h"

#include "common/store/uses.h"
#include "common/syntax/anchors.h"
#include "common/syntax/shape.h"

static void read_as_bytes(GBytes *bytes)
{
    LtrUse use;
    for (size_t offset = 0; uses_next(bytes, &offset, &use);)
        if (use.probes != NULL)
            (void)digest_bytes(use.probes, use.probes_size);
    g_autoptr(GArray) anchors = anchors_decode(bytes, NULL);
    if (anchors != NULL)
        anchors_find(anchors, LTR_ANCHOR_CODE, (LtrPosition){1, 0}, (LtrPosition){9, 0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const LtrType *const types[] = {
        &ltr_workspace_type,      &ltr_known_file_type, &ltr_trace_type,
        &ltr_answer_history_type, &ltr_shape_type,      &ltr_source_type,
        &ltr_result_history_type, &ltr_result_type,     &ltr_result_hits_type,
    };
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    read_as_bytes(bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autoptr(LtrRecord) record = wire_unpack(types[i], data, size, NULL);
        if (record == NULL)
            continue;
        fuzz_check_record(record);
        if (types[i] == &ltr_shape_type && ((LtrShape *)record)->regions->len > 0)
            shape_difference((LtrShape *)record, bytes, (LtrShape *)record);
    }
    return 0;
}
