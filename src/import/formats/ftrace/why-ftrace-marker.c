/* What programs write to trace_marker, most of it in the form of Android's atrace. */
#include "why-ftrace-record.h"

#include <math.h>

#define MAX_NUMBER_CHARS 63

/* Chrome follows a name with "|key=value;key=value|category". Other names may hold bars. */
static void parse_name(WhyFtraceBatch *batch, WhyChars text, WhyRecord *record)
{
    WhyChars name = text;
    WhyChars args;
    WhyChars category;
    if (!why_chars_take_last(&name, '|', &category) || !why_chars_take_last(&name, '|', &args) ||
        (args.at < args.end && !memchr(args.at, '=', why_chars_len(args)))) {
        record->name = why_batch_intern(batch, text);
        return;
    }
    record->name = why_batch_intern(batch, name);
    record->category = why_batch_intern(batch, category);
    while (args.at < args.end) {
        WhyChars value = why_chars_take_field(&args, ';');
        const WhyChars key = why_chars_take_field(&value, '=');
        why_batch_add_arg(batch, record, key, value);
    }
}

static bool parse_value(WhyChars text, double *value)
{
    char digits[MAX_NUMBER_CHARS + 1];
    const size_t len = why_chars_len(text);
    if (len == 0 || len > MAX_NUMBER_CHARS)
        return false;
    memcpy(digits, text.at, len);
    digits[len] = '\0';
    /* printf() in a locale with a decimal comma wrote it. */
    g_strdelimit(digits, ",", '.');
    char *end;
    *value = g_ascii_strtod(digits, &end);
    return *end == '\0' && isfinite(*value);
}

/* "name|value", perhaps with "|category". */
static bool parse_counter(WhyFtraceBatch *batch, WhyChars rest, WhyRecord *record)
{
    WhyChars value;
    for (int tries = 0; tries < 2 && why_chars_take_last(&rest, '|', &value); tries++) {
        if (parse_value(value, &record->value)) {
            record->name = why_batch_intern(batch, rest);
            return true;
        }
    }
    return false;
}

static bool take_cookie(WhyChars text, WhyRecord *record)
{
    const bool negative = why_chars_take(&text, WHY_LITERAL("-"));
    if (!why_chars_take_number(&text, &record->cookie) || text.at != text.end)
        return false;
    record->cookie = negative ? -record->cookie : record->cookie;
    return true;
}

/* "name|cookie", to which Chrome adds its arguments and category. */
static bool parse_async(WhyFtraceBatch *batch, WhyChars rest, WhyRecord *record)
{
    WhyChars name = rest;
    for (WhyChars cookie; why_chars_take_last(&name, '|', &cookie);) {
        if (take_cookie(cookie, record)) {
            record->name = why_batch_intern(batch, name);
            return true;
        }
    }
    WhyChars cookie;
    if (!why_chars_take_last(&rest, '|', &cookie))
        return false;
    record->name = why_batch_intern(batch, rest);
    /* Far from the numbers that programs use. */
    record->cookie = why_pair(1U << 31, why_batch_intern(batch, cookie));
    return true;
}

/* "track|name" for an instant, "track|name|cookie" for a begin, and the same or "track|cookie" for
 * an end. */
static bool parse_on_track(WhyFtraceBatch *batch, char phase, WhyChars rest, WhyRecord *record)
{
    record->track = why_batch_intern(batch, why_chars_take_field(&rest, '|'));
    if (phase == 'N') {
        record->name = why_batch_intern(batch, rest);
        return true;
    }
    record->kind = phase == 'G' ? WHY_RECORD_ASYNC_BEGIN : WHY_RECORD_ASYNC_END;
    if (memchr(rest.at, '|', why_chars_len(rest)))
        return parse_async(batch, rest, record);
    return phase == 'H' && take_cookie(rest, record);
}

/* trace-cmd puts the writing function, or its address, in front. */
static void skip_writer(WhyChars *payload)
{
    WhyChars after = *payload;
    if (why_chars_take(&after, WHY_LITERAL("tracing_mark_write:")) ||
        (why_chars_take(&after, WHY_LITERAL("0x")) &&
         why_chars_take_until(&after, WHY_LITERAL(": "), NULL))) {
        why_chars_skip_blanks(&after);
        *payload = after;
    }
}

bool why_ftrace_parse_marker(WhyFtraceBatch *batch, WhyChars payload, WhyRecord *record)
{
    skip_writer(&payload);
    record->owner = WHY_SCHED_NOBODY;
    WhyChars rest = payload;
    const WhyChars phase = why_chars_take_field(&rest, '|');
    const bool owned = why_chars_len(phase) == 1 && why_chars_take_id(&rest, &record->owner);
    const bool named = owned && why_chars_take(&rest, WHY_LITERAL("|"));
    switch (why_chars_len(phase) == 1 && (owned || *phase.at == 'E') ? *phase.at : '\0') {
    case 'B':
        record->kind = WHY_RECORD_BEGIN;
        parse_name(batch, rest, record);
        return named;
    case 'E':
        record->kind = WHY_RECORD_END;
        if (named)
            parse_name(batch, rest, record);
        return true;
    case 'C':
        record->kind = WHY_RECORD_COUNTER;
        return named && parse_counter(batch, rest, record);
    case 'S':
    case 'F':
        record->kind = *phase.at == 'S' ? WHY_RECORD_ASYNC_BEGIN : WHY_RECORD_ASYNC_END;
        return named && parse_async(batch, rest, record);
    case 'N':
    case 'G':
    case 'H':
        return named && parse_on_track(batch, *phase.at, rest, record);
    case 'I':
        parse_name(batch, rest, record);
        return named;
    default:
        record->owner = WHY_SCHED_NOBODY;
        if (why_chars_begins(payload, WHY_LITERAL("trace_event_clock_sync:")))
            record->kind = WHY_RECORD_CLOCK_SYNC;
        else
            record->name = why_batch_intern(batch, payload);
        return true;
    }
}
