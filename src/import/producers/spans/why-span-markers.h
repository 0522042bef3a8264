/* Finds the launches, page loads, builds and compilations that producers record. */
#pragma once

#include "why-builder.h"

/* Adds the spans of one finished source, and keeps the capture's spans in order of importance.
 * False when memory is refused. */
bool why_span_markers_add_spans(const WhyBuilder *builder, WhyCapture *capture, uint32_t source);
