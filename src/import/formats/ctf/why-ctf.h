/* The Common Trace Format, as LTTng and perf write it. */
#pragma once

#include "why-ctf-traces.h"
#include "why-reader.h"

/* Reads the traces as one source, or as several where their thread ids are unrelated. Sets `error`
 * if no event can be read. Fails without it when cancelled or refused memory. */
bool why_ctf_read(WhyBuilder *builder, const WhyInput *input, const GPtrArray *traces,
                  const WhyLoadOptions *options, GError **error);
