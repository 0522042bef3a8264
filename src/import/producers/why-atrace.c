/* Parses atrace markers and gives them to the builder. why-atrace.h lists their forms. */
#include "why-atrace.h"

#include "why-art-locks.h"
#include "why-link-spaces.h"
#include "why-slice-builder.h"

#include <math.h>

#define MAX_NUMBER_CHARS 63

/* Chromium follows a name with "|key=value;key=value|category". Other names may contain "|" too. */
static void parse_name(WhyInterner *interner, WhyChars text, WhyAtraceMarker *marker)
{
    WhyChars name = text;
    WhyChars args;
    WhyChars category;
    if (!why_chars_take_last(&name, '|', &category) || !why_chars_take_last(&name, '|', &args) ||
        (args.at < args.end && !memchr(args.at, '=', why_chars_len(args)))) {
        marker->name = why_interner_add(interner, text);
        return;
    }
    marker->name = why_interner_add(interner, name);
    marker->category = why_interner_add(interner, category);
    while (args.at < args.end) {
        WhyChars value = why_chars_take_field(&args, ';');
        const WhyChars key = why_chars_take_field(&value, '=');
        why_interner_add_arg(interner, &marker->args, key, value);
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
    /* The program may have printed the value in a locale with a decimal comma. */
    g_strdelimit(digits, ",", '.');
    char *end;
    *value = g_ascii_strtod(digits, &end);
    return *end == '\0' && isfinite(*value);
}

/* "name|value", perhaps with "|category". */
static bool parse_counter(WhyInterner *interner, WhyChars rest, WhyAtraceMarker *marker)
{
    WhyChars value;
    for (int tries = 0; tries < 2 && why_chars_take_last(&rest, '|', &value); tries++) {
        if (parse_value(value, &marker->value)) {
            marker->name = why_interner_add(interner, rest);
            return true;
        }
    }
    return false;
}

static bool parse_cookie(WhyChars text, WhyAtraceMarker *marker)
{
    const bool negative = why_chars_take(&text, WHY_LITERAL("-"));
    if (!why_chars_take_number(&text, &marker->cookie) || text.at != text.end)
        return false;
    marker->cookie = negative ? -marker->cookie : marker->cookie;
    return true;
}

/* "name|cookie", to which Chromium adds its arguments and category. */
static bool parse_async(WhyInterner *interner, WhyChars rest, WhyAtraceMarker *marker)
{
    WhyChars cookie;
    for (WhyChars name = rest; why_chars_take_last(&name, '|', &cookie);) {
        if (parse_cookie(cookie, marker)) {
            marker->name = why_interner_add(interner, name);
            return true;
        }
    }
    if (!why_chars_take_last(&rest, '|', &cookie))
        return false;
    marker->name = why_interner_add(interner, rest);
    /* A cookie that is text becomes a number, far from those that programs use. */
    marker->cookie = why_pair(1U << 31, why_interner_add(interner, cookie));
    return true;
}

/* "track|name" for an instant, "track|name|cookie" for a begin, and the same or "track|cookie" for
 * an end. */
static bool parse_on_track(WhyInterner *interner, char phase, WhyChars rest,
                           WhyAtraceMarker *marker)
{
    marker->track = why_interner_add(interner, why_chars_take_field(&rest, '|'));
    if (phase == 'N') {
        marker->name = why_interner_add(interner, rest);
        return true;
    }
    marker->kind = phase == 'G' ? WHY_ATRACE_ASYNC_BEGIN : WHY_ATRACE_ASYNC_END;
    if (memchr(rest.at, '|', why_chars_len(rest)))
        return parse_async(interner, rest, marker);
    return phase == 'H' && parse_cookie(rest, marker);
}

bool why_atrace_parse(WhyInterner *interner, WhyChars text, WhyAtraceMarker *marker)
{
    /* trace-cmd puts the writing function, or its address, in front. */
    WhyChars after = text;
    if (why_chars_take(&after, WHY_LITERAL("tracing_mark_write:")) ||
        (why_chars_take(&after, WHY_LITERAL("0x")) &&
         why_chars_take_until(&after, WHY_LITERAL(": "), NULL))) {
        why_chars_skip_blanks(&after);
        text = after;
    }
    *marker = (WhyAtraceMarker){.owner = WHY_SCHED_NOBODY};
    WhyChars rest = text;
    const WhyChars phase = why_chars_take_field(&rest, '|');
    const bool has_pid = why_chars_len(phase) == 1 && why_chars_take_id(&rest, &marker->owner);
    const bool has_name = has_pid && why_chars_take(&rest, WHY_LITERAL("|"));
    switch (why_chars_len(phase) == 1 && (has_pid || *phase.at == 'E') ? *phase.at : '\0') {
    case 'B':
    case 'I':
        marker->kind = *phase.at == 'B' ? WHY_ATRACE_BEGIN : WHY_ATRACE_INSTANT;
        parse_name(interner, rest, marker);
        return has_name;
    case 'E':
        marker->kind = WHY_ATRACE_END;
        if (has_name)
            parse_name(interner, rest, marker);
        return true;
    case 'C':
        marker->kind = WHY_ATRACE_COUNTER;
        return has_name && parse_counter(interner, rest, marker);
    case 'S':
    case 'F':
        marker->kind = *phase.at == 'S' ? WHY_ATRACE_ASYNC_BEGIN : WHY_ATRACE_ASYNC_END;
        return has_name && parse_async(interner, rest, marker);
    case 'N':
    case 'G':
    case 'H':
        return has_name && parse_on_track(interner, *phase.at, rest, marker);
    default:
        marker->owner = WHY_SCHED_NOBODY;
        if (why_chars_begins(text, WHY_LITERAL(WHY_ATRACE_CLOCK_SYNC_TEXT)))
            marker->kind = WHY_ATRACE_CLOCK_SYNC;
        else
            marker->name = why_interner_add(interner, text);
        return true;
    }
}

static WhyGroupId find_owner(WhyBuilder *builder, const WhyAtraceMarker *marker)
{
    return why_builder_process(builder, (WhyId){marker->owner, WHY_ID_DECIMAL});
}

/* Async events go to the track that they name, or else to one that is named after them. */
static bool add_async(WhyBuilder *builder, const WhyAtraceMarker *marker, WhyEvent event)
{
    const bool has_track = marker->track != WHY_STR_EMPTY;
    event.thread = why_builder_async_track(builder, find_owner(builder, marker),
                                           has_track ? marker->track
                                                     : why_builder_get_key(builder, event.label));
    uint32_t space = why_builder_space(builder, 0, WHY_SPACE_ATRACE);
    space = why_builder_space(builder, space, (uint32_t)MAX(marker->owner, 0));
    space = why_builder_space(builder, space, has_track ? marker->track : marker->name);
    WhyAsyncRole role = marker->kind == WHY_ATRACE_ASYNC_END ? WHY_ASYNC_END : WHY_ASYNC_INSTANT;
    /* Android's wake locks repeat their start, and finish once. */
    if (marker->kind == WHY_ATRACE_ASYNC_BEGIN)
        role = has_track ? WHY_ASYNC_BEGIN_UNNESTED : WHY_ASYNC_BEGIN_ONCE;
    return why_builder_add_async(builder, &event, (WhyLink){marker->cookie, space}, role);
}

bool why_atrace_add(WhyBuilder *builder, const WhyInterner *interner, const WhyAtraceMarker *marker,
                    const WhySchedEvent *writer)
{
    if (marker->kind == WHY_ATRACE_COUNTER)
        return why_builder_add_counter_sample(
            builder, why_builder_counter(builder, find_owner(builder, marker), marker->name),
            writer->time, marker->value);
    WhyEvent event = {
        .time = writer->time,
        .label = why_builder_label(builder, marker->name, marker->category, WHY_STR_EMPTY)};
    if (event.label == WHY_NONE)
        return false;
    if (marker->args.len > 0)
        event.args =
            why_builder_args(builder, interner->args.at + marker->args.at, marker->args.len);
    if (!why_atrace_names_own_process(marker))
        return add_async(builder, marker, event);
    event.thread = writer->current <= 0 ? why_builder_track_of_cpu(builder, writer->cpu)
                                        : why_builder_track_of_tid(builder, writer->current);
    if (marker->kind == WHY_ATRACE_BEGIN)
        return why_art_describe_slice(builder, &event, marker->name) &&
               why_builder_begin_slice(builder, &event, WHY_TIME_NONE);
    return marker->kind == WHY_ATRACE_END
               ? why_builder_end_slice(builder, &event, WHY_TIME_NONE)
               : why_builder_add_instant(builder, &event, WHY_SCOPE_THREAD);
}
