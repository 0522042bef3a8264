/* A small simulated game, whose frames follow plans that can be worked out by hand. */
#pragma once

#include "why-script.h"

/* The lengths of a frame's tasks, in microseconds. */
typedef struct {
    int animation;
    int physics;
    /* Both workers are held for this long when Input ends. */
    int streaming;
} WhyPlan;

static inline void why_plan_add_task(GString *script, int id, const char *name, int launch,
                                     int worker, int start, int length)
{
    g_string_append_printf(
        script,
        "%d 1 task.launched id=%d name=%s; %d %d task.started id=%d; %d %d task.completed id=%d;",
        launch, id, name, start, worker, id, start + length, worker, id);
}

/* Input takes 1, then Animation runs beside Physics, and then Submit takes 2. */
static inline char *why_plan_dup_script(const WhyPlan *plans, size_t count)
{
    GString *script = g_string_new(NULL);
    for (int frame = 0, start = 0; frame < (int)count; frame++) {
        const WhyPlan plan = plans[frame];
        const int id = 10 * frame;
        const int ready = start + 1 + plan.streaming;
        const int end = ready + MAX(plan.animation, plan.physics) + 2;
        g_string_append_printf(
            script, "%d 1 frame.begin; %d 1 wait.begin tasks=[%d]; %d 1 wait.end; %d 1 frame.end;",
            start, start, id + 4, end, end);
        why_plan_add_task(script, id + 1, "Input", start, 2, start, 1);
        why_plan_add_task(script, id + 2, "Animation", start, 2, ready, plan.animation);
        why_plan_add_task(script, id + 3, "Physics", start, 3, ready, plan.physics);
        why_plan_add_task(script, id + 4, "Submit", start, 2, end - 2, 2);
        g_string_append_printf(script, "%d 2 Blend dur=%d;", ready + 1, plan.animation - 1);
        for (int worker = 2; plan.streaming > 0 && worker <= 3; worker++)
            why_plan_add_task(script, id + 3 + worker, "Streaming", start, worker, start + 1,
                              plan.streaming);
        static const int needs[][2] = {{2, 1}, {3, 1}, {4, 2}, {4, 3}};
        for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
            g_string_append_printf(script, "%d 1 task.depends id=%d on=%d;", start,
                                   id + needs[i][0], id + needs[i][1]);
        start = end;
    }
    return g_string_free(script, FALSE);
}

static inline WhyCapture *why_plan_load(const WhyPlan *plans, size_t count)
{
    g_autofree char *script = why_plan_dup_script(plans, count);
    return why_script_load(script);
}

static inline char *why_plan_dup_json(const WhyPlan *plans, size_t count)
{
    g_autofree char *script = why_plan_dup_script(plans, count);
    return why_script_dup_json(script);
}

/* The middle half is the four frames of 9, 9, 9 and 11, so Animation typically runs for 6.5. */
static const WhyPlan hitchy_plans[] = {{6, 5, 0}, {6, 5, 22}, {6, 5, 0}, {16, 5, 0},
                                       {6, 5, 0}, {8, 5, 0},  {6, 5, 0}, {6, 5, 0}};
static const WhyPlan steady_plans[] = {{6, 5, 0}};
