/* Implements why-chrome-list.h: the loop over a list of events, and recovery from damage. */
#include "why-chrome-list.h"

/* Limits why_chrome_guess_last_event(). A wrong or missing guess only costs speed. */
#define MAX_GUESSES 1024
/* When an event breaks off inside a string, parsing fails only in the next event. The search for
 * that next event therefore starts this many bytes before the failure. */
#define FAILURE_LAG 64

static const char phase_key[] = "\"ph\"";

/* Parses an event again, after escaping what its producer left unescaped in strings. Returns the
 * event's end, or NULL if that does not repair it. */
static const char *parse_requoted(WhyChromeBatch *batch, const char *text, const char *at,
                                  WhyTraceEvent *event)
{
    WhyJson *json = &batch->json;
    if ((size_t)(at - text) + FAILURE_LAG < batch->damage.mended_to)
        return NULL;
    const char *const text_end = json->end;
    const char *const end = why_json_requote(json, at, &batch->requoted);
    batch->damage.mended_to = (end ? end : json->failed_at) - text;
    const char *fixed = end ? why_json_use(json, &batch->requoted) : NULL;
    const bool parsed =
        fixed && why_chrome_parse_event(json, fixed, event, &batch->args) == json->end;
    json->end = text_end;
    event->flags |= WHY_TRACE_MENDED;
    return parsed && event->phase ? end : NULL;
}

/* Reads backwards from a key to the brace of its object. NULL if that lies before `first`. */
static const char *find_opening(const char *first, const char *key)
{
    size_t depth = 0;
    bool in_string = false;
    for (const char *at = key; at > first;) {
        const char c = *--at;
        if (c == '"') {
            const char *const quote = at;
            while (at > first && at[-1] == '\\')
                at--;
            in_string ^= (quote - at) % 2 == 0;
        } else if (!in_string && (c == '}' || c == ']')) {
            depth++;
        } else if (!in_string && (c == '{' || c == '[') && depth-- == 0) {
            return c == '{' ? at : NULL;
        }
    }
    return NULL;
}

static const char *earliest_event_start(const char *first, const char *key)
{
    return (size_t)(key - first) > WHY_CHROME_PHASE_REACH ? key - WHY_CHROME_PHASE_REACH : first;
}

/* Moves `at` to the next event and returns true. If there is none, moves `at` to where the search
 * must go on with more text. It looks for "ph", since trying each brace would read nested text once
 * for every level. */
static bool seek_event(WhyJson *json, const char **at, bool last)
{
    const size_t len = strlen(phase_key);
    for (const char *key; (key = memmem(*at, json->end - *at, phase_key, len)); *at = key + 1) {
        const char *colon = why_json_space(json, key + len);
        if (colon == json->end && !last)
            return false;
        const char *brace = *colon == ':' && key > *at && key[-1] != '\\'
                                ? find_opening(earliest_event_start(*at, key), key)
                                : NULL;
        if (brace && why_chrome_find_phase(json, brace)) {
            *at = brace;
            return true;
        }
    }
    if (last)
        *at = json->end;
    else if ((size_t)(json->end - *at) > len)
        *at = earliest_event_start(*at, json->end - len);
    return false;
}

const char *why_chrome_begin_seeking(WhyChromeBatch *batch, const char *text, const char *at,
                                     const char *failed_at)
{
    WhyChromeDamage *damage = &batch->damage;
    const bool failed_before = (size_t)(at - text) < damage->failed_to;
    damage->failed_to = MAX(damage->failed_to, (size_t)(failed_at - text));
    damage->seeking = true;
    damage->in_event = false;
    return failed_before && failed_at - at > FAILURE_LAG ? failed_at - FAILURE_LAG : at;
}

/* Mends or skips what does not parse at `at`. Returns where to go on, or NULL to stop at `at`. */
static const char *recover(WhyChromeBatch *batch, const char *text, const char *at, bool last,
                           WhyTraceEvent *event)
{
    WhyJson *json = &batch->json;
    const bool ran_out = why_json_ran_out(json);
    const char *const failed_at = MIN(json->failed_at, json->end);
    /* Mending looks ahead. Waiting for enough text keeps its result independent of chunk sizes. */
    if (json->refused_memory ||
        (!last && (ran_out || (size_t)(json->end - at) < 2 * WHY_JSON_REQUOTE_WINDOW)))
        return NULL;
    const char *end = *at == '{' ? parse_requoted(batch, text, at, event) : NULL;
    if (end)
        return end;

    end = why_chrome_begin_seeking(batch, text, at, failed_at) + 1;
    batch->damage.in_event = *at == '{';
    batch->truncated = ran_out && !seek_event(json, &end, last);
    *event = (WhyTraceEvent){.flags = WHY_TRACE_DAMAGED};
    return batch->truncated ? NULL : end;
}

const char *why_chrome_parse_list(WhyChromeBatch *batch, const char *text, const char *at,
                                  bool last)
{
    WhyJson *json = &batch->json;
    batch->events.len = batch->args.len = 0;
    batch->closed = batch->truncated = false;
    while (!json->refused_memory) {
        if (G_UNLIKELY(batch->damage.seeking) && !seek_event(json, &at, last))
            break;
        batch->damage.seeking = false;
        /* Commas are optional, as in files with one event per line. */
        while (*at == ',' || *(at = why_json_space(json, at)) == ',')
            at++;
        /* A program that restarts and appends to its unfinished trace writes a second "[". */
        if (G_UNLIKELY(*at == '[') && *why_json_space(json, at + 1) == '{')
            at = why_json_space(json, at + 1);
        batch->closed = *at == ']';
        if (at == json->end || batch->closed)
            break;

        if (!why_column_reserve(json->memory, &batch->events, 1))
            return NULL;
        WhyTraceEvent *event = &batch->events.at[batch->events.len];
        const char *end;
        if (G_LIKELY(*at == '{')) {
            end = why_chrome_parse_event(json, at, event, &batch->args);
        } else {
            /* An entry that is not an object is an event with nothing in it. */
            *event = (WhyTraceEvent){.ts = WHY_TIME_NONE};
            end = why_json_skip(json, at);
            end = end ? why_json_comma(json, end, ']') : NULL;
        }
        if (G_UNLIKELY(!end) && !(end = recover(batch, text, at, last, event)))
            break;
        event->offset = at - text;
        batch->events.len++;
        at = end;
    }
    return json->refused_memory ? NULL : at;
}

const char *why_chrome_guess_last_event(WhyJson *json, const char *text)
{
    const char *brace = json->end;
    ptrdiff_t left_to_read = json->end - text;
    for (int guesses = 0;
         guesses < MAX_GUESSES && left_to_read > 0 && (brace = memrchr(text, '{', brace - text));
         guesses++) {
        const char *before = brace;
        while (before > text && (before[-1] == ',' || g_ascii_isspace(before[-1])))
            before--;
        if (before == text || before[-1] != '}')
            continue;
        if (why_chrome_find_phase(json, brace))
            return brace;
        left_to_read -= json->refused_memory ? left_to_read : json->failed_at - brace;
    }
    return NULL;
}
