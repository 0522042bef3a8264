/* What the loader tells and asks the builder, to put several files on one timeline. */
#pragma once

#include "why-builder.h"

/* Says which input the sources that follow come from. `name_in_report`, which may be NULL, is put
 * before the place of each of their problems. */
bool why_builder_begin_input(WhyBuilder *builder, uint32_t input, const char *name_in_report);
/* NULL, unless a source told of its clock too late for its events to be placed by it. Then this has
 * the WhyTime base of each source, counted from the first's, for a second reading. */
GArray *why_builder_dup_missed_bases(const WhyBuilder *builder);
/* Prepares a second reading. `bases` may be NULL, and must outlive the builder. */
void why_builder_set_known_bases(WhyBuilder *builder, const GArray *bases);
