#include "why-cli.h"

#include "why-stats.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    const WhyFrameSeries *frames;
    WhyTableWriter *writer;
} Listing;

static void write_string(const Listing *listing, WhyStr string)
{
    why_write_text(listing->writer, why_capture_text(listing->capture, string));
}

static void write_track(const Listing *listing, WhyTrackId track)
{
    why_write_index(listing->writer, track);
    why_write_text(listing->writer, why_track_name(listing->capture, track));
}

static bool list_tracks(const Listing *listing, GError **error)
{
    const WhyCapture *capture = listing->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (!why_scope_has_track(listing->scope, id))
            continue;
        write_track(listing, id);
        why_write_text(listing->writer, why_track_kind_get_id(track->kind));
        write_string(listing, capture->groups.at[track->group].pid);
        write_string(listing, track->tid);
        write_string(listing, capture->groups.at[track->group].name);
        write_string(listing, track->key);
    }
    return true;
}

static bool write_slices(WhyTrackId track, WhySliceRun run, void *data)
{
    static const char *const kinds[] = {[WHY_SLICE_SYNC] = "slice",
                                        [WHY_SLICE_ASYNC] = "async",
                                        [WHY_SLICE_INSTANT] = "instant",
                                        [WHY_SLICE_STEP] = "step"};
    const Listing *listing = data;
    const WhyCapture *capture = listing->capture;
    WhyTableWriter *writer = listing->writer;
    const WhyTrack *rows = &capture->tracks.at[track];
    const uint32_t depth = rows->rows[why_slice_row(rows, run.first)].depth;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        why_write_index(writer, slice);
        write_track(listing, track);
        why_write_text(writer, why_slice_name(capture, slice));
        why_write_text(writer, kinds[why_slice_kind(capture, slice)]);
        why_write_time(writer, capture->slices.start[slice]);
        why_write_duration(writer, why_slice_duration(capture, slice));
        why_write_duration(writer, why_slice_self_time(capture, slice));
        why_write_duration(writer, why_slice_cpu_time(capture, slice));
        why_write_index(writer, depth);
        why_write_index(writer, capture->slices.parent[slice]);
        why_write_flag(writer, why_slice_is_unfinished(capture, slice));
        write_string(listing, why_slice_label(capture, slice)->category);
    }
    return true;
}

static bool list_slices(const Listing *listing, GError **error)
{
    return why_scope_visit(listing->capture, listing->scope, write_slices, (void *)listing, NULL);
}

static bool list_stats(const Listing *listing, GError **error)
{
    g_autoptr(WhyStats) stats = why_stats_new(listing->capture, listing->scope, NULL, error);
    for (size_t i = 0; stats && i < stats->rows.len; i++) {
        write_string(listing, stats->rows.at[i].name);
        why_write_count(listing->writer, stats->rows.at[i].count);
        for (WhyStatField field = WHY_STAT_TOTAL; field <= WHY_STAT_MAX; field++)
            why_write_duration(listing->writer, why_stat_get(&stats->rows.at[i], field));
    }
    if (stats && stats->unfinished > 0)
        g_printerr(
            g_dngettext(GETTEXT_PACKAGE, "whylate-cli: %lu slice that never ends is left out\n",
                        "whylate-cli: %lu slices that never end are left out\n", stats->unfinished),
            (unsigned long)stats->unfinished);
    return stats != NULL;
}

static bool list_edges(const Listing *listing, GError **error)
{
    static const char *const kinds[] = {[WHY_EDGE_FLOW] = "flow"};
    const WhyEdges *edges = &listing->capture->edges;
    for (uint32_t i = 0; i < edges->len; i++) {
        const WhyEdge *edge = &edges->at[i];
        const WhyEdgeEnd *from = &edge->ends[WHY_FROM];
        const WhyEdgeEnd *to = &edge->ends[WHY_TO];
        if (MIN(from->time, to->time) > listing->scope->range.end ||
            MAX(from->time, to->time) < listing->scope->range.start ||
            (!why_scope_has_track(listing->scope, from->track) &&
             !why_scope_has_track(listing->scope, to->track)))
            continue;
        why_write_text(listing->writer, kinds[edge->kind]);
        for (const WhyEdgeEnd *end = from; end <= to; end++) {
            write_track(listing, end->track);
            why_write_time(listing->writer, end->time);
            why_write_index(listing->writer, end->slice);
            /* Flows join slices, so they name no task. */
            why_write_text(listing->writer, NULL);
        }
        write_string(listing, edge->name);
    }
    return true;
}

static bool list_counters(const Listing *listing, GError **error)
{
    for (WhyTrackId track = 0; track < listing->capture->tracks.len; track++) {
        const WhyCounter *counter = listing->capture->tracks.at[track].counter;
        for (uint32_t i = 0;
             counter && why_scope_has_track(listing->scope, track) && i < counter->len; i++) {
            const WhyCounterSample *sample = &counter->samples[i];
            if (!why_range_overlaps(listing->scope->range, sample->time, sample->time))
                continue;
            write_track(listing, track);
            why_write_time(listing->writer, sample->time);
            why_write_number(listing->writer, sample->value);
        }
    }
    return true;
}

static bool list_frames(const Listing *listing, GError **error)
{
    static const char *const statuses[] = {
        [WHY_FRAME_NORMAL] = NULL, [WHY_FRAME_LATE] = "late", [WHY_FRAME_DROPPED] = "dropped"};
    if (listing->frames->len == 0)
        g_printerr(
            "whylate-cli: %s\n",
            _("This capture marks no frames. Name the slices that are frames with --frames."));
    for (uint32_t i = 0; i < listing->frames->len; i++) {
        const WhyFrame *frame = &listing->frames->frames[i];
        if (!why_scope_has_track(listing->scope, frame->subject) ||
            !why_range_overlaps(listing->scope->range, frame->start, frame->end))
            continue;
        why_write_index(listing->writer, i);
        write_track(listing, frame->subject);
        why_write_time(listing->writer, frame->start);
        why_write_duration(listing->writer, why_frame_duration(frame));
        why_write_duration(listing->writer, frame->budget > 0 ? frame->budget : WHY_TIME_NONE);
        why_write_text(listing->writer, statuses[frame->status]);
    }
    return true;
}

typedef struct {
    const char *name;
    bool (*list)(const Listing *listing, GError **error);
    const char *keys[16];
} Table;

static const Table tables[] = {
    {"tracks", list_tracks, {"track", "track_name", "kind", "pid", "tid", "process_name", "key"}},
    {"slices",
     list_slices,
     {"id", "track", "track_name", "name", "kind", "start_ns", "dur_ns", "self_ns", "cpu_ns",
      "depth", "parent", "unfinished", "category"}},
    {"stats",
     list_stats,
     {"name", "count", "total_ns", "self_ns", "mean_ns", "median_ns", "p95_ns", "max_ns"}},
    {"edges",
     list_edges,
     {"kind", "from_track", "from_track_name", "from_ns", "from_slice", "from_task", "to_track",
      "to_track_name", "to_ns", "to_slice", "to_task", "name"}},
    {"counters", list_counters, {"track", "track_name", "time_ns", "value"}},
    {"frames",
     list_frames,
     {"index", "track", "track_name", "start_ns", "dur_ns", "budget_ns", "status"}},
};

static const Table *find_table(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (strcmp(name, tables[i].name) == 0)
            return &tables[i];
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", tables[i].name);
    }
    why_cli_misuse(error, _("“%s” is not a table. The tables are: %s."), name, names->str);
    return NULL;
}

static bool check(const WhyCliOptions *options, GError **error)
{
    return find_table(options->operands[0], error) != NULL;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    const Table *table = find_table(options->operands[0], error);
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    WhyFrameSeries frames;
    if (!table || !why_cli_get_scope(capture, options, &scope, error) ||
        !why_cli_get_frames(memory, capture, options, &frames, error))
        return false;
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(options->format, table->keys);
    return table->list(&(Listing){capture, &scope, &frames, writer}, error);
}

const WhyCommand why_table_command = {
    "table",
    N_("NAME FILE"),
    N_("List tracks, slices, stats, edges, counters or frames."),
    2,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES,
    check,
    run,
};
