/* Merges one trace's streams by time, and turns their messages into records.
 *
 * Each stream is in order by itself. A binary heap holds every stream's next event; the earliest is
 * written, and its stream reads on. A stream that ends, or is damaged, just leaves the heap, so the
 * others are read to their ends. Its CPU then gets a gap up to the end of the trace.
 *
 *     cpu0   10  40  damage
 *     cpu1   20  30  50  60     ->   10 20 30 40, loss in cpu0, 50 60, gap on CPU 0 until 60
 */
#pragma once

#include "why-ctf-salvage.h"

void why_ctf_merge(const WhyCtfOpened *opened);
