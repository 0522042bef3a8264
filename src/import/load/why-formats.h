/* The table of formats, which are told apart by their content alone. */
#pragma once

#include "why-reader.h"

/* The row with that id, or NULL. */
const WhyFormat *why_format_find(const char *id);
/* NULL, with an error that says what the bytes are instead, if no reader takes them. */
const WhyFormat *why_format_detect(const uint8_t *head, size_t len, GError **error);
/* Looks further into the stream where the head leaves a choice. NULL when cancelled or refused
 * memory. */
const WhyFormat *why_format_refine(const WhyFormat *format, WhyBuilder *builder, WhyStream *stream);
