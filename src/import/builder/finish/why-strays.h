/* Strays are the few events that lie far from all others: at time 0 among times since 1970, or
 * stamped by another clock. With them the capture would be a blank picture.
 *
 * Events are staged as they come, in many tables, so strays cannot be taken out afterwards. The
 * loader asks which times to keep, and reads the inputs again into a builder that refuses the
 * others. */
#pragma once

#include "why-builder.h"

/* NULL if no source has strays. Otherwise, for each source, the WhyRange of its own clock that
 * holds its other events. */
GArray *why_builder_dup_kept_ranges(const WhyBuilder *builder);
/* Prepares a second reading. `ranges` may be NULL, and must outlive the builder. */
void why_builder_set_kept_ranges(WhyBuilder *builder, const GArray *ranges);
