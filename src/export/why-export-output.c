/* Writes an export's JSON text. Numbers are formatted by hand, to avoid locales and rounding. */
#include "why-trace-export-private.h"

#include "why-samples.h"
#include "why-text.h"

#define FLUSH_SIZE ((size_t)64 << 10)
#define DIGITS "0123456789"

void why_export_flush(WhyExport *self)
{
    if (!self->error && !g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
        g_output_stream_write_all(self->stream, self->text->str, self->text->len, NULL,
                                  self->cancellable, &self->error);
    g_string_truncate(self->text, 0);
}

void why_export_next_item(WhyExport *self)
{
    if (self->text->len >= FLUSH_SIZE)
        why_export_flush(self);
    why_export_end_list(self, self->open_objects > 0 ? ",\n" : "\n");
    self->open_objects = 1;
}

void why_export_end_list(WhyExport *self, const char *closer)
{
    for (; self->open_objects > 0; self->open_objects--)
        g_string_append_c(self->text, '}');
    g_string_append(self->text, closer);
}

/* Adds a comma unless a list or object has just begun. Text is flushed only between items, so there
 * is always a last character to look at. */
static void write_key(WhyExport *self, const char *key)
{
    const char last = self->text->str[self->text->len - 1];
    if (last != '{' && last != '[')
        g_string_append_c(self->text, ',');
    if (key) {
        why_json_append_string(self->text, key);
        g_string_append_c(self->text, ':');
    }
}

void why_export_literal(WhyExport *self, const char *key, const char *json)
{
    write_key(self, key);
    g_string_append(self->text, json);
}

void why_export_text(WhyExport *self, const char *key, const char *text)
{
    write_key(self, key);
    why_json_append_string(self->text, text);
}

static void write_digits(WhyExport *self, const char *key, bool negative, uint64_t magnitude)
{
    char digits[24];
    char *const end = digits + sizeof digits;
    char *first = end;
    do
        *--first = DIGITS[magnitude % 10];
    while ((magnitude /= 10) > 0);
    if (negative)
        *--first = '-';
    write_key(self, key);
    g_string_append_len(self->text, first, end - first);
}

static uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

void why_export_integer(WhyExport *self, const char *key, int64_t value)
{
    write_digits(self, key, value < 0, magnitude_of(value));
}

void why_export_count(WhyExport *self, const char *key, uint64_t value)
{
    write_digits(self, key, false, value);
}

void why_export_duration(WhyExport *self, const char *key, WhyTime duration)
{
    write_digits(self, key, duration < 0, magnitude_of(duration) / WHY_MICROSECOND);
    uint64_t rest = magnitude_of(duration) % WHY_MICROSECOND;
    if (rest > 0)
        g_string_append_c(self->text, '.');
    for (; rest > 0; rest = rest % 100 * 10)
        g_string_append_c(self->text, DIGITS[rest / 100]);
}

void why_export_time(WhyExport *self, const char *key, WhyTime time)
{
    why_export_duration(self, key, self->origin + time);
}

void why_export_begin_event(WhyExport *self, char phase, WhyTrackId track, WhyTidKind kind,
                            WhyTime time)
{
    why_export_next_item(self);
    g_string_append(self->text, "{\"ph\":\"");
    g_string_append_c(self->text, phase);
    g_string_append_c(self->text, '"');
    why_export_thread(self, track, kind);
    if (time != WHY_TIME_NONE)
        why_export_time(self, "ts", time);
}

void why_export_label(WhyExport *self, const char *category, const char *name)
{
    why_export_text(self, "cat", category);
    why_export_text(self, "name", name);
}

void why_export_convention(WhyExport *self, const char *name, WhyTrackId track, WhyTime time)
{
    why_export_begin_event(self, 'I', track, WHY_TRACK_TID, time);
    why_export_label(self, "whylate", name);
    why_export_begin_args(self);
}

void why_export_begin_args(WhyExport *self)
{
    g_string_append(self->text, ",\"args\":{");
    self->open_objects++;
}

/* A capture keeps the text of numbers that JSON does not allow, such as NaN and 01.5. */
static bool is_json_number(const char *text)
{
    text += *text == '-' ? 1 : 0;
    size_t digits = strspn(text, DIGITS);
    if (digits == 0 || (digits > 1 && *text == '0'))
        return false;
    text += digits;
    if (*text == '.') {
        digits = strspn(++text, DIGITS);
        text += digits;
    }
    if (digits > 0 && g_ascii_tolower(*text) == 'e') {
        text += text[1] == '-' || text[1] == '+' ? 2 : 1;
        digits = strspn(text, DIGITS);
        text += digits;
    }
    return digits > 0 && *text == '\0';
}

static void write_leaf(WhyExport *self, const char *key, const WhyArg *arg)
{
    char buffer[WHY_ARG_TEXT_SIZE];
    if (arg->type == WHY_ARG_INTEGER || arg->type == WHY_ARG_NEGATIVE_INTEGER)
        write_digits(self, key, arg->type == WHY_ARG_NEGATIVE_INTEGER, arg->magnitude);
    else if (arg->type == WHY_ARG_STRING ||
             (arg->type == WHY_ARG_DECIMAL && !is_json_number(arg->text)))
        why_export_text(self, key, arg->text);
    else
        why_export_literal(self, key, why_arg_format(arg, buffer));
}

void why_export_slice_args(WhyExport *self, WhySliceId slice)
{
    const WhyCapture *capture = self->capture;
    const WhyStackId stack = capture->stacks.len > 0 ? why_slice_stack(capture, slice) : WHY_NONE;
    if (stack != WHY_NONE) {
        why_bits_add(self->stacks, stack);
        /* "sf" (stack frame) is the id of an entry in the file's "stackFrames". */
        why_export_count(self, "sf", stack);
    }

    why_export_begin_args(self);
    char closers[WHY_ARGS_MAX_DEPTH + 2];
    uint32_t depth = 0;
    closers[0] = '}';
    WhyArgReader reader = why_slice_args(capture, slice);
    for (WhyArg arg; why_args_next(&reader, &arg);) {
        for (; depth > arg.depth; depth--)
            g_string_append_c(self->text, closers[depth]);
        const char *key = closers[depth] == '}' ? why_capture_text(capture, arg.key) : NULL;
        if (stack != WHY_NONE && arg.type == WHY_ARG_INTEGER && depth == 0 &&
            strcmp(key, WHY_STACK_ARGUMENT) == 0)
            continue;
        if (arg.type == WHY_ARG_OBJECT || arg.type == WHY_ARG_ARRAY) {
            why_export_literal(self, key, arg.type == WHY_ARG_OBJECT ? "{" : "[");
            closers[++depth] = arg.type == WHY_ARG_OBJECT ? '}' : ']';
        } else {
            write_leaf(self, key, &arg);
        }
    }
    for (; depth > 0; depth--)
        g_string_append_c(self->text, closers[depth]);
}
