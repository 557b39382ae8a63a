#include "common/store/parsed.h"

GBytes *parsed_read(const char *absolute)
{
    char *text = NULL;
    gsize size = 0;
    g_file_get_contents(absolute, &text, &size, NULL);
    return g_bytes_new_take(text, size);
}

const char *parsed_text(GBytes *text, size_t *size)
{
    const char *data = g_bytes_get_data(text, size);
    return data != NULL ? data : "";
}

LtrParsed *parsed_get(LtrLedger *ledger, const char *path, GBytes *text)
{
    LtrFact *parser = ledger_fact(ledger, LTR_INPUT_KIND_TOOL, "ltr-supervisor");
    size_t size = 0;
    const char *data = parsed_text(text, &size);
    LtrDigest stamp = digest_chain(digest_bytes(data, size), ledger_digest(ledger, parser));
    g_autoptr(LtrParsed) kept = store_get(ledger->store, LTR_TABLE_PARSED, digest_string(path));
    return kept != NULL && digest_equal(kept->stamp, stamp) ? g_steal_pointer(&kept)
                                                            : wire_copy(LTR_PARSED(.stamp = stamp));
}

void parsed_keep(LtrLedger *ledger, const char *path, const LtrParsed *parsed)
{
    store_put(ledger->store, LTR_TABLE_PARSED, digest_string(path), parsed);
}
