/* The stream layer that converts UTF-16 text with a byte order mark to UTF-8. */
#include "why-stream-private.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

typedef struct {
    WhyLayer layer;
    GIConv converter;
    uint64_t bytes_converted;
    bool stopped;
    /* The start of a character whose end is not yet read waits here. */
    size_t input_len;
    char input[WHY_LAYER_INPUT_SIZE];
    size_t text_len;
    size_t text_used;
    /* Two bytes become at most three. */
    char text[WHY_LAYER_INPUT_SIZE / 2 * 3];
} Utf16;

static void convert_more(Utf16 *utf16)
{
    const size_t len =
        why_layer_read(utf16->layer.below, (uint8_t *)utf16->input + utf16->input_len,
                       sizeof utf16->input - utf16->input_len);
    utf16->input_len += len;
    char *next = utf16->input;
    char *end = utf16->text;
    size_t room = sizeof utf16->text;
    const bool is_invalid =
        g_iconv(utf16->converter, &next, &utf16->input_len, &end, &room) == (size_t)-1 &&
        errno != EINVAL;
    utf16->bytes_converted += next - utf16->input;
    memmove(utf16->input, next, utf16->input_len);
    utf16->text_len = end - utf16->text;
    utf16->text_used = 0;
    utf16->stopped = is_invalid || len == 0;
    if (utf16->stopped && utf16->input_len > 0)
        why_layer_report(&utf16->layer, WHY_DAMAGE_READ_ERROR, utf16->bytes_converted,
                         is_invalid ? _("the text is not valid UTF-16")
                                    : _("the UTF-16 text stops inside a character"));
}

static size_t read_utf16(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    Utf16 *utf16 = (Utf16 *)layer;
    while (utf16->text_used == utf16->text_len && !utf16->stopped)
        convert_more(utf16);
    const size_t len = MIN(size, utf16->text_len - utf16->text_used);
    memcpy(buffer, utf16->text + utf16->text_used, len);
    utf16->text_used += len;
    return len;
}

static void clear(WhyLayer *layer)
{
    g_iconv_close(((Utf16 *)layer)->converter);
}

WhyLayer *why_utf16_layer_new(void)
{
    Utf16 *utf16 = g_new0(Utf16, 1);
    utf16->layer = (WhyLayer){read_utf16, .clear = clear};
    /* Under this name the converter takes the byte order from the mark, and drops the mark. */
    utf16->converter = g_iconv_open("UTF-8", "UTF-16");
    return &utf16->layer;
}
