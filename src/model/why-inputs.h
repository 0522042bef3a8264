/* Inputs: the files that a capture was built from, and how their clocks line up. An input is one
 * source, or for CTF one source for each host. */
#pragma once

#include "why-capture.h"

static inline uint32_t why_capture_count_inputs(const WhyCapture *capture)
{
    return capture->sources.len > 0 ? capture->sources.at[capture->sources.len - 1].input + 1 : 0;
}

/* Whether two extents overlap or touch. False if either is of a source without events. */
static inline bool why_extents_meet(WhyRange a, WhyRange b)
{
    return MAX(a.start, b.start) <= MIN(a.end, b.end);
}

/* The input's first source. */
const WhySource *why_input_source(const WhyCapture *capture, uint32_t input);
/* The union of the extents of an input's sources. */
WhyRange why_input_extent(const WhyCapture *capture, uint32_t input);
/* The offset that would make an input start when the first input does. */
WhyTime why_input_offset_to_line_up(const WhyCapture *capture, uint32_t input);
/* Translates a time from a stored view to the capture's clock. The view may have been saved before
 * a file was lined up by the monotonic clock; its times on that file are then decades away, and are
 * moved by that file's offset. */
WhyTime why_inputs_move_stored_time(const WhyCapture *capture, WhyTime time);
