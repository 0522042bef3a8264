/* Scheduler data as text. Times are microseconds on the file's clock, and threads are named by id.
 */
#pragma once

#include "why-script.h"

#include "why-sched.h"

/* "running 0-10, sleeping 10-30 by 2, runnable 30-35 by 2". A partial state ends in "?". A sleep
 * that an interrupt ended is "by disk (irq 41 nvme0q1)", and a reason is "in io_schedule". */
char *why_test_dup_states(const WhyCapture *capture, const char *tid);
/* "|0 10:running 30:blocked<2@30": each vertex's time, the state before it, and its source. "|" is
 * a break, "<~" a packet, and a label is in brackets. */
char *why_test_dup_vertices(const WhyCapture *capture, const char *tid);
/* "Group: track, track; Group: track". */
char *why_test_dup_tracks(const WhyCapture *capture);
/* why_test_dup_slices() without the derived ones. */
char *why_test_dup_own_slices(const WhyCapture *capture);
/* why_test_dup_everything() with the tracks, and all threads' states and vertices. */
char *why_test_dup_with_sched(const WhyCapture *capture);
