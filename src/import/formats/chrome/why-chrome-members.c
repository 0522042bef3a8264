/* Reads a JSON document's members other than the events: clocks, hosts, kernel traces, stacks. */
#include "why-chrome-private.h"

#include "why-clang.h"

#define STACK_FRAMES_KEY "stackFrames"

/* The base is in units of ten to the power `scale` nanoseconds. */
static const char *read_clock_base(WhyChromeReader *reader, const char *at, int scale)
{
    WhyTime base;
    at = why_chrome_parse_time(&reader->batch.json, at, scale, &base, NULL);
    why_builder_set_clock_base(reader->committer.builder, base);
    return at;
}

static const char *read_host(WhyChromeReader *reader, const char *quote)
{
    WhyJson *json = &reader->batch.json;
    WhyJsonText text;
    const char *end = why_json_string(json, quote, &text);
    const WhyStr name = end ? why_json_intern(json, text) : WHY_NONE;
    if (name == WHY_NONE)
        return NULL;
    why_builder_set_host(reader->committer.builder, name);
    return end;
}

static const char *read_rank(WhyChromeReader *reader, const char *brace)
{
    WhyJson *json = &reader->batch.json;
    const char *at = why_json_space(json, brace + 1);
    while (at && *at != '}') {
        WhyJsonText key;
        int64_t rank = -1;
        int64_t world_size = -1;
        at = why_json_key(json, at, &key);
        if (at && why_json_text_is(key, "rank"))
            at = why_chrome_parse_time(json, at, 0, &rank, NULL);
        else if (at && why_json_text_is(key, "world_size"))
            at = why_chrome_parse_time(json, at, 0, &world_size, NULL);
        else if (at)
            at = why_json_skip(json, at);
        at = at ? why_json_comma(json, at, '}') : NULL;
        if (at && rank >= 0 && rank < WHY_NONE)
            why_builder_set_rank(reader->committer.builder, (uint32_t)rank);
        if (at && world_size > 0 && world_size < WHY_NONE)
            why_pytorch_set_world_size(reader->committer.pytorch, (uint32_t)world_size);
    }
    return at ? at + 1 : NULL;
}

/* Reads a string that the end of the file cuts off. The string is copied to `closed` up to its last
 * whole line, and is given a closing quote there. */
static const char *read_cut_string(WhyJson *json, const char *quote, WhyBytes *closed,
                                   WhyJsonText *text)
{
    const char *end = json->end;
    const char *stop = end - 1;
    while (stop > quote && !(stop[0] == 'n' && stop[-1] == '\\' && stop[-2] != '\\'))
        stop--;
    if (!why_bytes_append(json->memory, closed, quote, stop + 1 - quote) ||
        !why_bytes_append(json->memory, closed, "\"", 1))
        return why_json_refuse(json, quote);
    const char *copy = why_json_use(json, closed);
    const bool read = copy && why_json_string(json, copy, text);
    json->end = end;
    return read ? end : why_json_fail(json, end);
}

static const char *read_system_trace(WhyChromeReader *reader, const char *quote, bool last)
{
    WhyJson *json = &reader->batch.json;
    WhyBytes *kept = &reader->system_trace;
    WhyBytes closed = {0};
    WhyJsonText text = {0};
    const char *end = why_json_string(json, quote, &text);
    if (!end && last && why_json_ran_out(json)) {
        end = read_cut_string(json, quote, &closed, &text);
        why_chrome_report(reader, WHY_PROBLEM_UNCLOSED_BLOCK, quote);
    }
    if (end && text.len > 0 &&
        (!why_bytes_append(json->memory, kept, text.at, text.len) ||
         !why_bytes_append(json->memory, kept, "\n", 1)))
        end = why_json_refuse(json, quote);
    why_column_clear(json->memory, &closed);
    return end;
}

/* Reads "stackFrames", or a member of a .cpuprofile, by encoding its whole value as arguments. If
 * the value is damaged, the part before the damage is kept. */
static const char *read_stack_member(WhyChromeReader *reader, WhyJsonText key, const char *at,
                                     bool last)
{
    static const uint8_t closers[WHY_ARGS_MAX_DEPTH + 2] = {WHY_ARG_END};
    WhyJson *json = &reader->batch.json;
    const bool is_table = why_json_text_is(key, STACK_FRAMES_KEY);
    const WhyStr name = why_json_intern(json, key);
    WhyBytes list = {0};
    const char *end = why_json_args(json, at, &list);
    if (end == json->end && !last)
        end = why_json_fail(json, end);
    const bool ran_out = !end && why_json_ran_out(json);
    if (!json->refused_memory && (last || !ran_out)) {
        const bool is_closed = why_bytes_append(json->memory, &list, closers, sizeof closers);
        const WhyArgReader value = {json->strings, list.at, 0};
        if (!is_closed ||
            (is_table ? !why_trace_stacks_add_table(&reader->committer.stacks, value)
                      : !why_v8_add_file_member(reader->committer.v8, name, value, !end)))
            end = why_json_refuse(json, at);
        else if (ran_out)
            end = json->end;
    }
    why_column_clear(json->memory, &list);
    return end;
}

static bool is_profile_member(WhyJsonText key, const char *value)
{
    return *value == '[' ? why_json_text_is(key, "nodes") || why_json_text_is(key, "timeDeltas")
                         : g_ascii_isdigit(*value) && (why_json_text_is(key, "startTime") ||
                                                       why_json_text_is(key, "endTime"));
}

const char *why_chrome_read_member(WhyChromeReader *reader, WhyJsonText key, const char *at,
                                   bool last)
{
    if (*at == '"' && why_json_text_is(key, WHY_CHROME_SYSTEM_TRACE_KEY))
        return read_system_trace(reader, at, last);
    if (*at == '[' && why_json_text_is(key, "samples")) {
        const char *first = why_json_space(&reader->batch.json, at + 1);
        if (first == reader->batch.json.end && !last)
            return why_json_fail(&reader->batch.json, first);
        /* A trace's samples are objects, and those of a .cpuprofile are numbers. */
        if (g_ascii_isdigit(*first) && !(reader->seen & SEEN_EVENTS))
            return read_stack_member(reader, key, at, last);
        reader->place = PLACE_SAMPLES;
        return at + 1;
    }
    if (*at == '"' && why_json_text_is(key, WHY_PYTORCH_HOST_KEY))
        return read_host(reader, at);
    if (*at == '{' && why_json_text_is(key, WHY_PYTORCH_RANK_KEY))
        return read_rank(reader, at);
    if (why_json_text_is(key, WHY_PYTORCH_CLOCK_BASE_KEY))
        return read_clock_base(reader, at, 0);
    if (why_json_text_is(key, WHY_CLANG_CLOCK_BASE_KEY)) {
        why_builder_set_parents_come_last(reader->committer.builder);
        return read_clock_base(reader, at, 3);
    }
    reader->seen |= why_json_text_is(key, "timeDeltas") ? SEEN_TIME_DELTAS : 0;
    if ((*at == '{' && why_json_text_is(key, STACK_FRAMES_KEY)) ||
        (!(reader->seen & SEEN_EVENTS) && is_profile_member(key, at)))
        return read_stack_member(reader, key, at, last);
    return at;
}
