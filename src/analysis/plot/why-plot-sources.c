/* Lists and searches what can be plotted, for why-plot-sources.h. */
#include "why-plot-sources.h"

#include "why-name-text.h"
#include "why-sort.h"
#include "why-text.h"

WhySliceRun why_plot_tier_slices(const WhyTrack *track, WhyTier tier)
{
    return tier >= WHY_TIER_GPU_WORK && tier <= WHY_TIER_SAMPLED_STACK
               ? why_tier_slices(track, tier)
               : (WhySliceRun){0, 0};
}

char *why_plot_source_dup_title(const WhyCapture *capture, WhyPlotSource source)
{
    return source.counter == WHY_NONE
               ? why_node_name_dup_short(capture, source.name)
               : why_text_dup_printable(why_track_name(capture, source.counter),
                                        WHY_SHORT_NAME_CHARS);
}

static bool add_to_name(WhyPlotOffers *names, WhyMemory *scratch, WhyMap *index_of_name,
                        WhyNodeName name, WhyTime time)
{
    const uint32_t index = why_map_number(scratch, index_of_name, why_pair(name.key, name.detail));
    if (index == WHY_NONE ||
        (index == names->list.len &&
         !why_column_push(names->memory, &names->list, (WhyPlotOffer){{WHY_NONE, name}, 0})))
        return false;
    names->list.at[index].total = why_time_add_saturating(names->list.at[index].total, time);
    return true;
}

static bool add_names(WhyPlotOffers *offers, WhyMemory *scratch, const WhyCapture *capture)
{
    WhyTime *totals = why_memory_array(scratch, WhyTime, capture->labels.len);
    bool ok = totals != NULL;
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++) {
        for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
            const WhySliceRun run = why_plot_tier_slices(&capture->tracks.at[track], tier);
            for (WhySliceId slice = run.first; slice < run.end; slice++) {
                WhyTime *total = &totals[capture->slices.label[slice]];
                *total = why_time_add_saturating(*total, why_slice_duration(capture, slice));
            }
        }
        ok = !why_memory_is_cancelled(scratch);
    }
    WhyMap index_of_name = {0};
    for (WhyLabelId label = 0; ok && label < capture->labels.len; label++) {
        if (totals[label] == 0)
            continue;
        const WhyNodeName name = why_node_name_of_label(capture, &capture->labels.at[label]);
        ok = add_to_name(offers, scratch, &index_of_name, (WhyNodeName){name.key, WHY_STR_EMPTY},
                         totals[label]) &&
             (!why_node_name_has_detail(name) ||
              add_to_name(offers, scratch, &index_of_name, name, totals[label]));
    }
    return ok;
}

static bool has_more_time(const WhyPlotOffer *a, const WhyPlotOffer *b, const void *context)
{
    return a->total > b->total;
}

WHY_DEFINE_SORT(sort_offers, WhyPlotOffer, has_more_time)

WhyPlotOffers *why_plot_offers_new(const WhyCapture *capture, GCancellable *cancellable,
                                   GError **error)
{
    g_autoptr(WhyPlotOffers) offers = why_result_new(sizeof(WhyPlotOffers));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    bool ok = add_names(offers, scratch, capture) &&
              sort_offers(scratch, offers->list.at, offers->list.len, NULL);
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++)
        ok = !capture->tracks.at[track].counter ||
             why_column_push(offers->memory, &offers->list,
                             (WhyPlotOffer){{track, {WHY_NONE, WHY_NONE}}, 0});
    if (ok)
        return g_steal_pointer(&offers);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

static bool matches(const WhyCapture *capture, WhyPlotSource source, const char *folded)
{
    if (source.counter != WHY_NONE)
        return why_text_contains(why_track_name(capture, source.counter), folded);
    return why_text_contains(why_capture_text(capture, source.name.key), folded) ||
           why_text_contains(why_capture_text(capture, source.name.detail), folded);
}

WhyPlotOffers *why_plot_offers_search(const WhyPlotOffers *offers, const WhyCapture *capture,
                                      const char *text, size_t limit, GCancellable *cancellable,
                                      GError **error)
{
    g_autoptr(WhyPlotOffers) found = why_result_new(sizeof(WhyPlotOffers));
    g_autofree char *folded = g_utf8_casefold(text, -1);
    size_t names = 0;
    size_t counters = 0;
    for (size_t i = 0; i < offers->list.len; i++) {
        const WhyPlotOffer *offer = &offers->list.at[i];
        size_t *count = offer->source.counter == WHY_NONE ? &names : &counters;
        if (*count == limit || !matches(capture, offer->source, folded)) {
            if (g_cancellable_set_error_if_cancelled(cancellable, error))
                return NULL;
        } else if (why_column_push(found->memory, &found->list, *offer)) {
            ++*count;
        } else {
            why_memory_explain_failure(found->memory, cancellable, error);
            return NULL;
        }
    }
    return g_steal_pointer(&found);
}
