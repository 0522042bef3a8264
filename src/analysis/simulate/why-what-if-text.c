/* The sentences of why-what-if.h. */
#include "why-what-if.h"

#include "why-name-text.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A gain below this part of the frame is not worth a sentence. */
#define LEAST_GAIN 100
/* The same for time that the capture does not explain. */
#define LEAST_BLIND 10

char *why_what_if_dup_estimate(const WhyWhatIf *what_if)
{
    return why_estimate_dup_text(what_if->frame == WHY_NONE, what_if->recorded, what_if->estimate,
                                 &what_if->caveats);
}

static char *dup_name(const WhyWhatIf *what_if, WhyNameId name)
{
    const WhyName *whole = &what_if->plan.names.list.at[name];
    return why_node_name_dup_short(what_if->network->capture,
                                   (WhyNodeName){whole->key, whole->detail});
}

static bool gains(const WhyWhatIf *what_if, WhyTime trial)
{
    return trial != WHY_TIME_NONE && what_if->recorded - trial > what_if->recorded / LEAST_GAIN;
}

/* The row that gains most. One that says what the work is will do if it gains half as much. */
static const WhyEstimate *find_best_row(const WhyWhatIf *what_if)
{
    const WhyEstimate *rows = what_if->rows.at;
    if (what_if->rows.len == 0 || !gains(what_if, rows[0].trial))
        return NULL;
    for (size_t i = 0; i < what_if->rows.len && gains(what_if, rows[i].trial); i++)
        if (rows[i].role == WHY_NAME_OF_WORK &&
            what_if->recorded - rows[i].trial >= (what_if->recorded - rows[0].trial) / 2)
            return &rows[i];
    return rows;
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
    const WhyEstimate *best = find_best_row(what_if);
    if (best) {
        g_autofree char *name = dup_name(what_if, best->name);
        return g_strdup_printf(
            best->role == WHY_NAME_OF_THREAD
                ? _("Most would be gained in the time of %s outside all recorded calls: with %d%% "
                    "less of it, the frame would take %s.")
                : _("Most would be gained in %s: with %d%% less of it, the frame would take %s."),
            name, percent, why_time_brief(best->trial).text);
    }
    const WhyPace *pace = &what_if->network->pace;
    return pace->kind == WHY_PACE_NONE
               ? g_strdup_printf(_("No single name would gain much if it took %d%% less."), percent)
               : g_strdup_printf(_("No single name would gain much if it took %d%% less, as frames "
                                   "keep to a pace of %s."),
                                 percent, why_time_brief(pace->period).text);
}

/* NULL if there is nothing to say. */
static char *dup_advice_on_workers(const WhyWhatIf *what_if)
{
    const size_t pools = what_if->network->pools.len;
    if (!gains(what_if, what_if->workers_trial))
        return pools == 0 || pools > WHY_TRIED_POOLS
                   ? NULL
                   : g_strdup(_("More workers would gain little."));
    const WhyPool *pool = &what_if->network->pools.at[what_if->best_pool];
    g_autofree char *name = why_text_dup_printable(pool->name, WHY_TEXT_NAME_CHARS / 2);
    return g_strdup_printf(_("With %u workers in the pool “%s” in place of %u, it would take %s."),
                           2 * pool->workers, name, pool->workers,
                           why_time_brief(what_if->workers_trial).text);
}

static char *dup_doubt_on_waits(const WhyWhatIf *what_if)
{
    return what_if->blind <= what_if->recorded / LEAST_BLIND
               ? NULL
               : g_strdup_printf(_("For %s the frame waits, and the capture does not say for what. "
                                   "That time stays as it is, so a gain may be smaller."),
                                 why_time_brief(what_if->blind).text);
}

static char *dup_doubt_on_pace(const WhyWhatIf *what_if)
{
    const WhyPace *pace = &what_if->network->pace;
    if (pace->may_be_fixed)
        return g_strdup(pace->kind == WHY_PACE_NONE
                            ? _("The work varies too little to show whether the loop sleeps until "
                                "a tick. This assumes that it sleeps for a fixed time.")
                            : _("The work varies too little to show whether the loop sleeps for a "
                                "fixed time. This assumes that it sleeps until a tick."));
    return !pace->may_be_finer ? NULL
                               : g_strdup_printf(_("The capture does not show whether the timer "
                                                   "ticks more often than every %s."),
                                                 why_time_brief(pace->period).text);
}

char *why_what_if_dup_advice(const WhyWhatIf *what_if)
{
    static char *(*const more[])(const WhyWhatIf *) = {dup_advice_on_workers, dup_doubt_on_waits,
                                                       dup_doubt_on_pace};
    if (what_if->trial_factor >= 1)
        return NULL;
    char *advice = dup_advice_on_names(what_if);
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++) {
        g_autofree char *sentence = more[i](what_if);
        if (sentence)
            why_text_replace(&advice, g_strconcat(advice, " ", sentence, NULL));
    }
    return advice;
}
