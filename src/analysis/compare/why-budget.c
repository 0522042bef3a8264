/* Measures figures of frame times and parses budgets, for why-budget.h. */
#include "why-budget.h"

#include "why-error.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

bool why_frame_times_init(WhyMemory *memory, const WhyFrameSeries *series, WhyFrameTimes *times)
{
    WhyTimes durations = {0};
    for (uint32_t i = 0; series && i < series->len; i++)
        if (!why_column_push(memory, &durations, why_frame_duration(&series->frames[i])))
            return false;
    *times = (WhyFrameTimes){durations.at, (uint32_t)durations.len};
    return why_sort_times(memory, durations.at, durations.len);
}

/* `percent` of `count`, rounded up. This is long multiplication from the last digit, because in
 * doubles 99.99% of 20,000 is a little over 19,998. */
static uint64_t rank_of(const char *percent, uint32_t count)
{
    char *point;
    const uint64_t whole = g_ascii_strtoull(percent, &point, 10);
    uint64_t carry = 0;
    bool inexact = false;
    for (const char *digit = point + strlen(point); digit > point + 1; digit--) {
        carry += (uint64_t)(digit[-1] - '0') * count;
        inexact |= carry % 10 != 0;
        carry /= 10;
    }
    return (whole * count + carry + (inexact ? 1 : 0) + 99) / 100;
}

WhyTime why_figure_measure(const char *figure, const WhyFrameTimes *times)
{
    if (times->len == 0)
        return WHY_TIME_NONE;
    if (strcmp(figure, "mean") == 0) {
        WhyTime sum = 0;
        for (uint32_t i = 0; i < times->len; i++)
            sum = why_time_add_saturating(sum, times->durations[i]);
        return sum / times->len;
    }
    const char *percent = strcmp(figure, "min") == 0      ? "0"
                          : strcmp(figure, "median") == 0 ? "50"
                          : strcmp(figure, "max") == 0    ? "100"
                                                          : figure + 1;
    return times->durations[MAX(rank_of(percent, times->len), 1) - 1];
}

bool why_budget_parse(const char *typed, WhyBudget *budget, GError **error)
{
    const char *equals = strchr(typed, '=');
    g_autofree char *figure = g_strndup(typed, equals ? equals - typed : 0);
    const char *const figures = "^(mean|median|max|p0*[0-9]{1,3}(\\.[0-9]*)?)\\z";
    if (!equals || !g_str_is_ascii(figure) || !g_regex_match_simple(figures, figure, 0, 0) ||
        (*figure == 'p' && rank_of(figure + 1, 1) != 1)) {
        g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                    _("“%s” is not a budget. Give median, mean, max or a percentile, and a time, "
                      "as in p95=16.6ms."),
                    typed);
        return false;
    }
    if (!why_time_parse(equals + 1, &budget->limit, error))
        return false;
    budget->figure = g_steal_pointer(&figure);
    return true;
}
