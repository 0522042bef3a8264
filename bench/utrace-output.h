/* Writes the generator's slices as an Unreal trace, in batches and packets of the engine's sizes.
 * Times are in nanoseconds, and come in order on each thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct UtraceOutput UtraceOutput;

/* With `metadata`, a quarter of the scopes have three values, as a quarter of the JSON's do. */
UtraceOutput *utrace_output_new(int thread_count, char *const *names, int name_count,
                                bool metadata);
void utrace_output_begin(UtraceOutput *output, int thread, int64_t time, int name);
void utrace_output_end(UtraceOutput *output, int thread, int64_t time);
void utrace_output_count(UtraceOutput *output, int thread, int64_t time, int value);
/* Writes the file to standard output, and frees `output`. */
void utrace_output_finish(UtraceOutput *output);
