/* Finds the wake-ups that a timer made, in a recording that does not say which events come from
 * interrupts. There a timer's wake-up bears the name of whichever thread it happened to hit:
 *
 *     the CPU runs    [ compiler  ][ idle ][ browser     ][ compiler ]
 *     wake-ups of T       |           |           |           |          one period apart
 *
 * Wake-ups that keep a rhythm, whoever seems to make them, are taken to be a timer's. Those that
 * keep coming from one process are that process's own, however regular they are. */
#include "why-sched-private.h"

#include "why-percentile.h"

#define MIN_WAKE_UPS 8
/* Linux lets a timer be 50 µs late by default, and the interrupt takes some time too. */
#define MAX_JITTER (150 * WHY_MICROSECOND)
/* In a fast rhythm, any wake-up is near a beat. So the jitter is at most this part of a period. */
#define JITTERS_PER_PERIOD 20
/* A process that makes more than this percentage of the regular wake-ups is their true source. */
#define TRUE_WAKER_PERCENT 90

typedef struct {
    WhyStagedSchedEvent *event;
    uint32_t sleeper;
    /* The length of the sleep, and the time since the wake-up before. 0 if not known. */
    WhyTime slept;
    WhyTime gap;
} WakeUp;

typedef WHY_COLUMN(WakeUp) WakeUps;

WHY_DEFINE_SORT_BY(sort_by_sleeper, WakeUp, sleeper)

/* A thread sleeps either for a fixed time, or until the next of evenly spaced deadlines. */
typedef struct {
    WhyTime slept;
    WhyTime period;
} Rhythm;

static bool is_near(WhyTime distance, WhyTime period)
{
    return distance <= MIN(MAX_JITTER, period / JITTERS_PER_PERIOD);
}

static bool is_on_beat(WhyTime gap, WhyTime period)
{
    return period > 0 && gap > period / 2 &&
           is_near(MIN(gap % period, period - gap % period), period);
}

static bool keeps_rhythm(const WakeUp *wake_ups, size_t len, size_t i, Rhythm rhythm)
{
    return (rhythm.slept > 0 && is_near(ABS(wake_ups[i].slept - rhythm.slept), rhythm.slept)) ||
           is_on_beat(wake_ups[i].gap, rhythm.period) ||
           (i + 1 < len && is_on_beat(wake_ups[i + 1].gap, rhythm.period));
}

/* Numbers the process that was on the CPU at a wake-up, or the thread if that is not known. */
static uint64_t find_party(const WhySchedTracker *sched, const WakeUp *wake_up)
{
    const uint32_t thread = wake_up->event->current;
    const WhyGroupId process = sched->threads.at[thread].process;
    return why_pair(process, process == WHY_NONE ? thread : 0);
}

/* `times` has room for `len`. */
static void mark_thread(const WhySchedTracker *sched, const WakeUp *wake_ups, size_t len,
                        WhyTime *times)
{
    Rhythm rhythm;
    for (size_t i = 0; i < len; i++)
        times[i] = wake_ups[i].slept;
    rhythm.slept = why_percentile(times, len, 50);
    for (size_t i = 0; i < len; i++)
        times[i] = wake_ups[i].gap;
    rhythm.period = why_percentile(times, len, 50);

    /* Boyer and Moore's vote finds the party that has the majority, if any has. */
    uint64_t leader = 0;
    size_t lead = 0;
    size_t regular = 0;
    for (size_t i = 0; i < len; i++) {
        if (!keeps_rhythm(wake_ups, len, i, rhythm))
            continue;
        regular++;
        if (lead == 0)
            leader = find_party(sched, &wake_ups[i]);
        lead = find_party(sched, &wake_ups[i]) == leader ? lead + 1 : lead - 1;
    }
    size_t by_leader = 0;
    bool leader_is_idle = false;
    for (size_t i = 0; i < len; i++) {
        if (keeps_rhythm(wake_ups, len, i, rhythm) && find_party(sched, &wake_ups[i]) == leader) {
            by_leader++;
            leader_is_idle = sched->threads.at[wake_ups[i].event->current].tid == WHY_IDLE_TID;
        }
    }
    if (regular * 4 < len * 3 ||
        (!leader_is_idle && by_leader * 100 > regular * TRUE_WAKER_PERCENT))
        return;
    for (size_t i = 0; i < len; i++)
        if (keeps_rhythm(wake_ups, len, i, rhythm))
            wake_ups[i].event->context = WHY_CONTEXT_HRTIMER;
}

typedef struct {
    WhyTime left;
    WhyTime woken;
    bool has_left;
    bool was_woken;
} Sleeper;

static bool collect(WhySchedTracker *sched, WhyMemory *memory, WakeUps *wake_ups)
{
    Sleeper *sleepers = why_memory_array(memory, Sleeper, sched->threads.len);
    for (size_t i = 0; sleepers && i < sched->events.len; i++) {
        WhyStagedSchedEvent *event = &sched->events.at[i];
        const WhySchedHost *host = &sched->hosts.at[sched->cpus.at[event->cpu].host];
        if (host->tells_interrupts || event->current == WHY_NONE)
            continue;
        if (event->kind == WHY_SCHED_SWITCH) {
            sleepers[event->current].left = event->time;
            sleepers[event->current].has_left = true;
        } else if (event->kind == (host->has_waking ? WHY_SCHED_WAKING : WHY_SCHED_WAKEUP) &&
                   event->subject != WHY_NONE) {
            Sleeper *sleeper = &sleepers[event->subject];
            const WakeUp wake_up = {event, event->subject,
                                    sleeper->has_left ? event->time - sleeper->left : 0,
                                    sleeper->was_woken ? event->time - sleeper->woken : 0};
            *sleeper = (Sleeper){.woken = event->time, .was_woken = true};
            if (!why_column_push(memory, wake_ups, wake_up))
                return false;
        }
    }
    return sleepers != NULL;
}

bool why_sched_mark_timer_wake_ups(WhySchedTracker *sched)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(sched->builder->memory);
    WakeUps wake_ups = {0};
    if (!collect(sched, memory, &wake_ups) ||
        !sort_by_sleeper(memory, wake_ups.at, wake_ups.len, NULL))
        return false;
    WhyTime *times = why_memory_array(memory, WhyTime, wake_ups.len);
    for (size_t first = 0, end = 0; times && first < wake_ups.len; first = end) {
        while (end < wake_ups.len && wake_ups.at[end].sleeper == wake_ups.at[first].sleeper)
            end++;
        if (end - first >= MIN_WAKE_UPS)
            mark_thread(sched, wake_ups.at + first, end - first, times);
    }
    return times != NULL;
}
