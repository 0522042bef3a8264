/* Marker schemas: the formats of payload fields, which markers nest, and their labels. */
#include "why-firefox-private.h"

#include "why-samples.h"

#define MAX_LABEL_PARTS 16
#define MAX_DETAIL_LEN 200
#define DATA_PREFIX "marker.data."
/* What is left dangling at either end of a label when a part of it is dropped. */
#define SEPARATORS " -:,"

static WhyStr intern(WhyFirefox *reader, const char *text)
{
    return why_json_intern(&reader->json, (WhyJsonText){text, strlen(text)});
}

bool why_firefox_init_words(WhyFirefox *reader)
{
    static const char *const words[WHY_WORDS] = {
        [WHY_WORD_TYPE] = "type",
        [WHY_WORD_STACK] = "stack",
        [WHY_WORD_CAUSE] = "cause",
        [WHY_WORD_OWN_STACK] = WHY_STACK_ARGUMENT,
        [WHY_WORD_NAME] = "name",
        [WHY_WORD_EVENT_TYPE] = "eventType",
        [WHY_WORD_MESSAGE] = "message",
        [WHY_WORD_INTERVAL] = "interval",
        [WHY_WORD_START_TIME] = "startTime",
        [WHY_WORD_END_TIME] = "endTime",
        [WHY_WORD_ID] = "id",
        [WHY_WORD_STATUS] = "status",
        [WHY_WORD_DIRECTION] = "direction",
        [WHY_WORD_PHASE] = "phase",
        [WHY_WORD_OTHER_PID] = "otherPid",
        [WHY_WORD_SEQNO] = "messageSeqno",
        [WHY_WORD_MESSAGE_TYPE] = "messageType",
        [WHY_WORD_IPC] = "IPC",
        [WHY_WORD_NETWORK] = "Network",
        [WHY_WORD_AWAKE] = "Awake",
        [WHY_WORD_TEXT] = "Text",
        [WHY_WORD_LOG] = "Log",
        [WHY_WORD_TRACING] = "tracing",
        [WHY_WORD_DOM_EVENT] = "DOMEvent",
    };
    for (WhyWord word = 0; word < WHY_WORDS; word++)
        reader->words[word] = intern(reader, words[word]);
    return !reader->json.refused_memory;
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
    const WhyStr *words = reader->words;
    for (size_t i = 0; i < G_N_ELEMENTS(network_times); i++)
        if (!set_format(reader, words[WHY_WORD_NETWORK], intern(reader, network_times[i]),
                        WHY_PAYLOAD_TIME))
            return false;
    return set_format(reader, words[WHY_WORD_TEXT], words[WHY_WORD_NAME], WHY_PAYLOAD_STRING) &&
           set_format(reader, words[WHY_WORD_LOG], words[WHY_WORD_MESSAGE], WHY_PAYLOAD_STRING);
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

/* The field that an expression in braces shows, or WHY_NONE for any other expression. */
static WhyStr find_key(WhyFirefox *reader, const char *expression, const char *end)
{
    if (strncmp(expression, DATA_PREFIX, strlen(DATA_PREFIX)) != 0)
        return WHY_NONE;
    const char *key = expression + strlen(DATA_PREFIX);
    return why_json_intern(&reader->json, (WhyJsonText){key, end - key});
}

/* Leaves the schema without parts if the template shows no field. */
static bool parse_template(WhyFirefox *reader, WhyStr type, const char *at, WhySchema *schema)
{
    WhyLabelPart parts[MAX_LABEL_PARTS];
    uint32_t count = 0;
    bool shows_field = false;
    while (*at && count < MAX_LABEL_PARTS) {
        const char *open = at + strcspn(at, "{");
        const char *close = open + strcspn(open, "}");
        WhyLabelPart part = {{at, open - at},
                             *close ? find_key(reader, open + 1, close) : WHY_NONE};
        at = close + (*close != '\0');
        /* A flow's id tells the user nothing, and would give each marker a label of its own. */
        if (why_firefox_field_format(reader, type, part.key) >= WHY_PAYLOAD_FLOW) {
            const char *bracket = memrchr(part.text.at, '(', part.text.len);
            part = (WhyLabelPart){{part.text.at, bracket ? bracket - part.text.at : 0}, WHY_NONE};
            at += *at == ')';
        }
        shows_field |= part.key != WHY_NONE;
        parts[count++] = part;
    }
    schema->first_part = (uint32_t)reader->schemas.parts.len;
    schema->part_count = shows_field ? count : 0;
    for (uint32_t i = 0; i < schema->part_count; i++)
        if (!why_column_push(reader->memory, &reader->schemas.parts, parts[i]))
            return false;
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
    *slot = (uint32_t)schemas->at.len;

    const WhyOutlineNode *fields = why_outline_get(node, "fields");
    WHY_EACH_CHILD (field, fields ? fields : why_outline_get(node, "data"))
        if (!read_field(reader, type, field))
            return false;
    WhySchema schema = {.stack_based = why_outline_is(why_outline_get(node, "isStackBased"), 't')};
    schemas->tell_nesting |= schema.stack_based;
    for (size_t i = 0; i < G_N_ELEMENTS(templates) && schema.part_count == 0; i++) {
        const WhyStr template = why_outline_string(&reader->json, node, templates[i]);
        if (!parse_template(reader, type, why_strings_get(reader->strings, template), &schema))
            return false;
    }
    return why_column_push(reader->memory, &schemas->at, schema);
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
    return number == WHY_NONE ? NULL : &reader->schemas.at.at[number];
}

bool why_firefox_is_stack_based(const WhyFirefox *reader)
{
    const WhyStr type = reader->payload.type;
    if (!reader->schemas.tell_nesting)
        return type == reader->words[WHY_WORD_TRACING] || type == reader->words[WHY_WORD_DOM_EVENT];
    const WhySchema *schema = current_schema(reader);
    return schema && schema->stack_based;
}

typedef struct {
    char at[MAX_DETAIL_LEN + 1];
    size_t len;
    bool full;
} Detail;

static void append(Detail *detail, WhyJsonText text)
{
    size_t len = detail->full ? 0 : MIN(text.len, MAX_DETAIL_LEN - detail->len);
    detail->full |= len < text.len;
    while (len > 0 && len < text.len && (text.at[len] & 0xc0) == 0x80)
        len--;
    memcpy(detail->at + detail->len, text.at, len);
    detail->len += len;
}

static bool append_field(Detail *detail, const WhyPayloadField *field)
{
    const bool shown = field && field->text.len > 0 && field->type != WHY_ARG_NULL &&
                       field->type != WHY_ARG_OBJECT;
    if (shown)
        append(detail, field->text);
    return shown;
}

WhyStr why_firefox_describe(WhyFirefox *reader, WhyStr name)
{
    static const WhyWord telling[] = {WHY_WORD_NAME, WHY_WORD_EVENT_TYPE, WHY_WORD_MESSAGE_TYPE};
    const WhySchema *schema = current_schema(reader);
    Detail detail;
    detail.len = 0;
    detail.full = false;
    bool tells = false;
    if (schema && schema->part_count > 0) {
        const WhyLabelPart *parts = reader->schemas.parts.at + schema->first_part;
        for (const WhyLabelPart *part = parts; part < parts + schema->part_count; part++) {
            append(&detail, part->text);
            tells |= append_field(&detail, why_payload_find(&reader->payload, part->key));
        }
    } else {
        for (size_t i = 0; !tells && i < G_N_ELEMENTS(telling); i++)
            tells = append_field(&detail, why_firefox_field(reader, telling[i]));
    }
    if (!tells)
        return WHY_STR_EMPTY;

    while (detail.len > 0 && strchr(SEPARATORS, detail.at[detail.len - 1]))
        detail.len--;
    detail.at[detail.len] = '\0';
    const char *start = detail.at;
    const char *own = why_strings_get(reader->strings, name);
    if (*start == *own && g_str_has_prefix(start, own) && strchr(" :", start[strlen(own)]))
        start += strlen(own);
    /* A hyphen that no space follows is a minus. */
    while (*start && strchr(SEPARATORS, *start) && (*start != '-' || start[1] == ' '))
        start++;
    return why_json_intern(&reader->json, (WhyJsonText){start, detail.at + detail.len - start});
}
