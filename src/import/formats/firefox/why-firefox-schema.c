/* Marker schemas: the formats of payload fields, which markers nest, and their labels. */
#include "why-firefox-private.h"

#define MAX_LABEL_PARTS 16
#define MAX_DETAIL_LEN 200
#define FIELD_OPENING "{marker.data."
/* What is left dangling at either end of a label when a part of it is dropped. */
#define SEPARATORS " -:,"

static WhyStr intern(WhyFirefox *reader, const char *text)
{
    return why_json_intern(&reader->json, (WhyJsonText){text, strlen(text)});
}

static bool set_format(WhyFirefox *reader, WhyStr type, WhyStr key, WhyPayloadFormat format)
{
    return why_map_set(reader->memory, &reader->schemas.formats, why_pair(type, key), format);
}

/* Firefox gives no schema for some of its own types. */
static bool set_known_formats(WhyFirefox *reader)
{
    static const char *const network_times[] = {
        "domainLookupStart",     "domainLookupEnd", "connectStart",  "tcpConnectEnd", "connectEnd",
        "secureConnectionStart", "requestStart",    "responseStart", "responseEnd"};
    for (size_t i = 0; i < G_N_ELEMENTS(network_times); i++)
        if (!set_format(reader, intern(reader, "Network"), intern(reader, network_times[i]),
                        WHY_PAYLOAD_TIME))
            return false;
    return set_format(reader, intern(reader, "Text"), intern(reader, "name"), WHY_PAYLOAD_STRING) &&
           set_format(reader, intern(reader, "Log"), intern(reader, "message"), WHY_PAYLOAD_STRING);
}

WhyPayloadFormat why_firefox_field_format(const WhyFirefox *reader, WhyStr type, WhyStr key)
{
    const uint32_t format = why_map_get(&reader->schemas.formats, why_pair(type, key));
    return format == WHY_NONE ? WHY_PAYLOAD_PLAIN : (WhyPayloadFormat)format;
}

static bool read_field(WhyFirefox *reader, WhyStr type, const WhyOutlineNode *field)
{
    static const char *const names[] = {[WHY_PAYLOAD_TIME] = "time",
                                        [WHY_PAYLOAD_STRING] = "unique-string",
                                        [WHY_PAYLOAD_FLOW] = "flow-id",
                                        [WHY_PAYLOAD_LAST_FLOW] = "terminating-flow-id"};
    const WhyStr key = why_outline_string(&reader->json, field, "key");
    const WhyJsonText name = why_outline_text(&reader->json, field, "format");
    for (size_t format = WHY_PAYLOAD_TIME; format < G_N_ELEMENTS(names); format++)
        if (why_json_text_is(name, names[format]))
            return set_format(reader, type, key, (WhyPayloadFormat)format);
    return true;
}

/* Splits a template such as "Load {marker.data.url}" into parts. Other expressions in braces show
 * nothing. Leaves the schema without parts if the template shows no field. */
static bool parse_template(WhyFirefox *reader, WhyStr type, const char *at, WhySchema *schema)
{
    WhySchemas *schemas = &reader->schemas;
    bool shows_field = false;
    schema->first_part = (uint32_t)schemas->parts.len;
    for (size_t count = 0; *at && count < MAX_LABEL_PARTS; count++) {
        const char *open = at + strcspn(at, "{");
        const char *close = open + strcspn(open, "}");
        WhyLabelPart part = {{at, open - at}, NULL};
        WhyStr key = WHY_NONE;
        if (*close && g_str_has_prefix(open, FIELD_OPENING)) {
            open += strlen(FIELD_OPENING);
            key = why_json_intern(&reader->json, (WhyJsonText){open, close - open});
        }
        at = *close ? close + 1 : close;
        /* A flow's id tells the user nothing, and would give each marker a label of its own. */
        if (why_firefox_field_format(reader, type, key) >= WHY_PAYLOAD_FLOW) {
            const char *bracket = memrchr(part.text.at, '(', part.text.len);
            part.text.len = bracket ? bracket - part.text.at : 0;
            at += *at == ')' ? 1 : 0;
        } else if (key != WHY_NONE) {
            part.key = why_strings_get(reader->strings, key);
            shows_field = true;
        }
        if (!why_column_push(reader->memory, &schemas->parts, part))
            return false;
    }
    schema->part_count = shows_field ? (uint32_t)schemas->parts.len - schema->first_part : 0;
    schemas->parts.len = schema->first_part + schema->part_count;
    return true;
}

static bool read_schema(WhyFirefox *reader, const WhyOutlineNode *node)
{
    static const char *const templates[] = {"chartLabel", "tableLabel", "tooltipLabel"};
    WhySchemas *schemas = &reader->schemas;
    const WhyStr type = why_outline_string(&reader->json, node, "name");
    uint32_t *slot = why_map_slot(reader->memory, &schemas->of_type, type);
    if (!slot || *slot != WHY_NONE)
        return slot != NULL;
    *slot = (uint32_t)schemas->list.len;

    const WhyOutlineNode *fields = why_outline_get(node, "fields");
    WHY_EACH_CHILD (field, fields ? fields : why_outline_get(node, "data"))
        if (!read_field(reader, type, field))
            return false;
    WhySchema schema = {.stack_based = why_outline_is(why_outline_get(node, "isStackBased"), 't')};
    schemas->declares_nesting |= schema.stack_based;
    for (size_t i = 0; i < G_N_ELEMENTS(templates) && schema.part_count == 0; i++) {
        const WhyStr template = why_outline_string(&reader->json, node, templates[i]);
        if (!parse_template(reader, type, why_strings_get(reader->strings, template), &schema))
            return false;
    }
    return why_column_push(reader->memory, &schemas->list, schema);
}

bool why_firefox_read_schemas(WhyFirefox *reader, const WhyOutlineNode *meta)
{
    if (reader->schemas.formats.len == 0 && !set_known_formats(reader))
        return false;
    WHY_EACH_CHILD (schema, why_outline_get(meta, "markerSchema"))
        if (!read_schema(reader, schema))
            return false;
    return true;
}

static const WhySchema *current_schema(const WhyFirefox *reader)
{
    const uint32_t number = why_map_get(&reader->schemas.of_type, reader->payload.type);
    return number == WHY_NONE ? NULL : &reader->schemas.list.at[number];
}

bool why_firefox_is_stack_based(const WhyFirefox *reader)
{
    const WhyJsonText type = reader->payload.type_name;
    if (!reader->schemas.declares_nesting)
        return why_json_text_is(type, "tracing") || why_json_text_is(type, "DOMEvent");
    const WhySchema *schema = current_schema(reader);
    return schema && schema->stack_based;
}

/* A buffer for a label's detail. The extra byte shows whether truncating would split a
 * character. */
typedef struct {
    char at[MAX_DETAIL_LEN + 1];
    size_t len;
} Detail;

static void append(Detail *detail, WhyJsonText text)
{
    const size_t len = MIN(text.len, sizeof detail->at - detail->len);
    memcpy(detail->at + detail->len, text.at, len);
    detail->len += len;
}

/* False if the payload has no such member to show. */
static inline bool append_field(Detail *detail, const WhyFirefox *reader, const char *name)
{
    const WhyPayloadField *field = why_firefox_field(reader, name);
    if (!field || field->type == WHY_ARG_NULL || field->type == WHY_ARG_OBJECT)
        return false;
    append(detail, field->text);
    return field->text.len > 0;
}

WhyStr why_firefox_describe(WhyFirefox *reader, WhyStr name)
{
    const WhySchema *schema = current_schema(reader);
    Detail detail;
    detail.len = 0;
    bool shows_value = false;
    if (schema && schema->part_count > 0) {
        const WhyLabelPart *parts = reader->schemas.parts.at + schema->first_part;
        for (const WhyLabelPart *part = parts; part < parts + schema->part_count; part++) {
            append(&detail, part->text);
            shows_value |= part->key && append_field(&detail, reader, part->key);
        }
    } else {
        shows_value = append_field(&detail, reader, "name") ||
                      append_field(&detail, reader, "eventType") ||
                      append_field(&detail, reader, "messageType");
    }
    if (!shows_value)
        return WHY_STR_EMPTY;

    if (detail.len > MAX_DETAIL_LEN)
        detail.len = g_utf8_prev_char(detail.at + detail.len) - detail.at;
    while (detail.len > 0 && strchr(SEPARATORS, detail.at[detail.len - 1]))
        detail.len--;
    detail.at[detail.len] = '\0';
    const char *start = detail.at;
    const char *name_text = why_strings_get(reader->strings, name);
    if (*start == *name_text && g_str_has_prefix(start, name_text) &&
        strchr(" :", start[strlen(name_text)]))
        start += strlen(name_text);
    /* A hyphen that no space follows is a minus. */
    while (*start && strchr(SEPARATORS, *start) && (*start != '-' || start[1] == ' '))
        start++;
    return why_json_intern(&reader->json, (WhyJsonText){start, detail.at + detail.len - start});
}
