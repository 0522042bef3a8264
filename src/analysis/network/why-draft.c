/* Makes a network by the steps of why-draft.h. */
#include "why-draft.h"

#include "why-percentile.h"
#include "why-sort.h"

static bool survey_frames(WhyDraft *draft)
{
    const WhyFrameSeries *series = draft->series;
    WhyTime *periods = why_memory_array(draft->scratch, WhyTime, series->len);
    WhyTime *boundaries = why_memory_array(draft->scratch, WhyTime, 2 * (size_t)series->len);
    if (!periods || !boundaries)
        return false;
    draft->boundaries.at = boundaries;
    for (uint32_t i = 0; i < series->len; i++) {
        const WhyFrame *frame = &series->frames[i];
        periods[i] = (i + 1 < series->len ? frame[1].start : frame->end) - frame->start;
        boundaries[draft->boundaries.len++] = frame->start;
        boundaries[draft->boundaries.len++] = frame->end;
        draft->tracks[why_frame_leader(frame)].leads = true;
    }
    draft->period = why_percentile(periods, MAX(series->len - 1, 1), 50);
    return why_sort_times(draft->scratch, draft->boundaries.at, draft->boundaries.len);
}

static bool begin_draft(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    const size_t tracks = draft->capture->tracks.len;
    const size_t tasks = draft->capture->tasks.list.len;
    network->pace.context = WHY_NONE;
    network->strand_of_track = why_memory_array(network->memory, WhyStrandId, tracks);
    network->strand_of_task = why_memory_array(network->memory, WhyStrandId, tasks);
    draft->tracks = why_memory_array(draft->scratch, WhyDraftTrack, tracks);
    draft->tasks = why_memory_array(draft->scratch, WhyDraftTask, tasks);
    if (!network->strand_of_track || !network->strand_of_task || !draft->tracks || !draft->tasks)
        return false;
    for (size_t i = 0; i < tracks; i++) {
        network->strand_of_track[i] = WHY_NONE;
        draft->tracks[i] = (WhyDraftTrack){WHY_NONE, WHY_NONE, WHY_NONE, false};
    }
    for (size_t i = 0; i < tasks; i++) {
        network->strand_of_task[i] = WHY_NONE;
        draft->tasks[i] =
            (WhyDraftTask){WHY_NONE, WHY_NONE, WHY_NONE, WHY_NONE, .awaiting_line = WHY_NONE};
    }
    for (size_t i = 0; i < draft->capture->tasks.relations.len; i++) {
        const WhyRelation *relation = &draft->capture->tasks.relations.at[i];
        draft->tasks[relation->to].has_nested |= relation->kind == WHY_RELATION_NESTED;
    }
    return survey_frames(draft) && why_draft_init_contexts(draft);
}

WhyNetwork *why_network_new(const WhyCapture *capture, const WhyFrameSeries *series,
                            GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyNetwork) network = why_result_new(sizeof(WhyNetwork));
    g_autoptr(WhyMemory) scratch = why_memory_new_child(network->memory);
    WhyDraft draft = {network, capture, series, .scratch = scratch};
    network->capture = capture;
    network->series = series;
    why_memory_set_cancellable(network->memory, cancellable);
    const bool ok = begin_draft(&draft) && why_draft_find_pools(&draft) &&
                    why_draft_need_locks(&draft) && why_draft_trace_strands(&draft) &&
                    why_draft_place_frames(&draft) && why_draft_find_pace(&draft) &&
                    why_draft_tie_to_frames(&draft) && why_draft_list_claims(&draft) &&
                    why_draft_make_moments(&draft) && why_draft_measure_claims(&draft);
    why_memory_set_cancellable(network->memory, NULL);
    if (ok)
        return g_steal_pointer(&network);
    why_memory_explain_failure(network->memory, cancellable, error);
    return NULL;
}
