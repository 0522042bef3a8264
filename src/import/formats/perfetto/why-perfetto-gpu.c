/* GPU render stages, with what submitted them and what waits for them; and GPU counters. */
#include "why-perfetto-private.h"

#include "why-flow-builder.h"
#include "why-gpu-builder.h"
#include "why-link-spaces.h"
#include "why-perfetto-sequences.h"
#include "why-slice-builder.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

typedef struct {
    WhyEvent event;
    /* WHY_TIME_NONE for an instant. */
    WhyTime duration;
    WhyTime end;
    uint64_t id;
    uint64_t submission;
    WhySubmit submit;
    /* The ids of the stages that it waits for, as a run of `awaited`. */
    uint32_t first_awaited;
    uint32_t awaited_count;
    bool is_awaited;
} RenderStage;

typedef struct {
    WhyStr name;
    WhyUnit unit;
    /* If true, a value holds until the next sample. If false, it covers the time since the previous
     * sample. */
    bool looks_ahead;
    WhyTrackId track;
    WhyTime latest;
} GpuCounter;

typedef struct WhyPerfettoGpu {
    /* why_perfetto_index_stages() sorts these by their ends, so that a row can be a fence value. */
    WHY_COLUMN(RenderStage) stages;
    WHY_COLUMN(uint64_t) awaited;
    WhyMap stage_of_id;
    WHY_COLUMN(WhySubmit) submits;
    WhyMap submit_of_id;
    WhyMap queues;
    uint64_t flow_count;
    WHY_COLUMN(GpuCounter) counters;
    WhyMap counter_of_id;
} WhyPerfettoGpu;

WhyPerfettoGpu *why_perfetto_gpu_new(WhyPerfettoReader *reader)
{
    return why_memory_array(reader->memory, WhyPerfettoGpu, 1);
}

typedef enum {
    EVENT_ID = 1,
    DURATION = 2,
    QUEUE_POSITION = 3,
    STAGE_POSITION = 4,
    CONTEXT = 5,
    EXTRA_DATA = 6,
    SPECIFICATIONS = 7,
    SUBMISSION_ID = 10,
    GPU_ID = 11,
    QUEUE_IID = 13,
    STAGE_IID = 14,
    NAME = 17,
    AWAITED_IDS = 18,
    NAME_IID = 20,
} StageField;

/* Older drivers list their queues and stages once. */
static void read_specifications(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { QUEUES = 2, STAGES = 3, ENTRY_NAME = 1 };
    uint64_t counts[2] = {0, 0};
    for (WhyWireField field; why_wire_next(&wire, &field);) {
        if (field.number != QUEUES && field.number != STAGES)
            continue;
        const WhyMessage entry = why_perfetto_decode(reader, field.bytes);
        const uint32_t kind = field.number - QUEUES;
        why_perfetto_define(reader, WHY_PERFETTO_LISTED_QUEUES + kind, counts[kind]++,
                            why_perfetto_text(reader, &entry, ENTRY_NAME));
    }
}

/* The name of a stage, or of its queue. Without a name in the trace, it is "Stage 3" or "Queue
 * 3". */
static WhyOwnName find_name(WhyPerfettoReader *reader, const WhyMessage *fields, bool of_stage)
{
    const StageField iid = of_stage ? STAGE_IID : QUEUE_IID;
    const bool is_interned = why_message_has(fields, iid);
    const WhyPerfettoTable listed =
        of_stage ? WHY_PERFETTO_LISTED_STAGES : WHY_PERFETTO_LISTED_QUEUES;
    const StageField position = of_stage ? STAGE_POSITION : QUEUE_POSITION;
    const uint64_t number = fields->values[is_interned ? iid : position];
    const WhyStr name =
        why_perfetto_interned_string(reader, is_interned ? WHY_PERFETTO_GPU_NAMES : listed, number);
    if (name != WHY_STR_EMPTY)
        return (WhyOwnName){name, name};
    g_autofree char *digits = g_strdup_printf("%" PRIu64, number);
    const WhyOwnName own =
        why_builder_own_name(reader->builder, of_stage ? N_("Stage %s") : N_("Queue %s"), digits);
    return why_perfetto_check(reader, own.shown != WHY_NONE)
               ? own
               : (WhyOwnName){WHY_STR_EMPTY, WHY_STR_EMPTY};
}

static WhyTrackId find_queue(WhyPerfettoReader *reader, const WhyMessage *fields)
{
    const uint32_t pid_field = 2;
    WhyBuilder *builder = reader->builder;
    const uint64_t context = fields->values[CONTEXT];
    const uint32_t gpu = (uint32_t)fields->values[GPU_ID];
    WhyId pid = {0, WHY_ID_ABSENT};
    if (why_perfetto_look_up(reader, WHY_PERFETTO_GPU_CONTEXTS, context) != WHY_NONE) {
        const WhyMessage owner = why_perfetto_decode(
            reader, why_perfetto_interned_message(reader, WHY_PERFETTO_GPU_CONTEXTS, context));
        pid = why_id_of_number((int32_t)owner.values[pid_field]);
    }
    const WhyOwnName name = find_name(reader, fields, false);
    const WhyId id = {
        why_perfetto_printf(reader, "%u:%s", gpu, why_strings_get(reader->strings, name.english)),
        WHY_ID_TEXT};
    const WhyTrackId queue = why_builder_thread(builder, why_builder_process(builder, pid), id);
    if (queue == WHY_NONE || why_map_get(&reader->gpu->queues, queue) != WHY_NONE)
        return queue;
    const WhyQueueKey key = {WHY_QUEUE_OTHER, gpu, (uint32_t)reader->gpu->queues.len};
    why_perfetto_set(reader, &reader->gpu->queues, queue, key.index);
    why_builder_name_track(builder, queue, name.shown);
    return why_builder_declare_queue(builder, queue, key) ? queue : WHY_NONE;
}

/* Gives the duration, or WHY_TIME_NONE if it cannot be used, which is reported. */
static WhyTime cover_duration(WhyPerfettoReader *reader, WhyTime start, uint64_t duration)
{
    if (duration < WHY_TIME_LIMIT && why_builder_cover(reader->builder, start, (WhyTime)duration))
        return (WhyTime)duration;
    why_perfetto_report(reader, why_builder_blame_time(reader->builder, WHY_PROBLEM_BAD_TIME));
    return WHY_TIME_NONE;
}

void why_perfetto_read_stage(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { KEY = 1, VALUE = 2 };
    WhyPerfettoGpu *gpu = reader->gpu;
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    read_specifications(reader, why_message_bytes(&fields, SPECIFICATIONS));
    RenderStage stage = {.duration = WHY_TIME_NONE,
                         .id = fields.values[EVENT_ID],
                         .submission = fields.values[SUBMISSION_ID],
                         .submit = {WHY_TIME_NONE, WHY_NONE},
                         .first_awaited = (uint32_t)gpu->awaited.len};
    if (fields.present == 1U << SPECIFICATIONS ||
        !why_perfetto_packet_time(reader, &stage.event.time))
        return;
    if (why_message_has(&fields, DURATION))
        stage.duration = cover_duration(reader, stage.event.time, fields.values[DURATION]);
    stage.end = stage.event.time + MAX(stage.duration, 0);

    const WhyStr name = why_message_has(&fields, NAME) ? why_perfetto_text(reader, &fields, NAME)
                        : why_message_has(&fields, NAME_IID)
                            ? why_perfetto_interned_string(reader, WHY_PERFETTO_EVENT_NAMES,
                                                           fields.values[NAME_IID])
                            : find_name(reader, &fields, true).shown;
    stage.event.thread = find_queue(reader, &fields);
    stage.event.label = why_builder_label(reader->builder, name, WHY_STR_EMPTY, WHY_STR_EMPTY);
    WhyVarints awaited = why_wire_varints(wire, AWAITED_IDS);
    for (uint64_t id; why_varints_next(&awaited, &id); stage.awaited_count++)
        why_perfetto_push(reader, &gpu->awaited, id);
    for (WhyWireField field; why_wire_find(&wire, EXTRA_DATA, &field);) {
        const WhyMessage pair = why_perfetto_decode(reader, field.bytes);
        why_perfetto_put_bytes(reader, why_perfetto_text(reader, &pair, KEY),
                               why_message_bytes(&pair, VALUE));
    }
    stage.event.args = why_perfetto_store_args(reader);
    why_perfetto_check(reader, stage.event.thread != WHY_NONE);
    why_perfetto_push(reader, &gpu->stages, stage);
}

void why_perfetto_read_vulkan_call(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { QUEUE_SUBMIT = 2 };
    enum { CALL_DURATION = 1, PID = 2, TID = 3, SUBMISSION = 6 };
    WhyWireField call;
    WhyEvent event = {0};
    if (!why_wire_find(&wire, QUEUE_SUBMIT, &call)) {
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_EVENT);
        return;
    }
    if (!why_perfetto_packet_time(reader, &event.time))
        return;
    const WhyMessage fields = why_perfetto_decode(reader, call.bytes);
    event.thread =
        why_perfetto_thread(reader, (int32_t)fields.values[PID], (int32_t)fields.values[TID]);
    event.label = why_builder_label(reader->builder, why_perfetto_intern(reader, "vkQueueSubmit"),
                                    WHY_STR_EMPTY, WHY_STR_EMPTY);
    const WhyTime duration = cover_duration(reader, event.time, fields.values[CALL_DURATION]);
    why_perfetto_check(reader,
                       why_builder_add_slice(reader->builder, &event, duration, WHY_TIME_NONE));
    if (why_perfetto_push(reader, &reader->gpu->submits, (WhySubmit){event.time, event.thread}))
        why_perfetto_set(reader, &reader->gpu->submit_of_id, fields.values[SUBMISSION],
                         (uint32_t)reader->gpu->submits.len - 1);
}

WHY_DEFINE_SORT_BY(sort_stages, RenderStage, end)

void why_perfetto_index_stages(WhyPerfettoReader *reader)
{
    WhyPerfettoGpu *gpu = reader->gpu;
    why_perfetto_check(reader, sort_stages(reader->memory, gpu->stages.at, gpu->stages.len, NULL));
    for (uint32_t row = 0; row < gpu->stages.len; row++) {
        RenderStage *stage = &gpu->stages.at[row];
        const uint32_t submit = why_map_get(&gpu->submit_of_id, stage->submission);
        if (submit != WHY_NONE)
            stage->submit = gpu->submits.at[submit];
        why_perfetto_set(reader, &gpu->stage_of_id, stage->id, row);
    }
}

/* The row of the stage with an id, or WHY_NONE if there is none, which is reported. */
static uint32_t find_stage(WhyPerfettoReader *reader, uint64_t id)
{
    const uint32_t row = why_map_get(&reader->gpu->stage_of_id, id);
    if (row == WHY_NONE)
        why_report_add(reader->report, WHY_PROBLEM_LONE_FLOW, 1, NULL);
    return row;
}

void why_perfetto_submit_stage(WhyPerfettoReader *reader, uint64_t id, WhyTimePoint point)
{
    const uint32_t row = find_stage(reader, id);
    if (row != WHY_NONE)
        reader->gpu->stages.at[row].submit = (WhySubmit){point.time, point.thread};
}

/* Adds a fence signal at a stage's end, unless the stage already has one. */
static bool signal_end(WhyPerfettoReader *reader, uint32_t row)
{
    RenderStage *stage = &reader->gpu->stages.at[row];
    if (!stage->is_awaited)
        stage->is_awaited =
            why_builder_add_signal(reader->builder, stage->event.thread, stage->end, row);
    return stage->is_awaited;
}

void why_perfetto_await_stage(WhyPerfettoReader *reader, uint64_t id, const WhyEvent *event,
                              bool in_wait)
{
    WhyBuilder *builder = reader->builder;
    const uint32_t row = find_stage(reader, id);
    if (row == WHY_NONE)
        return;
    const WhyEvent *stage = &reader->gpu->stages.at[row].event;
    const WhyLink link = {reader->gpu->flow_count++,
                          why_builder_space(builder, 0, WHY_SPACE_PERFETTO_GPU_STAGES)};
    why_perfetto_check(
        reader,
        in_wait ? signal_end(reader, row) && why_builder_await_fence(builder, stage->thread, row)
                : why_builder_add_flow_point(builder, stage, link, WHY_FLOW_START) &&
                      why_builder_add_flow_point(builder, event, link, WHY_FLOW_FINISH));
}

/* `free_at` is when the previous stage on the same queue ended. */
static bool add_fence_waits(WhyPerfettoReader *reader, const RenderStage *stage, WhyTime free_at)
{
    const WhyPerfettoGpu *gpu = reader->gpu;
    for (uint32_t i = 0; i < stage->awaited_count; i++) {
        const uint32_t row = find_stage(reader, gpu->awaited.at[stage->first_awaited + i]);
        if (row == WHY_NONE)
            continue;
        const RenderStage *awaited = &gpu->stages.at[row];
        const WhyTime released = MIN(awaited->end, stage->event.time);
        const WhyTime ready =
            stage->submit.time != WHY_TIME_NONE ? stage->submit.time : awaited->event.time;
        const WhyRange blocked = {MIN(MAX(free_at, ready), released), released};
        if (!signal_end(reader, row) ||
            !why_builder_add_fence_wait(reader->builder, stage->event.thread, blocked,
                                        awaited->event.thread, row))
            return false;
    }
    return true;
}

void why_perfetto_commit_stages(WhyPerfettoReader *reader)
{
    WhyBuilder *builder = reader->builder;
    WhyPerfettoGpu *gpu = reader->gpu;
    WhyMap last_of_queue = {0};
    for (uint32_t row = 0; row < gpu->stages.len && !reader->failed; row++) {
        const RenderStage *stage = &gpu->stages.at[row];
        const WhyEvent *event = &stage->event;
        const uint32_t last = why_map_get(&last_of_queue, event->thread);
        why_perfetto_set(reader, &last_of_queue, event->thread, row);
        const WhyRange range = {event->time, stage->end};
        const WhyTime free_at = last == WHY_NONE ? WHY_TIME_NONE : gpu->stages.at[last].end;
        const bool added =
            stage->duration == WHY_TIME_NONE
                ? why_builder_add_instant(builder, event, WHY_SCOPE_THREAD)
                : why_builder_add_slice(builder, event, stage->duration, WHY_TIME_NONE) &&
                      why_builder_add_gpu_work(builder, event->thread, range, stage->submit);
        why_perfetto_check(reader, added && add_fence_waits(reader, stage, free_at));
    }
}

/* NULL when memory is refused. */
static GpuCounter *find_counter(WhyPerfettoReader *reader, uint32_t gpu_id, uint32_t id)
{
    return why_perfetto_row(reader, &reader->gpu->counter_of_id, why_pair(gpu_id, id),
                            &reader->gpu->counters,
                            (GpuCounter){.track = WHY_NONE, .latest = WHY_TIME_NONE});
}

static void describe_counters(WhyPerfettoReader *reader, uint32_t gpu_id, WhyWire wire)
{
    enum { SPECS = 1 };
    enum { ID = 1, COUNTER_NAME = 2, NUMERATOR = 7, DENOMINATOR = 8, DIRECTION = 11 };
    enum { BYTE = 7, NANOSECOND = 19, FORWARDS = 2 };
    for (WhyWireField field; why_wire_find(&wire, SPECS, &field);) {
        const WhyMessage spec = why_perfetto_decode(reader, field.bytes);
        GpuCounter *counter = find_counter(reader, gpu_id, (uint32_t)spec.values[ID]);
        if (!counter)
            return;
        const uint64_t unit = why_message_has(&spec, DENOMINATOR) ? 0 : spec.values[NUMERATOR];
        counter->name = why_perfetto_text(reader, &spec, COUNTER_NAME);
        counter->unit = unit == BYTE         ? WHY_UNIT_BYTES
                        : unit == NANOSECOND ? WHY_UNIT_NANOSECONDS
                                             : WHY_UNIT_PLAIN;
        counter->looks_ahead = spec.values[DIRECTION] == FORWARDS;
    }
}

static WhyTrackId make_counter_track(WhyPerfettoReader *reader, const GpuCounter *counter,
                                     uint32_t gpu_id, uint32_t id)
{
    WhyBuilder *builder = reader->builder;
    if (counter->name == WHY_STR_EMPTY)
        reader->faults |= WHY_PERFETTO_UNDEFINED;
    const WhyOwnName own = why_builder_own_name(builder, N_("GPU %u counter %u"), gpu_id, id);
    const WhyTrackId track = why_builder_counter(
        builder, why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT}), own.english);
    if (!why_builder_move_to_gpu(builder, track, gpu_id))
        return WHY_NONE;
    why_builder_name_track(builder, track,
                           counter->name != WHY_STR_EMPTY ? counter->name : own.shown);
    why_builder_set_track_order(builder, track, id);
    why_builder_set_counter_unit(builder, track, counter->unit);
    return track;
}

static void add_counter_value(WhyPerfettoReader *reader, uint32_t gpu_id, WhyTime time,
                              WhyWire wire)
{
    enum { ID = 1, INTEGER = 2, DOUBLE = 3 };
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    const uint32_t id = (uint32_t)fields.values[ID];
    const double value = why_message_has(&fields, DOUBLE) ? why_wire_double(fields.values[DOUBLE])
                                                          : (double)(int64_t)fields.values[INTEGER];
    GpuCounter *counter = find_counter(reader, gpu_id, id);
    if (!isfinite(value))
        why_perfetto_report(reader, WHY_PROBLEM_BAD_COUNTER_VALUE);
    if (!counter || !isfinite(value))
        return;
    if (counter->track == WHY_NONE)
        counter->track = make_counter_track(reader, counter, gpu_id, id);
    const bool looks_back = !counter->looks_ahead && counter->latest != WHY_TIME_NONE;
    why_perfetto_check(reader, why_builder_add_counter_sample(
                                   reader->builder, counter->track,
                                   looks_back ? MIN(counter->latest, time) : time, value));
    counter->latest = time;
}

void why_perfetto_read_gpu_counters(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { DESCRIPTOR = 1, VALUES = 2, GPU = 3, DESCRIPTOR_IID = 4 };
    enum { SET_DESCRIPTOR = 2, SET_GPU = 3 };
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    const WhyPerfettoTable gpus_of_sets = WHY_PERFETTO_GPU_COUNTER_SETS | WHY_PERFETTO_DECODED;
    const uint64_t iid = fields.values[DESCRIPTOR_IID];
    const bool is_interned = why_message_has(&fields, DESCRIPTOR_IID);
    uint32_t gpu_id = is_interned ? why_perfetto_look_up(reader, gpus_of_sets, iid)
                                  : (uint32_t)fields.values[GPU];
    /* An interned set of counters is read at its first use. */
    if (is_interned && gpu_id == WHY_NONE) {
        const WhyMessage set = why_perfetto_decode(
            reader, why_perfetto_interned_message(reader, WHY_PERFETTO_GPU_COUNTER_SETS, iid));
        gpu_id = (uint32_t)set.values[SET_GPU] & INT32_MAX;
        describe_counters(reader, gpu_id, why_message_bytes(&set, SET_DESCRIPTOR));
        why_perfetto_define(reader, gpus_of_sets, iid, gpu_id);
    }
    describe_counters(reader, gpu_id, why_message_bytes(&fields, DESCRIPTOR));
    WhyTime time;
    if (why_message_has(&fields, VALUES) && why_perfetto_packet_time(reader, &time))
        for (WhyWireField value; why_wire_find(&wire, VALUES, &value);)
            add_counter_value(reader, gpu_id, time, value.bytes);
}
