/* Building the summaries that let painting cost by pixels and not by events. Both are false when
 * memory is refused. */
#pragma once

#include "why-capture.h"

bool why_summarize_row(WhyMemory *memory, const WhySlices *slices, WhyRow *row);
bool why_summarize_counter(WhyMemory *memory, WhyCounter *counter);
