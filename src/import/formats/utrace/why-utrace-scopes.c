/* CPU scopes. Nearly all come packed in batches, which go straight into a stack writer. The rest
 * are events between two markers. The builder nests the two sorts together by their times. */
#include "why-utrace-private.h"

#include "why-slice-builder.h"

#include <glib/gi18n-lib.h>

/* A record gives a coroutine's depth as one number, so a few bytes could ask for any number of
 * scopes without this limit. */
#define MAX_COROUTINE_DEPTH 256

typedef enum { BATCH_V1, BATCH_V1_LAST, BATCH_V2, BATCH_V3 } BatchVersion;
typedef enum { END, BEGIN, SUSPEND, RESUME } ScopeOperation;

typedef struct {
    WhyUtraceTemplates timers;
    /* Ids are usually consecutive, so most are looked up in these arrays, and only the rest in hash
     * tables. A label of WHY_NONE marks an unused id. */
    WHY_COLUMN(WhyUtraceInstance) timer_of_id;
    WHY_COLUMN(WhyUtraceInstance) instance_of_id;
    uint64_t first_instance;
    WHY_UTRACE_TABLE(WhyUtraceInstance) far_instances;
    WhyLabelId coroutine;
} Scopes;

static const WhyUtraceInstance undefined = {WHY_NONE, WHY_ARGS_NONE};

/* Definitions */

static bool define_timer(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Scopes *scopes = state;
    return why_utrace_define_template(reader, &scopes->timers, event, "Id", "Name");
}

static WhyUtraceInstance look_up_timer(const Scopes *scopes, uint64_t id)
{
    const WhyUtraceTemplate *timer = why_utrace_find(&scopes->timers.table, id);
    return timer ? timer->bare : undefined;
}

static bool prepare_labels(WhyUtrace *reader, void *state)
{
    Scopes *scopes = state;
    for (uint64_t id = 0; id < 2 * scopes->timers.table.rows.len; id++)
        if (!why_column_push(reader->memory, &scopes->timer_of_id, look_up_timer(scopes, id)))
            return false;
    scopes->coroutine = why_utrace_own_label(reader, N_("Coroutine"));
    return scopes->coroutine != WHY_NONE;
}

static bool draft_instance(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Scopes *scopes = state;
    WhyUtraceThread *thread = &reader->threads[event->stream];
    WhyUtraceDraft draft;
    if (!why_utrace_draft(reader, &scopes->timers, why_utrace_number(event, "SpecId"), event,
                          &thread->draft_args, &draft))
        return false;
    draft.id = why_utrace_number(event, "Id");
    return why_column_push(reader->memory, &thread->drafts, draft);
}

static bool resolve_drafts(WhyUtrace *reader, Scopes *scopes, WhyUtraceThread *thread)
{
    const WhyArgsRef lists =
        why_builder_args(reader->builder, thread->draft_args.at, thread->draft_args.len);
    for (size_t i = 0; i < thread->drafts.len; i++) {
        WhyUtraceDraft *draft = &thread->drafts.at[i];
        const uint64_t index = draft->id - scopes->first_instance;
        WhyUtraceInstance *instance =
            index < scopes->instance_of_id.len
                ? &scopes->instance_of_id.at[index]
                : why_utrace_ensure(reader->memory, &scopes->far_instances, draft->id);
        if (!instance || !why_utrace_resolve_draft(reader, draft, lists))
            return false;
        *instance = draft->instance;
    }
    why_column_clear(reader->memory, &thread->drafts);
    why_column_clear(reader->memory, &thread->draft_args);
    return true;
}

static bool index_instances(WhyUtrace *reader, void *state)
{
    Scopes *scopes = state;
    size_t count = 0;
    scopes->first_instance = UINT64_MAX;
    for (size_t i = 0; i < reader->file.streams.len; i++) {
        const WhyUtraceThread *thread = &reader->threads[i];
        count += thread->drafts.len;
        if (thread->drafts.len > 0)
            scopes->first_instance = MIN(scopes->first_instance, thread->drafts.at[0].id);
    }
    bool ok = why_column_reserve(reader->memory, &scopes->instance_of_id, count);
    while (ok && scopes->instance_of_id.len < count)
        scopes->instance_of_id.at[scopes->instance_of_id.len++] = undefined;
    for (size_t i = 0; ok && i < reader->file.streams.len; i++)
        ok = !g_cancellable_is_cancelled(why_builder_get_cancellable(reader->builder)) &&
             resolve_drafts(reader, scopes, &reader->threads[i]);
    return ok;
}

/* Batches */

typedef struct {
    ScopeOperation operation;
    uint64_t cycles;
    /* The id of the timer that begins, or how many scopes a coroutine has open. */
    uint64_t operand;
} Record;

static inline bool read_record(WhyUtraceBytes *data, BatchVersion version, Record *record)
{
    const unsigned operation_bits = version >= BATCH_V2 ? 2 : 1;
    uint64_t head;
    uint64_t coroutine;
    if (!why_utrace_read_varint(data, &head))
        return false;
    *record = (Record){head & ((1U << operation_bits) - 1), head >> operation_bits, 0};
    if (record->operation == END)
        return true;
    if (G_LIKELY(record->operation == BEGIN))
        return why_utrace_read_varint(data, &record->operand);
    return (record->operation == SUSPEND || why_utrace_read_varint(data, &coroutine)) &&
           why_utrace_read_varint(data, &record->operand) && record->operand <= MAX_COROUTINE_DEPTH;
}

/* The scope that a record begins. In version 3 an odd id is an instance's, and an even one a
 * timer's. The label is WHY_NONE if the capture does not define it. */
static inline WhyUtraceInstance find_begun(const Scopes *scopes, BatchVersion version, uint64_t id)
{
    if (version == BATCH_V3 && id & 1) {
        const uint64_t index = (id >> 1) - scopes->first_instance;
        const WhyUtraceInstance *instance = index < scopes->instance_of_id.len
                                                ? &scopes->instance_of_id.at[index]
                                                : why_utrace_find(&scopes->far_instances, id >> 1);
        return instance ? *instance : undefined;
    }
    id >>= version == BATCH_V3 ? 1 : 0;
    return G_LIKELY(id < scopes->timer_of_id.len) ? scopes->timer_of_id.at[id]
                                                  : look_up_timer(scopes, id);
}

/* Resuming pushes a "Coroutine" scope and, inside it, a nameless scope for each that the coroutine
 * had open. Suspending pops them all. */
static bool switch_coroutine(const WhyUtrace *reader, const Scopes *scopes, WhyStackWriter *stack,
                             const Record *record, WhyTime time)
{
    for (uint64_t level = 0; level <= record->operand; level++) {
        const WhyLabelId label = level == 0 ? scopes->coroutine : reader->nameless;
        if (record->operation == SUSPEND)
            why_stack_writer_pop(stack, time);
        else if (!why_stack_writer_push(stack, time, label, WHY_ARGS_NONE))
            return false;
    }
    return true;
}

static bool end_thread(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    WhyUtraceThread *thread = &reader->threads[event->stream];
    const uint64_t cycle = MAX(why_utrace_number(event, "Cycle"), thread->batch_cycle);
    const WhyTime time = why_utrace_clock_time(&reader->clock, cycle);
    thread->ended = true;
    if (time == WHY_TIME_NONE)
        return cycle == 0 || why_utrace_report(reader, event, WHY_PROBLEM_BAD_TIME);
    thread->batch_cycle = cycle;
    while (thread->stack && why_stack_writer_get_depth(thread->stack) > 0)
        why_stack_writer_pop(thread->stack, time);
    return true;
}

static bool read_batch(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const Scopes *scopes = state;
    WhyUtraceThread *thread = &reader->threads[event->stream];
    if (thread->ended)
        return why_utrace_report(reader, event, WHY_PROBLEM_AFTER_THREAD_END);
    if (!thread->stack && !(thread->stack = why_stack_writer_new(reader->builder)))
        return false;

    const BatchVersion version = event->type->kind->variant;
    const WhyUtraceClock clock = reader->clock;
    WhyStackWriter *stack = thread->stack;
    uint64_t last = thread->batch_cycle;
    bool ok = true;
    for (WhyUtraceBytes data = why_utrace_bytes(event, "Data"); ok && data.len > 0;) {
        Record record;
        if (!read_record(&data, version, &record)) {
            why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
            break;
        }
        /* A number below the last cycle is a delta, and any other is absolute. A recording that
         * began late can lack the absolute cycle that its first deltas count from. */
        uint64_t cycle = record.cycles + (record.cycles < last ? last : 0);
        cycle += cycle < clock.start ? clock.start : 0;
        const WhyTime time = why_utrace_clock_time(&clock, cycle);
        if (time == WHY_TIME_NONE) {
            why_utrace_report(reader, event, WHY_PROBLEM_BAD_TIME);
            break;
        }
        last = cycle;

        if (record.operation == END) {
            why_stack_writer_pop(stack, time);
        } else if (G_LIKELY(record.operation == BEGIN)) {
            WhyUtraceInstance begun = find_begun(scopes, version, record.operand);
            if (G_UNLIKELY(begun.label == WHY_NONE)) {
                why_utrace_report(reader, event, WHY_PROBLEM_UNDEFINED_ID);
                begun.label = reader->nameless;
            }
            ok = why_stack_writer_push(stack, time, begun.label, begun.args);
        } else {
            ok = switch_coroutine(reader, scopes, stack, &record, time);
        }
    }
    thread->batch_cycle = last;
    return ok && (version != BATCH_V1_LAST || end_thread(reader, state, event));
}

static bool add_stacks(WhyUtrace *reader, void *state)
{
    for (size_t i = 0; i < reader->file.streams.len; i++) {
        WhyUtraceThread *thread = &reader->threads[i];
        if (thread->stack && !why_builder_take_stack(reader->builder, thread->track,
                                                     g_steal_pointer(&thread->stack)))
            return false;
        /* The end of a thread can be the last thing that happens. */
        if (thread->batch_cycle != 0)
            reader->has_events |= why_builder_cover(
                reader->builder, why_utrace_clock_time(&reader->clock, thread->batch_cycle), 0);
    }
    return true;
}

/* Markers */

static bool set_marker_base(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    reader->threads[event->stream].marker_cycles = why_utrace_number(event, "BaseTimestamp");
    return true;
}

static WhyTime time_marker(const WhyUtrace *reader, WhyUtraceThread *thread,
                           const WhyUtraceMarker *marker, uint64_t cycle)
{
    if (marker->clock == WHY_MARKER_SINCE_PREVIOUS)
        cycle = thread->marker_cycles += cycle;
    if (marker->clock != WHY_MARKER_ABSOLUTE)
        cycle += reader->clock.start;
    /* A batch is written after its scopes, so a later marker with an earlier time has missed some
     * deltas, as in a recording that began late. All markers after it are then wrong too. */
    if (marker->clock == WHY_MARKER_SINCE_PREVIOUS && cycle < thread->batch_cycle)
        thread->marker_times_wrong = true;
    return thread->marker_times_wrong ? WHY_TIME_NONE
                                      : why_utrace_clock_time(&reader->clock, cycle);
}

bool why_utrace_read_marker(const WhyUtrace *reader, WhyUtraceThread *thread,
                            const WhyUtraceMarker *marker, uint64_t cycles)
{
    const bool timed = marker->clock != WHY_MARKER_UNTIMED;
    const WhyTime time = timed ? time_marker(reader, thread, marker, cycles) : WHY_TIME_NONE;
    if (marker->enters)
        return why_column_push(reader->memory, &thread->open,
                               (WhyUtraceOpenScope){timed, time, WHY_NONE});
    const uint32_t closed_scope =
        thread->open.len > 0 ? thread->open.at[--thread->open.len].marked : WHY_NONE;
    if (closed_scope != WHY_NONE)
        thread->marked.at[closed_scope].end = time;
    return true;
}

bool why_utrace_keep_scope(WhyUtrace *reader, const WhyUtraceEvent *event, bool *is_kept)
{
    WhyUtraceThread *thread = &reader->threads[event->stream];
    WhyUtraceOpenScope *scope = event->names_scope ? &thread->open.at[thread->open.len - 1] : NULL;
    *is_kept = scope && scope->timed;
    if (!*is_kept)
        return true;
    scope->marked = (uint32_t)thread->marked.len;
    return why_column_push(reader->memory, &thread->marked,
                           (WhyRange){scope->start, WHY_TIME_NONE});
}

/* Every field becomes an argument. The first string, such as a module's name, is the detail. */
static bool add_marked(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    WhyBuilder *builder = reader->builder;
    WhyUtraceThread *thread = &reader->threads[event->stream];
    const WhyRange range = thread->marked.at[thread->marked_added++];
    const bool finished = range.end != WHY_TIME_NONE;
    if (finished && range.end < range.start)
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_TIME);
    if (!why_utrace_cover(reader, event, range.start) ||
        (finished && !why_utrace_cover(reader, event, range.end)))
        return true;

    WhyStr detail = WHY_STR_EMPTY;
    for (uint32_t i = 0; i < event->type->field_count; i++) {
        const WhyUtraceField *field = &event->type->fields[i];
        const WhyUtraceValue value = why_utrace_field_value(event, field);
        if (!why_utrace_put_arg(reader->memory, &reader->args, field->key, &value))
            return false;
        if (value.kind == WHY_VALUE_TEXT && detail == WHY_STR_EMPTY) {
            GString *text = g_string_truncate(reader->text, 0);
            why_utrace_append_value(text, &value);
            detail = why_builder_intern(builder, text->str + strspn(text->str, " "));
        }
    }
    const WhyStr name = why_builder_intern(builder, event->type->name);
    const WhyEvent slice = {thread->track, range.start,
                            why_builder_label(builder, name, WHY_STR_EMPTY, detail),
                            why_utrace_store_args(reader)};
    return why_builder_add_slice(builder, &slice,
                                 finished ? range.end - range.start : WHY_TIME_NONE, WHY_TIME_NONE);
}

static const WhyUtraceKind kinds[] = {
    {"CpuProfiler", "EventSpec", define_timer, {"Id"}, WHY_STAGE_DEFINITIONS, 0},
    {"CpuProfiler", "MetadataSpec", define_timer, {"Id"}, WHY_STAGE_DEFINITIONS, 0},
    {"CpuProfiler", "Metadata", draft_instance, {"Id", "SpecId"}, WHY_STAGE_INSTANCES, 0},
    {"CpuProfiler", "EventBatch", read_batch, {"Data"}, WHY_STAGE_SCOPES, BATCH_V1},
    {"CpuProfiler", "EndCapture", read_batch, {NULL}, WHY_STAGE_SCOPES, BATCH_V1_LAST},
    {"CpuProfiler", "EventBatchV2", read_batch, {"Data"}, WHY_STAGE_SCOPES, BATCH_V2},
    {"CpuProfiler", "EventBatchV3", read_batch, {"Data"}, WHY_STAGE_SCOPES, BATCH_V3},
    {"CpuProfiler", "EndThread", end_thread, {NULL}, WHY_STAGE_SCOPES, 0},
    {"$Trace", "ThreadTiming", set_marker_base, {"BaseTimestamp"}, WHY_STAGE_SCOPES, 0},
    {"Cpu", NULL, add_marked, {NULL}, WHY_STAGE_TIMELINE, 0},
};

const WhyUtraceTopic why_utrace_scope_topic = {kinds, G_N_ELEMENTS(kinds), sizeof(Scopes),
                                               .after = {[WHY_STAGE_DEFINITIONS] = prepare_labels,
                                                         [WHY_STAGE_INSTANCES] = index_instances,
                                                         [WHY_STAGE_THREADS] = add_stacks}};
