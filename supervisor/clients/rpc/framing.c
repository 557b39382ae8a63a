#include "supervisor/clients/rpc/framing.h"

#include <string.h>

#define LENGTH_FIELD "Content-Length:"

enum { HEADER_LIMIT_KB = 8, CHUNK_SIZE = 64 << 10 };

/* Up to its empty line. False at the end of the stream. */
static bool read_header(FILE *in, GString *header)
{
    while (!g_str_has_suffix(header->str, "\n\n") && header->len <= HEADER_LIMIT_KB << 10) {
        int c = getc(in);
        if (c == EOF)
            return false;
        if (c != '\r' && (c != '\n' || header->len > 0))
            g_string_append_c(header, (char)c);
    }
    return true;
}

static bool find_length(const GString *header, guint64 *length)
{
    if (header->len > HEADER_LIMIT_KB << 10)
        return false;
    g_auto(GStrv) fields = g_strsplit(header->str, "\n", -1);
    for (char **field = fields; *field != NULL; field++)
        if (g_ascii_strncasecmp(*field, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
            return g_ascii_string_to_unsigned(g_strstrip(*field + strlen(LENGTH_FIELD)), 10, 0,
                                              G_MAXUINT64, length, NULL);
    return false;
}

static bool read_message(FILE *in, GString *message)
{
    g_autoptr(GString) header = g_string_new(NULL);
    guint64 left = 0;
    if (!read_header(in, header))
        return false;
    if (!find_length(header, &left)) {
        g_printerr("ltrctl: a message must begin with a header of at most %d KB that gives its "
                   "Content-Length\n",
                   HEADER_LIMIT_KB);
        return false;
    }
    while (left > 0) {
        char chunk[CHUNK_SIZE];
        size_t count = fread(chunk, 1, MIN(left, sizeof chunk), in);
        if (count == 0)
            return false;
        g_string_append_len(message, chunk, (gssize)MIN(count, LTR_RPC_LIMIT + 1 - message->len));
        left -= count;
    }
    return true;
}

static void write_message(FILE *out, const char *message)
{
    (void)fprintf(out, LENGTH_FIELD " %zu\r\n\r\n%s", strlen(message), message);
}

const LtrFraming rpc_headers = {read_message, write_message};

static bool read_line(FILE *in, GString *message)
{
    for (int c = getc(in); c != EOF; c = getc(in)) {
        if (c == '\n' && message->len > 0)
            return true;
        if (message->len <= LTR_RPC_LIMIT && (message->len > 0 || !g_ascii_isspace(c)))
            g_string_append_c(message, (char)c);
    }
    return message->len > 0;
}

static void write_line(FILE *out, const char *message)
{
    (void)fprintf(out, "%s\n", message);
}

const LtrFraming rpc_lines = {read_line, write_line};
