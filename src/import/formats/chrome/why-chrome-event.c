/* Most of a JSON load's time goes here, so the usual keys and times are read eight bytes at a time,
 * as words. Anything unusual falls back to the general scanner.
 *
 *     "ts": 1712 . 797
 *     |     |      '-- each run of digits is one word, and three multiplications make it a number
 *     '-- one comparison of a word's first five bytes */
#include "why-chrome-event.h"

#define MICROSECOND_SCALE 3

/* Keys of up to eight bytes are compared as one word. */
#define KEY_BYTES(a, b, c, d, e, f, g, h, ...)                                                     \
    ((uint64_t)(a) | (uint64_t)(b) << 8 | (uint64_t)(c) << 16 | (uint64_t)(d) << 24 |              \
     (uint64_t)(e) << 32 | (uint64_t)(f) << 40 | (uint64_t)(g) << 48 | (uint64_t)(h) << 56)
#define KEY(...) KEY_BYTES(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return GUINT64_FROM_LE(word);
}

static const char *read_any_key(WhyJson *json, const char *at, uint64_t *key)
{
    WhyJsonText text;
    at = why_json_key(json, at, &text);
    uint64_t word = 0;
    if (at && text.len <= sizeof word)
        memcpy(&word, text.at, text.len);
    *key = GUINT64_FROM_LE(word);
    return at;
}

static inline const char *read_key(WhyJson *json, const char *at, uint64_t *key)
{
    const uint64_t word = load_word(at + 1);
    /* Finds the first byte that is a backslash or below, or is not ASCII. For a key in lower case,
     * that byte is the closing quote. Any other key goes to read_any_key(). */
    const uint64_t below = ((word - EACH_BYTE('\\' + 1)) | word) & EACH_BYTE(0x80);
    const int len = below ? __builtin_ctzll(below) / 8 : 0;
    if (G_UNLIKELY(*at != '"' || at[1 + len] != '"'))
        return read_any_key(json, at, key);
    *key = word & ((UINT64_C(1) << 8 * len) - 1);
    return why_json_colon(json, at + len + 2);
}

const char *why_chrome_parse_time(WhyJson *json, const char *at, int scale, WhyTime *time,
                                  WhyTraceEvent *event)
{
    const bool quoted = *at == '"';
    const char *end = why_time_scan(at + quoted, scale, time);
    WhyJsonText mended;
    if (end && why_json_is_decimal_comma(end) &&
        (end = why_json_mend_number(json, at + quoted, end, &mended)))
        why_time_scan(mended.at, scale, time);
    if (G_LIKELY(end && (quoted ? *end == '"' : (*end | 0x20) != 'e'))) {
        if (event && *time == WHY_TIME_NONE)
            event->flags |= WHY_TRACE_HUGE_TIME;
        return end + quoted;
    }
    *time = WHY_TIME_NONE;
    return why_json_skip(json, at);
}

/* Appends up to eight digits to `value` without a branch, and says how many there were. */
static inline unsigned append_digits(const char *at, uint64_t *value)
{
    static const uint32_t powers_of_ten[] = {1,      10,      100,      1000,     10000,
                                             100000, 1000000, 10000000, 100000000};
    uint64_t digits = load_word(at) ^ EACH_BYTE('0');
    const uint64_t non_digits = ((digits + EACH_BYTE(0x80 - 10)) | digits) & EACH_BYTE(0x80);
    const unsigned len = non_digits ? (unsigned)__builtin_ctzll(non_digits) / 8 : 8;
    /* Shifts out what follows the digits, in two steps because a shift by 64 bits is undefined. */
    digits = digits << (32 - 4 * len) << (32 - 4 * len);
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    *value = *value * powers_of_ten[len] + (uint32_t)(digits * 10000 + (digits >> 32));
    return len;
}

/* Reads up to sixteen digits and three decimals, as nearly all producers write. NULL for any other
 * form. */
G_ALWAYS_INLINE static inline const char *read_plain_time(const char *at, WhyTime *time)
{
    static const uint16_t nanoseconds[] = {1000, 100, 10, 1};
    uint64_t value = 0;
    const unsigned leading_digits = append_digits(at, &value);
    at += leading_digits < 8 ? leading_digits : 8 + append_digits(at + 8, &value);
    unsigned decimals = 0;
    if (*at == '.')
        at += 1 + (decimals = append_digits(at + 1, &value));
    if (leading_digits == 0 || decimals > MICROSECOND_SCALE || (*at != ',' && *at != '}'))
        return NULL;
    value *= nanoseconds[decimals];
    *time = (WhyTime)value;
    return value < WHY_TIME_LIMIT ? at : NULL;
}

G_ALWAYS_INLINE static inline const char *read_time(WhyJson *json, const char *at, WhyTime *time,
                                                    WhyTraceEvent *event)
{
    const char *end = read_plain_time(at, time);
    return G_LIKELY(end) ? end : why_chrome_parse_time(json, at, MICROSECOND_SCALE, time, event);
}

/* A string, or the text of any other simple value. Null, objects and arrays give no text. */
static inline const char *read_text(WhyJson *json, const char *at, WhyJsonText *text)
{
    if (G_LIKELY(*at == '"'))
        return why_json_string(json, at, text);
    const char *end = why_json_skip(json, at);
    *text = (WhyJsonText){at, end && !strchr("n[{", *at) ? end - at : 0};
    return end;
}

static inline const char *read_name(WhyJson *json, const char *at, WhyStr *name)
{
    WhyJsonText text;
    at = read_text(json, at, &text);
    if (at)
        *name = why_json_intern_read(json, text);
    return at;
}

G_ALWAYS_INLINE static inline const char *read_letter(WhyJson *json, const char *at, char *letter)
{
    if (G_LIKELY(at[0] == '"' && at[2] == '"' && g_ascii_isalpha(at[1]))) {
        *letter = at[1];
        return at + 3;
    }
    WhyJsonText text;
    at = read_text(json, at, &text);
    if (at)
        *letter = (char)(text.len == 0 ? '\0' : text.len == 1 ? text.at[0] : '?');
    return at;
}

static const char *read_any_id(WhyJson *json, const char *at, WhyId *id)
{
    WhyJsonText text;
    const char *end = read_text(json, at, &text);
    if (!end)
        return NULL;
    /* Data frame libraries write whole numbers as 53.0. */
    if (*at != '"' && text.len > 2 && memcmp(text.at + text.len - 2, ".0", 2) == 0)
        text.len -= 2;
    if (text.len == 0 && *at != '"')
        *id = (WhyId){0, WHY_ID_ABSENT};
    else if (!why_id_parse_number(text.at, text.len, id))
        *id = (WhyId){why_json_intern(json, text), WHY_ID_TEXT};
    return end;
}

static inline const char *read_id(WhyJson *json, const char *at, WhyId *id)
{
    const ptrdiff_t digits_that_fit = 19;
    const char *end = at;
    uint64_t value = 0;
    for (; (unsigned char)(*end - '0') < 10; end++)
        value = value * 10 + (uint64_t)(*end - '0');
    if (G_UNLIKELY(end == at || end - at > digits_that_fit || *end == '.' || (*end | 0x20) == 'e'))
        return read_any_id(json, at, id);
    *id = (WhyId){value, WHY_ID_DECIMAL};
    return end;
}

static const char *read_id2(WhyJson *json, const char *at, WhyTraceEvent *event)
{
    if (*at != '{')
        return read_id(json, at, &event->id);
    for (at = why_json_space(json, at + 1); at && *at != '}';) {
        uint64_t key = 0;
        at = read_key(json, at, &key);
        if (key == KEY('l', 'o', 'c', 'a', 'l'))
            event->flags |= WHY_TRACE_LOCAL_ID;
        if (at && (key == KEY('l', 'o', 'c', 'a', 'l') || key == KEY('g', 'l', 'o', 'b', 'a', 'l')))
            at = read_id(json, at, &event->id);
        else if (at)
            at = why_json_skip(json, at);
        at = at ? why_json_comma(json, at, '}') : NULL;
    }
    return at ? at + 1 : NULL;
}

static const char *read_flag(WhyJson *json, const char *at, bool set, WhyTraceEvent *event,
                             WhyTraceFlags flag)
{
    if (set)
        event->flags |= (uint16_t)flag;
    return why_json_skip(json, at);
}

static bool is_true(const char *at)
{
    at += *at == '"';
    return *at == 't' || *at == '1';
}

G_ALWAYS_INLINE static inline const char *read_member(WhyJson *json, const char *at, uint64_t key,
                                                      WhyTraceEvent *event, WhyBytes *args)
{
    switch (key) {
    case KEY('p', 'h'):
        return read_letter(json, at, &event->phase);
    case KEY('t', 's'):
        return read_time(json, at, &event->ts, event);
    case KEY('d', 'u', 'r'):
        return read_time(json, at, &event->dur, NULL);
    case KEY('t', 't', 's'):
        return read_time(json, at, &event->tts, NULL);
    case KEY('t', 'd', 'u', 'r'):
        return read_time(json, at, &event->tdur, NULL);
    case KEY('p', 'i', 'd'):
        return read_id(json, at, &event->pid);
    case KEY('t', 'i', 'd'):
        return read_id(json, at, &event->tid);
    case KEY('n', 'a', 'm', 'e'):
        return read_name(json, at, &event->name);
    case KEY('c', 'a', 't'):
        return read_name(json, at, &event->category);
    case KEY('a', 'r', 'g', 's'):
        event->args_start = args->len;
        at = why_json_args(json, at, args);
        event->args_len = args->len - event->args_start;
        return at;
    case KEY('i', 'd'):
        return read_id(json, at, &event->id);
    case KEY('i', 'd', '2'):
        return read_id2(json, at, event);
    case KEY('s', 'c', 'o', 'p', 'e'):
        return read_name(json, at, &event->id_scope);
    case KEY('s'):
        return read_letter(json, at, &event->instant_scope);
    case KEY('b', 'p'):
        return read_flag(json, at, at[0] == '"' && at[1] == 'e', event,
                         WHY_TRACE_BINDS_TO_ENCLOSING);
    case KEY('b', 'i', 'n', 'd', '_', 'i', 'd'):
        return read_id(json, at, &event->bind_id);
    case KEY('f', 'l', 'o', 'w', '_', 'i', 'n'):
        return read_flag(json, at, is_true(at), event, WHY_TRACE_FLOW_IN);
    case KEY('f', 'l', 'o', 'w', '_', 'o', 'u', 't'):
        return read_flag(json, at, is_true(at), event, WHY_TRACE_FLOW_OUT);
    case KEY('s', 'f'):
    case KEY('s', 't', 'a', 'c', 'k'): {
        const size_t start = args->len;
        at = why_json_args(json, at, args);
        if (args->len > start) {
            event->stack_start = start;
            event->flags |= WHY_TRACE_HAS_STACK;
        }
        return at;
    }
    case KEY('w', 'e', 'i', 'g', 'h', 't'):
        return why_chrome_parse_time(json, at, 0, &event->weight, NULL);
    case KEY('c', 'o', 'm', 'm'):
        return read_name(json, at, &event->thread_name);
    default:
        return why_json_skip(json, at);
    }
}

static __attribute__((noinline)) const char *read_any_member(WhyJson *json, const char *at,
                                                             WhyTraceEvent *event, WhyBytes *args)
{
    uint64_t key;
    at = read_key(json, at, &key);
    return at ? read_member(json, at, key, event, args) : NULL;
}

/* Compares a common key, with its quotes and colon, as one word. The key's length is a constant, so
 * the CPU can go on to the value without waiting for a search for the closing quote. */
#define TRY_KEY(...)                                                                               \
    do {                                                                                           \
        const size_t len = sizeof((char[]){__VA_ARGS__}) + 3;                                      \
        if (word << (64 - 8 * len) == KEY('"', __VA_ARGS__, '"', ':') << (64 - 8 * len))           \
            return read_member(json, why_json_space(json, at + len), KEY(__VA_ARGS__), event,      \
                               args);                                                              \
    } while (0)

static inline const char *read_usual_member(WhyJson *json, const char *at, WhyTraceEvent *event,
                                            WhyBytes *args)
{
    const uint64_t word = load_word(at);
    if (at[1] == 't') {
        TRY_KEY('t', 's');
        TRY_KEY('t', 'i', 'd');
        TRY_KEY('t', 't', 's');
        TRY_KEY('t', 'd', 'u', 'r');
    } else if (at[1] == 'p') {
        TRY_KEY('p', 'h');
        TRY_KEY('p', 'i', 'd');
    } else {
        TRY_KEY('n', 'a', 'm', 'e');
        TRY_KEY('c', 'a', 't');
        TRY_KEY('d', 'u', 'r');
        TRY_KEY('a', 'r', 'g', 's');
    }
    return read_any_member(json, at, event, args);
}

/* Parses the member at `at` again, because its number has a decimal comma, as in "ts":12,5. Fails
 * for an id: a comma in an integer groups thousands, and then the times cannot be trusted
 * either. */
static __attribute__((noinline)) const char *reread_member(WhyJson *json, const char *at,
                                                           const char *comma, WhyTraceEvent *event)
{
    uint64_t key;
    WhyJsonText mended;
    if (!(at = read_key(json, at, &key)))
        return NULL;
    if (key == KEY('p', 'i', 'd') || key == KEY('t', 'i', 'd') || key == KEY('i', 'd') ||
        key == KEY('b', 'i', 'n', 'd', '_', 'i', 'd'))
        return why_json_fail(json, comma);
    const char *end = why_json_mend_number(json, at, comma, &mended);
    WhyTime *time = key == KEY('t', 's')             ? &event->ts
                    : key == KEY('d', 'u', 'r')      ? &event->dur
                    : key == KEY('t', 't', 's')      ? &event->tts
                    : key == KEY('t', 'd', 'u', 'r') ? &event->tdur
                                                     : NULL;
    if (end && time)
        why_time_scan(mended.at, MICROSECOND_SCALE, time);
    return end;
}

const char *why_chrome_parse_event(WhyJson *json, const char *at, WhyTraceEvent *event,
                                   WhyBytes *args)
{
    static const WhyTraceEvent blank = {.ts = WHY_TIME_NONE,
                                        .dur = WHY_TIME_NONE,
                                        .tts = WHY_TIME_NONE,
                                        .tdur = WHY_TIME_NONE,
                                        .weight = WHY_TIME_NONE};
    *event = blank;
    json->mended = json->read_decimal_comma = false;
    at = why_json_space(json, at + 1);
    if (*at == '}')
        event->flags = WHY_TRACE_EMPTY;
    while (*at != '}') {
        const char *member = at;
        if (!(at = read_usual_member(json, at, event, args)))
            return NULL;
        if (G_LIKELY(memcmp(at, ",\"", 2) == 0))
            at++;
        else if ((why_json_is_decimal_comma(at) &&
                  !(at = reread_member(json, member, at, event))) ||
                 !(at = why_json_comma(json, at, '}')))
            return NULL;
    }
    if (json->read_decimal_comma)
        event->flags |= WHY_TRACE_DECIMAL_COMMA;
    if (json->mended)
        event->flags |= WHY_TRACE_MENDED;
    return at + 1;
}

const char *why_chrome_find_phase(WhyJson *json, const char *at)
{
    at = why_json_space(json, at + 1);
    for (WhyJsonText key; at && (at = why_json_key(json, at, &key));) {
        if (why_json_text_is(key, "ph"))
            return at;
        if (why_json_text_is(key, "traceEvents"))
            return why_json_fail(json, at - 1);
        at = why_json_skip(json, at);
        if (at && why_json_is_decimal_comma(at))
            at = why_json_skip(json, at + 1);
        at = at ? why_json_comma(json, at, '}') : NULL;
    }
    return NULL;
}
