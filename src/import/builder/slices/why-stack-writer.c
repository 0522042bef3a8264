/* Implements the stack writer, which why-stack-writer.h explains. */
#include "why-stack-writer.h"

#include "why-slices-private.h"

struct WhyStackWriter {
    WhyMemory *memory;
    WhyTime offset;
    WhyStagedSlices slices;
    WhyIndexes open;
    WhyTime latest;
    WhyTally stray_ends;
};

WhyStackWriter *why_stack_writer_new(const WhyBuilder *builder)
{
    WhyStackWriter *writer = why_memory_array(builder->staging, WhyStackWriter, 1);
    if (writer)
        *writer = (WhyStackWriter){
            .memory = builder->staging, .offset = builder->offset, .latest = 1 - WHY_TIME_LIMIT};
    return writer;
}

static inline WhyTime advance(WhyStackWriter *writer, WhyTime time)
{
    return writer->latest = CLAMP(time + writer->offset, writer->latest, WHY_TIME_LIMIT - 1);
}

bool why_stack_writer_push(WhyStackWriter *writer, WhyTime time, WhyLabelId label, WhyArgsRef args)
{
    if (label == WHY_NONE || args == WHY_NONE ||
        !why_column_reserve(writer->memory, &writer->slices, 1) ||
        !why_column_push(writer->memory, &writer->open, (uint32_t)writer->slices.len))
        return false;
    /* Filled in place, because copying a slice that was just put together stalls the processor. */
    WhyStagedSlice *slice = &writer->slices.at[writer->slices.len++];
    *slice = (WhyStagedSlice){.end = WHY_TIME_OPEN, .cpu = WHY_TIME_NONE};
    slice->start = advance(writer, time);
    slice->args = args;
    slice->label = label & WHY_LABEL_MASK;
    return true;
}

void why_stack_writer_pop(WhyStackWriter *writer, WhyTime time)
{
    if (G_UNLIKELY(writer->open.len == 0))
        why_tally_add(&writer->stray_ends, time + writer->offset);
    else
        why_staged_slice_close(writer->slices.at, &writer->open, advance(writer, time));
}

size_t why_stack_writer_get_depth(const WhyStackWriter *writer)
{
    return writer->open.len;
}

bool why_builder_take_stack(WhyBuilder *builder, WhyTrackId thread, WhyStackWriter *writer)
{
    if (thread == WHY_NONE || !writer)
        return false;

    WhyStagedSlices *written = &writer->slices;
    if (writer->stray_ends.count > 0) {
        WhyStagedTrack *track = &builder->tracks.at[thread];
        why_builder_cover(builder, writer->stray_ends.first - writer->offset, 0);
        track->stray_ends.first = writer->stray_ends.first;
        track->stray_ends.count += writer->stray_ends.count;
        track->referenced = true;
    }
    if (written->len > 0)
        builder->extent =
            why_range_span_both(builder->extent, (WhyRange){written->at[0].start, writer->latest});
    for (size_t i = 0; i < written->len; i++)
        why_staged_slice_set_sort_end(written->at, &written->at[i]);
    return why_staged_slices_move(builder->staging, written,
                                  why_builder_own_slices(builder, thread));
}
