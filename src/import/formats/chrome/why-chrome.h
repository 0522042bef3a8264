/* Trace Event JSON, as written by Chromium, PyTorch, clang, Bazel, node and many engines. */
#pragma once

#include "why-reader.h"

bool why_chrome_recognize(const uint8_t *head, size_t len);
bool why_chrome_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error);
