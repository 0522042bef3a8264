/* Stages the ranks' parts in collectives, and turns what matching them finds into waits. */
#include "why-collective-tracker.h"

#include "why-collective-private.h"
#include "why-task-builder.h"

bool why_builder_add_collective(WhyBuilder *builder, const WhyCollective *collective)
{
    WhyCollectiveTracker *tracker = why_builder_ensure(builder, builder->trackers.collectives);
    WhyCollectivePart part = {.stated = *collective,
                              .first_wait = (uint32_t)builder->capture->waits.len,
                              .last.thread = WHY_NONE};
    part.stated.range.start += builder->offset;
    part.stated.range.end += builder->offset;
    return tracker && collective->name != WHY_NONE && collective->group != WHY_NONE &&
           why_column_push(builder->scratch, &tracker->parts, part);
}

bool why_builder_await_collective(WhyBuilder *builder, WhyTrackId thread, WhyRange range)
{
    WhyCollectiveTracker *tracker = builder->trackers.collectives;
    WhyCollectivePart *part = &tracker->parts.at[tracker->parts.len - 1];
    part->wait_count++;
    return why_builder_add_wait(builder, &(WhyThreadWait){.thread = thread,
                                                          .range = range,
                                                          .released_by.thread = WHY_NONE,
                                                          .awaits = WHY_AWAITS_RANKS,
                                                          .name = part->stated.name,
                                                          .inferred = true});
}

/* A kernel spins until the last rank arrives. From then on it does its work. */
static void add_queue_wait(WhyBuilder *builder, const WhyCollectivePart *part)
{
    const WhyWait wait = {.range = {part->stated.range.start, part->waited_until},
                          .track = part->stated.track,
                          .slice = WHY_NONE,
                          .queue = part->last.thread,
                          .signalled = MIN(part->last.time, part->waited_until),
                          .inferred = true,
                          .awaits = WHY_AWAITS_RANKS,
                          .name = part->stated.name};
    why_builder_push(builder, builder->memory, &builder->capture->waits, wait);
}

static void lead_to_last_rank(WhyBuilder *builder, const WhyCollectivePart *part)
{
    for (uint32_t i = 0; i < part->wait_count; i++) {
        WhyWait *wait = &builder->capture->waits.at[part->first_wait + i];
        wait->queue = part->last.thread;
        wait->signalled = MIN(part->last.time, wait->range.end);
    }
    if (builder->tracks.at[part->stated.track].kind == WHY_TRACK_GPU)
        add_queue_wait(builder, part);
}

void why_collective_tracker_resolve(WhyBuilder *builder)
{
    const WhyCollectiveTracker *tracker = builder->trackers.collectives;
    if (!tracker)
        return;
    WhyCollectivePart *parts = tracker->parts.at;
    for (size_t i = 0; i < tracker->parts.len; i++) {
        parts[i].stated.range.start -= builder->capture->origin;
        parts[i].stated.range.end -= builder->capture->origin;
    }
    why_builder_check(builder, why_collectives_match(builder, parts, tracker->parts.len));
    for (size_t i = 0; i < tracker->parts.len; i++)
        if (parts[i].last.thread != WHY_NONE)
            lead_to_last_rank(builder, &parts[i]);
}
