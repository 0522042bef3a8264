/* Tasks and the waits for them. An event's thread is that of its stream. */
#include "why-utrace-private.h"

/* Earlier engines number their named threads differently. */
#define FIRST_PROTOCOL_WITH_KNOWN_TARGETS 7

/* The variants of events that are not stamps. */
enum { SUBSEQUENT, NESTED, WAIT_BEGINS, WAIT_ENDS };

/* An id of all ones stands for no task. */
static bool is_task(uint64_t id, size_t size)
{
    return size > 0 && why_sign_extend(id, size) != -1;
}

/* False if the field names no task. */
static inline bool read_id(const WhyUtraceEvent *event, const char *name, WhyId *id)
{
    const WhyUtraceField *field = why_utrace_field(event->type, name);
    *id = (WhyId){why_utrace_field_bits(event, field), WHY_ID_DECIMAL};
    return field && is_task(id->value, field->size);
}

static bool read_time_point(WhyUtrace *reader, const WhyUtraceEvent *event, WhyTimePoint *when)
{
    return why_utrace_time_point(reader, event, why_utrace_number(event, "Timestamp"), when);
}

static WhyTaskFacts read_facts(WhyUtrace *reader, const WhyUtraceEvent *event)
{
    enum { THREAD_MASK = 0xff, ANY_WORKER = 0xff };
    static const char *const targets[] = {"RHIThread", "GameThread", "RenderThread"};
    const WhyUtraceField *tracked = why_utrace_field(event->type, "Tracked");
    const WhyUtraceField *target = why_utrace_field(event->type, "ThreadToExecuteOn");
    const uint64_t thread =
        target ? why_utrace_field_bits(event, target) & THREAD_MASK : ANY_WORKER;
    const bool known = thread < G_N_ELEMENTS(targets) &&
                       reader->file.protocol >= FIRST_PROTOCOL_WITH_KNOWN_TARGETS;
    return (WhyTaskFacts){.name = why_utrace_string(reader, event, "DebugName"),
                          .size = why_utrace_number(event, "TaskSize"),
                          .pinned = thread != ANY_WORKER,
                          .target = known ? why_builder_intern(reader->builder, targets[thread])
                                          : WHY_STR_EMPTY,
                          .untracked = tracked && why_utrace_field_bits(event, tracked) == 0};
}

static bool stamp_task(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const WhyStamp stamp = event->type->kind->variant;
    WhyId id;
    WhyTimePoint when;
    if (!read_id(event, "TaskId", &id) || !read_time_point(reader, event, &when))
        return true;
    if (stamp > WHY_LAUNCHED)
        return why_builder_stamp_task(reader->builder, id, stamp, when, NULL);
    const WhyTaskFacts facts = read_facts(reader, event);
    return why_builder_stamp_task(reader->builder, id, stamp, when, &facts);
}

static bool relate_tasks(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    const bool nested = event->type->kind->variant == NESTED;
    WhyId task;
    WhyId relative;
    WhyTimePoint when;
    if (!read_id(event, "TaskId", &task) ||
        !read_id(event, nested ? "NestedId" : "SubsequentId", &relative) ||
        !read_time_point(reader, event, &when))
        return true;
    return why_builder_add_dependency(reader->builder, nested ? task : relative,
                                      nested ? relative : task, when);
}

static bool read_wait(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    WhyTimePoint when;
    if (!read_time_point(reader, event, &when))
        return true;
    if (event->type->kind->variant == WAIT_ENDS)
        return why_builder_end_wait(reader->builder, when);
    const WhyUtraceField *field = why_utrace_field(event->type, "Tasks");
    WhyUtraceBytes ids = why_utrace_field_bytes(event, field);
    bool ok = why_builder_begin_wait(reader->builder, when);
    for (uint64_t id; ok && field && ids.len > 0 && why_utrace_read_le(&ids, field->size, &id);)
        ok = !is_task(id, field->size) ||
             why_builder_await_task(reader->builder, (WhyId){id, WHY_ID_DECIMAL});
    return ok;
}

#define TASK_KIND(name, handler, variant, ...)                                                     \
    {                                                                                              \
        "TaskTrace", name, handler, {"Timestamp", __VA_ARGS__}, WHY_STAGE_TIMELINE, variant        \
    }

static const WhyUtraceKind kinds[] = {
    {"TaskTrace", "Init", NULL, {NULL}, WHY_STAGE_TIMELINE, 0},
    TASK_KIND("Created", stamp_task, WHY_CREATED, "TaskId"),
    TASK_KIND("Launched", stamp_task, WHY_LAUNCHED, "TaskId"),
    TASK_KIND("Scheduled", stamp_task, WHY_SCHEDULED, "TaskId"),
    TASK_KIND("Started", stamp_task, WHY_STARTED, "TaskId"),
    TASK_KIND("Finished", stamp_task, WHY_FINISHED, "TaskId"),
    TASK_KIND("Completed", stamp_task, WHY_COMPLETED, "TaskId"),
    TASK_KIND("Destroyed", stamp_task, WHY_DESTROYED, "TaskId"),
    TASK_KIND("SubsequentAdded", relate_tasks, SUBSEQUENT, "TaskId", "SubsequentId"),
    TASK_KIND("NestedAdded", relate_tasks, NESTED, "TaskId", "NestedId"),
    TASK_KIND("WaitingStarted", read_wait, WAIT_BEGINS, NULL),
    TASK_KIND("WaitingFinished", read_wait, WAIT_ENDS, NULL),
};

const WhyUtraceTopic why_utrace_task_topic = {kinds, G_N_ELEMENTS(kinds), 0, {NULL}};
