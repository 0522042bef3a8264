/* Stages the slices of one call stack, whose begins and ends come in order. A writer does not touch
 * the builder until it is handed in, so a reader can run one on each core. False means that memory
 * was refused. */
#pragma once

#include "why-builder.h"

typedef struct WhyStackWriter WhyStackWriter;

/* Any thread may call this. NULL when memory is refused. */
WhyStackWriter *why_stack_writer_new(const WhyBuilder *builder);

/* Begins a slice. Times need not pass through why_builder_cover(), but must lie within
 * WHY_TIME_LIMIT. A time that runs backwards is raised to the one before it. */
bool why_stack_writer_push(WhyStackWriter *writer, WhyTime time, WhyLabelId label, WhyArgsRef args);
/* Ends the innermost slice. With none open, the end is reported as a stray. */
void why_stack_writer_pop(WhyStackWriter *writer, WhyTime time);
size_t why_stack_writer_get_depth(const WhyStackWriter *writer);

/* Adds the writer's slices to a track, which uses the writer up. Slices that are still open are
 * unfinished. */
bool why_builder_take_stack(WhyBuilder *builder, WhyTrackId thread, WhyStackWriter *writer);
