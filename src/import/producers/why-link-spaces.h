/* The parts for why_builder_space() that keep the ids of different producers and vocabularies apart
 * within one source. Trace Event's own parts are small numbers, and so come below all of these. */
#pragma once

typedef enum {
    WHY_SPACE_ATRACE = 1 << 30,
    WHY_SPACE_BINDER,
    WHY_SPACE_ANDROID_FRAMES,
    WHY_SPACE_PERFETTO_FLOWS,
    WHY_SPACE_PERFETTO_TRACKS,
    WHY_SPACE_PERFETTO_GPU_STAGES,
} WhyLinkSpace;
