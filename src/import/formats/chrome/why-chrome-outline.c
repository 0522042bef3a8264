/* Finds the lists of events: an array, lines, an object's "traceEvents", or any number of such
 * objects inside others, as in a saved reply. */
#include "why-chrome-private.h"

#include "why-text.h"

/* No document has its events this deep, so a value that is deeper is skipped and not searched. */
#define MAX_SEARCHED_DEPTH 65536

/* After damage outside a list of events, whatever next looks like an event is taken for one. */
static const char *recover_from_damage(WhyChromeReader *reader, const char *at,
                                       const char *failed_at)
{
    why_chrome_report(reader, WHY_PROBLEM_DAMAGED_TEXT, at);
    reader->place = PLACE_EVENTS;
    /* The brackets that were entered may have been part of the damage, so at most one is kept. */
    reader->depth = MIN(reader->depth, 1);
    reader->levels[0] = (WhyChromeLevel){'}', LIST_OWN};
    return why_chrome_begin_seeking(&reader->batch, reader->chunk, at, failed_at);
}

static const char *enter_level(WhyChromeReader *reader, const char *bracket)
{
    reader->levels[reader->depth++] = *bracket == '{' ? (WhyChromeLevel){'}', LIST_UNKNOWN}
                                                      : (WhyChromeLevel){']', LIST_FURTHER_DOWN};
    reader->place = PLACE_MEMBERS;
    reader->seen |= SEEN_OBJECT;
    return bracket + 1;
}

/* Sets `has_list` to whether the object or array at `at` has "traceEvents" at any depth. If a stray
 * quote or bracket leaves the value unclosed, the rest of the file is searched too. Returns the
 * value's end, or `at` if the value is nested too deeply to search. */
static const char *search_value(WhyJson *json, const char *at, bool last, bool *has_list)
{
    static const char key[] = "\"" WHY_CHROME_EVENTS_KEY "\"";
    uint64_t depth = 0;
    const char *end = why_json_skim(json, at, &depth);
    if (depth > 0 && !last)
        return depth > MAX_SEARCHED_DEPTH ? at : why_json_fail(json, json->end);
    end = depth > 0 ? json->end : end;
    *has_list = false;
    while (!*has_list && at < end && (at = memmem(at, end - at, key, strlen(key)))) {
        at = why_json_space(json, at + strlen(key));
        *has_list = *at == ':' && *why_json_space(json, at + 1) == '[';
    }
    return end;
}

/* Looks through an object's remaining members, from `at`, for a "traceEvents" of the object itself,
 * and notes the answer in `level`. Returns how far it looked. */
static const char *search_members(WhyJson *json, const char *at, bool last, WhyChromeLevel *level)
{
    while (at && (at = why_json_comma(json, at, '}')) && *at != '}') {
        WhyJsonText key;
        uint64_t depth = 0;
        if (!(at = why_json_key(json, at, &key)))
            break;
        if (*at == '[' && why_json_text_is(key, WHY_CHROME_EVENTS_KEY)) {
            level->list = LIST_OWN;
            return at;
        }
        at = *at == '[' || *at == '{' ? why_json_skim(json, at, &depth) : why_json_skip(json, at);
        at = depth > 0 ? why_json_fail(json, json->end) : at;
    }
    if (!at && (json->refused_memory || (why_json_ran_out(json) && !last)))
        return NULL;
    level->list = LIST_FURTHER_DOWN;
    return at ? at : MIN(json->failed_at, json->end);
}

/* Counts searched bytes, and stops all searching once there are too many for linear time. Valid
 * JSON is searched at most twice for each level, but damage could cause a search for each
 * member. */
static void count_look_ahead(WhyChromeReader *reader, const char *from, const char *to)
{
    reader->looked_ahead += to - from;
    reader->stopped_looking = reader->looked_ahead / (WHY_CHROME_MAX_LEVELS + 1) >
                              reader->chunk_offset + (to - reader->chunk);
}

/* Enters an unknown object or array if the events are in it, and else skips it. */
static const char *read_container(WhyChromeReader *reader, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    WhyChromeLevel *level = &reader->levels[reader->depth - 1];
    bool has_list = false;
    const char *end = level->list == LIST_OWN || reader->stopped_looking
                          ? at
                          : search_value(json, at, last, &has_list);
    if (end == at) {
        reader->place = PLACE_UNKNOWN_MEMBER;
        reader->skim_depth = 1;
        return at + 1;
    }
    if (!has_list)
        return end;
    const char *reach = level->list == LIST_UNKNOWN ? search_members(json, end, last, level) : end;
    if (!reach)
        return NULL;
    count_look_ahead(reader, at, reach);
    if (level->list == LIST_OWN)
        return end;
    return reader->depth < WHY_CHROME_MAX_LEVELS ? enter_level(reader, at)
                                                 : recover_from_damage(reader, at, at);
}

typedef enum { OBJECT_UNDECIDED, OBJECT_EVENT, OBJECT_OTHER } ObjectKind;

static ObjectKind classify_object(WhyJson *json, const char *brace, bool last)
{
    const char *phase = why_chrome_find_phase(json, brace);
    if (phase)
        return (size_t)(phase - brace) < WHY_CHROME_PHASE_REACH ? OBJECT_EVENT : OBJECT_OTHER;
    return why_json_ran_out(json) && !last && (size_t)(json->end - brace) < WHY_CHROME_PHASE_REACH
               ? OBJECT_UNDECIDED
               : OBJECT_OTHER;
}

/* An array holds events, unless its first entry is a document. */
static const char *enter_array(WhyChromeReader *reader, const char *bracket, bool last)
{
    WhyJson *json = &reader->batch.json;
    const char *first = why_json_space(json, bracket + 1);
    if (first == json->end && !last)
        return NULL;
    const ObjectKind kind = *first == '{' && !reader->stopped_looking
                                ? classify_object(json, first, last)
                                : OBJECT_EVENT;
    bool has_list = false;
    const char *end = kind == OBJECT_OTHER ? search_value(json, first, last, &has_list) : first;
    if (kind == OBJECT_UNDECIDED || !end)
        return NULL;
    if (kind == OBJECT_OTHER)
        count_look_ahead(reader, first, end > first ? end : json->end);
    reader->place = PLACE_EVENTS;
    reader->in_bare_array = !has_list;
    return has_list ? enter_level(reader, bracket) : bracket + 1;
}

static const char *advance_outside(WhyChromeReader *reader, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    const size_t left = json->end - at;
    if (left < 3 && !last)
        return NULL;
    if (left >= 3 && memcmp(at, WHY_BYTE_ORDER_MARK, 3) == 0)
        return at + 3;
    if (*at == '[')
        return enter_array(reader, at, last);
    if (*at != '{')
        return *at == ',' ? at + 1 : recover_from_damage(reader, at, at);

    const ObjectKind kind = classify_object(json, at, last);
    if (kind != OBJECT_EVENT)
        return kind == OBJECT_OTHER ? enter_level(reader, at) : NULL;
    reader->place = PLACE_EVENTS;
    return at;
}

static const char *read_member(WhyChromeReader *reader, WhyJsonText key, const char *at, bool last)
{
    if (*at == '[' && why_json_text_is(key, WHY_CHROME_EVENTS_KEY)) {
        reader->seen |= SEEN_EVENTS;
        reader->levels[reader->depth - 1].list = LIST_OWN;
        reader->place = PLACE_EVENTS;
        return at + 1;
    }
    const char *end = why_chrome_read_member(reader, key, at, last);
    if (end != at)
        return end;
    return *at == '[' || *at == '{' ? read_container(reader, at, last)
                                    : why_json_skip(&reader->batch.json, at);
}

static const char *advance_in_members(WhyChromeReader *reader, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    const char closer = reader->levels[reader->depth - 1].closer;
    if (*at == ',')
        return at + 1;
    if (*at == closer) {
        reader->place = --reader->depth > 0 ? PLACE_MEMBERS : PLACE_OUTSIDE;
        return at + 1;
    }
    WhyJsonText key = {"", 0};
    const char *value = closer == '}' ? why_json_key(json, at, &key) : at;
    /* On Windows "systemTraceEvents" is an object, in a format that is not read. */
    const bool is_windows_trace =
        value && *value == '{' && why_json_text_is(key, WHY_CHROME_SYSTEM_TRACE_KEY);
    const char *end = value ? read_member(reader, key, value, last) : NULL;
    /* A number at the very end of the chunk may have more digits in the next chunk. */
    if (end && end == json->end && !last && !strchr("\"[{", *value))
        return NULL;
    if (!end)
        return why_json_ran_out(json) || json->refused_memory
                   ? NULL
                   : recover_from_damage(reader, at, json->failed_at);
    if (is_windows_trace)
        why_chrome_report(reader, WHY_PROBLEM_UNREAD_BLOCK, at);
    return end;
}

const char *why_chrome_advance(WhyChromeReader *reader, const char *at, bool last)
{
    if (reader->place == PLACE_OUTSIDE)
        return advance_outside(reader, at, last);
    if (reader->place == PLACE_MEMBERS)
        return advance_in_members(reader, at, last);
    const char *end = why_json_skim(&reader->batch.json, at, &reader->skim_depth);
    if (reader->skim_depth == 0)
        reader->place = PLACE_MEMBERS;
    return end == at ? NULL : end;
}
