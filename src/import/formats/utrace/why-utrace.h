/* The reader of Unreal Insights captures. */
#pragma once

#include "why-reader.h"

bool why_utrace_recognize(const uint8_t *head, size_t len);
bool why_utrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error);
