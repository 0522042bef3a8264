/* Reads PERF_RECORD_SWITCH, which says that a thread leaves a CPU or starts to run on one. How the
 * records are used depends on whether the sched_switch tracepoint was recorded too, so they are
 * held until the end of the file. */
#include "why-ftrace-private.h"

/* The numbers that the kernel's prev_state has for these states. */
enum { STATE_RUNNABLE = 0, STATE_ASLEEP = 0x1, STATE_DEAD = 0x10 };
#define IDLE_TID 0

bool why_perf_parse_switch(WhyChars payload, bool is_cpu_wide, WhyFtraceRecord *record)
{
    WhyPerfSwitch *parsed = &record->switching;
    *parsed = (WhyPerfSwitch){.other = IDLE_TID, .is_cpu_wide = is_cpu_wide};
    parsed->leaves = why_chars_take(&payload, WHY_LITERAL("OUT"));
    if (!parsed->leaves && !why_chars_take(&payload, WHY_LITERAL("IN")))
        return false;
    why_chars_skip_blanks(&payload);
    parsed->is_preempted = why_chars_take(&payload, WHY_LITERAL("preempt"));
    if (!is_cpu_wide)
        return true;
    if (!why_chars_take_until(&payload, WHY_LITERAL("pid/tid:"), NULL) ||
        !why_chars_take_until(&payload, WHY_LITERAL("/"), NULL))
        return false;
    /* A thread that has died is -1, which some versions print without a sign. */
    if (!why_chars_take_id(&payload, &parsed->other))
        parsed->other = WHY_SCHED_NOBODY;
    return true;
}

static bool add_switch(WhyBuilder *builder, WhyTime time, int32_t cpu, int32_t leaving,
                       int32_t state, int32_t coming)
{
    return why_builder_add_sched_event(builder, &(WhySchedEvent){.time = time,
                                                                 .cpu = cpu,
                                                                 .current = leaving,
                                                                 .kind = WHY_SCHED_SWITCH,
                                                                 .tid = coming,
                                                                 .number = state});
}

/* Adds a record as a switch. When perf recorded a single program, the other side of the switch is
 * unknown and is taken to be the idle task, which has no track. */
static bool add_held(WhyBuilder *builder, const WhyHeldSwitch *held, WhyMap *thread_of_cpu)
{
    if (held->what.is_cpu_wide) {
        uint32_t *current =
            why_map_slot(why_builder_get_memory(builder), thread_of_cpu, (uint32_t)held->cpu);
        if (!current)
            return false;
        /* The OUT record of the thread that left has already added this switch. */
        if (!held->what.leaves && *current == (uint32_t)held->tid)
            return true;
        *current = (uint32_t)(held->what.leaves ? held->what.other : held->tid);
    }
    if (!held->what.leaves)
        return add_switch(builder, held->time, held->cpu, IDLE_TID, STATE_RUNNABLE, held->tid);
    const int32_t state = held->tid == WHY_SCHED_NOBODY ? STATE_DEAD
                          : held->what.is_preempted     ? STATE_RUNNABLE
                                                        : STATE_ASLEEP;
    return add_switch(builder, held->time, held->cpu, held->tid, state, held->what.other);
}

bool why_perf_add_switches(WhyBuilder *builder, const WhyPerfSwitches *switches)
{
    WhyMap thread_of_cpu = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < switches->held.len; i++) {
        const WhyHeldSwitch *held = &switches->held.at[i];
        /* A thread that exits gets no last OUT record, so a final IN record means that it
         * exited. */
        const bool exits = !held->what.leaves && !held->what.is_cpu_wide &&
                           why_map_get(&switches->last_of_tid, (uint32_t)held->tid) == i;
        /* With sched_switch, an IN record is needed only for the time of a switch away from a
         * program that was not recorded. */
        const WhySchedEvent arrival = {.time = held->time,
                                       .cpu = held->cpu,
                                       .current = WHY_SCHED_NOBODY,
                                       .kind = WHY_SCHED_CHARGED,
                                       .tid = held->tid};
        if (!switches->has_tracepoint || (exits && held->cpu == WHY_SCHED_NOBODY))
            ok = add_held(builder, held, &thread_of_cpu);
        else if (!held->what.leaves)
            ok = why_builder_add_sched_event(builder, &arrival);
        if (ok && exits)
            ok = add_switch(builder, held->last_seen, held->cpu, held->tid, STATE_DEAD, IDLE_TID);
    }
    why_map_clear(why_builder_get_memory(builder), &thread_of_cpu);
    return ok;
}
