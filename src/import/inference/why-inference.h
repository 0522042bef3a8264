/* Finds something to explain in a capture that marks nothing: the frames of a loop, or else the
 * busiest stretch. It sees only the model, and names no producer. docs/frames.md has the rules. */
#pragma once

#include "why-capture.h"

/* Adds frame series or a span, unless the capture has frames or was recorded for one of its spans.
 * False when memory is refused. */
bool why_infer_frames_or_span(WhyCapture *capture);
