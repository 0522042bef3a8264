/* Perfetto's protobuf traces, as Android, Chromium and the Perfetto SDK write them. */
#pragma once

#include "why-reader.h"

bool why_perfetto_recognize(const uint8_t *head, size_t len);
bool why_perfetto_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error);
