/* Kernel traces as text: from ftrace, trace-cmd report and perf script, and inside systrace's HTML
 * and Trace Event JSON. */
#pragma once

#include "why-reader.h"

bool why_ftrace_recognize(const uint8_t *head, size_t len);
bool why_perf_script_recognize(const uint8_t *head, size_t len);
/* Reads the text of ftrace or of perf. */
bool why_ftrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error);
bool why_ftrace_read_embedded(WhyBuilder *builder, const WhyEmbeddedText *trace,
                              const WhyLoadOptions *options, uint64_t *event_count);

bool why_systrace_recognize(const uint8_t *head, size_t len);
bool why_systrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error);
