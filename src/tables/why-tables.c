#include "why-tables.h"

const WhyTable *const why_capture_tables[] = {
    &why_tracks_table,   &why_slices_table, &why_stats_table,   &why_edges_table,
    &why_counters_table, &why_frames_table, &why_tasks_table,   &why_gpu_table,
    &why_passes_table,   &why_states_table, &why_samples_table, &why_calls_table,
    &why_log_table,      NULL};
