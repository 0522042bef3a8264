/* Implements why-patterns.h. A match never backtracks, so its cost is linear in the text. */
#include "why-patterns.h"

#include <string.h>

typedef struct {
    const char *text;
    const char *end;
    const void *value;
    /* The number of patterns that were added before it. */
    uint32_t order;
} Pattern;

struct WhyPatternIndex {
    /* Patterns by their first byte, or NULL where there are none. */
    GArray *by_initial[UINT8_MAX + 1];
    uint32_t count;
};

static bool matches(const Pattern *pattern, const char *text, const char *end)
{
    const char *at = pattern->text;
    for (; at < pattern->end && *at != '*'; at++, text++)
        if (text == end || *text != *at)
            return false;
    if (at == pattern->end)
        return text == end;
    for (const char *star; (star = memchr(at + 1, '*', pattern->end - at - 1)); at = star) {
        const size_t len = star - at - 1;
        text = memmem(text, end - text, at + 1, len);
        if (!text)
            return false;
        text += len;
    }
    const size_t tail = pattern->end - at - 1;
    return (size_t)(end - text) >= tail && memcmp(end - tail, at + 1, tail) == 0;
}

/* Reads the pattern at `*rest`, which is NULL after the last one. */
static Pattern take_pattern(const char **rest)
{
    const Pattern pattern = {.text = *rest, .end = strchrnul(*rest, '|')};
    *rest = *pattern.end ? pattern.end + 1 : NULL;
    return pattern;
}

WhyPatternIndex *why_pattern_index_new(void)
{
    return g_new0(WhyPatternIndex, 1);
}

void why_pattern_index_free(WhyPatternIndex *index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(index->by_initial); i++)
        g_clear_pointer(&index->by_initial[i], g_array_unref);
    g_free(index);
}

void why_pattern_index_add(WhyPatternIndex *index, const char *patterns, const void *value)
{
    while (patterns) {
        Pattern pattern = take_pattern(&patterns);
        pattern.value = value;
        pattern.order = index->count++;
        GArray **list = &index->by_initial[pattern.text < pattern.end ? (uint8_t)*pattern.text : 0];
        if (!*list)
            *list = g_array_new(FALSE, FALSE, sizeof(Pattern));
        g_array_append_val(*list, pattern);
    }
}

/* The first pattern of a list that matches and was added before `best`, or else `best`. */
static const Pattern *find_earlier(const GArray *list, const Pattern *best, const char *text,
                                   size_t len)
{
    for (guint i = 0; list && i < list->len; i++) {
        const Pattern *pattern = &g_array_index(list, Pattern, i);
        if (best && best->order < pattern->order)
            break;
        if (matches(pattern, text, text + len))
            return pattern;
    }
    return best;
}

const void *why_pattern_index_find(const WhyPatternIndex *index, const char *text, size_t len)
{
    const Pattern *best =
        find_earlier(index->by_initial[len > 0 ? (uint8_t)*text : 0], NULL, text, len);
    best = find_earlier(index->by_initial['*'], best, text, len);
    return best ? best->value : NULL;
}
