/* Gives each process and track an id that all viewers accept, and names those that were used. */
#include "why-trace-export-private.h"

#include "why-inputs.h"
#include "why-map.h"
#include "why-samples.h"

/* Pids and tids below this are kept. Made-up ids start here, and fit in 32 bits. */
#define FIRST_MADE_UP_ID 1000000000

static bool is_new(WhyExport *self, WhyMap *seen, uint64_t key)
{
    const uint32_t count = why_map_count(self->memory, seen, key);
    return why_export_check_memory(self, count > 0) && count == 1;
}

/* The id in `text` if it is a small integer that `owner` has not used, or else `fallback`. */
static int32_t choose_id(WhyExport *self, WhyMap *taken, uint32_t owner, WhyStr text,
                         int32_t fallback)
{
    const char *digits = why_capture_text(self->capture, text);
    WhyId id;
    if (!digits || !why_id_parse_number(digits, strlen(digits), &id) || id.form == WHY_ID_HEX ||
        id.value >= FIRST_MADE_UP_ID)
        return fallback;
    const int32_t number = id.form == WHY_ID_NEGATIVE ? -(int32_t)id.value : (int32_t)id.value;
    return is_new(self, taken, why_pair(owner, number)) ? number : fallback;
}

static int32_t made_up_tid(WhyTrackId track, WhyTidKind kind)
{
    return (int32_t)(FIRST_MADE_UP_ID + track * WHY_TID_KINDS + kind);
}

/* Groups with the same source and pid become one process. It is named after the group that stands
 * for the whole process, or else after its only group. Returns the process's first group. */
static WhyGroupId join_process(WhyExport *self, WhyGroupId id, WhyMap *known, WhyMap *pids)
{
    const WhyGroup *group = &self->capture->groups.at[id];
    uint32_t *first = group->pid == WHY_NONE
                          ? NULL
                          : why_map_slot(self->memory, known, why_pair(group->source, group->pid));
    why_export_check_memory(self, first || group->pid == WHY_NONE);
    if (!first || *first == WHY_NONE) {
        if (first)
            *first = id;
        self->processes[id] = (WhyExportProcess){
            choose_id(self, pids, 0, group->pid, (int32_t)(FIRST_MADE_UP_ID + id)), id, false};
        return id;
    }
    WhyGroupId *named_by = &self->processes[*first].named_by;
    if (!group->is_part)
        *named_by = id;
    else if (*named_by != WHY_NONE && self->capture->groups.at[*named_by].is_part)
        *named_by = WHY_NONE;
    return *first;
}

void why_export_number_threads(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    WhyMap processes = {0};
    WhyMap pids = {0};
    WhyMap tids = {0};
    WhyMap counters = {0};
    for (WhyGroupId group = 0; group < capture->groups.len; group++) {
        const WhyGroupId process = join_process(self, group, &processes, &pids);
        const WhyTrackId first = capture->groups.at[group].first_track;
        for (WhyTrackId id = first; id < first + capture->groups.at[group].track_count; id++) {
            const WhyTrack *track = &capture->tracks.at[id];
            self->tracks[id] = (WhyExportTrack){
                .process = process,
                .tid = choose_id(self, &tids, process, track->tid, made_up_tid(id, WHY_TRACK_TID)),
                .is_namesake =
                    track->counter && !is_new(self, &counters, why_pair(process, track->name)),
                .window = self->scope->range};
        }
    }
}

static int32_t use_thread(WhyExport *self, WhyTrackId id, WhyTidKind kind)
{
    WhyExportTrack *track = &self->tracks[id];
    track->used |= (uint8_t)(1U << kind);
    return kind == WHY_TRACK_TID ? track->tid : made_up_tid(id, kind);
}

void why_export_thread(WhyExport *self, WhyTrackId track, WhyTidKind kind)
{
    why_export_integer(self, "pid", self->processes[self->tracks[track].process].pid);
    why_export_integer(self, "tid", use_thread(self, track, kind));
}

bool why_export_can_refer(const WhyExport *self, WhyTrackId from, WhyTrackId to)
{
    return self->tracks[from].process == self->tracks[to].process;
}

void why_export_refer(WhyExport *self, const char *key, WhyTrackId track)
{
    why_export_integer(self, key, use_thread(self, track, WHY_TRACK_TID));
}

static void begin_metadata(WhyExport *self, const char *name, WhyTrackId track, WhyTidKind kind)
{
    why_export_begin_event(self, 'M', track, kind, WHY_TIME_NONE);
    why_export_integer(self, "ts", 0);
    why_export_label(self, "__metadata", name);
    why_export_begin_args(self);
}

static void name_process(WhyExport *self, WhyTrackId track, WhyTidKind kind)
{
    const WhyCapture *capture = self->capture;
    const WhyGroupId id = self->tracks[track].process;
    WhyExportProcess *process = &self->processes[id];
    process->used = true;
    if (process->named_by != WHY_NONE) {
        const char *name = why_capture_text(capture, capture->groups.at[process->named_by].name);
        /* With several files, the title tells the process's file and its original pid. */
        g_autofree char *title = why_group_source_label(capture, id)
                                     ? why_group_dup_whole_title(capture, process->named_by)
                                     : NULL;
        begin_metadata(self, "process_name", track, kind);
        why_export_text(self, "name", title ? title : name);
    }
    begin_metadata(self, "process_sort_index", track, kind);
    why_export_count(self, "sort_index", id);
}

static void name_thread(WhyExport *self, WhyTrackId track, WhyTidKind kind)
{
    static const char *const suffixes[WHY_TID_KINDS] = {"", " (tasks)", " (states)", " (log)"};
    g_autofree char *name = g_strconcat(why_track_name(self->capture, track), suffixes[kind], NULL);
    begin_metadata(self, "thread_name", track, kind);
    why_export_text(self, "name", name);
    begin_metadata(self, "thread_sort_index", track, kind);
    why_export_count(self, "sort_index", (uint64_t)track * WHY_TID_KINDS + kind);
}

void why_export_write_names(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyRange range = self->scope->range;
    /* Samples are written after the events, so their threads are not yet marked as used. */
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhySamples *samples = &capture->tracks.at[id].samples;
        const uint32_t first = why_samples_from(samples, range.start);
        if (why_scope_has_track(self->scope, id) && first < samples->len &&
            samples->at[first].time <= range.end)
            use_thread(self, samples->thread, WHY_TRACK_TID);
    }
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        for (WhyTidKind kind = 0; kind < WHY_TID_KINDS; kind++) {
            if (!(self->tracks[id].used & 1U << kind))
                continue;
            if (!self->processes[self->tracks[id].process].used)
                name_process(self, id, kind);
            if (!track->counter)
                name_thread(self, id, kind);
        }
        if (!(self->tracks[id].used & 1U << WHY_TRACK_TID))
            continue;
        if (track->queue) {
            /* The reader ignores this time, but other viewers draw it, so keep it in the range. */
            why_export_convention(self, "gpu.queue", id, CLAMP(range.start, 0, capture->duration));
            why_export_text(self, "type", why_queue_type_get_id(track->queue->key.type));
            why_export_count(self, "gpu", track->queue->key.gpu);
            why_export_count(self, "index", track->queue->key.index);
        }
        const bool loses_group = !track->queue && capture->groups.at[track->group].is_part &&
                                 self->processes[self->tracks[id].process].named_by != track->group;
        if (loses_group ||
            (track->runs_in_gaps && why_track_source(capture, id) != self->correlated_source))
            self->summary.of[WHY_LOST_DETAILS]++;
    }
}
