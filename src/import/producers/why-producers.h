/* A producer is the program that wrote a capture. What is true of one lives in this folder, in
 * files named after it, whichever format carried its events. It is applied at two times:
 *
 *   while reading   import/events passes a producer the events that only it can interpret
 *   once built      why_producers_finish_source() looks through the finished slices */
#pragma once

#include "why-builder.h"

/* The WhyFrameFinder of every format. It adds the frames that why-frame-markers.c lists, and notes
 * in the capture what analysis and export must know of producers. */
bool why_producers_finish_source(WhyBuilder *builder, WhyCapture *capture, uint32_t source);
