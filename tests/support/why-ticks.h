/* A simulated loop on one thread, for comparing runs. Each frame is a Tick that calls Update for 6
 * ms and Draw for 4 ms. All times are in microseconds. */
#pragma once

#include "why-script.h"

typedef enum {
    WHY_EXTRA_CALL,
    /* On another thread, which nothing waits for. */
    WHY_EXTRA_ASIDE,
    /* On another thread, which holds a lock that the frame then waits for. */
    WHY_EXTRA_LOCKED,
} WhyExtraKind;

typedef struct {
    /* 50 unless given. */
    int frames;
    /* Added to Update and to Draw. */
    int update;
    int draw;
    /* Update varies by up to this much, in an order that follows from `tid`. */
    int jitter;
    int tid;
    /* If given, each frame lasts until the next multiple of this. */
    int tick;
    /* A further call in the last of every `every` frames, or in all, made `calls` times or once. A
     * "%d" in its name is the frame's start. */
    const char *extra;
    int length;
    int every;
    int calls;
    WhyExtraKind kind;
} WhyTicks;

/* Gives the time at which the loop goes on. */
static inline int why_ticks_add_extra(GString *script, WhyTicks loop, int tid, int time)
{
    g_autoptr(GString) name = g_string_new(loop.extra);
    g_autofree char *number = g_strdup_printf("%d", time + tid);
    g_string_replace(name, "%d", number, 0);
    const int end = time + loop.length;
    g_string_append_printf(script, "%d %d %s dur=%d;", time,
                           loop.kind == WHY_EXTRA_CALL ? tid : tid + 1, name->str, loop.length);
    if (loop.kind == WHY_EXTRA_LOCKED)
        g_string_append_printf(script,
                               "%d %d lock.acquired id=1 name=Assets; %d %d lock.wait id=1;"
                               "%d %d lock.released id=1; %d %d lock.acquired id=1;"
                               "%d %d lock.released id=1;",
                               time, tid + 1, time, tid, end, tid + 1, end, tid, end, tid);
    return loop.kind == WHY_EXTRA_ASIDE ? time : end;
}

/* The path of a file that lasts for the test. */
static inline char *why_ticks_dup_file(const char *name, WhyTicks loop)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)loop.tid);
    const int tid = MAX(loop.tid, 1);
    for (int frame = 1, time = 0; frame <= (loop.frames > 0 ? loop.frames : 50); frame++) {
        const int start = time;
        const int update = 6000 + loop.update + g_rand_int_range(random, 0, loop.jitter + 1);
        g_string_append_printf(script, "%d %d frame.begin; %d %d Update dur=%d;", time, tid, time,
                               tid, update);
        time += update;
        for (int i = 0; loop.extra && frame % MAX(loop.every, 1) == 0 && i < MAX(loop.calls, 1);
             i++)
            time = why_ticks_add_extra(script, loop, tid, time);
        g_string_append_printf(script, "%d %d Draw dur=%d;", time, tid, 4000 + loop.draw);
        time += 4000 + loop.draw;
        g_string_append_printf(script, "%d %d Tick~%d dur=%d;", start, tid, frame, time - start);
        time = loop.tick > 0 ? (time / loop.tick + 1) * loop.tick : time;
        g_string_append_printf(script, "%d %d frame.end;", time, tid);
    }
    g_autofree char *json = why_script_dup_json(script->str);
    return why_test_dup_temp_file(name, json, -1);
}
