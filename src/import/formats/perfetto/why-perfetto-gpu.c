/* GPU render stages, with what submitted them and what waits for them; and GPU counters. */
#include "why-perfetto-private.h"

#include "why-flow-builder.h"
#include "why-gpu-builder.h"
#include "why-slice-builder.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

/* Apart from the spaces of track events, Binder, frames and atrace. */
#define AWAIT_SPACE ((1U << 30) + 4)

typedef struct {
    WhyEvent event;
    /* WHY_TIME_NONE for an instant. */
    WhyTime duration;
    uint64_t id;
    uint64_t submission;
    WhySubmit submit;
    /* In `awaited`. */
    uint32_t first_awaited;
    uint32_t awaited_count;
    bool is_awaited;
} Stage;

typedef struct {
    WhyStr name;
    WhyUnit unit;
    /* Otherwise a value tells of the time since the one before. */
    bool looks_ahead;
    WhyTrackId track;
    WhyTime latest;
} Counter;

struct WhyPfGpu {
    /* Once indexed they are in the order of their ends, so a row serves as a fence's value. */
    WHY_COLUMN(Stage) stages;
    WHY_COLUMN(uint64_t) awaited;
    WhyMap stage_of_id;
    WHY_COLUMN(WhySubmit) submits;
    WhyMap submit_of_id;
    WhyMap queues;
    uint64_t arrow_count;
    WHY_COLUMN(Counter) counters;
    WhyMap counter_of_id;
};

WhyPfGpu *why_pf_gpu_new(WhyPf *pf)
{
    return why_memory_array(pf->memory, WhyPfGpu, 1);
}

void why_pf_gpu_free(WhyPf *pf)
{
    WhyPfGpu *gpu = pf->gpu;
    if (!gpu)
        return;
    void *const spent[] = {gpu->stages.at,
                           gpu->awaited.at,
                           gpu->stage_of_id.entries,
                           gpu->submits.at,
                           gpu->submit_of_id.entries,
                           gpu->queues.entries,
                           gpu->counters.at,
                           gpu->counter_of_id.entries,
                           gpu};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(pf->memory, spent[i]);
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
static void read_specifications(WhyPf *pf, WhyWire wire)
{
    enum { QUEUES = 2, STAGES = 3, ENTRY_NAME = 1 };
    uint64_t counts[2] = {0, 0};
    for (WhyField field; why_wire_next(&wire, &field);) {
        const bool is_stage = field.number == STAGES;
        WhyMessage entry;
        if (field.number != QUEUES && !is_stage)
            continue;
        why_pf_read(pf, &entry, field.bytes);
        why_pf_define(pf, is_stage ? WHY_PF_LISTED_STAGES : WHY_PF_LISTED_QUEUES,
                      counts[is_stage]++, why_pf_string(pf, why_message_bytes(&entry, ENTRY_NAME)));
    }
}

/* Of a stage or its queue. One that the trace does not name goes by its number. */
static WhyOwnName find_name(WhyPf *pf, const WhyMessage *fields, bool of_stage)
{
    const StageField iid = of_stage ? STAGE_IID : QUEUE_IID;
    const bool is_interned = why_message_has(fields, iid);
    const uint64_t number = why_message_number(
        fields, is_interned ? iid : (of_stage ? STAGE_POSITION : QUEUE_POSITION));
    const WhyStr name = why_pf_interned_string(
        pf,
        is_interned ? WHY_PF_GPU_NAMES : (of_stage ? WHY_PF_LISTED_STAGES : WHY_PF_LISTED_QUEUES),
        number);
    if (name != WHY_STR_EMPTY)
        return (WhyOwnName){name, name};
    g_autofree char *digits = g_strdup_printf("%" PRIu64, number);
    const WhyOwnName own =
        why_builder_own_name(pf->builder, of_stage ? N_("Stage %s") : N_("Queue %s"), digits);
    return why_pf_check(pf, own.shown != WHY_NONE) ? own
                                                   : (WhyOwnName){WHY_STR_EMPTY, WHY_STR_EMPTY};
}

static WhyTrackId find_queue(WhyPf *pf, const WhyMessage *fields)
{
    const uint32_t pid_field = 2;
    WhyBuilder *builder = pf->builder;
    const uint64_t context = why_message_number(fields, CONTEXT);
    const uint32_t gpu = (uint32_t)why_message_number(fields, GPU_ID);
    WhyId pid = {0, WHY_ID_ABSENT};
    if (why_pf_look_up(pf, WHY_PF_GPU_CONTEXTS, context) != WHY_NONE) {
        WhyMessage owner;
        why_pf_read(pf, &owner, why_pf_interned_message(pf, WHY_PF_GPU_CONTEXTS, context));
        pid = why_id_of_number(why_message_int32(&owner, pid_field));
    }
    const WhyOwnName name = find_name(pf, fields, false);
    const WhyId id = {why_pf_printf(pf, "%u:%s", gpu, why_strings_get(pf->strings, name.english)),
                      WHY_ID_TEXT};
    const WhyTrackId queue = why_builder_thread(builder, why_builder_process(builder, pid), id);
    if (queue == WHY_NONE || why_map_get(&pf->gpu->queues, queue) != WHY_NONE)
        return queue;
    const WhyQueueKey key = {WHY_QUEUE_OTHER, gpu, (uint32_t)pf->gpu->queues.len};
    why_pf_set(pf, &pf->gpu->queues, queue, key.index);
    why_builder_name_thread(builder, queue, name.shown);
    return why_builder_declare_queue(builder, queue, key) ? queue : WHY_NONE;
}

static WhyArgsRef store_extra_data(WhyPf *pf, WhyWire wire)
{
    enum { KEY = 1, VALUE = 2 };
    for (WhyField field; why_wire_find(&wire, EXTRA_DATA, &field);) {
        WhyMessage pair;
        why_pf_read(pf, &pair, field.bytes);
        why_pf_put_bytes(pf, why_pf_string(pf, why_message_bytes(&pair, KEY)),
                         why_message_bytes(&pair, VALUE));
    }
    return why_pf_store_args(pf);
}

/* WHY_TIME_NONE, and reported, if the span cannot be used. */
static WhyTime cover_duration(WhyPf *pf, WhyTime start, uint64_t duration)
{
    if (duration < WHY_TIME_LIMIT && why_builder_cover(pf->builder, start, (WhyTime)duration))
        return (WhyTime)duration;
    why_pf_report(pf, why_builder_blame_time(pf->builder, WHY_PROBLEM_BAD_TIME));
    return WHY_TIME_NONE;
}

void why_pf_read_stage(WhyPf *pf, WhyWire wire)
{
    WhyPfGpu *gpu = pf->gpu;
    WhyMessage fields;
    why_pf_read(pf, &fields, wire);
    read_specifications(pf, why_message_bytes(&fields, SPECIFICATIONS));
    Stage stage = {.duration = WHY_TIME_NONE,
                   .id = why_message_number(&fields, EVENT_ID),
                   .submission = why_message_number(&fields, SUBMISSION_ID),
                   .submit = {WHY_TIME_NONE, WHY_NONE},
                   .first_awaited = (uint32_t)gpu->awaited.len};
    if (fields.present == 1U << SPECIFICATIONS || !why_pf_packet_time(pf, &stage.event.time))
        return;
    if (why_message_has(&fields, DURATION))
        stage.duration =
            cover_duration(pf, stage.event.time, why_message_number(&fields, DURATION));

    const WhyStr name =
        why_message_has(&fields, NAME) ? why_pf_string(pf, why_message_bytes(&fields, NAME))
        : why_message_has(&fields, NAME_IID)
            ? why_pf_interned_string(pf, WHY_PF_EVENT_NAMES, why_message_number(&fields, NAME_IID))
            : find_name(pf, &fields, true).shown;
    stage.event.thread = find_queue(pf, &fields);
    stage.event.label = why_builder_label(pf->builder, name, WHY_STR_EMPTY, WHY_STR_EMPTY);
    stage.event.args = store_extra_data(pf, wire);
    WhyVarints awaited = why_wire_varints(wire, AWAITED_IDS);
    for (uint64_t id; why_varints_next(&awaited, &id); stage.awaited_count++)
        why_pf_push(pf, &gpu->awaited, id);
    why_pf_check(pf, stage.event.thread != WHY_NONE);
    why_pf_push(pf, &gpu->stages, stage);
}

void why_pf_read_vulkan_call(WhyPf *pf, WhyWire wire)
{
    enum { QUEUE_SUBMIT = 2 };
    enum { CALL_DURATION = 1, PID = 2, TID = 3, SUBMISSION = 6 };
    WhyField call;
    WhyMessage fields;
    WhyEvent event = {0};
    if (!why_wire_find(&wire, QUEUE_SUBMIT, &call)) {
        why_pf_report(pf, WHY_PROBLEM_UNREAD_EVENT);
        return;
    }
    if (!why_pf_packet_time(pf, &event.time))
        return;
    why_pf_read(pf, &fields, call.bytes);
    event.thread =
        why_pf_thread(pf, why_message_int32(&fields, PID), why_message_int32(&fields, TID));
    event.label = why_builder_label(pf->builder, why_pf_word(pf, "vkQueueSubmit"), WHY_STR_EMPTY,
                                    WHY_STR_EMPTY);
    const WhyTime duration =
        cover_duration(pf, event.time, why_message_number(&fields, CALL_DURATION));
    why_pf_check(pf, why_builder_add_slice(pf->builder, &event, duration, WHY_TIME_NONE));
    if (why_pf_push(pf, &pf->gpu->submits, (WhySubmit){event.time, event.thread}))
        why_pf_set(pf, &pf->gpu->submit_of_id, why_message_number(&fields, SUBMISSION),
                   (uint32_t)pf->gpu->submits.len - 1);
}

static inline WhyTime end_of(const Stage *stage)
{
    return stage->event.time + MAX(stage->duration, 0);
}

static inline bool ends_earlier(const Stage *a, const Stage *b, const void *context)
{
    return end_of(a) < end_of(b);
}

WHY_DEFINE_SORT(sort_stages, Stage, ends_earlier)

void why_pf_index_stages(WhyPf *pf)
{
    WhyPfGpu *gpu = pf->gpu;
    why_pf_check(pf, sort_stages(pf->memory, gpu->stages.at, gpu->stages.len, NULL));
    for (uint32_t row = 0; row < gpu->stages.len; row++) {
        Stage *stage = &gpu->stages.at[row];
        const uint32_t submit = why_map_get(&gpu->submit_of_id, stage->submission);
        if (submit != WHY_NONE)
            stage->submit = gpu->submits.at[submit];
        why_pf_set(pf, &gpu->stage_of_id, stage->id, row);
    }
}

/* WHY_NONE, and reported, if there is none. */
static uint32_t find_stage(WhyPf *pf, uint64_t id)
{
    const uint32_t row = why_map_get(&pf->gpu->stage_of_id, id);
    if (row == WHY_NONE)
        why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_LONE_FLOW, 1, NULL);
    return row;
}

void why_pf_note_submit(WhyPf *pf, uint64_t id, WhyTimePoint moment)
{
    const uint32_t row = find_stage(pf, id);
    if (row != WHY_NONE)
        pf->gpu->stages.at[row].submit = (WhySubmit){moment.time, moment.thread};
}

/* Gives a stage's end a signal, once. */
static bool signal_end(WhyPf *pf, uint32_t row)
{
    Stage *stage = &pf->gpu->stages.at[row];
    const bool ok = stage->is_awaited ||
                    why_builder_add_signal(pf->builder, stage->event.thread, end_of(stage), row);
    stage->is_awaited = true;
    return ok;
}

void why_pf_await_stage(WhyPf *pf, uint64_t id, const WhyEvent *event, bool in_wait)
{
    WhyBuilder *builder = pf->builder;
    const uint32_t row = find_stage(pf, id);
    if (row == WHY_NONE)
        return;
    const WhyEvent *stage = &pf->gpu->stages.at[row].event;
    const WhyLink link = {pf->gpu->arrow_count++, why_builder_space(builder, 0, AWAIT_SPACE)};
    why_pf_check(
        pf, in_wait ? signal_end(pf, row) && why_builder_await_fence(builder, stage->thread, row)
                    : why_builder_add_flow_point(builder, stage, link, WHY_FLOW_START) &&
                          why_builder_add_flow_point(builder, event, link, WHY_FLOW_FINISH));
}

/* `free_at` is when the stage's queue was done with the work before. */
static bool add_fence_waits(WhyPf *pf, const Stage *stage, WhyTime free_at)
{
    const WhyPfGpu *gpu = pf->gpu;
    for (uint32_t i = 0; i < stage->awaited_count; i++) {
        const uint32_t row = find_stage(pf, gpu->awaited.at[stage->first_awaited + i]);
        if (row == WHY_NONE)
            continue;
        const Stage *cause = &gpu->stages.at[row];
        const WhyTime released = MIN(end_of(cause), stage->event.time);
        const WhyTime ready =
            stage->submit.time != WHY_TIME_NONE ? stage->submit.time : cause->event.time;
        const WhyRange blocked = {MIN(MAX(free_at, ready), released), released};
        if (!signal_end(pf, row) || !why_builder_add_fence_wait(pf->builder, stage->event.thread,
                                                                blocked, cause->event.thread, row))
            return false;
    }
    return true;
}

void why_pf_commit_stages(WhyPf *pf)
{
    WhyBuilder *builder = pf->builder;
    WhyPfGpu *gpu = pf->gpu;
    WhyMap last_of_queue = {0};
    for (uint32_t row = 0; row < gpu->stages.len && !pf->failed; row++) {
        const Stage *stage = &gpu->stages.at[row];
        const WhyEvent *event = &stage->event;
        const uint32_t last = why_map_get(&last_of_queue, event->thread);
        why_pf_set(pf, &last_of_queue, event->thread, row);
        why_pf_check(pf,
                     stage->duration == WHY_TIME_NONE
                         ? why_builder_add_instant(builder, event, WHY_SCOPE_THREAD)
                         : why_builder_add_slice(builder, event, stage->duration, WHY_TIME_NONE) &&
                               why_builder_add_gpu_work(builder, event->thread,
                                                        (WhyRange){event->time, end_of(stage)},
                                                        stage->submit));
        why_pf_check(
            pf, add_fence_waits(pf, stage,
                                last == WHY_NONE ? WHY_TIME_NONE : end_of(&gpu->stages.at[last])));
    }
    why_map_clear(pf->memory, &last_of_queue);
}

/* NULL when memory is refused. */
static Counter *find_counter(WhyPf *pf, uint32_t gpu_id, uint32_t id)
{
    WhyPfGpu *gpu = pf->gpu;
    const uint32_t row = why_map_number(pf->memory, &gpu->counter_of_id, why_pair(gpu_id, id));
    if (row == gpu->counters.len)
        why_pf_push(pf, &gpu->counters, (Counter){.track = WHY_NONE, .latest = WHY_TIME_NONE});
    return why_pf_check(pf, row < gpu->counters.len) ? &gpu->counters.at[row] : NULL;
}

static void describe_counters(WhyPf *pf, uint32_t gpu_id, WhyWire wire)
{
    enum { SPECS = 1 };
    enum { ID = 1, COUNTER_NAME = 2, NUMERATOR = 7, DENOMINATOR = 8, DIRECTION = 11 };
    enum { BYTE = 7, NANOSECOND = 19, FORWARDS = 2 };
    for (WhyField field; why_wire_find(&wire, SPECS, &field);) {
        WhyMessage spec;
        why_pf_read(pf, &spec, field.bytes);
        Counter *counter = find_counter(pf, gpu_id, (uint32_t)why_message_number(&spec, ID));
        if (!counter)
            return;
        const uint64_t unit =
            why_message_has(&spec, DENOMINATOR) ? 0 : why_message_number(&spec, NUMERATOR);
        counter->name = why_pf_string(pf, why_message_bytes(&spec, COUNTER_NAME));
        counter->unit = unit == BYTE         ? WHY_UNIT_BYTES
                        : unit == NANOSECOND ? WHY_UNIT_NANOSECONDS
                                             : WHY_UNIT_PLAIN;
        counter->looks_ahead = why_message_number(&spec, DIRECTION) == FORWARDS;
    }
}

/* Gives the GPU that the set belongs to. */
static uint32_t use_counter_set(WhyPf *pf, uint64_t iid)
{
    enum { DESCRIPTOR = 2, SET_GPU = 3 };
    uint32_t gpu_id = why_pf_look_up(pf, WHY_PF_READ_COUNTER_SETS, iid);
    if (gpu_id != WHY_NONE)
        return gpu_id;
    WhyMessage set;
    why_pf_read(pf, &set, why_pf_interned_message(pf, WHY_PF_GPU_COUNTER_SETS, iid));
    gpu_id = (uint32_t)why_message_number(&set, SET_GPU) & INT32_MAX;
    describe_counters(pf, gpu_id, why_message_bytes(&set, DESCRIPTOR));
    why_pf_define(pf, WHY_PF_READ_COUNTER_SETS, iid, gpu_id);
    return gpu_id;
}

static WhyTrackId make_counter_track(WhyPf *pf, const Counter *counter, uint32_t gpu_id,
                                     uint32_t id)
{
    WhyBuilder *builder = pf->builder;
    if (counter->name == WHY_STR_EMPTY)
        why_pf_fault(pf, WHY_PF_UNDEFINED);
    const WhyOwnName own = why_builder_own_name(builder, N_("GPU %u counter %u"), gpu_id, id);
    const WhyTrackId track = why_builder_counter(
        builder, why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT}), own.english);
    if (!why_builder_move_to_gpu(builder, track, gpu_id))
        return WHY_NONE;
    why_builder_name_thread(builder, track,
                            counter->name != WHY_STR_EMPTY ? counter->name : own.shown);
    why_builder_rank_thread(builder, track, id);
    why_builder_set_counter_unit(builder, track, counter->unit);
    return track;
}

static void add_counter_value(WhyPf *pf, uint32_t gpu_id, WhyTime time, WhyWire wire)
{
    enum { ID = 1, INTEGER = 2, DOUBLE = 3 };
    WhyMessage fields;
    why_pf_read(pf, &fields, wire);
    const uint32_t id = (uint32_t)why_message_number(&fields, ID);
    const double value = why_message_has(&fields, DOUBLE)
                             ? why_wire_double(why_message_number(&fields, DOUBLE))
                             : (double)(int64_t)why_message_number(&fields, INTEGER);
    Counter *counter = find_counter(pf, gpu_id, id);
    if (!isfinite(value))
        why_pf_report(pf, WHY_PROBLEM_BAD_COUNTER_VALUE);
    if (!counter || !isfinite(value))
        return;
    if (counter->track == WHY_NONE)
        counter->track = make_counter_track(pf, counter, gpu_id, id);
    const bool looks_back = !counter->looks_ahead && counter->latest != WHY_TIME_NONE;
    why_pf_check(pf, why_builder_add_counter_sample(pf->builder, counter->track,
                                                    looks_back ? MIN(counter->latest, time) : time,
                                                    value));
    counter->latest = time;
}

void why_pf_read_gpu_counters(WhyPf *pf, WhyWire wire)
{
    enum { DESCRIPTOR = 1, VALUES = 2, GPU = 3, DESCRIPTOR_IID = 4 };
    WhyMessage fields;
    why_pf_read(pf, &fields, wire);
    const uint32_t gpu_id = why_message_has(&fields, DESCRIPTOR_IID)
                                ? use_counter_set(pf, why_message_number(&fields, DESCRIPTOR_IID))
                                : (uint32_t)why_message_number(&fields, GPU);
    describe_counters(pf, gpu_id, why_message_bytes(&fields, DESCRIPTOR));
    WhyTime time;
    if (why_message_has(&fields, VALUES) && why_pf_packet_time(pf, &time))
        for (WhyField value; why_wire_find(&wire, VALUES, &value);)
            add_counter_value(pf, gpu_id, time, value.bytes);
}
