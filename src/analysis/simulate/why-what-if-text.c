/* The sentences of why-what-if.h. */
#include "why-what-if.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A gain below this part of the frame is not worth a sentence. */
#define LEAST_GAIN 100

char *why_what_if_dup_estimate(const WhyWhatIf *what_if)
{
    g_autofree char *estimate = g_strdup_printf(
        what_if->frame != WHY_NONE ? _("The frame took %s. The estimate is %s (%s).")
                                   : _("The mean frame took %s. The estimate is %s (%s)."),
        why_time_brief(what_if->recorded).text, why_time_brief(what_if->estimate).text,
        why_time_signed(what_if->estimate - what_if->recorded).text);
    if (what_if->deadlocks == 0)
        return g_steal_pointer(&estimate);
    return g_strconcat(estimate, " ",
                       _("The program could hang, as all its threads come to wait for each other. "
                         "The estimate adds a thread whenever they do."),
                       NULL);
}

static char *dup_name(const WhyWhatIf *what_if, WhyNameId name)
{
    g_autofree char *text =
        why_names_dup_text(what_if->network->capture, &what_if->plan.names, name);
    return why_text_dup_printable(text, WHY_TEXT_NAME_CHARS / 2);
}

static bool gains(const WhyWhatIf *what_if, WhyTime trial)
{
    return trial != WHY_TIME_NONE && what_if->recorded - trial > what_if->recorded / LEAST_GAIN;
}

static char *dup_advice_on_names(const WhyWhatIf *what_if)
{
    const int percent = (int)(100 * (1 - what_if->trial_factor) + 0.5);
    if (what_if->pair_trial != WHY_TIME_NONE) {
        g_autofree char *first = dup_name(what_if, what_if->pair[0]);
        g_autofree char *second = dup_name(what_if, what_if->pair[1]);
        return g_strdup_printf(_("No single change gains much, as both %s and %s bound the frame. "
                                 "With %d%% less of each, it would take %s."),
                               first, second, percent, why_time_brief(what_if->pair_trial).text);
    }
    for (size_t i = 0; i < what_if->rows.len; i++) {
        const WhyEstimate *row = &what_if->rows.at[i];
        if (gains(what_if, row->trial)) {
            g_autofree char *name = dup_name(what_if, row->name);
            return g_strdup_printf(_("%s would gain most: with %d%% less of it, the frame would "
                                     "take %s."),
                                   name, percent, why_time_brief(row->trial).text);
        }
    }
    const WhyPace *pace = &what_if->network->pace;
    return pace->kind == WHY_PACE_NONE
               ? g_strdup_printf(_("No single name would gain much if it took %d%% less."), percent)
               : g_strdup_printf(_("No single name would gain much if it took %d%% less, as frames "
                                   "keep to a pace of %s."),
                                 percent, why_time_brief(pace->period).text);
}

char *why_what_if_dup_advice(const WhyWhatIf *what_if)
{
    if (what_if->trial_factor >= 1)
        return NULL;
    g_autofree char *names = dup_advice_on_names(what_if);
    const size_t pools = what_if->network->pools.len;
    if (pools == 0 || (pools > WHY_TRIED_POOLS && !gains(what_if, what_if->workers_trial)))
        return g_steal_pointer(&names);
    const WhyPool *pool = &what_if->network->pools.at[what_if->best_pool];
    g_autofree char *name = why_text_dup_printable(pool->name, WHY_TEXT_NAME_CHARS / 2);
    g_autofree char *workers =
        gains(what_if, what_if->workers_trial)
            ? g_strdup_printf(
                  _("With %u workers in the pool “%s” in place of %u, it would take %s."),
                  2 * pool->workers, name, pool->workers,
                  why_time_brief(what_if->workers_trial).text)
            : g_strdup(_("More workers would gain little."));
    return g_strconcat(names, " ", workers, NULL);
}
