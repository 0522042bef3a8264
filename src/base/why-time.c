/* Implements why-time.h: parses and formats times with integer arithmetic only. */
#include "why-time.h"

#include "why-error.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <langinfo.h>
#include <string.h>

/* Any number of this many digits fits 64 unsigned bits. */
#define MAX_DIGITS 19
#define MAX_EXPONENT 100000

/* Each of these literals is exact. */
static const uint64_t powers_of_ten[MAX_DIGITS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};

static const struct {
    const char *typed;
    const char *shown;
    int scale;
} units[] = {{"ns", "ns", 0}, {"us", "µs", 3}, {"ms", "ms", 6}, {"s", "s", 9}};

/* The slow path, for too many digits or for rounding: reads the first `whole_digits`, and rounds by
 * the next one. */
static uint64_t scale_long_number(const char *digits, const char *end, int64_t whole_digits)
{
    uint64_t value = 0;
    for (; digits < end && whole_digits >= 0; digits++) {
        if (*digits == '.')
            continue;
        if (whole_digits-- == 0)
            return *digits >= '5' ? value + 1 : value;
        if (value > WHY_TIME_LIMIT / 10)
            return UINT64_MAX;
        value = value * 10 + (uint64_t)(*digits - '0');
    }
    for (; whole_digits > 0 && value != 0; whole_digits--)
        if (__builtin_mul_overflow(value, 10, &value))
            return UINT64_MAX;
    return value;
}

static const char *scan_exponent(const char *at, int64_t *exponent)
{
    const char *digit = at[1] == '-' || at[1] == '+' ? at + 2 : at + 1;
    if (!why_is_digit(*digit))
        return at;
    int64_t value = 0;
    for (; why_is_digit(*digit); digit++)
        value = MIN(value * 10 + (*digit - '0'), MAX_EXPONENT);
    *exponent += at[1] == '-' ? -value : value;
    return digit;
}

const char *why_time_scan(const char *text, int scale, WhyTime *time)
{
    const bool negative = *text == '-';
    const char *const digits = negative ? text + 1 : text;
    const char *at = digits;
    uint64_t value = 0;
    for (; why_is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    const int64_t whole = at - digits;
    int64_t decimals = 0;
    if (*at == '.')
        for (at++; why_is_digit(*at); at++, decimals++)
            value = value * 10 + (uint64_t)(*at - '0');
    if (whole + decimals == 0)
        return NULL;

    const char *const digits_end = at;
    int64_t exponent = scale;
    if (G_UNLIKELY((*at | 0x20) == 'e'))
        at = scan_exponent(at, &exponent);
    const uint64_t zeroes = exponent - decimals;
    if (G_LIKELY(zeroes < G_N_ELEMENTS(powers_of_ten) && whole + exponent <= MAX_DIGITS))
        value *= powers_of_ten[zeroes];
    else
        value = scale_long_number(digits, digits_end, whole + exponent);

    if (value >= WHY_TIME_LIMIT)
        *time = WHY_TIME_NONE;
    else
        *time = negative ? -(WhyTime)value : (WhyTime)value;
    return at;
}

bool why_time_parse(const char *typed, WhyTime *time, GError **error)
{
    g_autofree char *text = g_strdelimit(g_strdup(typed), (char[]){why_decimal_mark(), 0}, '.');
    const char *unit = why_time_scan(text, 0, time);
    if (unit && *unit == '\0' && strspn(text, "0") == strlen(text))
        return true;
    while (unit && *unit == ' ')
        unit++;
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++) {
        if (strcmp(unit, units[i].typed) != 0 && strcmp(unit, units[i].shown) != 0)
            continue;
        why_time_scan(text, units[i].scale, time);
        if (*time != WHY_TIME_NONE)
            return true;
    }
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                _("“%s” is not a time. Give a number and a unit, such as 250us, 16.6ms or 2s."),
                typed);
    return false;
}

char why_decimal_mark(void)
{
    return *nl_langinfo(RADIXCHAR) == ',' ? ',' : '.';
}

static uint64_t magnitude_of(WhyTime time)
{
    return time < 0 ? -(uint64_t)time : (uint64_t)time;
}

static size_t unit_for(uint64_t magnitude)
{
    size_t unit = G_N_ELEMENTS(units) - 1;
    while (unit > 0 && magnitude < powers_of_ten[units[unit].scale])
        unit--;
    return unit;
}

WhyShortText why_time_to_step(WhyTime time, WhyTime magnitude, WhyTime step)
{
    const size_t unit = unit_for(magnitude_of(magnitude));
    const int scale = units[unit].scale;
    const uint64_t value = magnitude_of(time);
    g_autoptr(GString) text = g_string_new(time < 0 ? "-" : "");
    g_string_append_printf(text, "%" PRIu64, value / powers_of_ten[scale]);
    int last_place = scale;
    while (last_place > 0 && magnitude_of(step) % powers_of_ten[last_place])
        last_place--;
    /* With more than three decimals, they come in whole groups of three. */
    if (last_place < scale - 3)
        last_place -= last_place % 3;
    for (int place = scale - 1; place >= last_place; place--) {
        if (place % 3 == 2)
            g_string_append_c(text, place == scale - 1 ? why_decimal_mark() : ' ');
        g_string_append_c(text, (char)('0' + value / powers_of_ten[place] % 10));
    }
    WhyShortText result;
    g_snprintf(result.text, sizeof result.text, "%s %s", text->str, units[unit].shown);
    return result;
}

WhyShortText why_time_exact(WhyTime time)
{
    return why_time_to_step(time, time, time);
}

WhyShortText why_time_typed(WhyTime time)
{
    const uint64_t value = magnitude_of(time);
    const size_t unit = unit_for(value);
    const uint64_t one = powers_of_ten[units[unit].scale];
    WhyShortText result;
    int len = g_snprintf(result.text, sizeof result.text, "%s%" PRIu64 ".%0*" PRIu64,
                         time < 0 ? "-" : "", value / one, units[unit].scale, value % one);
    while (result.text[len - 1] == '0')
        len--;
    if (result.text[len - 1] == '.')
        len--;
    g_strlcpy(result.text + len, time == 0 ? "" : units[unit].typed, sizeof result.text - len);
    return result;
}

WhyShortText why_time_brief(WhyTime time)
{
    const uint64_t value = magnitude_of(time);
    uint64_t step = 1;
    while (value / step >= 10000 && step < WHY_SECOND)
        step *= 10;
    const WhyTime rounded = (WhyTime)MIN((value + step / 2) / step * step, INT64_MAX / step * step);
    return why_time_exact(time < 0 ? -rounded : rounded);
}

WhyShortText why_time_signed(WhyTime time)
{
    WhyShortText text;
    g_snprintf(text.text, sizeof text.text, "%s%s", time > 0 ? "+" : "", why_time_brief(time).text);
    return text;
}
