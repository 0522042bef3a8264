/* Short notations for tasks and GPU queues: scripts that stand for traces, and text that stands for
 * what was loaded. All times are in microseconds. */
#pragma once

#include "why-test.h"

#include "why-gpu.h"
#include "why-path.h"
#include "why-tasks.h"

#define US(microseconds) ((microseconds)*WHY_MICROSECOND)
#define US_RANGE(start, end) ((WhyRange){US(start), US(end)})

/* Each event of a script is "TS TID NAME key=value ...;". One with `dur` is a slice, one with `ph`
 * has that phase, and any other is an event of the category "whylate". The keys `dur`, `tdur`,
 * `ph`, `cat`, `bp`, `stack` and `flow` (its id) are the event's own, and the rest are its
 * arguments. A value that begins with a capital or with "~" is a string, any other is JSON; "~" in
 * a name is a space. */
char *why_script_dup_json(const char *script);
WhyCapture *why_script_load(const char *script);

/* These must exist. */
WhyTaskId why_test_task(const WhyCapture *capture, const char *id);
WhyTrackId why_test_track(const WhyCapture *capture, const char *tid);

/* Append a word, with a space before it unless it is the first. */
G_GNUC_PRINTF(2, 3) void why_test_append_word(GString *text, const char *format, ...);
/* "-" for WHY_NONE. */
void why_test_append_task(GString *text, const WhyCapture *capture, WhyTaskId task);

/* "(0@1) 0@1 5@1! 5@2 - - -": each stamp's time and tid. Restored ones are in brackets, moved ones
 * have a "!", and missing ones are "-". */
char *why_test_dup_stamps(const WhyCapture *capture, WhyTaskId task);
/* The relatives' ids. */
char *why_test_dup_relatives(const WhyCapture *capture, WhyTaskId task, WhyRelativeKind kinship);
/* "2:10-30<7@25" for each wait for a queue: its tid and range, the queue's tid, and when that got
 * there. An inferred one ends in "?". */
char *why_test_dup_queue_waits(const WhyCapture *capture);
/* "busy/wait/idle". */
char *why_test_dup_split(WhyGpuSplit split);
/* "0-10 12-42". */
char *why_test_dup_frames(const WhyFrameSeries *series);

/* No gap, no overlap and nothing empty, in its intervals and in its segments. */
void why_test_assert_tiles(const WhyPath *path);
/* "Game running 0-1, B queued 1-6": each segment, with those of one name and state joined. */
char *why_test_dup_path(const WhyCapture *capture, WhySubject subject);

static inline double why_test_us(WhyTime time)
{
    return (double)time / WHY_MICROSECOND;
}
