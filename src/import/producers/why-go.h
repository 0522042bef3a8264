/* Go's runtime. It moves a goroutine from thread to thread, so no thread shows a loop whole. Only
 * the main goroutine can be told from the others by its stack. */
#pragma once

#include "why-sample-builder.h"

/* Whether a stack, with its innermost frame first, is the main goroutine's. */
static inline bool why_go_is_main_goroutine(const WhyStrings *strings, const WhyStackFrame *frames,
                                            size_t len)
{
    return len >= 2 && strcmp(why_strings_get(strings, frames[len - 2].name), "runtime.main") == 0;
}
