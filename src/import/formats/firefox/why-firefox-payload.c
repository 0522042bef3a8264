/* A marker's payload: scans its members, and stores them as arguments. */
#include "why-firefox-private.h"

#include <inttypes.h>

/* The position of a member's value, or of the object's closing brace if it has no such member. */
static const char *find_member(WhyJson *json, const char *at, const char *name)
{
    at = why_json_space(json, at + 1);
    while (at && *at != '}') {
        WhyJsonText key;
        at = why_json_key(json, at, &key);
        if (!at || why_json_text_is(key, name))
            return at;
        at = why_json_skip(json, at);
        at = at ? why_json_comma(json, at, '}') : NULL;
    }
    return at;
}

static int64_t find_number(WhyJson *json, const char *object, const char *name)
{
    const char *value = object && *object == '{' ? find_member(json, object, name) : NULL;
    int64_t number;
    return value && why_time_scan(value, 0, &number) ? number : WHY_ABSENT;
}

/* Gecko writes a marker's stack as a thread with one sample. */
static int64_t find_sampled_stack(WhyJson *json, const char *thread)
{
    const char *samples = find_member(json, thread, "samples");
    if (!samples || *samples != '{')
        return WHY_ABSENT;
    int64_t position = find_number(json, find_member(json, samples, "schema"), "stack");
    const char *at = find_member(json, samples, "data");
    for (int depth = 0; depth < 2; depth++)
        at = at && *at == '[' ? why_json_space(json, at + 1) : NULL;
    for (; at && position > 0; position--) {
        at = why_json_skip(json, at);
        at = at ? why_json_comma(json, at, ']') : NULL;
    }
    int64_t stack;
    return at && position == 0 && why_time_scan(at, 0, &stack) ? stack : WHY_ABSENT;
}

/* Reads a member "stack", or a "cause" that holds one. NULL for any other member. */
static const char *scan_stack(WhyFirefox *reader, WhyJsonText key, const char *at)
{
    WhyJson *json = &reader->json;
    int64_t stack;
    if (why_json_text_is(key, "stack"))
        stack = find_sampled_stack(json, at);
    else if (!why_json_text_is(key, "cause") ||
             (stack = find_number(json, at, "stack")) == WHY_ABSENT)
        return NULL;
    uint64_t open = 0;
    const char *end = why_json_skim(json, at, &open);
    reader->payload.stack = stack;
    return open == 0 ? end : NULL;
}

static const char *scan_value(WhyJson *json, const char *at, WhyPayloadField *field)
{
    const char *end;
    if (*at == '"') {
        field->type = WHY_ARG_STRING;
        end = why_json_string(json, at, &field->text);
        if (!end || field->text.at == at + 1)
            return end;
        /* Decoded text lasts only until the next string. */
        field->type = WHY_ARG_INTERNED;
        field->number = why_json_intern(json, field->text);
        if (field->number == WHY_NONE)
            return why_json_refuse(json, at);
        field->text.at = why_strings_get(json->strings, (WhyStr)field->number);
        return end;
    }
    if (*at == '{' || *at == '[') {
        field->type = WHY_ARG_OBJECT;
        end = why_json_skip(json, at);
    } else {
        WhyArg scalar = {0};
        end = why_json_scalar(json, at, &scalar);
        field->type = scalar.type;
        field->number = scalar.magnitude;
    }
    field->text = (WhyJsonText){at, end ? end - at : 0};
    return end;
}

static const char *scan_member(WhyFirefox *reader, const char *quote)
{
    WhyJson *json = &reader->json;
    WhyPayload *payload = &reader->payload;
    WhyPayloadField field = {0};
    const char *at = field.at = why_json_key(json, quote, &field.name);
    if (!at)
        return NULL;
    field.key = why_json_intern_read(json, field.name);
    if (field.key == WHY_NONE)
        return why_json_refuse(json, at);
    /* A decoded key lasts only until the next string. */
    if (field.name.at != quote + 1)
        field.name = why_firefox_text(reader, field.key);
    const char *end = *at == '{' ? scan_stack(reader, field.name, at) : NULL;
    if (end)
        return end;

    end = scan_value(json, at, &field);
    /* A member with the key that we store stacks under is dropped, or it would be taken for one. */
    if (!end || field.key == reader->stack_key)
        return end;
    if (*at == '"' && why_json_text_is(field.name, "type")) {
        payload->type_name = field.text;
        payload->type = why_json_intern(json, field.text);
    }
    return !json->refused_memory && why_column_push(reader->memory, &payload->fields, field)
               ? end
               : why_json_refuse(json, at);
}

const char *why_firefox_scan_payload(WhyFirefox *reader, const char *at)
{
    WhyJson *json = &reader->json;
    if (*at != '{')
        return why_json_skip(json, at);
    at = why_json_space(json, at + 1);
    while (at && *at != '}') {
        at = scan_member(reader, at);
        at = at ? why_json_comma(json, at, '}') : NULL;
    }
    return at ? at + 1 : NULL;
}

void why_firefox_resolve_payload(WhyFirefox *reader)
{
    WhyPayload *payload = &reader->payload;
    for (size_t i = 0; i < payload->fields.len; i++) {
        WhyPayloadField *field = &payload->fields.at[i];
        if (field->type != WHY_ARG_INTEGER && field->type != WHY_ARG_NEGATIVE_INTEGER &&
            field->type != WHY_ARG_DECIMAL)
            continue;
        const bool is_start_or_end =
            why_json_text_is(field->name, "startTime") || why_json_text_is(field->name, "endTime");
        field->format = is_start_or_end
                            ? WHY_PAYLOAD_TIME
                            : why_firefox_field_format(reader, payload->type, field->key);
        if (field->format < WHY_PAYLOAD_STRING)
            continue;
        const WhyStr text = why_firefox_string(reader, why_payload_number(field, 0), field->at);
        field->type = WHY_ARG_INTERNED;
        field->number = text;
        field->text = why_firefox_text(reader, text);
    }
}

/* Stores a time in the file's unit, milliseconds, but on the root process's clock. */
static bool put_shifted_time(WhyFirefox *reader, WhyStr key, WhyTime own_time)
{
    const WhyTime time = why_time_add_saturating(own_time, reader->shift);
    WhyShortText buffer;
    size_t len =
        g_snprintf(buffer.text, sizeof buffer.text, "%s%" PRId64 ".%06" PRId64, time < 0 ? "-" : "",
                   ABS(time) / WHY_MILLISECOND, ABS(time) % WHY_MILLISECOND);
    while (buffer.text[len - 1] == '0')
        len--;
    if (buffer.text[len - 1] == '.')
        len--;
    return why_args_put_text(reader->memory, &reader->scratch, key, WHY_ARG_DECIMAL, buffer.text,
                             len);
}

static bool put_field(WhyFirefox *reader, const WhyPayloadField *field)
{
    WhyBytes *list = &reader->scratch;
    switch (field->type) {
    case WHY_ARG_STRING:
        return why_json_put_string(&reader->json, list, field->key, field->text);
    case WHY_ARG_INTEGER:
    case WHY_ARG_NEGATIVE_INTEGER:
    case WHY_ARG_INTERNED:
        return why_args_put_number(reader->memory, list, field->key, field->type, field->number);
    default:
        return why_json_arg(&reader->json, field->at, field->key, list) != NULL;
    }
}

WhyArgsRef why_firefox_store_payload(WhyFirefox *reader, WhyRange times)
{
    const WhyPayload *payload = &reader->payload;
    WhyBytes *list = &reader->scratch;
    list->len = 0;
    for (size_t i = 0; i < payload->fields.len; i++) {
        const WhyPayloadField *field = &payload->fields.at[i];
        const WhyTime time = field->format == WHY_PAYLOAD_TIME
                                 ? why_payload_number(field, WHY_MS_SCALE)
                                 : WHY_ABSENT;
        if ((time == times.start && why_json_text_is(field->name, "startTime")) ||
            (time == times.end && why_json_text_is(field->name, "endTime")))
            continue;
        const bool needs_shift = time != WHY_ABSENT && reader->shift != 0;
        if (needs_shift ? !put_shifted_time(reader, field->key, time) : !put_field(reader, field))
            return WHY_NONE;
    }
    const WhyStackId stack = why_firefox_stack(reader, payload->stack, NULL);
    if (stack != WHY_NO_STACK &&
        !why_args_put_number(reader->memory, list, reader->stack_key, WHY_ARG_INTEGER, stack))
        return WHY_NONE;
    if (list->len > 0 && !why_args_put(reader->memory, list, WHY_STR_EMPTY, WHY_ARG_END))
        return WHY_NONE;
    return why_builder_args(reader->builder, list->at, list->len);
}
