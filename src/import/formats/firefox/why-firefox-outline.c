/* Implements the one-pass scan that why-firefox-outline.h explains. */
#include "why-firefox-outline.h"

#include "why-text.h"

/* Deeper values get no nodes. Each level of child processes takes two levels of JSON. */
#define MAX_DEPTH 64
/* How deep JSON inside a string is unquoted. This reaches a child process's libraries, and having a
 * limit keeps the cost of nested strings linear. */
#define MAX_QUOTED_DEPTH 4

typedef struct {
    uint32_t node;
    uint32_t last_child;
    char closer;
} OpenLevel;

typedef struct {
    WhyOutline *outline;
    WhyJson *json;
    WhyOutlinePurpose purpose;
    OpenLevel levels[MAX_DEPTH];
    size_t depth;
} Scan;

static bool is_among(WhyJsonText key, const char *const *names)
{
    while (*names && !why_json_text_is(key, *names))
        names++;
    return *names != NULL;
}

static WhyJsonText outer_key(const Scan *scan, size_t levels_up)
{
    return scan->depth < levels_up
               ? (WhyJsonText){"", 0}
               : scan->outline->nodes.at[scan->levels[scan->depth - levels_up].node].key;
}

/* Whether an array's elements get nodes, as threads do, or are skipped, as a table's rows are. */
static bool lists_parts(const Scan *scan, WhyJsonText key)
{
    static const char *const lists[] = {"threads",      "processes",     "libs",
                                        "counters",     "sample_groups", "sampleGroups",
                                        "markerSchema", "categories",    NULL};
    static const char *const schema_lists[] = {"fields", "data", NULL};
    return is_among(key, lists) ||
           (is_among(key, schema_lists) && why_json_text_is(outer_key(scan, 2), "markerSchema"));
}

static bool is_foreign(const Scan *scan, WhyJsonText key)
{
    static const char *const keys[] = {"traceEvents", "systemTraceEvents", "ph", "nodes", NULL};
    return scan->purpose == WHY_OUTLINE_TO_IDENTIFY && scan->depth == 1 && is_among(key, keys);
}

/* Before Gecko 5 a child process, and before 4 the list of libraries, is JSON in a string. */
static bool may_be_quoted(const Scan *scan, WhyJsonText key)
{
    return scan->purpose == WHY_OUTLINE_TO_READ && scan->depth <= MAX_QUOTED_DEPTH &&
           (why_json_text_is(key, "libs") || why_json_text_is(outer_key(scan, 1), "threads"));
}

static void unquote(WhyJson *json, char *quote)
{
    WhyJsonText text;
    const char *end = why_json_string(json, quote, &text);
    if (!end || text.len == 0 || text.len > (size_t)(end - quote) ||
        (text.at[0] != '{' && text.at[0] != '['))
        return;
    memmove(quote, text.at, text.len);
    memset(quote + text.len, ' ', end - quote - text.len);
}

static bool add_node(Scan *scan, WhyJsonText key, const char *value)
{
    WhyOutline *outline = scan->outline;
    const uint32_t number = (uint32_t)outline->nodes.len;
    if (number == WHY_NONE || !why_column_push(scan->json->memory, &outline->nodes,
                                               (WhyOutlineNode){key, value, 0, false}))
        return false;
    if (scan->depth > 0) {
        OpenLevel *level = &scan->levels[scan->depth - 1];
        if (level->last_child != WHY_NONE)
            outline->nodes.at[level->last_child].next = number - level->last_child;
        outline->nodes.at[level->node].has_children = true;
        level->last_child = number;
    }
    return true;
}

static const char *leave_value(const Scan *scan, const char *end)
{
    return end && scan->depth > 0
               ? why_json_comma(scan->json, end, scan->levels[scan->depth - 1].closer)
               : end;
}

static const char *scan_value(Scan *scan, WhyJsonText key, const char *at)
{
    WhyJson *json = scan->json;
    if (*at == '"' && may_be_quoted(scan, key))
        unquote(json, (char *)at);
    if (*at != '{' && *at != '[') {
        /* The node is added only once a comma or bracket shows that the value was not cut. */
        const char *next = leave_value(scan, why_json_skip(json, at));
        return !next || add_node(scan, key, at) ? next : why_json_refuse(json, at);
    }
    if (!add_node(scan, key, at))
        return why_json_refuse(json, at);
    if (scan->depth < MAX_DEPTH && (*at == '{' || lists_parts(scan, key))) {
        scan->levels[scan->depth++] =
            (OpenLevel){(uint32_t)scan->outline->nodes.len - 1, WHY_NONE, *at == '{' ? '}' : ']'};
        return why_json_space(json, at + 1);
    }
    uint64_t open = 0;
    const char *end = why_json_skim(json, at, &open);
    return open > 0 ? why_json_fail(json, json->end) : leave_value(scan, end);
}

static const char *scan_member(Scan *scan, const char *at)
{
    WhyJson *json = scan->json;
    const char closer = scan->levels[scan->depth - 1].closer;
    if (*at == closer) {
        scan->depth--;
        return leave_value(scan, at + 1);
    }
    WhyJsonText key = {"", 0};
    const char *value = closer == '}' ? why_json_key(json, at, &key) : at;
    if (!value)
        return NULL;
    /* A key with escapes is in a temporary buffer. No key that we look for has any, so drop it. */
    if (key.at != at + 1)
        key = (WhyJsonText){"", 0};
    if (!is_foreign(scan, key))
        return scan_value(scan, key, value);
    scan->outline->ending = WHY_OUTLINE_FOREIGN;
    return why_json_fail(json, at);
}

bool why_outline_scan(WhyOutline *outline, WhyJson *json, WhyBytes *text, WhyOutlinePurpose purpose)
{
    Scan scan = {.outline = outline, .json = json, .purpose = purpose};
    outline->nodes.len = 0;
    outline->ending = WHY_OUTLINE_WHOLE;
    const char *at = why_json_use(json, text);
    if (!at)
        return false;
    if (g_str_has_prefix(at, WHY_BYTE_ORDER_MARK))
        at += strlen(WHY_BYTE_ORDER_MARK);
    at = why_json_space(json, at);
    at = *at == '{' ? scan_value(&scan, (WhyJsonText){"", 0}, at) : why_json_fail(json, at);
    while (at && scan.depth > 0)
        at = scan_member(&scan, at);

    outline->stopped_at = at ? why_json_space(json, at) : json->failed_at;
    if (outline->ending == WHY_OUTLINE_WHOLE && outline->stopped_at < json->end)
        outline->ending = WHY_OUTLINE_DAMAGED;
    else if (outline->ending == WHY_OUTLINE_WHOLE && !at)
        outline->ending = WHY_OUTLINE_CUT;
    return !json->refused_memory;
}

const WhyOutlineNode *why_outline_get(const WhyOutlineNode *node, const char *key)
{
    const size_t len = strlen(key);
    WHY_EACH_CHILD (child, node)
        if (child->key.len == len && memcmp(child->key.at, key, len) == 0)
            return child;
    return NULL;
}

int64_t why_outline_number(const WhyOutlineNode *node, const char *key, int scale)
{
    const WhyOutlineNode *member = why_outline_get(node, key);
    int64_t number;
    return member && why_time_scan(member->value, scale, &number) ? number : WHY_TIME_NONE;
}

WhyJsonText why_outline_text(WhyJson *json, const WhyOutlineNode *node, const char *key)
{
    const WhyOutlineNode *member = why_outline_get(node, key);
    WhyJsonText text;
    return why_outline_is(member, '"') && why_json_string(json, member->value, &text)
               ? text
               : (WhyJsonText){"", 0};
}

WhyStr why_outline_string(WhyJson *json, const WhyOutlineNode *node, const char *key)
{
    const WhyStr text = why_json_intern(json, why_outline_text(json, node, key));
    return text == WHY_NONE ? WHY_STR_EMPTY : text;
}
