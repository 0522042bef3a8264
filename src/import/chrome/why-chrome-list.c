#include "why-chrome-list.h"

/* A wrong guess or none only costs speed, so guessing gives up early. */
#define MAX_GUESSES 1024

bool why_chrome_batch_init(WhyChromeBatch *batch, WhyBuilder *builder,
                           const WhyJsonKernels *kernels)
{
    *batch = (WhyChromeBatch){0};
    return why_json_init(&batch->json, why_builder_get_memory(builder),
                         why_builder_get_strings(builder), kernels);
}

void why_chrome_batch_clear(WhyChromeBatch *batch)
{
    why_column_clear(batch->json.memory, &batch->events);
    why_column_clear(batch->json.memory, &batch->args);
    why_column_clear(batch->json.memory, &batch->requoted);
    why_json_clear(&batch->json);
}

static const char *parse_requoted(WhyChromeBatch *batch, const char *at, WhyChromeEvent *event)
{
    WhyJson *json = &batch->json;
    const char *const text_end = json->end;
    const char *const end = why_json_requote(json, at, &batch->requoted);
    const char *fixed = end ? why_json_use(json, &batch->requoted) : NULL;
    const bool parsed =
        fixed && why_chrome_parse_event(json, fixed, event, &batch->args) == json->end;
    json->end = text_end;
    event->flags |= WHY_CHROME_MENDED;
    return parsed && event->phase ? end : NULL;
}

/* Moves `at` to the next event and returns true, or else to where more text is needed. */
static bool seek_event(WhyJson *json, const char **at, bool last)
{
    for (const char *brace; (brace = memchr(*at, '{', json->end - *at)); *at = brace + 1) {
        *at = brace;
        if (why_chrome_find_phase(json, brace))
            return true;
        if (why_json_ran_out(json) && !last)
            return false;
    }
    *at = json->end;
    return false;
}

/* Deals with what does not parse at `at`. Returns where to go on, or NULL to stop at `at`. */
static const char *recover(WhyChromeBatch *batch, const char *at, bool last, WhyChromeEvent *event)
{
    WhyJson *json = &batch->json;
    const bool ran_out = why_json_ran_out(json);
    /* Mending looks ahead, so it must see the same text wherever the piece ends. */
    if (!last && (ran_out || (size_t)(json->end - at) < 2 * WHY_JSON_REQUOTE_WINDOW))
        return NULL;
    const char *end = *at == '{' ? parse_requoted(batch, at, event) : NULL;
    if (end)
        return end;

    end = at + 1;
    batch->truncated = ran_out && !seek_event(json, &end, last);
    if (batch->truncated)
        return NULL;
    *event = (WhyChromeEvent){.flags = WHY_CHROME_DAMAGED};
    batch->seeking = true;
    return end;
}

/* An entry that is not an object is an event with nothing in it. */
static const char *parse_stray_value(WhyJson *json, const char *at, WhyChromeEvent *event)
{
    *event = (WhyChromeEvent){.ts = WHY_TIME_NONE};
    at = why_json_skip(json, at);
    return at ? why_json_comma(json, at, ']') : NULL;
}

const char *why_chrome_parse_list(WhyChromeBatch *batch, const char *text, const char *at,
                                  bool last)
{
    WhyJson *json = &batch->json;
    batch->events.len = batch->args.len = 0;
    batch->closed = batch->truncated = false;
    while (!json->refused_memory) {
        if (G_UNLIKELY(batch->seeking) && !seek_event(json, &at, last))
            break;
        batch->seeking = false;
        /* Commas are optional, as in files with one event per line. */
        while (*at == ',' || *(at = why_json_space(json, at)) == ',')
            at++;
        /* A writer that starts again on a file it left open opens the list again too. */
        if (G_UNLIKELY(*at == '[') && *why_json_space(json, at + 1) == '{')
            at = why_json_space(json, at + 1);
        batch->closed = *at == ']';
        if (at == json->end || batch->closed)
            break;

        if (!why_column_reserve(json->memory, &batch->events, 1))
            return NULL;
        WhyChromeEvent *event = &batch->events.at[batch->events.len];
        const char *end = G_LIKELY(*at == '{')
                              ? why_chrome_parse_event(json, at, event, &batch->args)
                              : parse_stray_value(json, at, event);
        if (G_UNLIKELY(!end) && !(end = recover(batch, at, last, event)))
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
    for (int guesses = 0; guesses < MAX_GUESSES && (brace = memrchr(text, '{', brace - text));
         guesses++) {
        const char *before = brace;
        while (before > text && (before[-1] == ',' || g_ascii_isspace(before[-1])))
            before--;
        if (before > text && before[-1] == '}' && why_chrome_find_phase(json, brace))
            return brace;
    }
    return NULL;
}
