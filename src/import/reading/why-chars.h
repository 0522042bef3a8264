/* Takes text apart in place, without copying or terminating it. */
#pragma once

#include "why-args.h"
#include "why-time.h"

typedef struct {
    const char *at;
    const char *end;
} WhyChars;

#define WHY_LITERAL(text) ((WhyChars){text, &(text)[sizeof(text) - 1]})

static inline size_t why_chars_len(WhyChars chars)
{
    return chars.end - chars.at;
}

static inline bool why_chars_begins(WhyChars chars, WhyChars part)
{
    return why_chars_len(chars) >= why_chars_len(part) &&
           memcmp(chars.at, part.at, why_chars_len(part)) == 0;
}

static inline bool why_chars_equal(WhyChars a, WhyChars b)
{
    return why_chars_len(a) == why_chars_len(b) && why_chars_begins(a, b);
}

static inline bool why_is_ascii_without_nul(const uint8_t *text, size_t len)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t seen = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= len; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        /* A byte's top bit ends up set if the byte is above 127, or is 0 and so borrows. */
        seen |= word | (word - ones);
    }
    for (; at < len; at++)
        seen |= text[at] | (uint8_t)(text[at] - 1);
    return !(seen & ones << 7);
}

/* The calls that take something off the front leave `rest` alone when they are false. */

static inline bool why_chars_take(WhyChars *rest, WhyChars part)
{
    const bool found = why_chars_begins(*rest, part);
    rest->at += found ? why_chars_len(part) : 0;
    return found;
}

static inline void why_chars_skip_blanks(WhyChars *rest)
{
    while (rest->at < rest->end && (*rest->at == ' ' || *rest->at == '\t'))
        rest->at++;
}

/* Takes all up to a blank or the end, and the blanks after it. */
static inline WhyChars why_chars_take_word(WhyChars *rest)
{
    WhyChars word = {rest->at, rest->at};
    while (word.end < rest->end && *word.end != ' ' && *word.end != '\t')
        word.end++;
    rest->at = word.end;
    why_chars_skip_blanks(rest);
    return word;
}

static inline bool why_chars_take_number(WhyChars *rest, uint64_t *number)
{
    const char *at = rest->at;
    uint64_t value = 0;
    for (; at < rest->end && why_is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *at - '0', &value))
            return false;
    if (at == rest->at)
        return false;
    rest->at = at;
    *number = value;
    return true;
}

static inline bool why_chars_take_id(WhyChars *rest, int32_t *id)
{
    WhyChars after = *rest;
    uint64_t number;
    if (!why_chars_take_number(&after, &number) || number > INT32_MAX)
        return false;
    *rest = after;
    *id = (int32_t)number;
    return true;
}

/* Takes all up to the first `mark`, and the mark. `before` may be NULL. */
static inline bool why_chars_take_until(WhyChars *rest, WhyChars mark, WhyChars *before)
{
    /* The mark is mostly near, and then this loop beats the set-up of memmem(). */
    for (const char *at = rest->at; (size_t)(rest->end - at) >= why_chars_len(mark); at++) {
        if (at[why_chars_len(mark) - 1] != mark.end[-1] ||
            memcmp(at, mark.at, why_chars_len(mark)) != 0)
            continue;
        if (before)
            *before = (WhyChars){rest->at, at};
        rest->at = at + why_chars_len(mark);
        return true;
    }
    return false;
}

/* Takes all up to `stop` or the end, and `stop`. */
static inline WhyChars why_chars_take_field(WhyChars *rest, char stop)
{
    WhyChars field = {rest->at, rest->at};
    while (field.end < rest->end && *field.end != stop)
        field.end++;
    rest->at = field.end < rest->end ? field.end + 1 : field.end;
    return field;
}

/* Cuts `rest` off before its last `mark`, and gives what followed the mark in `after`. */
static inline bool why_chars_take_last(WhyChars *rest, char mark, WhyChars *after)
{
    const char *found = memrchr(rest->at, mark, why_chars_len(*rest));
    if (!found)
        return false;
    *after = (WhyChars){found + 1, rest->end};
    rest->end = found;
    return true;
}

/* Makes a capture's strings and argument lists of such text. Each parsing thread has its own. Start
 * with `memory`, `strings` and zeroes. */
typedef struct {
    WhyMemory *memory;
    WhyStrings *strings;
    WhyStringCache cache;
    WhyBytes args;
    /* Set, and never cleared, when memory is refused. */
    bool refused_memory;
} WhyInterner;

/* A closed list of arguments within an interner's `args`. All zeroes is an empty one. */
typedef struct {
    uint32_t at;
    uint32_t len;
} WhyInternedArgs;

static inline WhyStr why_interner_add(WhyInterner *interner, WhyChars text)
{
    const WhyStr id =
        why_strings_add_cached(interner->strings, &interner->cache, text.at, why_chars_len(text));
    interner->refused_memory |= id == WHY_NONE;
    return id;
}

/* Appends an argument to `list`, which must be empty or the last list in the interner's `args`. */
static inline void why_interner_add_arg(WhyInterner *interner, WhyInternedArgs *list, WhyChars key,
                                        WhyChars value)
{
    WhyBytes *args = &interner->args;
    if (interner->refused_memory)
        return;
    /* A list always ends in a one-byte WHY_ARG_END. Remove that before appending. */
    if (list->len > 0)
        args->len--;
    else
        list->at = (uint32_t)args->len;
    interner->refused_memory |=
        !why_args_put_text(interner->memory, args, why_interner_add(interner, key), WHY_ARG_STRING,
                           value.at, why_chars_len(value)) ||
        !why_args_put(interner->memory, args, WHY_STR_EMPTY, WHY_ARG_END);
    list->len = (uint32_t)args->len - list->at;
}
