/* Implements why-stage-list.h. */
#include "why-stage-list.h"

void why_stage_list_add(WhyStageList *list, WhyStage stage)
{
    stage.end = MIN(stage.end, list->frame->end);
    if (stage.end > why_stage_list_end(list) && list->len < WHY_MAX_STAGES)
        list->at[list->len++] = stage;
}

void why_stage_list_hand_over(WhyStageList *list, const WhyCapture *capture, WhySliceId work)
{
    const WhyTrackId thread = why_slice_track(capture, work);
    WhyStage handed = why_stage_of_thread(thread, capture->slices.start[work]);
    handed.idle = WHY_PATH_QUEUED;
    handed.is_behind =
        why_track_slice_at(capture, thread, WHY_TIER_STACK, why_stage_list_end(list)) != WHY_NONE;
    why_stage_list_add(list, handed);
    why_stage_list_add(list, why_stage_of_thread(thread, capture->slices.end[work]));
}

bool why_stage_list_finish(const WhyStageList *list, WhyMemory *memory)
{
    if (list->len == 0)
        return true;
    WhyStage *stages = why_memory_array(memory, WhyStage, list->len);
    if (!stages)
        return false;
    memcpy(stages, list->at, list->len * sizeof stages[0]);
    stages[list->len - 1].end = list->frame->end;
    list->frame->stages = (WhyStages){stages, list->len};
    return true;
}

static WhyTrackId find_thread(const WhyCapture *capture, const WhyGroup *process, WhyStr name)
{
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++)
        if (capture->tracks.at[id].name == name && capture->tracks.at[id].kind == WHY_TRACK_THREAD)
            return id;
    return WHY_NONE;
}

WhyTrackId why_find_thread_of_process(const WhyCapture *capture, WhyTrackId near, const char *name)
{
    return find_thread(capture, why_process_of_track(capture, near),
                       why_strings_find(capture->strings, name));
}

WhyTrackId why_find_thread_of_source(const WhyCapture *capture, WhyTrackId near, const char *name)
{
    const WhyStr wanted = why_strings_find(capture->strings, name);
    WhyTrackId found = WHY_NONE;
    for (size_t i = 0; wanted != WHY_NONE && found == WHY_NONE && i < capture->groups.len; i++)
        if (capture->groups.at[i].source == why_track_source(capture, near))
            found = find_thread(capture, &capture->groups.at[i], wanted);
    return found;
}
