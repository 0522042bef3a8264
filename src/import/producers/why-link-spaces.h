/* Values for why_builder_space() that keep different kinds of id apart within one source, so that
 * Binder transaction 7 is not joined to Perfetto flow 7. Trace Event's own values are all
 * smaller. */
#pragma once

typedef enum {
    WHY_SPACE_ATRACE = 1 << 30,
    WHY_SPACE_BINDER,
    WHY_SPACE_ANDROID_FRAMES,
    WHY_SPACE_PERFETTO_FLOWS,
    WHY_SPACE_PERFETTO_TRACKS,
    WHY_SPACE_PERFETTO_GPU_STAGES,
} WhyLinkSpace;
