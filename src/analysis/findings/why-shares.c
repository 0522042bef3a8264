/* Takes the figures of why-shares.h from a diagnosis. */
#include "why-shares.h"

#include "why-name-text.h"
#include "why-sched.h"
#include "why-usual.h"

#include <glib/gi18n-lib.h>

static void add(WhyShares *shares, const char *name, WhyPathState state, WhyShare share)
{
    share.name = g_strjoin(
        " · ", name, state == WHY_PATH_RUNNING ? NULL : why_path_state_get_title(state), NULL);
    shares->at[shares->len++] = share;
}

static void add_parts(WhyShares *shares, const WhyTree *tree, const WhyParts *parts, bool is_inside)
{
    const WhyParts merged = why_parts_merge(tree, parts);
    for (const WhyPart *part = merged.at; part < merged.at + merged.len; part++) {
        g_autofree char *name = why_node_dup_short(tree, part->node);
        add(shares, part->is_own && part->state == WHY_PATH_RUNNING ? _("Its own work") : name,
            part->state, (WhyShare){.time = part->excess, .is_inside = is_inside});
    }
}

WhyShares why_shares_of_parts(const WhyTree *tree, const WhyParts *parts)
{
    WhyShares shares = {.duration = why_tree_duration(tree)};
    add_parts(&shares, tree, parts, false);
    shares.is_spread = !why_holds_percent(shares.at[0].time, shares.duration, WHY_MOST);
    return shares;
}

WhyShares why_shares_of_diagnosis(const WhyDiagnosis *diagnosis)
{
    const WhyTree *tree = diagnosis->tree;
    WhyShares shares = {why_tree_duration(tree), why_tree_duration(diagnosis->usual),
                        .is_spread = diagnosis->is_spread};
    if (diagnosis->is_spread) {
        add_parts(&shares, tree, &diagnosis->parts, false);
        return shares;
    }
    for (uint32_t i = 0; i < diagnosis->cause_count; i++) {
        const WhyCause *cause = &diagnosis->causes[i];
        const WhyTime time = cause->is_mixed ? cause->time.all : cause->time.of[cause->state];
        g_autofree char *name = why_node_dup_short(tree, cause->node);
        add(&shares, name, cause->is_mixed ? WHY_PATH_RUNNING : cause->state,
            (WhyShare){.time = time, .usual = time - why_cause_excess(cause)});
    }
    if (diagnosis->cause_count == 1)
        add_parts(&shares, tree, &diagnosis->causes[0].parts, true);
    return shares;
}

void why_shares_clear(WhyShares *shares)
{
    while (shares->len > 0)
        g_free(shares->at[--shares->len].name);
}
