/* Implements why-caveats.h. */
#include "why-caveats.h"

#include "why-name-text.h"

#include <glib/gi18n-lib.h>

static bool misses_ticks(const WhySimulation *simulation)
{
    const WhyNetwork *network = simulation->network;
    for (size_t id = 0; id < network->moments.len; id++)
        if (network->moments.at[id].kind == WHY_MOMENT_TICK &&
            simulation->times[id] - network->moments.at[id].recorded > network->pace.period / 2)
            return true;
    return false;
}

WhyCaveats why_simulation_find_caveats(const WhySimulation *simulation,
                                       const WhyPlannedChanges *plan)
{
    const WhyNetwork *network = simulation->network;
    return (WhyCaveats){simulation->deadlocks,
                        network->pace.may_not_wait && !simulation->scenario.is_unpaced &&
                            misses_ticks(simulation),
                        plan->unrelated != WHY_NONE ? plan->names.list.at[plan->unrelated]
                                                    : (WhyName){.key = WHY_NONE},
                        network->capture};
}

char *why_estimate_dup_text(bool is_mean, WhyTime recorded, WhyTime estimate,
                            const WhyCaveats *caveats)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    is_mean ? _("The mean frame took %s. The estimate is %s (%s).")
                            : _("The frame took %s. The estimate is %s (%s)."),
                    why_time_brief(recorded).text, why_time_brief(estimate).text,
                    why_time_signed(estimate - recorded).text);
    if (caveats && caveats->unrelated.key != WHY_NONE) {
        g_autofree char *name = why_text_dup_short_name(caveats->capture, caveats->unrelated.key);
        g_string_append_c(text, ' ');
        g_string_append_printf(
            text,
            _("The capture shows no frame that depends on %s, so that change has no effect here."),
            name);
    }
    if (caveats && caveats->guesses_at_missed_ticks)
        g_string_append_printf(text, " %s",
                               _("No recorded frame missed a tick. This assumes that a late one "
                                 "waits for the next, as with vsync."));
    if (caveats && caveats->deadlocks > 0)
        g_string_append_printf(text, " %s",
                               _("The program could hang, as all its threads come to wait for each "
                                 "other. The estimate adds a thread whenever they do."));
    return g_string_free(text, FALSE);
}
