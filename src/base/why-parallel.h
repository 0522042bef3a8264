/* A loop whose rounds run on several threads. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef bool (*WhyParallelFunc)(size_t index, void *data);

/* How many threads keep this machine busy. */
unsigned why_parallel_width(void);

/* Calls `func` for each index below `count` on up to `threads` threads, this one among them, and
 * waits for them. Makes no more calls, and returns false, once one fails or work is cancelled. */
bool why_parallel_run(unsigned threads, size_t count, WhyParallelFunc func, void *data,
                      GCancellable *cancellable);
