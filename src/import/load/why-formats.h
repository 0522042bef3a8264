/* The table of formats, which are told apart by their content alone. */
#pragma once

#include "why-builder.h"
#include "why-load.h"

typedef struct {
    const char *id;
    /* Looks at up to WHY_STREAM_HEAD_SIZE first bytes. */
    bool (*recognize)(const uint8_t *head, size_t len);
    /* Sets `error` if there is no capture in the stream. Fails without it when cancelled or refused
     * memory. */
    bool (*read)(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                 GError **error);
    WhyFrameFinder find_frames;
} WhyFormat;

/* NULL, with an error that says what the bytes are instead, if no reader takes them. */
const WhyFormat *why_format_detect(const uint8_t *head, size_t len, GError **error);
/* Looks further into the stream where the head leaves a choice. NULL when cancelled or refused
 * memory. */
const WhyFormat *why_format_refine(const WhyFormat *format, WhyBuilder *builder, WhyStream *stream);
/* For a reader that found no event: sets `error` from the first of `causes` that was reported.
 * False if none was. */
bool why_format_blame(const WhyReport *report, const WhyProblem *causes, size_t count,
                      GError **error);
