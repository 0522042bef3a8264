/* Puts times on the trace's clock. A snapshot gives the readings of several clocks at one instant,
 * so a time takes up to two hops:
 *
 *     a sequence's private clock  --latest snapshot-->  a shared clock, such as MONOTONIC
 *     a shared clock  --last snapshot before that time-->  the trace's clock */
#pragma once

#include "why-perfetto-reader.h"

struct WhyPerfettoClocks *why_perfetto_clocks_new(WhyPerfettoReader *reader);
void why_perfetto_read_snapshot(WhyPerfettoReader *reader, WhyWire wire);
/* Sets the reader's `clock` and `reading` from a packet's timestamp. True if the clock is
 * incremental, and so has advanced. */
bool why_perfetto_stamp_packet(WhyPerfettoReader *reader, uint32_t clock, uint64_t timestamp);
/* Puts a reading in nanoseconds on the trace's clock, or gives WHY_TIME_NONE. */
WhyTime why_perfetto_convert(WhyPerfettoReader *reader, uint32_t clock, uint64_t reading);
/* Passes an event's time to why_builder_cover() and counts the event. False, and reported, if the
 * time cannot be used. */
bool why_perfetto_cover(WhyPerfettoReader *reader, WhyTime time);
/* The packet's time, covered. False, and reported, if it has none that can be used. */
bool why_perfetto_packet_time(WhyPerfettoReader *reader, WhyTime *time);
