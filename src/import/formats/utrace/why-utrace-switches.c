/* Context switches: when each thread of the operating system, of any process, was on a core. */
#include "why-utrace-private.h"

#include "why-sched-builder.h"

static bool read_id(const WhyUtraceEvent *event, const char *field, int32_t *id)
{
    const uint64_t number = why_utrace_number(event, field);
    *id = (int32_t)number;
    return number <= INT32_MAX;
}

static bool add_slice(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    bool *has_tids = state;
    const WhyRange range = {
        why_utrace_clock_time(&reader->clock, why_utrace_number(event, "StartTime")),
        why_utrace_clock_time(&reader->clock, why_utrace_number(event, "EndTime"))};
    int32_t tid;
    int32_t core;
    if (!read_id(event, "ThreadId", &tid) || !read_id(event, "CoreNumber", &core) ||
        range.end < range.start)
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
    if (!why_utrace_cover(reader, event, range.start) ||
        !why_utrace_cover(reader, event, range.end))
        return true;
    /* Tell the builder, once, that the program's thread ids are the operating system's tids. */
    if (!*has_tids && !why_builder_use_ids_as_tids(reader->builder))
        return false;
    *has_tids = true;
    return why_builder_add_sched_slice(reader->builder, tid, core, range);
}

/* The name is that of the thread's process, or the path of its program. */
static bool name_thread(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    WhyBuilder *builder = reader->builder;
    int32_t tid;
    int32_t pid;
    if (!read_id(event, "ThreadId", &tid) || !read_id(event, "ProcessId", &pid))
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
    const WhyStr path = why_utrace_string(reader, event, "Name");
    const WhyGroupId process = why_builder_process(builder, (WhyId){pid, WHY_ID_DECIMAL});
    if (path == WHY_NONE || process == WHY_NONE)
        return false;
    const char *file = why_strings_get(reader->strings, path);
    for (const char *slash; (slash = strpbrk(file, "/\\"));)
        file = slash + 1;
    const WhyStr name = why_builder_intern(reader->builder, file);
    if (name != WHY_STR_EMPTY) {
        if (!why_builder_suggest_name_of_tid(builder, tid, name))
            return false;
        why_builder_name_process(builder, process, name);
    }
    return why_builder_set_process_of_tid(builder, tid, pid);
}

static const WhyUtraceKind kinds[] = {
    {"PlatformEvent", "ContextSwitch", add_slice, .needs = {"StartTime", "EndTime", "ThreadId"},
     .stage = WHY_STAGE_TIMELINE},
    {"PlatformEvent", "ThreadName", name_thread, {"ThreadId"}, WHY_STAGE_TIMELINE, 0},
};

const WhyUtraceTopic why_utrace_switch_topic = {kinds, G_N_ELEMENTS(kinds), sizeof(bool), {NULL}};
