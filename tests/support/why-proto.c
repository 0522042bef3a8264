#include "why-proto.h"

#include <stdint.h>
#include <string.h>

#define PADDED_SIZE 4

static void put_varint(GByteArray *out, uint64_t value)
{
    do {
        const uint8_t byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
        g_byte_array_append(out, &byte, 1);
    } while (value >>= 7);
}

/* Messages get padded lengths, as Perfetto's writers give them. */
static void close_message(GByteArray *out, GArray *open)
{
    const unsigned start = g_array_index(open, unsigned, open->len - 1);
    g_array_set_size(open, open->len - 1);
    const unsigned len = out->len - start - PADDED_SIZE;
    for (unsigned i = 0; i < PADDED_SIZE; i++)
        out->data[start + i] = (len >> 7 * i & 0x7f) | (i + 1 < PADDED_SIZE ? 0x80 : 0);
}

GByteArray *why_proto_encode(const char *text)
{
    GByteArray *out = g_byte_array_new();
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (char *at = (char *)text; *at;) {
        if (*at == ' ' || *at == '}') {
            if (*at++ == '}')
                close_message(out, open);
            continue;
        }
        const uint64_t field = g_ascii_strtoull(at, &at, 10);
        const char kind = *at++;
        put_varint(out, field << 3 | (kind == ':' ? 0 : kind == '#' ? 1 : 2));
        if (kind == ':') {
            put_varint(out, g_ascii_strtoull(at, &at, 0));
        } else if (kind == '#') {
            const uint64_t word = GUINT64_TO_LE(g_ascii_strtoull(at, &at, 0));
            g_byte_array_append(out, (const uint8_t *)&word, sizeof word);
        } else if (kind == '\'') {
            const unsigned len = strcspn(at, "'");
            put_varint(out, len);
            g_byte_array_append(out, (const uint8_t *)at, len);
            at += len + 1;
        } else {
            g_assert_cmpint(kind, ==, '{');
            g_array_append_val(open, out->len);
            g_byte_array_set_size(out, out->len + PADDED_SIZE);
        }
    }
    g_assert_cmpuint(open->len, ==, 0);
    return out;
}
