/* Kernel traces as text: from ftrace, trace-cmd report and perf script, and inside systrace's HTML
 * and Trace Event JSON. */
#pragma once

#include "why-formats.h"

bool why_ftrace_recognize(const uint8_t *head, size_t len);
bool why_perf_script_recognize(const uint8_t *head, size_t len);
/* Reads both. */
bool why_ftrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error);

bool why_systrace_recognize(const uint8_t *head, size_t len);
bool why_systrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error);

/* Where the output of "atrace -z" has its packed text; 0 for any other file. */
size_t why_atrace_find_packed(const uint8_t *head, size_t len);
bool why_atrace_read_packed(WhyBuilder *builder, WhyStream *stream, size_t start,
                            const WhyLoadOptions *options, GError **error);

/* Text from inside another file. */
typedef struct {
    const char *text;
    size_t len;
    /* For the report: how many of the file's lines come before it; or else, where its lines are
     * not the file's, its name. */
    uint64_t lines_before;
    const char *name;
    /* The source has threads and times of its own, which this is fitted to. */
    bool joins_others;
    /* The file ends inside it. */
    bool is_cut;
} WhyEmbeddedTrace;

/* For a file that such text must first be got out of. False when cancelled or refused memory. */
bool why_ftrace_read_whole(WhyBuilder *builder, WhyStream *stream, WhyBytes *file);
/* Adds to `event_count`. False when cancelled or refused memory. */
bool why_ftrace_read_embedded(WhyBuilder *builder, const WhyEmbeddedTrace *trace,
                              const WhyLoadOptions *options, uint64_t *event_count);
/* Sets an error from what was reported, or else says `otherwise`. */
void why_ftrace_explain_no_events(WhyBuilder *builder, const char *otherwise, GError **error);
