/* Runs whole programs for the benchmarks, and says what they cost. */
#pragma once

#include "why-percentile.h"

typedef struct {
    bool succeeded;
    WhyTime wall;
    /* With that of the children that it waited for. */
    WhyTime cpu;
    int64_t peak_bytes;
} Cost;

/* `input` and `output` are files, or NULL for none. A missing program does not succeed. */
Cost command_try(const char *const *command, const char *input, const char *output);
/* Ends the benchmark if it fails. */
Cost command_run(const char *const *command, const char *input, const char *output);
/* The medians of the times and the highest peak. It succeeded if all did. */
Cost command_sum_up(const Cost *costs, size_t count);

/* A figure of `whylate-cli info`, such as "slices". */
double command_ask(const char *cli, const char *path, const char *key);
double file_megabytes(const char *path);
/* A new folder, which command_remove() removes with all that is in it. */
char *command_make_folder(void);
void command_remove(const char *path);
