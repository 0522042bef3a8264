/* Has the decoder work through the traces, and accounts for each that it does not finish. */
#pragma once

#include "why-ctf-traces.h"
#include "why-reader.h"

/* Reads a list of WhyCtfTrace, in the order of their names, as one source, or as several where
 * their thread ids are unrelated. Sets `error` if no event can be read. */
bool why_ctf_read_traces(WhyBuilder *builder, const WhyInput *input, const GPtrArray *traces,
                         const WhyLoadOptions *options, GError **error);
