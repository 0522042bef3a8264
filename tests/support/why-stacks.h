/* Simulated samples, for the tests of call trees and flame graphs. */
#pragma once

#include "why-script.h"

#include "why-finish.h"
#include "why-sample-builder.h"

/* One sample a microsecond on thread 1, from stacks such as "a>b". */
static inline WhyCapture *why_test_load_stacks(const char *const *stacks)
{
    g_autoptr(WhyBuilder) builder = why_builder_new(why_memory_new(0), NULL);
    g_assert_true(why_builder_begin_source(builder, "made", "made", 0, NULL));
    const WhyTrackId thread =
        why_builder_thread(builder, why_builder_process(builder, (WhyId){1, WHY_ID_DECIMAL}),
                           (WhyId){1, WHY_ID_DECIMAL});
    for (WhyTime time = 0; *stacks; stacks++, time += US(1)) {
        g_auto(GStrv) names = g_strsplit(*stacks, ">", -1);
        WhyStackId stack = WHY_NO_STACK;
        /* Each frame is at another line, which must not split its function. */
        for (char **name = names; *name; name++)
            stack = why_builder_stack(
                builder, stack,
                &(WhyStackFrame){
                    .name = why_strings_add(why_builder_get_strings(builder), *name, strlen(*name)),
                    .line = (uint32_t)time});
        g_assert_true(why_builder_cover(builder, time, US(1)) &&
                      why_builder_add_sample(builder, thread, time, stack, 1, -1));
    }
    return why_builder_finish(builder);
}

static const char *const sample_stacks[] = {
    "main>load>read", "main>load>read", "main>draw", "main>load>load>read",
    "main>draw>read", "main>load",      "idle",      NULL};
