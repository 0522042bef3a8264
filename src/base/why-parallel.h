#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef bool (*WhyJob)(size_t index, void *data);

/* How many threads keep this machine busy. */
unsigned why_parallel_width(void);

/* Runs jobs 0 to count - 1 on up to `threads` threads, this one among them. Stops handing out
 * jobs, and returns false, once one fails or the work is cancelled. */
bool why_parallel_run(unsigned threads, size_t count, WhyJob job, void *data,
                      GCancellable *cancellable);
