/* Turns slices that say whom their thread waits for into waits for a lock. */
#include "why-task-tracker.h"

#include "why-lock-builder.h"
#include "why-slice-tracker.h"

typedef struct {
    WhyStr name;
    WhyTrackId holder;
} Meaning;

typedef struct WhyLockSlices {
    /* From a thread and a label to a row of `meanings`. */
    WhyMap meaning_of_label;
    WHY_COLUMN(Meaning) meanings;
    WhyMap threads;
} WhyLockSlices;

bool why_builder_describe_lock_slices(WhyBuilder *builder, WhyTrackId thread, WhyLabelId label,
                                      WhyStr name, WhyTrackId holder)
{
    WhyLockSlices *known = why_builder_ensure(builder, builder->trackers.lock_slices);
    if (!known || thread == WHY_NONE || label == WHY_NONE || name == WHY_NONE)
        return false;
    WhyMemory *memory = builder->scratch;
    uint32_t *slot = why_map_slot(memory, &known->meaning_of_label, why_pair(thread, label));
    return why_column_intern(memory, &known->meanings, slot, (Meaning){name, holder}) != WHY_NONE &&
           why_map_set(memory, &known->threads, thread, 1);
}

typedef struct {
    WhyRange range;
    Meaning meaning;
} Contention;

typedef WHY_COLUMN(Contention) Contentions;

static inline bool is_further_out(const Contention *a, const Contention *b, const void *context)
{
    return a->range.start != b->range.start ? a->range.start < b->range.start
                                            : a->range.end > b->range.end;
}

WHY_DEFINE_SORT(sort_contentions, Contention, is_further_out)

static bool collect(WhyBuilder *builder, WhyTrackId thread, Contentions *found)
{
    const WhyLockSlices *known = builder->trackers.lock_slices;
    if (!why_slice_tracker_pair(builder, &builder->tracks.at[thread]))
        return false;
    const WhyStagedSlices *slices = why_builder_own_slices(builder, thread);
    found->len = 0;
    for (const WhyStagedSlice *slice = slices->at; slice < slices->at + slices->len; slice++) {
        const uint32_t row = why_map_get(&known->meaning_of_label, why_pair(thread, slice->label));
        if (row != WHY_NONE && slice->kind == WHY_SLICE_SYNC && !slice->collapsed &&
            !why_column_push(builder->scratch, found,
                             (Contention){{slice->start, slice->end}, known->meanings.at[row]}))
            return false;
    }
    return sort_contentions(builder->memory, found->at, found->len, NULL);
}

static void add_wait(WhyBuilder *builder, WhyTrackId thread, const Contention *contention)
{
    const WhyTime origin = builder->capture->origin;
    const WhyRange range = contention->range;
    const WhyTrackId holder = contention->meaning.holder;
    WhyWait wait = why_wait_tracker_blank(builder, thread);
    wait.range = (WhyRange){range.start - origin,
                            range.end == WHY_TIME_OPEN ? WHY_TIME_OPEN : range.end - origin};
    wait.awaits = WHY_AWAITS_LOCK;
    wait.name = contention->meaning.name;
    if (holder != WHY_NONE && holder != thread &&
        why_builder_process_of(builder, holder) == why_builder_process_of(builder, thread))
        wait.queue = holder;
    why_builder_push(builder, builder->memory, &builder->capture->waits, wait);
}

void why_lock_slices_resolve(WhyBuilder *builder)
{
    const WhyLockSlices *known = builder->trackers.lock_slices;
    Contentions found = {0};
    for (WhyTrackId thread = 0; known && thread < builder->tracks.len; thread++) {
        if (why_map_get(&known->threads, thread) == WHY_NONE)
            continue;
        if (!why_builder_check(builder, collect(builder, thread, &found)))
            return;
        for (size_t i = 0; i < found.len;) {
            Contention outer = found.at[i++];
            /* A slice whose end is lost must not swallow all later ones. */
            const bool is_open = outer.range.end == WHY_TIME_OPEN;
            if (is_open && i + 1 < found.len)
                continue;
            for (; i < found.len && found.at[i].range.start < outer.range.end; i++)
                if (found.at[i].meaning.holder != WHY_NONE)
                    outer.meaning.holder = found.at[i].meaning.holder;
            add_wait(builder, thread, &outer);
        }
    }
}
